"""Replacing values by small integers.

Distinct values are numbered in sorted order, so the numbers depend on neither the order of the
rows nor the way a log is split into files. A missing value gets -1.
"""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qcut.logs.names import is_missing, plain

Codes = NDArray[np.int32]

# A table over the whole range of some integers beats sorting while it is about as small as they.
_TABLE_SLOTS_PER_VALUE = 4


def number_values(values: NDArray[Any]) -> tuple[NDArray[Any], Codes]:
    """The sorted distinct values of a flat array, and each value's position among them."""
    if values.dtype.kind in "iu" and np.can_cast(values.dtype, np.int64) and len(values):
        low, high = int(values.min()), int(values.max())
        if high - low < _TABLE_SLOTS_PER_VALUE * len(values) + 1024:
            return _number_by_table(values.astype(np.int64, copy=False), low, high)
    distinct, codes = np.unique(values, return_inverse=True)
    if distinct.dtype.kind == "f" and len(distinct) and np.isnan(distinct[-1]):
        distinct = distinct[:-1]
        codes[codes == len(distinct)] = -1
    return distinct, codes.astype(np.int32)


def _number_by_table(values: NDArray[np.int64], low: int, high: int) -> tuple[NDArray[Any], Codes]:
    slots = values - low
    seen = np.zeros(high - low + 1, bool)
    seen[slots] = True
    return np.flatnonzero(seen) + low, (np.cumsum(seen, dtype=np.int32) - 1)[slots]


def number_tuples(columns: Sequence[Codes]) -> tuple[NDArray[np.int64], Codes]:
    """Number the combinations of several numbered columns. Also gives a row that holds each."""
    codes = columns[0]
    for column in columns[1:]:
        packed = codes.astype(np.int64) * (int(column.max(initial=0)) + 1) + column
        missing = (codes < 0) | (column < 0)
        if missing.any():
            packed[missing] = -1
        codes = number_values(packed)[1] - np.int32(missing.any())
    rows = np.empty(int(codes.max(initial=-1)) + 2, np.int64)
    rows[codes] = np.arange(len(codes))
    return rows[:-1], codes


def number_rows(array: NDArray[Any]) -> tuple[NDArray[Any], Codes]:
    """Like `number_values`, for the entries of a flat array or the rows of a matrix."""
    if array.ndim == 1:
        return number_values(array)
    rows, codes = number_tuples([number_values(column)[1] for column in array.T])
    return array[rows], codes


def number_objects(states: Sequence[Any]) -> tuple[list[Hashable], Codes]:
    """Like `number_values`, for any states. Those that cannot be sorted keep their order."""
    try:
        number_of: dict[Hashable, int] = dict.fromkeys(states, -1)
    except TypeError:
        states = list(map(plain, states))
        number_of = dict.fromkeys(states, -1)
    named = [(name, state) for state in number_of if not is_missing(name := plain(state))]
    with suppress(TypeError):
        named = sorted(named, key=lambda pair: pair[0])  # type: ignore[arg-type, return-value]
    number_of.update((state, number) for number, (_, state) in enumerate(named))
    codes = np.fromiter(map(number_of.__getitem__, states), np.int32, len(states))
    return [name for name, _ in named], codes


def renumber(codes: Codes, new_numbers: NDArray[Any]) -> Codes:
    """Replace each code by its new number. Missing stays missing."""
    return np.append(new_numbers, -1).astype(np.int32)[codes]
