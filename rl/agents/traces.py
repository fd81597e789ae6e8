"""Eligibility traces at a cost per step that does not grow with the episode.

The textbook adds each step's correction to every pair with a trace, and decays them all. Here a
trace is `weights[s, a] * scale`, so one multiplication decays all. The corrections are noted in
a ledger, and a state collects what it is owed only when its values are about to be read. Every
so often all states collect, and the ledger starts afresh. The values are the textbook's, up to
rounding.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qcut.jit import tight_kernel
from rl.agents.policy import Values
from rl.compiled import compiled_methods

_LEDGER_LENGTH = 128
_SMALLEST_SCALE = 1e-20
# In a table of zeros even the faintest trace decides a tie, so traces last until near underflow.
_SMALLEST_TRACE = 1e-280
_UNLISTED = -1


@compiled_methods
class Traces(NamedTuple):
    weights: NDArray[np.float64]
    scale: NDArray[np.float64]
    listed: NDArray[np.int32]
    """The first `n_listed` are the states that have a trace."""
    n_listed: NDArray[np.int64]
    ledger: NDArray[np.float64]
    """The first `n_entries` are corrections, each times the scale at its time."""
    n_entries: NDArray[np.int64]
    collected: NDArray[np.int32]
    """How many entries each state has collected."""
    decay: float

    @classmethod
    def empty(cls, q: Values, decay: float) -> Traces:
        """Traces for a table, or for a stack of tables, from which `member` picks one."""
        stack = q.shape[:-2]
        return cls(
            weights=np.zeros(q.shape),
            scale=np.ones((*stack, 1)),
            listed=np.zeros(q.shape[:-1], np.int32),
            n_listed=np.zeros((*stack, 1), np.int64),
            ledger=np.zeros((*stack, _LEDGER_LENGTH + 1)),
            n_entries=np.zeros((*stack, 1), np.int64),
            collected=np.full(q.shape[:-1], _UNLISTED, np.int32),
            decay=float(decay),
        )

    def member(self, i: int) -> Traces:
        return Traces(
            self.weights[i],
            self.scale[i],
            self.listed[i],
            self.n_listed[i],
            self.ledger[i],
            self.n_entries[i],
            self.collected[i],
            self.decay,
        )

    def of(self, state: int, action: int) -> float:
        return self.weights[state, action] * self.scale[0]

    def collect(self, q: Values, state: int) -> None:
        """Bring one state's values up to date."""
        if self.collected[state] == _UNLISTED:
            return
        owed = 0.0
        for entry in range(self.collected[state], self.n_entries[0]):
            owed += self.ledger[entry]
        self.collected[state] = self.n_entries[0]
        for action in range(q.shape[1]):
            q[state, action] += owed * self.weights[state, action]

    def set(self, state: int, action: int, trace: float) -> None:
        """Give a pair its trace. The state must have collected."""
        if self.collected[state] == _UNLISTED:
            self.collected[state] = self.n_entries[0]
            self.listed[self.n_listed[0]] = state
            self.n_listed[0] += 1
        self.weights[state, action] = trace / self.scale[0]

    def credit(self, q: Values, amount: float) -> None:
        """Owe the amount to each value in proportion to its trace, then let the traces decay."""
        if amount != 0:
            self.ledger[self.n_entries[0]] = amount * self.scale[0]
            self.n_entries[0] += 1
        self.scale[0] *= self.decay
        if self.n_entries[0] == _LEDGER_LENGTH or self.scale[0] < _SMALLEST_SCALE:
            self.settle(q)

    def settle(self, q: Values) -> None:
        """Bring all values up to date."""
        _settle(self, q)

    def clear(self, q: Values) -> None:
        self.scale[0] = 0.0
        self.settle(q)


@tight_kernel
def _settle(traces: Traces, q: Values) -> None:
    """Pay every state, fold the scale into the weights, and unlist the states that have faded."""
    owed_from, scale = traces.ledger, traces.scale[0]
    owed_from[traces.n_entries[0]] = 0.0
    for entry in range(traces.n_entries[0] - 1, -1, -1):
        owed_from[entry] += owed_from[entry + 1]
    kept = 0
    for place in range(traces.n_listed[0]):
        state = traces.listed[place]
        owed, alive = owed_from[traces.collected[state]], False
        for action in range(q.shape[1]):
            q[state, action] += owed * traces.weights[state, action]
            trace = traces.weights[state, action] * scale
            traces.weights[state, action] = trace if trace >= _SMALLEST_TRACE else 0.0
            alive |= trace >= _SMALLEST_TRACE
        traces.collected[state] = 0 if alive else _UNLISTED
        traces.listed[kept] = state
        kept += alive
    traces.n_listed[0], traces.n_entries[0], traces.scale[0] = kept, 0, 1.0
