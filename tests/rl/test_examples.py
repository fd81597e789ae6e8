import runpy
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(name):
    return runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")


def test_taxi_is_learned_sooner():
    example = run("taxi_q_learning")
    assert example["shaped"][-20:].mean() < 20 < 100 < example["plain"][-20:].mean()


def test_minigrid_is_solved_by_climbing_the_potential():
    pytest.importorskip("minigrid")
    example = run("minigrid_door_key")
    log, potential = example["log"], example["potential"]
    before, after = log.transitions()
    env = example["env"]
    _, info = env.reset()
    for _ in range(20):
        known = np.flatnonzero(before == log.states.number(info["state_key"]))
        best = known[potential.values[after[known]].argmax()]
        _, _, terminated, _, info = env.step(log.actions[best])
        if terminated:
            break
    assert info["raw_reward"] > 0.9


def test_mountain_car_values_momentum():
    example = run("mountain_car")
    assert example["log"].terminated.any()
    assert example["rushing"] > example["at_rest"] + 10


@pytest.mark.filterwarnings("ignore::UserWarning:minari")
def test_a_minari_dataset_shapes_its_own_environment(tmp_path, monkeypatch):
    minari = pytest.importorskip("minari")
    from minari.data_collector import EpisodeBuffer

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    episode = EpisodeBuffer(
        observations=np.array([0, 4, 8, 9, 13, 14, 15]),
        actions=np.array([1, 1, 2, 1, 2, 2]),
        rewards=[0, 0, 0, 0, 0, 1],
        terminations=[False] * 5 + [True],
        truncations=[False] * 6,
    )
    lake = gym.make("FrozenLake-v1", is_slippery=False)
    minari.create_dataset_from_buffers("lake/solved-v0", [episode], env=lake)
    monkeypatch.setattr(sys, "argv", ["minari_to_shaping.py", "lake/solved-v0"])
    example = run("minari_to_shaping")
    assert example["reward"] > example["info"]["raw_reward"] == 0


def test_dqn_and_ppo_learn_six_rooms_only_when_shaped():
    pytest.importorskip("torch")
    pytest.importorskip("stable_baselines3")
    for (_, name), share in run("stable_baselines")["success"].items():
        assert share > 0.8 if name == "shaped" else share < 0.2
