"""From the states of a log, as they were visited, to `States` and a number for each visit."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qcut.errors import InputError
from qcut.logs.numbering import Codes, number_objects, number_rows
from qcut.logs.states import States, as_points

# Fractions are taken for measurements when they take many values, and few recur often.
_FEWEST_MEASUREMENTS = 20
_VISITS_PER_NAME = 4
_MOST_FRACTIONAL_NAMES = 10_000


def encode(visited: Sequence[Any] | NDArray[Any], discretiser: Any = None) -> tuple[States, Codes]:
    """The distinct states and each visit's number, which is -1 for a state that holds a NaN."""
    if discretiser is not None:
        return _encode_points(as_points(visited), discretiser)
    if not isinstance(visited, np.ndarray):
        names, codes = number_objects(visited)
        return States(names), codes
    if visited.dtype.kind not in "biuf":
        return encode(visited.tolist())
    if visited.ndim > 2:
        visited = visited.reshape(len(visited), -1)
    distinct, codes = number_rows(visited.astype(np.int8) if visited.dtype == bool else visited)
    return States(whole_if_possible(distinct)), codes


def _encode_points(points: NDArray[np.float64], discretiser: Any) -> tuple[States, Codes]:
    present = np.isfinite(points).all(axis=1)
    codes = np.full(len(points), -1, np.int32)
    if not present.all():
        points = points[present]
    if len(points) == 0:
        return States([]), codes
    fitted = discretiser.fit(points)
    cells, codes[present] = number_rows(fitted.cells(points))
    centres = fitted.centres(cells)
    return States(centres[:, 0] if centres.shape[1] == 1 else centres, fitted), codes


def whole_if_possible(numbers: NDArray[Any]) -> NDArray[Any]:
    """Integers, if they can hold these numbers: one missing value makes a column floats."""
    if numbers.dtype.kind != "f" or not (np.abs(numbers) <= np.float64(2**53)).all():
        return numbers
    whole = numbers.astype(np.int64)
    return whole if (whole == numbers).all() else numbers


def looks_continuous(distinct: NDArray[Any], n_visits: int) -> bool:
    """Whether these distinct numbers are measurements, which would make a state of each visit."""
    fractional = np.count_nonzero(distinct != np.floor(distinct))
    limit = min(n_visits / _VISITS_PER_NAME, _MOST_FRACTIONAL_NAMES)
    return bool(fractional > max(limit, _FEWEST_MEASUREMENTS))


def continuous_error(what: str, distinct: NDArray[Any], n_visits: int) -> InputError:
    return InputError(
        f"{what} look continuous: {len(distinct):,} different values in {n_visits:,} visits, "
        f"from {distinct.min():.4g} to {distinct.max():.4g}. Put them in cells with --cell SIZE "
        "(in Python: cell= or discretiser=), or keep each as a name with --discrete "
        "(discrete=True)."
    )


def refuse_continuous(states: States, n_visits: int) -> None:
    """Raise `InputError` if the states, or one of their coordinates, are measurements."""
    if states.discretiser is not None or len(states) <= _FEWEST_MEASUREMENTS:
        return
    if states.array is not None:
        columns = list(states.array.reshape(len(states), -1).T)
    else:
        floats: dict[int, list[float]] = {}
        for name in states:
            if not isinstance(name, int | str):
                _gather_floats(name, 0, floats)
        columns = [np.array(values) for values in floats.values()]
    for column in columns:
        if column.dtype.kind == "f" and looks_continuous(distinct := np.unique(column), n_visits):
            raise continuous_error("The states", distinct, n_visits)


def _gather_floats(name: Any, place: int, floats: dict[int, list[float]]) -> None:
    if isinstance(name, float):
        floats.setdefault(place, []).append(name)
    elif isinstance(name, tuple):
        for position, part in enumerate(name):
            _gather_floats(part, hash((place, position)), floats)


def unite(parts: Sequence[States]) -> tuple[States, list[Codes]]:
    """The states of all the parts, and for each part the new numbers of its own."""
    filled = [part for part in parts if len(part)] or [parts[0]]
    discretiser = filled[0].discretiser
    if any(part.discretiser != discretiser for part in filled):
        raise InputError(
            "These logs were put in different cells, so their states do not match. "
            "Read the others with discretiser=first.states.discretiser."
        )
    arrays = [part.array for part in filled if part.array is not None]
    names: Any
    if len(arrays) == len(filled) and len({(a.shape[1:], a.dtype.kind) for a in arrays}) == 1:
        names, codes = number_rows(np.concatenate(arrays))
    else:
        names, codes = number_objects([name for part in filled for name in part])
    return States(names, discretiser), np.split(codes, np.cumsum([len(p) for p in parts[:-1]]))
