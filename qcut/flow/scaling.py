"""From a network's own numbers to the solver's int64, and back, with a bound on the error.

No arc that carries more than some known cut can lie in a minimum cut. So a stage clamps the
capacities at twice such a bound, scales them by the power of two that just fits, rounds them down
and solves. Its flow is feasible, so its cut exceeds the minimum by at most what was rounded off
the cut's own arcs. If that is nothing, the cut is exact, and so is the choice among tied cuts.

`_solve_rounded` repeats this while it finds much tighter bounds, which settles nearly every
network. `_solve_exactly` settles the rest: it keeps the residual capacities as Python integers,
and each stage adds some 40 more bits to the flow.
"""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from qcut.flow.capacities import Number, as_integers, total
from qcut.flow.layout import Layout
from qcut.flow.residual import INNER, SOURCE
from qcut.flow.solver import Request, solve
from qcut.jit import tight_kernel

FLOAT_ERROR = 1e-12  # relative
_BITS = 61  # of the capacities at a terminal, summed; an arc and its mate then fit in an int64
_MUCH = 1024
_RANGE = 2.0**900  # of bounds whose scale factors are safely floats


class Solution(NamedTuple):
    source_side: np.ndarray
    value: Number
    flows: np.ndarray | None  # along each of the layout's arcs; a mate has the negative


def solve_in_stages(layout: Layout, roles: np.ndarray, request: Request) -> Solution:
    """Solve a network that has a finite cut."""
    kind = layout.capacity.dtype.kind
    if kind == "O" or (kind == "f" and request.exact and request.whole_flow):
        return _solve_exactly(layout, roles, request)
    return _solve_rounded(layout, roles, request) or _solve_exactly(layout, roles, request)


def _solve_rounded(layout: Layout, roles: np.ndarray, request: Request) -> Solution | None:
    """Solve exactly or, for floats unless `exact`, to FLOAT_ERROR. None if 64 bits are too few."""
    first, head, mate, capacity, *_ = layout
    is_float = capacity.dtype.kind == "f"
    leaving, entering, n_terminal_arcs = _terminal_capacity(first, head, mate, capacity, roles)
    bound = min(leaving, entering)
    if bound == math.inf:
        with np.errstate(over="ignore"):
            bound = float(capacity.sum(where=capacity < math.inf))
    spare = np.empty(len(head), np.int64)
    while bound < _RANGE:
        clamp = 2 * max(bound, 1 / _RANGE if is_float else 1.0)
        ceiling = max(clamp, min(max(leaving, entering), clamp * n_terminal_arcs))
        exponent = math.frexp(ceiling)[1] - _BITS
        unit = 2.0**exponent if is_float else 2 ** max(exponent, 0)
        (_round_floats if is_float else _round_integers)(capacity, clamp, unit, spare)
        before = spare.copy() if request.whole_flow else None
        side = solve(layout, spare, roles, request)
        cut = capacity.take(_crossing(layout, side))
        value, lost = _price_floats(cut, unit) if is_float else (total(cut), (cut % unit).sum())
        is_settled = lost <= (FLOAT_ERROR * value if is_float and not request.exact else 0)
        is_much_tighter = value * _MUCH < bound
        # Float flows far above the value would lose it in their own rounding.
        if is_settled and not (is_float and request.whole_flow and is_much_tighter):
            return Solution(side, value, None if before is None else (before - spare) * unit)
        if not is_much_tighter:
            break
        bound = float(value)
    return None


def _solve_exactly(layout: Layout, roles: np.ndarray, request: Request) -> Solution:
    """Solve without rounding. The flows are Python integers or fractions."""
    is_finite = layout.capacity != math.inf
    start, denominator = as_integers(np.where(is_finite, layout.capacity, 0))
    gap = start.sum() + 1  # bounds the flow that is still to be found
    start[~is_finite] = 2 * gap
    residual = start.copy()
    while gap:
        shift = max(0, (2 * gap * len(start)).bit_length() - _BITS)
        before = (np.minimum(residual, np.array(2 * gap, object)) >> shift).astype(np.int64)
        spare = before.copy()
        side = solve(layout, spare, roles, request._replace(whole_flow=True))
        changed = np.flatnonzero(spare != before)
        residual[changed] += (spare - before)[changed].astype(object) << shift
        crossing = _crossing(layout, side)
        gap = residual[crossing].sum()
    flows = start - residual if request.whole_flow else None
    if flows is not None and denominator > 1:
        flows[flows != 0] *= Fraction(1, denominator)
    return Solution(side, total(layout.capacity[crossing]), flows)


def _round_integers(capacity: np.ndarray, clamp: float, unit: float, spare: np.ndarray) -> None:
    np.minimum(capacity, min(int(clamp), 2**63 - 1), out=spare)
    if unit > 1:
        spare //= unit


@tight_kernel
def _round_floats(capacity: np.ndarray, clamp: float, unit: float, spare: np.ndarray) -> None:
    factor = 1 / unit
    for arc in range(len(spare)):
        spare[arc] = np.int64(min(capacity[arc], clamp) * factor)


@tight_kernel
def _price_floats(cut: np.ndarray, unit: float) -> tuple[float, float]:
    """The sum, by Neumaier's compensated summation, and how much of it rounding took away."""
    value = carry = lost = 0.0
    for capacity in cut:
        larger, smaller = max(value, capacity), min(value, capacity)
        value += capacity
        carry += larger - value + smaller
        lost += capacity - np.floor(capacity / unit) * unit
    return value + carry, lost


@tight_kernel
def _terminal_capacity(
    first: np.ndarray, head: np.ndarray, mate: np.ndarray, capacity: np.ndarray, roles: np.ndarray
) -> tuple[float, float, int]:
    """Roughly, the capacity leaving the sources and that entering the sinks; and their arcs."""
    leaving, entering, n_arcs = 0.0, 0.0, 0
    for node in range(len(roles)):
        if roles[node] != INNER:
            for arc in range(first[node], first[node + 1]):
                if roles[head[arc]] != roles[node]:
                    n_arcs += 1
                    if roles[node] == SOURCE:
                        leaving += capacity[arc]
                    else:
                        entering += capacity[mate[arc]]
    return leaving, entering, n_arcs


def _crossing(layout: Layout, side: np.ndarray) -> np.ndarray:
    """The layout's arcs that leave the source side."""
    arcs = np.empty(len(layout.head) // 2, np.intp)
    return arcs[: _list_crossing(layout.first, layout.head, layout.mate, side, arcs)]


@tight_kernel
def _list_crossing(
    first: np.ndarray, head: np.ndarray, mate: np.ndarray, side: np.ndarray, arcs: np.ndarray
) -> int:
    n_near = n_arcs = 0
    for node in range(len(side)):
        n_near += side[node]
    smaller = 2 * n_near <= len(side)  # only that side's arcs are read
    for node in range(len(side)):
        if side[node] == smaller:
            for arc in range(first[node], first[node + 1]):
                if side[head[arc]] != smaller:
                    arcs[n_arcs] = arc if smaller else mate[arc]
                    n_arcs += 1
    return n_arcs
