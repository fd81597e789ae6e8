"""Grow, cut, judge."""

import numpy as np

from qcut.segmentation.bisecting import bisect, breadth_first_order
from qcut.segmentation.default import doors
from qcut.segmentation.default.merging import merge_round
from qcut.segmentation.default.moving import move_states
from qcut.segmentation.placing import place_boundaries
from qcut.segmentation.regions import connected_pieces, contract, select
from qcut.segmentation.weights import SIZE, VOLUME, Labels, Weights

MAIN_SHARE = 1 / 16


def find_regions(weights: Weights, resolution: float) -> Labels:
    """The region of each state."""
    if not len(weights.head):
        return np.arange(weights.n_nodes, dtype=np.uint32)
    order = breadth_first_order(weights)
    division = _Division(select(weights, order))
    division.grow(max(resolution, 1))
    division.judge(doors.MARGIN / resolution)
    labels = np.empty_like(order)
    labels[order] = division.regions.labels
    return labels


class _Division:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.on_rim = np.ones(weights.n_nodes, bool)
        self.width = np.zeros(weights.n_nodes)
        self.regions = contract(weights, np.arange(weights.n_nodes, dtype=np.uint32))

    def grow(self, resolution: float) -> None:
        weights = self.weights
        whole = weights.totals[:, VOLUME].sum()
        halvings = max(0, int(np.log2(weights.n_nodes**2 / len(weights.head) / resolution)))
        while True:
            repulsion = resolution * 2**halvings / whole
            group, width = merge_round(self.regions.graph, self.width, repulsion, doors.MARGIN)
            if len(width) < len(self.width):
                labels = group[self.regions.labels]
                volume = np.bincount(group, self.regions.graph.totals[:, VOLUME])
                move_states(weights, labels, volume, repulsion, self.on_rim)
                self._settle(labels, width)
            elif not halvings:
                break
            halvings = max(halvings - 1, 0)

    def judge(self, margin: float) -> None:
        fresh = np.ones(len(self.width), bool)
        while True:
            graph = self.regions.graph
            tail, outflow = graph.tail, graph.sum_by_node(graph.capacity)
            main = graph.capacity >= MAIN_SHARE * np.minimum(outflow[tail], outflow[graph.head])
            arcs = np.flatnonzero(main & (tail < graph.head) & (fresh[tail] | fresh[graph.head]))
            place_boundaries(self.weights, self.regions, arcs, self.on_rim)
            self._settle(self.regions.labels, self.width)
            group, width = merge_round(self.regions.graph, self.width, 0.0, margin)
            if len(width) == len(self.width):
                break
            fresh = np.bincount(group) > 1
            self._settle(group[self.regions.labels], width)

    def _settle(self, labels: Labels, width: np.ndarray) -> None:
        used = np.zeros(len(width), bool)
        used[labels] = True
        if not used.all():
            labels = (np.cumsum(used, dtype=np.uint32) - np.uint32(1))[labels]
        self.regions, self.width = contract(self.weights, labels, self.on_rim), width[used]
