"""Planning while learning, with optimism about what has not been tried (as in R-max).

The agent is a shaped Q-learner that also keeps a model. Now and then it solves the model, takes
the values as its potential, and sets Q to each action's advantage, so that Q + Phi is the plan.
Between plans Q-learning keeps the plan roughly current.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from rl.agents.experience import Experience
from rl.agents.policy import Values
from rl.agents.protocol import Clock, Transition
from rl.agents.td import QLearning
from rl.compiled import compiled_methods, loop_kernel
from rl.planning.values import choice_value, order_backwards, sweep
from rl.shapers.basic import StatePotential


class Scratch(NamedTuple):
    order: NDArray[np.int32]
    waiting: NDArray[np.bool_]
    stale: NDArray[np.bool_]


@compiled_methods
class Planned(NamedTuple):
    experience: Experience
    learner: QLearning
    interval: int
    pending: NDArray[np.int64]
    """The steps since the last plan, and how many of them brought news."""
    scratch: Scratch

    @classmethod
    def new(cls, experience: Experience, alpha: float, gamma: float, interval: int) -> Planned:
        n = len(experience.is_visited)
        shaper = StatePotential(experience.values, gamma)
        learner = QLearning(np.zeros((n, experience.n_actions)), alpha, gamma, shaper)
        scratch = Scratch(np.zeros(n, np.int32), np.zeros(n, bool), np.zeros(n, bool))
        return cls(experience, learner, interval, np.zeros(2, np.int64), scratch)

    def act(self, state: int, clock: Clock, rng: Generator) -> int:
        return self.learner.act(state, clock, rng)

    def learn(self, move: Transition, clock: Clock, rng: Generator) -> None:
        self.learner.learn(move, clock, rng)
        self.pending[0] += 1
        self.pending[1] += self.experience.add(move)
        if self.pending[1] and self.pending[0] >= self.interval:
            visited = self.experience.visit_order[: self.experience.n_visited()]
            plan(self.experience, self.learner.q, visited, self.scratch)
            self.pending[0] = self.pending[1] = 0


@loop_kernel
def plan(experience: Experience, q: Values, states: NDArray[np.int32], scratch: Scratch) -> None:
    """Solve for these states, with the values of all others held as they are."""
    model, outlook, values = experience.model, experience.outlook(), experience.values
    for state in states:
        # Values that rise settle in a sweep or two. Old ones would sink by only a step a sweep.
        values[state] = experience.lowest_value()
        scratch.stale[state] = scratch.waiting[state] = True
        for choice in range(model.first_choice[state], model.first_choice[state + 1]):
            if model.tries[choice] < outlook.known_after or model.reward_sum[choice] > 0:
                scratch.waiting[state] = False
    order_backwards(model, states, scratch.waiting, scratch.order)
    while sweep(model, outlook, values, scratch.order[: len(states)], scratch.stale):
        pass
    for state in states:
        for action in range(q.shape[1]):
            choice = model.first_choice[state] + action
            q[state, action] = choice_value(model, outlook, values, choice) - values[state]
