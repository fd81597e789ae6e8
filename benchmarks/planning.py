"""`planned` and the explorer against their baselines.  python -m benchmarks.planning"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

import rl
from benchmarks.harness import print_table
from rl.agents.explorer import ALPHA, GAMMA, Explorer, repelling_explorer
from rl.agents.policy import RandomWalk, best_action
from rl.agents.run import Run
from rl.agents.settings import Settings
from rl.agents.td import Sarsa, td_update
from rl.compiled import compiled_methods

SEEDS = range(5000, 5020)
LIMITS = {"six-rooms": 2000, "zigzag": 5000, "locked-shortcut": 5000, "hanoi-4": 5000}
WARM_UPS = ("random-walk", "explorer")
MOST_STEPS = 3_000_000


def total_steps() -> Iterator[list[object]]:
    def thousands(domain: str, method: str, **settings) -> float:
        settings = {"first_seed": SEEDS[0], "max_steps": LIMITS[domain], **settings}
        return rl.experiment(domain, method, seeds=len(SEEDS), **settings).total_steps.mean() / 1000

    for domain in LIMITS:
        optimistic = min(
            thousands(domain, method, initial_q=start, alpha=alpha)
            for method in ("q-learning", "sarsa-lambda")
            for start in (1e-6, 1.0)
            for alpha in (0.3, 1.0)
        )
        segmenter = [thousands(domain, "q-segmenter", warm_up=how) for how in WARM_UPS]
        model_based = [thousands(domain, name) for name in ("prioritized-sweeping", "planned")]
        yield [domain, *segmenter, optimistic, *model_based]


@compiled_methods
class CountBonus(NamedTuple):
    """1 / sqrt(visits) on entering a state, plus an offset. Below 0, untried actions look best."""

    visits: np.ndarray
    offset: float

    def reward(self, move, next_action):
        self.visits[move.next_state] += 1
        return self.visits[move.next_state] ** -0.5 + self.offset

    def bias(self, state, action, clock):
        return 0.0


def count_bonus(offset: float, alpha: float = ALPHA):
    def agent(n_states: int, n_actions: int) -> Sarsa:
        bonus = CountBonus(np.zeros(n_states), offset)
        return Sarsa.new(np.zeros((n_states, n_actions)), alpha, 0.9, bonus)

    return agent


@compiled_methods
class ReplayedCountBonus(NamedTuple):
    """The explorer itself, with the count bonus minus 1 in place of its trace."""

    q: np.ndarray
    last_visit: np.ndarray
    led_to: np.ndarray
    now: np.ndarray
    visits: np.ndarray
    counted: np.ndarray

    act, learn = Explorer.act, Explorer.learn

    def charge(self, move):
        self.visits[move.next_state] += self.counted[0] < self.now[0]  # Replays are no visits.
        self.counted[0] = self.now[0]
        bonus = (self.visits[move.next_state] ** -0.5 - 1) / (1 - GAMMA * move.terminated)
        td_update(self.q, move, bonus, best_action(self.q, move.next_state), ALPHA, GAMMA)


def replayed_count_bonus(n_states: int, n_actions: int) -> ReplayedCountBonus:
    explorer = repelling_explorer(n_states, n_actions)
    return ReplayedCountBonus(*explorer, np.zeros(n_states), np.zeros(1))


EXPLORERS = {
    "Random walk": (lambda n_states, n_actions: RandomWalk(n_actions), 0.0),
    "Count bonus": (count_bonus(0.0), 0.1),
    "Count bonus minus 1, greedy": (count_bonus(-1.0), 0.0),
    "The same, step size 1": (count_bonus(-1.0, 1.0), 0.0),
    "Count bonus with the explorer's replay": (replayed_count_bonus, 0.0),
    "Repelling explorer": (repelling_explorer, 0.0),
}


def steps_to_cover(domain, max_steps: int, make_agent, epsilon: float, seed: int) -> int:
    run = Run(domain, Settings(100_000, max_steps, epsilon=epsilon, final_epsilon=epsilon), seed)
    agent, seen = make_agent(domain.n_states, domain.n_actions), run.learning.tally.visits
    while np.mean(seen > 0) < 0.95 and run.learning.steps < MOST_STEPS:
        run.learning.play(agent, steps=max(50, run.learning.steps // 100))
    return run.learning.steps


def coverage() -> Iterator[list[object]]:
    for name, limit in LIMITS.items():
        domain = rl.load_domain(name)
        steps = [
            [steps_to_cover(domain, limit, *way, seed) for seed in SEEDS]
            for way in EXPLORERS.values()
        ]
        yield [
            name,
            *(f"{'>' * (max(row) >= MOST_STEPS)}{np.mean(row) / 1000:.1f}" for row in steps),
        ]


if __name__ == "__main__":
    print("Thousands of steps until 95% of the states have been visited")
    print_table(["Domain", *EXPLORERS], coverage())
    print("\nThousands of steps in 1,000 episodes, warm-up included")
    header = ["Domain", *(f"Q-Segmenter, {how}" for how in WARM_UPS)]
    header += ["Best of 8 optimistic model-free", "Prioritized sweeping", "`planned`"]
    print_table(header, total_steps())
