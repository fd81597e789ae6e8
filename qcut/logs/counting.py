"""Counting the steps between numbered states.

A state has few successors, so most steps repeat an earlier one. Each pair of states has one slot
in a small table, where it is counted if it came first. The pairs that find their slot taken are
set aside, sorted and counted in runs. So a sparse graph costs one look-up a step, and no graph
costs much more than a sort.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from qcut.jit import kernel

_VISITS_AT_ONCE = 1 << 23
_SLOTS_PER_STATE = 8
_MOST_SLOTS = 1 << 21
_FREE = -1
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def count_steps(
    visits: NDArray[np.int32],
    offsets: NDArray[np.int64],
    n_states: int,
    repeats: NDArray[Any] | None = None,
) -> csr_array:
    """How often each state follows each other one within a run, as a canonical matrix."""
    if repeats is not None:
        ends = np.delete(visits, offsets[1:] - 1), np.delete(visits, offsets[:-1])
        weights = np.repeat(repeats, np.diff(offsets) - 1)
        matrix = csr_array((weights, ends), shape=(n_states, n_states))
        matrix.eliminate_zeros()
        return matrix
    bits = min(_SLOTS_PER_STATE * n_states + 1024, len(visits) + 1, _MOST_SLOTS).bit_length()
    slots = np.full((1 << bits, 2), _FREE, np.int64)
    aside = np.empty(min(len(visits), _VISITS_AT_ONCE), np.int64)
    matrices = []
    for start in range(0, len(visits), _VISITS_AT_ONCE):
        stop = min(start + _VISITS_AT_ONCE + 1, len(visits))
        within = offsets[np.searchsorted(offsets, start, "right") : np.searchsorted(offsets, stop)]
        run_ends = np.append(within, stop) - start
        n_aside = _tally(visits[start:stop], run_ends, slots, 64 - bits, aside)
        matrices.append(_matrix(*np.unique(aside[:n_aside], return_counts=True), n_states))
        # Sums of similar sizes keep the total cost near that of one sort.
        while len(matrices) > 1 and matrices[-2].nnz <= 2 * matrices[-1].nnz:
            matrices.append(matrices.pop() + matrices.pop())
    pairs, counts = slots.compress(slots[:, 0] != _FREE, axis=0).T
    return sum(matrices, _matrix(pairs, counts, n_states))


@kernel
def _tally(
    visits: NDArray[np.int32],
    run_ends: NDArray[np.int64],
    slots: NDArray[np.int64],
    shift: int,
    aside: NDArray[np.int64],
) -> int:
    """Count steps in `slots`, rows of (pair, count). Returns how many pairs were put `aside`."""
    n_aside = start = 0
    for end in run_ends:
        for position in range(np.uint64(start + 1), np.uint64(end)):
            pair = np.int64(visits[position - np.uint64(1)]) << 32 | visits[position]
            slot = np.uint64(pair) * _GOLDEN_RATIO >> np.uint64(shift)
            if slots[slot, 0] == pair:
                slots[slot, 1] += 1
            elif slots[slot, 0] == _FREE:
                slots[slot, 0], slots[slot, 1] = pair, 1
            else:
                aside[n_aside] = pair
                n_aside += 1
        start = end
    return n_aside


def _matrix(pairs: NDArray[np.int64], counts: NDArray[Any], n_states: int) -> csr_array:
    ends = (pairs >> 32).astype(np.int32), pairs.astype(np.int32)
    return csr_array((counts.astype(np.int64), ends), shape=(n_states, n_states))
