"""A network's residual graph before any flow, built once for all its solves."""

from typing import NamedTuple

import numpy as np

from qcut.flow.residual import ONE, Index, index, place_edges
from qcut.jit import step, tight_kernel


class Layout(NamedTuple):
    """Arcs by tail, as in `Residual`. Two opposite arcs of the network share one pair."""

    first: np.ndarray
    head: np.ndarray
    mate: np.ndarray
    capacity: np.ndarray  # of the network's own type
    origin: np.ndarray  # the arc's number in the network; -1 if it is only a way back
    is_two_way: bool  # whether nearly every arc has an opposite


def lay_out(
    n_nodes: int, tails: np.ndarray, heads: np.ndarray, capacities: np.ndarray, directed: bool
) -> Layout:
    """Takes linear time. Self-loops are dropped. Parallel arcs stay apart: a sum might round."""
    # Few, large blocks: NumPy asks for huge pages for those, and page faults outweigh the sorting.
    n_arcs = len(tails)
    scratch = np.empty((3 * n_arcs, 2), np.uint32)
    entries, edges = scratch[:n_arcs], scratch[n_arcs:].view(np.int32).reshape(-1, 4)
    n_edges = _pair_in_order(tails, heads, directed, np.zeros(n_nodes, np.uint32), edges)
    if n_edges < 0:
        ends = np.zeros(n_nodes, np.uint32)
        _sort_by_lower_end(tails, heads, ends, entries)
        n_edges = _pair_up(ends, entries, directed, np.zeros(n_nodes, np.uint32), edges)
    first = np.empty(n_nodes + 1, np.uint32)
    block = np.empty((5, 2 * n_edges), np.uint32)
    head, mate, origin = block[2], block[3], block[4].view(np.int32)
    _place_edges(edges[:n_edges], first, head, mate, origin)
    if capacities.dtype == object:
        capacity = np.where(origin < 0, 0, capacities[origin])
    else:
        capacity = block[:2].ravel().view(capacities.dtype)
        _gather(capacities.view(np.int64), origin, capacity.view(np.int64))
    n_one_way = 2 * n_edges - len(tails) if directed else 0
    return Layout(first, head, mate, capacity, origin, 8 * n_one_way <= len(tails))


@tight_kernel
def _pair_in_order(
    tails: np.ndarray, heads: np.ndarray, directed: bool, waiting: np.ndarray, edges: np.ndarray
) -> int:
    """As `_pair_up`, in one pass, for arcs in the order of a sparse matrix. -1 for any other order.

    A node's edges up are then listed in the order in which their arcs down will come. `waiting`
    holds the next of them.
    """
    n_edges, previous = index(0), -1
    for arc in range(len(tails)):
        tail, head = tails[arc], heads[arc]
        position = (np.int64(tail) << 32) + head
        if position < previous:
            return -1
        if position >> 32 != previous >> 32:
            waiting[index(tail)] = n_edges
        previous = position
        if tail > head:
            edge = waiting[index(head)]
            while edge < n_edges and edges[edge, 0] == head and edges[edge, 1] < tail:
                edge = index(edge + ONE)
            is_open = edge < n_edges and edges[edge, 0] == head and edges[edge, 1] == tail
            if is_open and edges[edge, 3] < 0:
                edges[edge, 3], waiting[index(head)] = arc, edge + ONE
                continue
            waiting[index(head)] = edge
        if tail != head:
            _add_edge(edges, n_edges, min(tail, head), max(tail, head), arc, directed)
            edges[n_edges, index(2 + (tail > head))] = arc
            n_edges = index(n_edges + ONE)
            if tail > head:
                waiting[index(tail)] = n_edges
    return int(n_edges)


@step
def _add_edge(
    edges: np.ndarray, edge: Index, low: int, high: int, arc: Index, directed: bool
) -> None:
    edges[edge, 0], edges[edge, 1] = low, high
    edges[edge, 2] = edges[edge, 3] = -1 if directed else arc


@tight_kernel
def _sort_by_lower_end(
    tails: np.ndarray, heads: np.ndarray, ends: np.ndarray, entries: np.ndarray
) -> None:
    """A counting sort. An entry is the higher end, and twice the arc plus 1 if it leads down."""
    for arc in range(len(tails)):
        ends[index(min(tails[arc], heads[arc]))] += 1
    start = index(0)
    for node in range(len(ends)):
        ends[node], start = start, index(start + ends[node])
    for arc in range(len(tails)):
        tail, head = index(tails[arc]), index(heads[arc])
        entry = ends[min(tail, head)]
        ends[min(tail, head)] = entry + ONE
        entries[entry, 0], entries[entry, 1] = max(tail, head), 2 * arc + (tail > head)


@tight_kernel
def _pair_up(
    ends: np.ndarray, entries: np.ndarray, directed: bool, latest: np.ndarray, edges: np.ndarray
) -> int:
    """List edges as (lower end, higher end, arc up, arc down), and count them.

    `latest` holds, for each higher end, how many edges there were once its latest was added.
    """
    n_edges = entry = index(0)
    for low in range(len(ends)):
        n_before, end = n_edges, ends[low]
        while entry < end:
            high, code = entries[entry, 0], entries[entry, 1]
            arc, column, entry = np.int32(code >> 1), index(2 + (code & 1)), index(entry + ONE)
            if high == low:
                continue
            if latest[high] <= n_before or edges[index(latest[high] - ONE), column] >= 0:
                _add_edge(edges, n_edges, low, high, arc, directed)
                latest[high] = n_edges = index(n_edges + ONE)
            edges[index(latest[high] - ONE), column] = arc
    return int(n_edges)


@tight_kernel
def _place_edges(
    edges: np.ndarray, first: np.ndarray, head: np.ndarray, mate: np.ndarray, origin: np.ndarray
) -> None:
    place_edges(edges[:, 0], edges[:, 1], edges[:, 2], edges[:, 3], first, head, mate, origin)


@tight_kernel
def _gather(values: np.ndarray, origin: np.ndarray, gathered: np.ndarray) -> None:
    """Zero has the same bits as an int64 and as a float64, so this serves both."""
    for arc in range(len(origin)):
        gathered[arc] = values[index(max(origin[arc], 0))] * (origin[arc] >= 0)
