"""The residual graph, on which all solvers work.

An edge between two nodes is a pair of arcs, one each way, each the other's mate. Arcs are stored
by tail. Indices are unsigned, which spares Numba's test for negative ones at every access.
"""

from typing import NamedTuple

import numpy as np

from qcut.jit import kernel, step

INNER, SOURCE, SINK = 0, 1, 2  # a node's role


class Residual(NamedTuple):
    first: np.ndarray  # the arcs out of node v are first[v] up to first[v + 1]
    head: np.ndarray
    mate: np.ndarray
    spare: np.ndarray  # int64: how much more each arc can carry


@step
def lay_out(
    graph: Residual, tails: np.ndarray, heads: np.ndarray, forward: np.ndarray, backward: np.ndarray
) -> None:
    """Fill a graph's arrays with these edges and their capacity each way."""
    first, head, mate, spare = graph
    for node in range(len(first)):
        first[node] = 0
    for edge in range(len(tails)):
        first[tails[edge]] += 1
        first[heads[edge]] += 1
    for node in range(1, len(first)):
        first[node] += first[node - 1]
    for edge in range(len(tails) - 1, -1, -1):
        tail, tip = tails[edge], heads[edge]
        first[tail] -= 1
        out = first[tail]
        first[tip] -= 1
        back = first[tip]
        head[out], mate[out], spare[out] = tip, back, forward[edge]
        head[back], mate[back], spare[back] = tail, out, backward[edge]


class Layout(NamedTuple):
    """A network's residual graph before any flow. Opposite arcs share one pair."""

    first: np.ndarray
    head: np.ndarray
    mate: np.ndarray
    capacity: np.ndarray  # of the network's own type
    origin: np.ndarray  # the arc's number in the network; -1 if it is only a way back


def pair_arcs(
    n_nodes: int, tails: np.ndarray, heads: np.ndarray, capacities: np.ndarray, directed: bool
) -> Layout:
    """Lay out a network in linear time. Self-loops are dropped; parallel arcs stay apart."""
    edges = np.empty((4, len(tails)), np.int32)
    scratch = np.empty(len(tails), np.int32), np.full(n_nodes, -1, np.int32)
    n_edges = _match(
        tails.view(np.uint32),
        heads.view(np.uint32),
        edges,
        *scratch,
        np.full(n_nodes, -1, np.int32),
        directed,
    )
    head, mate = np.empty((2, 2 * n_edges), np.uint32)
    graph = Residual(np.empty(n_nodes + 1, np.uint32), head, mate, np.empty(2 * n_edges, np.int32))
    _lay_out(
        graph,
        edges[0, :n_edges].view(np.uint32),
        edges[1, :n_edges].view(np.uint32),
        edges[2, :n_edges],
        edges[3, :n_edges],
    )
    capacity = np.append(capacities, np.zeros(1, capacities.dtype))[graph.spare]
    return Layout(graph.first, head, mate, capacity, graph.spare)


_lay_out = kernel(lay_out)


@kernel
def _match(tails, heads, edges, earlier, latest, open_edge, directed) -> int:
    for arc in range(len(tails) - 1, -1, -1):
        low = min(tails[arc], heads[arc])
        earlier[arc], latest[low] = latest[low], arc
    n_edges = 0
    for low in range(len(latest)):
        start = n_edges
        arc = latest[low]
        while arc >= 0:
            high = max(tails[arc], heads[arc])
            way = 2 if tails[arc] == low else 3
            if high != low:
                edge = open_edge[high]
                if edge < start or edges[way, edge] >= 0:
                    edge = open_edge[high] = n_edges
                    edges[0, edge], edges[1, edge], edges[5 - way, edge] = (
                        low,
                        high,
                        -1 if directed else arc,
                    )
                    n_edges += 1
                edges[way, edge] = arc
            arc = earlier[arc]
    return n_edges
