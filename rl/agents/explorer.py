"""An explorer that is repelled by its own trail.

Each state has a replacing trace. Entering a state costs its trace, which is then set to 1, and
Sarsa learns from those costs alone. Its values are never above 0, the value of an untried
action, so it learns both to keep moving on and to head for what it has tried least.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl.agents.protocol import Clock, Transition
from rl.agents.td import Sarsa
from rl.compiled import compiled_methods

TRACE_DECAY, ALPHA, GAMMA = 0.81, 0.5, 0.9


@compiled_methods
class Repulsion(NamedTuple):
    """A trace is decay to the power of a visit's age, so no step has to touch the others."""

    last_visit: NDArray[np.int64]
    times: NDArray[np.int64]
    """The steps taken so far, and how many there were when this episode began."""
    decay: float

    def reward(self, move: Transition, next_action: int) -> float:
        self.times[0] += 1
        self.last_visit[move.state] = now = self.times[0]
        visited = self.last_visit[move.next_state]
        trace = self.decay ** float(now - visited) if visited > self.times[1] else 0.0
        if move.terminated or move.truncated:
            self.times[1] = now
        return -trace

    def bias(self, state: int, action: int, clock: Clock) -> float:
        return 0.0


def repelling_explorer(n_states: int, n_actions: int) -> Sarsa:
    """An agent that ignores the environment's reward, and covers its states quickly."""
    trail = Repulsion(np.zeros(n_states, np.int64), np.zeros(2, np.int64), TRACE_DECAY)
    return Sarsa.new(np.zeros((n_states, n_actions)), ALPHA, GAMMA, trail)
