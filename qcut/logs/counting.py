"""Counting the steps between numbered states."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array


def count_steps(
    visits: NDArray[np.int32],
    offsets: NDArray[np.int64],
    n_states: int,
    repeats: NDArray[np.int64] | None = None,
) -> csr_array:
    """How often each state follows each other one within a run, as a canonical matrix."""
    ends = np.delete(visits, offsets[1:] - 1), np.delete(visits, offsets[:-1])
    steps = np.diff(offsets) - 1
    weights = np.ones(steps.sum(), np.int64) if repeats is None else np.repeat(repeats, steps)
    return csr_array((weights, ends), shape=(n_states, n_states))
