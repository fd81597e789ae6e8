"""From batched observations and actions to one row for each lane."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from gymnasium.vector.utils import batch_space, iterate
from numpy.typing import NDArray

from rl.wrappers.lanes import select

_ARRAY_SPACES = (spaces.Box, spaces.Discrete, spaces.MultiBinary, spaces.MultiDiscrete)


class Rows:
    """Reads the batches of one space, and passes each row through `key` if there is one."""

    def __init__(self, space: Space, n_lanes: int, key: Callable[[Any], Any] | None = None) -> None:
        self._nested = None if isinstance(space, _ARRAY_SPACES) else batch_space(space, n_lanes)
        self._key = key

    def of_batch(self, batch: Any, lanes: NDArray[np.intp]) -> Any:
        rows = np.asarray(batch) if self._nested is None else list(iterate(self._nested, batch))
        return self.of_items(select(rows, lanes))

    def of_items(self, items: Any) -> Any:
        """The same for values that were never batched, such as final observations."""
        if self._key is not None:
            return list(map(self._key, items))
        return np.asarray(items) if self._nested is None else items


def overwrite(batch: Any, rows: NDArray[np.intp], values: Any) -> Any:
    """The batch with new values in some rows. It may be changed in place."""
    if isinstance(batch, np.ndarray) and isinstance(values, np.ndarray):
        batch[rows] = values
        return batch
    batch = list(batch)
    for row, value in zip(rows.tolist(), values, strict=True):
        batch[row] = value
    return batch
