from functools import partial

import gymnasium as gym
import numpy as np
import pytest

import rl
from qcut import InputError
from rl.agents.policy import RandomWalk
from rl.agents.run import as_log
from rl.agents.settings import Settings

TAXI = next(name for name in gym.registry if name.startswith("Taxi"))


def new_run(domain="six-rooms-scaled", **settings):
    return rl.Run(rl.load_domain(domain), Settings(**settings), seed=0)


@pytest.mark.parametrize("method", ["q-learning", "sarsa", "sarsa-lambda", "rrs-bonus"])
@pytest.mark.parametrize(
    ("source", "slip"),
    [("zigzag-scaled", 0.2), (TAXI, 0), ("FrozenLake-v1", 0), ("CliffWalking-v1", 0)],
)
def test_compiled_and_live_results_are_identical(source, slip, method):
    few = {"sub_agents": 2, "sub_episodes": 2} if method == "rrs-bonus" else {}
    compiled, live = (
        rl.experiment(domain, method, seeds=1, episodes=4, max_steps=230, initial_q=1, **few)
        for domain in (rl.load_domain(source, slip=slip, live=live) for live in (False, True))
    )
    assert (compiled.values != 1).any()
    for name in ("values", "steps", "rewards", "visits", "warm_up_visits"):
        assert np.array_equal(getattr(compiled, name), getattr(live, name))


def test_stopping_and_resuming_changes_nothing():
    learned = []
    for instalment in (7, 10**9):
        run = new_run(episodes=5)
        agent = rl.SarsaLambda.new(rl.Sarsa.new(run.q_table(), 0.1, 0.9), 0.9)
        while not run.learning.finished:
            run.learning.play(agent, steps=instalment)
        learned.append(agent.sarsa.q)
    assert np.array_equal(*learned)


def test_a_recording_is_a_log_of_whole_episodes():
    run = new_run()
    walk = run.warm_up(12, max_steps=400)
    log = as_log(*(walk.play(RandomWalk(4), steps=n, record=True) for n in (33, 10**9)))
    assert [len(episode) - 1 for episode in log.episodes()] == walk.tally.steps.tolist()
    assert log.terminated.tolist() == (walk.tally.steps < 400).tolist()
    assert 0 < log.terminated.sum() < 12
    before, after = (log.states.take(numbers) for numbers in log.transitions())
    assert run.domain.table.next_state[before, log.actions, 0].tolist() == after
    assert log.rewards.sum() == pytest.approx(walk.tally.rewards.sum())
    assert (run.total_steps, run.learning.steps) == (log.n_transitions, 0)


class Listener:
    def __init__(self, action=0):
        self.action, self.clocks = action, []

    def act(self, state, clock, rng):
        return self.action

    def learn(self, move, clock, rng):
        self.clocks.append(clock)


def test_a_plain_python_agent_sees_exploration_fall_linearly():
    listener = Listener()
    new_run(episodes=3, max_steps=2, epsilon=1, final_epsilon=0.5).learning.play(listener)
    rates = enumerate([1, 0.75, 0.5])
    assert listener.clocks == [(episode, step, rate) for episode, rate in rates for step in (0, 1)]


def test_an_action_out_of_range_is_refused_in_the_compiled_loop():
    with pytest.raises(InputError, match="action"):
        new_run().learning.play(RandomWalk(99))


def test_a_live_environments_own_time_limit_ends_the_episode():
    make = partial(gym.make, "CliffWalking-v1", max_episode_steps=3)
    run = rl.Run(rl.load_domain(make, live=True), Settings(episodes=2), seed=0)
    run.learning.play(Listener())
    assert run.learning.tally.steps.tolist() == [3, 3]
