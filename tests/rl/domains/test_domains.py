import pickle
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env

import rl
from qcut import InputError
from rl.domains import STEP_LIMITS, environment_id
from rl.domains.grid import EAST, NORTH, SOUTH, WEST, distances, move_graph
from rl.domains.hanoi import PICK_UP, PUT_DOWN, RIGHT
from rl.domains.live import numbering
from rl.domains.slides import SOUTH_EAST


def shortest_solution(table):
    steps = distances(move_graph(table.next_state[..., 0]), table.start > 0)
    return steps[table.next_state[table.terminated]].min()


@pytest.mark.parametrize(
    ("name", "n_states", "shortest"),
    [
        ("six-rooms", 606, 37),
        ("six-rooms-scaled", 60, 13),
        ("zigzag", 403, 60),
        ("zigzag-scaled", 39, 18),
        ("locked-shortcut", 1210, 51),
        ("hanoi-3", 160, 32),
        ("hanoi-4", 547, 68),
        ("slides-toy", 4, 2),
        ("slides-grid", 400, 38),
    ],
)
def test_sizes_and_shortest_solutions(name, n_states, shortest):
    table = rl.load_domain(name).table
    assert (table.n_states, shortest_solution(table)) == (n_states, shortest)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", STEP_LIMITS)
def test_each_domain_is_a_well_behaved_gymnasium_environment(name):
    env = gym.make(environment_id(name), slip=0.2, render_mode="ansi")
    check_env(env.unwrapped)
    assert env.spec.max_episode_steps == rl.load_domain(name).defaults["max_steps"]
    env.reset(seed=0)
    assert pickle.loads(pickle.dumps(env)).render() == env.render()
    assert env.render().count("@") == 1


def test_scaled_maps_charge_for_walls_and_steps():
    table = rl.load_domain("zigzag-scaled").table
    assert table.reward[0, [NORTH, EAST], 0].tolist() == [-0.1, -0.01]
    assert table.reward.max() == 1


def test_the_toy_grid_has_a_wall_between_its_eastern_cells():
    table = rl.load_domain("slides-toy").table
    assert table.next_state[SOUTH_EAST, NORTH, 0] == SOUTH_EAST


def test_the_key_opens_the_door(tmp_path):
    (tmp_path / "map.txt").write_text("KSLG\n")
    env = rl.make_env(tmp_path / "map.txt", render_mode="ansi")
    start, _ = env.reset()
    assert env.step(EAST)[0] == env.step(SOUTH)[0] == start
    assert env.render() == "K@LG\n"
    outcomes = [env.step(action)[1:3] for action in (WEST, EAST, EAST, EAST)]
    assert outcomes == [(0, False)] * 3 + [(10, True)]
    assert env.render() == ".S.@\n"


def test_hanoi_keeps_a_larger_disk_off_a_smaller():
    env = rl.make_env("hanoi-2", render_mode="ansi")
    env.reset()
    *_, holding = [env.step(a)[0] for a in (PICK_UP, RIGHT, PUT_DOWN, 0, PICK_UP, RIGHT)]
    assert env.step(PUT_DOWN)[0] == holding
    assert env.render().split() == ["@", "=====", "|", "|", "|", "|", "===", "|", "#" * 19]


def test_an_unknown_action_is_refused():
    env = rl.make_env("slides-toy")
    env.reset()
    with pytest.raises(InputError, match="action"):
        env.step(-1)


def test_slip_replaces_the_action_with_a_random_one():
    world, rng = rl.load_domain("slides-grid", slip=0.4).table.world(), np.random.default_rng(0)
    arrivals = np.array([world.step(21, EAST, rng)[0] for _ in range(4000)])
    shares = [(arrivals == state).mean() for state in (22, 20, 1, 41)]
    assert shares == pytest.approx([0.7, 0.1, 0.1, 0.1], abs=0.02)


def test_slip_compounds_with_a_tables_own_chance():
    plain = rl.load_domain("FrozenLake-v1").table
    slipping = plain.with_slip(0.5)
    pay, new_pay = ((t.probability * t.reward).sum(axis=2) for t in (plain, slipping))
    assert new_pay == pytest.approx(pay / 2 + pay.mean(axis=1, keepdims=True) / 2)


@pytest.mark.parametrize(
    "make",
    [
        partial(gym.make, "Blackjack-v1"),
        lambda: gym.wrappers.TransformReward(gym.make("FrozenLake-v1"), abs),
        lambda: type("Own", (gym.envs.toy_text.FrozenLakeEnv,), {})(),
        lambda: gym.wrappers.TimeLimit(gym.envs.toy_text.FrozenLakeEnv(), 5),
    ],
)
def test_an_environment_that_its_table_may_misdescribe_runs_live(make):
    domain = rl.load_domain(make)
    assert domain.live
    assert domain.table is None


def test_the_tightest_time_limit_is_the_default():
    domain = rl.load_domain(lambda: gym.wrappers.TimeLimit(gym.make("FrozenLake-v1"), 500))
    assert (domain.live, domain.defaults["max_steps"]) == (False, 100)


def test_each_observation_of_a_nested_space_has_its_own_number():
    space = spaces.Dict(
        a=spaces.Tuple([spaces.Discrete(2, start=-1), spaces.MultiBinary(1)]),
        b=spaces.MultiDiscrete([2, 1], start=[5, 0]),
        c=spaces.Box(254, 255, (1,), np.uint8),
        seed=0,
    )
    size, number = numbering(space)
    assert {number(space.sample()) for _ in range(300)} == set(range(size)) == set(range(16))


def test_an_observation_outside_its_space_is_refused():
    with pytest.raises(InputError, match="outside"):
        numbering(spaces.Discrete(3))[1](3)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("CartPole-v1", {}, "discrete observations"),
        ("six-room", {}, "not a file or one of six-rooms"),
        ("hanoi-40", {}, "at most 10"),
        ("zigzag", {"slip": 1.5}, "slip must be from 0 to 1"),
        ("Blackjack-v1", {"slip": 0.1}, "needs a transition table"),
        (gym.make("FrozenLake-v1"), {}, "function that makes one"),
    ],
)
def test_unusable_domains_are_refused(source, options, message):
    with pytest.raises(InputError, match=message):
        rl.load_domain(source, **options)


def test_a_huge_space_is_refused():
    with pytest.raises(InputError, match="too many"):
        numbering(spaces.Box(0, 255, (210, 160, 3), np.uint8))
