import numpy as np
import pytest

import rl
from rl import Clock, QLearning, Sarsa, SarsaLambda, Transition
from rl.agents.policy import epsilon_greedy
from rl.agents.settings import Settings
from rl.shapers.basic import UNSHAPED, StatePotential

GREEDY, RANDOM = Clock(0, 0, 0.0), Clock(0, 0, 1.0)


def table():
    return np.array([[1.0, 0.0], [2.0, 4.0]])


def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("terminated", "truncated", "expected"),
    [(False, False, 3.8), (False, True, 3.8), (True, False, 2.0)],
)
def test_q_learning_bootstraps_from_the_best_action(terminated, truncated, expected):
    agent = QLearning(table(), alpha=0.5, gamma=0.9)
    agent.learn(Transition(0, 0, 3.0, 1, terminated, truncated), RANDOM, rng())
    assert agent.q[0, 0] == pytest.approx(expected)


def test_sarsa_bootstraps_from_the_action_that_it_then_takes():
    learned, draws = {}, rng()
    for _ in range(20):
        agent = Sarsa.new(table(), alpha=0.5, gamma=0.9)
        agent.learn(Transition(0, 0, 3.0, 1, False, False), RANDOM, draws)
        learned[int(agent.act(1, Clock(0, 1, 1.0), draws))] = agent.q[0, 0]
    assert learned == pytest.approx({0: 2.9, 1: 3.8})


@pytest.mark.parametrize(("terminated", "expected"), [(False, 10.0), (True, 1.0)])
def test_a_state_potential_adds_its_discounted_rise(terminated, expected):
    shaper = StatePotential(np.array([2.0, 10.0]), 0.9)
    assert shaper.reward(Transition(0, 0, 3.0, 1, terminated, False), 0) == expected


@pytest.mark.parametrize(
    ("values", "epsilon", "shares"),
    [
        ([0, 0, 0, 0], 0, [0.25] * 4),
        ([0, 1, 0, 1], 0, [0, 0.5, 0, 0.5]),
        ([-3, -2, -1, -2], 0.4, [0.1, 0.1, 0.7, 0.1]),
    ],
)
def test_ties_and_exploration_are_uniform(values, epsilon, shares):
    q, draws, clock = np.array([values], float), rng(), Clock(0, 0, epsilon)
    chosen = [epsilon_greedy(q, 0, UNSHAPED, clock, draws) for _ in range(4000)]
    assert np.bincount(chosen, minlength=4) / 4000 == pytest.approx(shares, abs=0.025)


@pytest.mark.parametrize("accumulating", [False, True])
@pytest.mark.parametrize("trace_decay", [0.0, 0.3, 0.9, 1.0])
def test_sarsa_lambda_equals_the_textbooks_sweep(trace_decay, accumulating):
    alpha, gamma = 0.02, 0.95
    run = rl.Run(rl.load_domain("six-rooms-scaled"), Settings(episodes=6, max_steps=700), seed=3)
    agent = SarsaLambda.new(Sarsa.new(run.q_table(), alpha, gamma), trace_decay, accumulating)
    q, traces = run.q_table(), run.q_table()
    while not run.learning.finished:
        [(state, action, reward, after, terminated, truncated)] = run.learning.play(
            agent, steps=1, record=True
        )
        future = 0 if terminated else q[after, agent.sarsa.next_action[0]]
        error = reward + gamma * future - q[state, action]
        traces[state, action] = 1 + accumulating * traces[state, action]
        q += alpha * error * traces
        traces *= 0 if terminated or truncated else gamma * trace_decay
    assert run.learning.tally.steps.max() > 300
    assert agent.sarsa.q == pytest.approx(q, abs=1e-12)


def test_a_reward_reaches_back_thousands_of_steps():
    length, draws = 2500, rng()
    agent = SarsaLambda.new(Sarsa.new(np.zeros((length + 1, 1)), 1.0, 0.9), 0.9)
    for state in range(length):
        last = state == length - 1
        agent.learn(Transition(state, 0, float(last), state + 1, last, False), GREEDY, draws)
    assert agent.sarsa.q[0, 0] == pytest.approx(0.81 ** (length - 1), rel=1e-9, abs=0)
