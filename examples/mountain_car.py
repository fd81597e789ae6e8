"""A continuous task. The cells that the log is put in travel with the potential."""

import gymnasium as gym

import qcut
import rl

env = gym.make("MountainCar-v0", max_episode_steps=1000)
log = rl.explore(env, steps=30_000, discretiser=qcut.Bins(20), seed=0)
print(log, f"{log.terminated.sum()} of them reach the flag")

potential = rl.fit_potential(log, gamma=0.99)
at_rest, rushing = potential([-0.5, 0.0]), potential([0.2, 0.04])
print(f"At rest in the valley: {at_rest:.1f}. Rushing up to the flag: {rushing:.1f}.")

# Hand this to a learner. It sees the continuous observations, with shaped rewards.
env = rl.PotentialShaping(env, potential, gamma=0.99)
