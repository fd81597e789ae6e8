"""One round of merges between neighbouring regions."""

import numpy as np
from numpy.typing import NDArray

from qcut.jit import kernel
from qcut.segmentation.default.doors import OUTFLOW, WIDTH, contrast
from qcut.segmentation.weights import VOLUME, Labels, Weights


def merge_round(
    graph: Weights, width: NDArray[np.float64], repulsion: float, margin: float
) -> tuple[Labels, NDArray[np.float64]]:
    """Let each region join the neighbour that it gains most from, unless a door parts them.

    The gain is modularity's: the capacity between them, less `repulsion` times their volumes.
    Returns the group that each region is in, and the groups' widths.
    """
    table = np.empty((graph.n_nodes, 6))
    group = np.arange(graph.n_nodes, dtype=np.uint32)
    _join(
        graph,
        width,
        repulsion,
        margin,
        table,
        group,
        np.zeros((graph.n_nodes, 2)),
        np.zeros(graph.n_nodes, bool),
    )
    leads = group == np.arange(graph.n_nodes, dtype=np.uint32)
    number = np.cumsum(leads, dtype=np.uint32) - np.uint32(1)
    return number[group], table[leads, WIDTH]


@kernel
def _join(
    graph: Weights,
    width: np.ndarray,
    repulsion: float,
    margin: float,
    table: np.ndarray,
    group: Labels,
    toward: np.ndarray,
    joined: np.ndarray,
) -> None:
    first, head, capacity, crossings, totals = graph
    for region in range(len(group)):
        for column in range(4):
            table[region, column] = totals[region, column]
        outflow = 0.0
        for arc in range(first[region], first[region + 1]):
            outflow += capacity[arc]
        table[region, WIDTH], table[region, OUTFLOW] = width[region], outflow
    for region in range(len(group)):
        if joined[region]:
            continue
        for arc in range(first[region], first[region + 1]):
            toward[group[head[arc]], 0] += capacity[arc]
            toward[group[head[arc]], 1] += crossings[arc]
        best, best_gain, best_cut = region, 0.0, 0.0
        for arc in range(first[region], first[region + 1]):
            other = np.int64(group[head[arc]])
            cut, crossed = toward[other, 0], toward[other, 1]
            toward[other, 0] = toward[other, 1] = 0
            gain = cut - repulsion * table[region, VOLUME] * table[other, VOLUME]
            if gain > best_gain and contrast(table, region, other, cut, crossed) < margin:
                best, best_gain, best_cut = other, gain, cut
        if best != region:
            group[region], joined[best] = best, True
            for column in range(4):
                table[best, column] += table[region, column]
            table[best, OUTFLOW] += table[region, OUTFLOW] - 2 * best_cut
            table[best, WIDTH] = max(table[best, WIDTH], table[region, WIDTH], best_cut)
