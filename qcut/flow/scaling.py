"""From a network's own numbers to the solver's int64, and back, with a bound on the error.

No arc that carries more than some known cut can lie in a minimum cut. So a stage clamps the
capacities at twice such a bound, scales them by the power of two that just fits, rounds them down
and solves. Its flow is feasible, so its cut exceeds the minimum by at most what was rounded off
the cut's own arcs. If that is nothing, the cut is exact, and so is the choice among tied cuts.

`solve_rounded` repeats this while it finds much tighter bounds, which settles nearly every
network. `solve_exactly` settles the rest: it keeps the residual capacities as Python integers,
and each stage adds some 40 more bits to the flow.
"""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from qcut.flow.capacities import Number, as_integers, total
from qcut.flow.residual import INNER, SOURCE, Layout, Residual
from qcut.flow.solver import solve
from qcut.jit import kernel

FLOAT_ERROR = 1e-12  # relative
_BITS = 61  # of the capacities at a terminal, summed; an arc and its mate then fit in an int64
_MUCH = 1024


class Solution(NamedTuple):
    source_side: np.ndarray
    crossing: np.ndarray  # the layout's arcs that leave the source side
    value: Number
    flows: np.ndarray | None  # along each of the layout's arcs; a mate has the negative


def solve_rounded(
    layout: Layout, roles: np.ndarray, largest: bool, whole_flow: bool, exact: bool
) -> Solution | None:
    """Solve exactly or, for floats unless `exact`, to FLOAT_ERROR. None if 64 bits are too few."""
    first, head, mate, capacity, _ = layout
    is_float = capacity.dtype.kind == "f"
    if capacity.dtype == object or (is_float and exact and whole_flow):
        return None
    leaving, entering, n_terminal_arcs = _terminal_capacity(layout, roles)
    bound = min(leaving, entering)
    if bound == math.inf:
        with np.errstate(over="ignore"):
            bound = float(capacity.sum(where=capacity < math.inf))
    graph = Residual(first, head, mate, np.empty(len(head), np.int64))
    while bound < 2.0**900:
        clamp = 2 * max(bound, 2.0**-900 if is_float else 1.0)
        ceiling = max(clamp, min(max(leaving, entering), clamp * n_terminal_arcs))
        exponent = math.frexp(ceiling)[1] - _BITS
        unit = 2.0**exponent if is_float else 2 ** max(exponent, 0)
        _round_down(capacity, clamp, unit, graph.spare)
        before = graph.spare.copy() if whole_flow else graph.spare
        side = solve(graph, roles, largest, whole_flow)
        crossing = _crossing(layout, side)
        value = total(capacity[crossing])
        allowed = FLOAT_ERROR * float(value) if is_float and not exact else 0
        settled = len(crossing) * unit <= allowed or (capacity[crossing] % unit).sum() <= allowed
        much_tighter = value * _MUCH < bound
        # Float flows far above the value would lose it in their own rounding.
        if settled and not (is_float and whole_flow and much_tighter):
            flows = (before - graph.spare) * unit if whole_flow else None
            return Solution(side, crossing, value, flows)
        if not much_tighter:
            break
        bound = float(value)
    return None


def solve_exactly(layout: Layout, roles: np.ndarray, largest: bool) -> Solution:
    """Solve without rounding. The flows are Python integers or fractions."""
    first, head, mate, capacity, _ = layout
    finite = capacity != math.inf
    start, denominator = as_integers(np.where(finite, capacity, 0))
    gap = start.sum() + 1  # bounds the flow that is still to be found
    start[~finite] = 2 * gap
    residual = start.copy()
    while gap:
        shift = max(0, (2 * gap * len(head)).bit_length() - _BITS)
        before = (np.minimum(residual, np.array(2 * gap, object)) >> shift).astype(np.int64)
        graph = Residual(first, head, mate, before.copy())
        side = solve(graph, roles, largest, whole_flow=True)
        changed = np.flatnonzero(graph.spare != before)
        residual[changed] += (graph.spare - before)[changed].astype(object) << shift
        crossing = _crossing(layout, side)
        gap = residual[crossing].sum()
    flows = start - residual
    if denominator > 1:
        flows = flows * Fraction(1, denominator)
    return Solution(side, crossing, total(capacity[crossing]), flows)


def _round_down(capacity: np.ndarray, clamp: float, unit: float, spare: np.ndarray) -> None:
    if isinstance(unit, float):
        _scale(capacity, clamp, 1 / unit, spare)
    else:
        np.minimum(capacity, min(int(clamp), 2**63 - 1), out=spare)
        if unit > 1:
            spare //= unit


@kernel
def _scale(capacity: np.ndarray, clamp: float, factor: float, spare: np.ndarray) -> None:
    for arc in range(len(spare)):
        spare[arc] = np.int64(min(capacity[arc], clamp) * factor)


@kernel
def _terminal_capacity(layout: Layout, roles: np.ndarray) -> tuple[float, float, int]:
    """Roughly, the capacity leaving the sources and that entering the sinks; and their arcs."""
    first, head, mate, capacity, _ = layout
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
    return np.flatnonzero(~side[layout.head] & side[layout.head[layout.mate]])
