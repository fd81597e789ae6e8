"""Eligibility traces, kept as a list of the pairs that have one."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qcut.jit import kernel
from rl.agents.policy import Values
from rl.compiled import compiled_methods

_RESCALE_BELOW = 1e-20
# In a table of zeros even the faintest trace decides a tie, so traces last until near underflow.
_FORGET_BELOW = 1e-280


@compiled_methods
class Traces(NamedTuple):
    """The trace of `pairs[i]` is `weights[i] * scale`, so all decay by one multiplication."""

    pairs: NDArray[np.int32]
    weights: NDArray[np.float64]
    slots: NDArray[np.int32]
    size: NDArray[np.int64]
    scale: NDArray[np.float64]
    decay: float

    @classmethod
    def empty(cls, q: Values, decay: float) -> Traces:
        pairs, slots = np.zeros((q.size, 2), np.int32), np.full(q.shape, -1, np.int32)
        return cls(pairs, np.zeros(q.size), slots, np.zeros(1, np.int64), np.ones(1), float(decay))

    def clear(self) -> None:
        _rescale(self.pairs, self.weights, self.slots, self.size, 0.0)
        self.scale[0] = 1.0

    def of(self, state: int, action: int) -> float:
        slot = self.slots[state, action]
        return 0.0 if slot < 0 else self.weights[slot] * self.scale[0]

    def set(self, state: int, action: int, trace: float) -> None:
        if self.slots[state, action] < 0:
            self.slots[state, action] = self.size[0]
            self.pairs[self.size[0], 0], self.pairs[self.size[0], 1] = state, action
            self.size[0] += 1
        self.weights[self.slots[state, action]] = trace / self.scale[0]

    def credit(self, q: Values, amount: float) -> None:
        """Add the amount to each value in proportion to its trace, then let the traces decay."""
        if amount != 0:
            _spread(q, self.pairs, self.weights, self.size[0], amount * self.scale[0])
        self.scale[0] *= self.decay
        if self.scale[0] < _RESCALE_BELOW:
            _rescale(self.pairs, self.weights, self.slots, self.size, self.scale[0])
            self.scale[0] = 1.0


@kernel
def _spread(q: Values, pairs: NDArray, weights: NDArray, size: int, amount: float) -> None:
    for slot in range(size):
        q[pairs[slot, 0], pairs[slot, 1]] += amount * weights[slot]


@kernel
def _rescale(pairs: NDArray, weights: NDArray, slots: NDArray, size: NDArray, by: float) -> None:
    kept = 0
    for slot in range(size[0]):
        state, action, weight = pairs[slot, 0], pairs[slot, 1], weights[slot] * by
        slots[state, action] = -1
        if weight >= _FORGET_BELOW:
            pairs[kept, 0], pairs[kept, 1], weights[kept] = state, action, weight
            slots[state, action] = kept
            kept += 1
    size[0] = kept
