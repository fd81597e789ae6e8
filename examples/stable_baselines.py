"""Stable-Baselines3's DQN and PPO in six rooms with one reward, with and without shaping."""

import numpy as np
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.env_util import make_vec_env

import rl

GAMMA, STEPS = 0.98, 30_000
LEARNERS = {
    DQN: {"learning_rate": 1e-3, "train_freq": 1, "batch_size": 64, "target_update_interval": 2000},
    PPO: {"learning_rate": 2e-3, "n_steps": 64, "batch_size": 128, "n_epochs": 4},
}


def rooms():
    return rl.make_env("six-rooms", max_episode_steps=300)


log = rl.explore(rl.make_env("six-rooms"), steps=15_000, seed=0)
potential = rl.fit_potential(log, GAMMA, steepness=1)

success = {}
for learner, settings in LEARNERS.items():
    for name in ("plain", "shaped"):
        # Its Monitor is inside the shaping, so Stable-Baselines3 reports raw returns.
        env = make_vec_env(rooms, n_envs=8, seed=0)
        if name == "shaped":
            env = rl.PotentialShaping(env, potential, GAMMA)
        model = learner("MlpPolicy", env, gamma=GAMMA, seed=0, **settings).learn(STEPS)
        success[learner, name] = np.mean([episode["r"] > 0 for episode in model.ep_info_buffer])
        print(f"{learner.__name__}, {name}: {success[learner, name]:.0%} of last episodes succeed")
