"""The residual graph, on which all solvers work.

An edge between two nodes is a pair of arcs, one each way, each the other's mate. Arcs are stored
by tail. Indices are unsigned, which spares Numba's test for negative ones at every access.
"""

from typing import NamedTuple

import numpy as np

from qcut.jit import step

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
