"""A solve with int64 capacities: which solver runs, and how its result becomes a cut or a flow.

Each solver works in bounded chunks, so that Python can take a Ctrl-C between them.
"""

import math
from typing import Literal, NamedTuple

import numpy as np

from qcut.flow import descent, preflow, pseudoflow
from qcut.flow.layout import Layout
from qcut.flow.residual import (
    INNER,
    ONE,
    SINK,
    SOURCE,
    Residual,
    fill_terminal_arcs,
    index,
    note_ways_back,
    start_search,
    visit_neighbours,
)
from qcut.jit import tight_kernel

Solver = Literal["auto", "preflow", "pseudoflow", "descent"]

_FEW = 32  # nodes with excess


class Request(NamedTuple):
    largest: bool  # which source side
    whole_flow: bool  # whether the flow is wanted too
    exact: bool
    solver: Solver


class _Workspace(NamedTuple):
    graph: Residual
    roles: np.ndarray
    unseen: np.ndarray
    rows: np.ndarray


def solve(layout: Layout, spare: np.ndarray, roles: np.ndarray, request: Request) -> np.ndarray:
    """The source side of a minimum cut. `spare` holds capacities, and is left holding residuals."""
    n_nodes = len(roles)
    flags, excess = np.empty(len(spare), np.uint8), np.empty(n_nodes, np.int64)
    graph = Residual(layout.first, layout.head, layout.mate, spare, flags, excess)
    rows = np.empty((preflow.N_ROWS, n_nodes + 2), np.uint32)
    work = _Workspace(graph, roles, np.empty(n_nodes, np.uint8), rows)
    is_few = _start(graph, roles) <= _FEW
    solver, is_two_way = request.solver, layout.is_two_way
    has_head_start = solver == "descent" or (solver == "auto" and (is_two_way or is_few))
    # Descent and preflow-push each end with one of the two searches already made.
    if has_head_start and _descend(work, is_two_way, is_few):
        is_searched = not request.largest
    elif solver in ("preflow", "descent") or (solver == "auto" and is_two_way):
        _push_preflow(work)
        is_searched = request.largest
    else:
        _grow_pseudoflow(work)
        is_searched = False
    if not is_searched:
        _search(*work, request.largest)
    side = np.empty(n_nodes, bool)
    _mark_source_side(roles, work.unseen, request.largest, side)
    if request.whole_flow:
        _return_leftovers(work)
    return side


def _descend(work: _Workspace, is_two_way: bool, is_few: bool) -> bool:
    """Return whether descent solved it, within a budget that costs the next solver little."""
    graph, roles, unseen, rows = work
    height = np.empty(len(roles), np.int64)
    budget = (7 if is_two_way else 1) * len(graph.head) + 20_000
    width = 8 * math.isqrt(len(roles)) + 100 if is_few else len(roles)
    is_first, outcome = True, descent.TOO_WIDE
    _note_ways_back(graph)
    while outcome == descent.TOO_WIDE:
        outcome = descent.descend(graph, roles, unseen, height, rows, is_first, width, budget)
        is_first, width = False, width * 3 // 2
    return outcome == descent.SOLVED


def _push_preflow(work: _Workspace) -> None:
    _note_ways_back(work.graph)
    while preflow.run_round(work.graph, work.roles, work.unseen, work.rows.ravel()):
        pass


def _grow_pseudoflow(work: _Workspace) -> None:
    """It is quickest from the side that has less to send."""
    graph, forest = work.graph, pseudoflow.empty_forest(work.rows)
    is_reversed = graph.excess.sum() > 0
    if is_reversed:
        _reverse(graph)
    level = pseudoflow.plant(graph, work.roles, forest)
    while level >= 0:
        level = pseudoflow.grow(graph, forest, level)
    if is_reversed:
        _reverse(graph)


def _return_leftovers(work: _Workspace) -> None:
    """Make a flow: excess goes back to the sources and then, in reverse, deficits to the sinks."""
    excess = work.graph.excess
    for terminal in (SOURCE, SINK):
        if excess.max() > 0:
            homes, deficits = work.roles == terminal, np.minimum(excess, 0)
            excess -= deficits
            excess[homes] = -(2**62)
            _push_preflow(work._replace(roles=np.where(homes, INNER, work.roles)))
            excess[:] = deficits
        _reverse(work.graph)


_note_ways_back = tight_kernel(note_ways_back)


@tight_kernel
def _start(graph: Residual, roles: np.ndarray) -> int:
    """Fill the terminals' arcs, and count the nodes that this leaves with excess."""
    fill_terminal_arcs(graph, roles)
    n_with_excess = 0
    for node in range(len(roles)):
        n_with_excess += graph.excess[node] > 0
    return n_with_excess


@tight_kernel
def _reverse(graph: Residual) -> None:
    """Turn every arc round, and exchange excess with deficit."""
    mate, spare, excess = graph.mate, graph.spare, graph.excess
    for arc in range(len(mate)):
        back = mate[arc]
        if arc < back:
            spare[arc], spare[back] = spare[back], spare[arc]
    for node in range(len(excess)):
        excess[node] = -excess[node]


@tight_kernel
def _search(
    graph: Residual, roles: np.ndarray, unseen: np.ndarray, rows: np.ndarray, backward: bool
) -> None:
    """Visit all that excess can reach or, backward, all that can reach a deficit."""
    if backward:
        note_ways_back(graph)
    queue = rows[0]
    start, end = index(0), start_search(graph, roles, backward, unseen, queue)
    while start < end:
        end = visit_neighbours(graph, queue[start], backward, unseen, queue, end)
        start = index(start + ONE)


@tight_kernel
def _mark_source_side(
    roles: np.ndarray, unseen: np.ndarray, backward: bool, side: np.ndarray
) -> None:
    for node in range(len(roles)):
        is_near = unseen[node] == backward
        side[node] = (roles[node] == SOURCE) | ((roles[node] == INNER) & is_near)
