"""MiniGrid, where different poses can look alike: states are named from the environment itself."""

import gymnasium as gym
import minigrid  # noqa: F401 (registers the environments)

import qcut
import rl


class SameLayout(gym.Wrapper):
    """MiniGrid draws a new map at each reset, and a table of states describes only one."""

    def reset(self, *, seed=None, options=None):
        return self.env.reset(seed=1, options=options)


def pose(world):
    is_open = any(thing and thing.type == "door" and thing.is_open for thing in world.grid.grid)
    return (*world.agent_pos, world.agent_dir, world.carrying is not None, is_open)


env = rl.StateKey(SameLayout(gym.make("MiniGrid-DoorKey-5x5-v0")), pose)
log = rl.explore(env, steps=3000, seed=0)
potential = rl.fit_potential(log, gamma=0.99)
segmentation = qcut.segment(log)
print(log, potential, segmentation, sep="\n")

# Hand this to a learner. It sees MiniGrid's own observations, with shaped rewards.
env = rl.SegmentEvents(rl.PotentialShaping(env, potential, gamma=0.99), segmentation)
env.reset()
*_, info = env.step(env.action_space.sample())
print(info)
