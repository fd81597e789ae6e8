"""A hand-written Q-learner on Taxi, before and after three added lines."""

import gymnasium as gym
import numpy as np

import rl

GAMMA = 0.99


def q_learning(env, episodes=100, alpha=0.3, epsilon=0.1):
    """Knows nothing of qcut. Returns each episode's length."""
    rng = np.random.default_rng(0)
    q = np.zeros((env.observation_space.n, env.action_space.n))
    lengths = np.zeros(episodes)
    for episode in range(episodes):
        state, _ = env.reset(seed=episode)
        done = False
        while not done:
            action = rng.integers(q.shape[1]) if rng.random() < epsilon else q[state].argmax()
            next_state, reward, terminated, truncated, _ = env.step(action)
            target = reward + GAMMA * q[next_state].max() * (not terminated)
            q[state, action] += alpha * (target - q[state, action])
            state, done = next_state, terminated or truncated
            lengths[episode] += 1
    return lengths


env = gym.make("Taxi-v4")
plain = q_learning(env)

log = rl.explore(env, steps=10_000, seed=0)
potential = rl.fit_potential(log, GAMMA)
shaped = q_learning(rl.PotentialShaping(env, potential, GAMMA))

print(f"Steps in each of the last 20 episodes: {plain[-20:].mean():.0f} plain, ", end="")
print(f"{shaped[-20:].mean():.0f} shaped")
