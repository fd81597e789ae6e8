"""From a Minari dataset to a shaped environment: python minari_to_shaping.py DATASET_ID"""

import sys

import minari

import qcut
import rl

dataset = minari.load_dataset(sys.argv[1])
potential = rl.fit_potential(qcut.read_log(dataset), gamma=0.99)
env = rl.PotentialShaping(dataset.recover_environment(), potential, gamma=0.99)

state, _ = env.reset(seed=0)
_, reward, _, _, info = env.step(1)
print(f"{potential}: a raw reward of {info['raw_reward']} became {reward:.3g}")
