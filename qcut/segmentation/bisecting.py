"""Cutting every region in two at its narrowest place.

Each region's nodes are lined up from one far end to the other, the best place to break that line
is found by a sweep, and a minimum cut then places the boundary exactly. All regions are treated in
the same passes over the graph, so a call costs O(arcs) and a sort.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qcut.jit import kernel
from qcut.segmentation.placing import place_boundaries
from qcut.segmentation.regions import contract
from qcut.segmentation.weights import VOLUME, Labels, Weights

SMOOTHING = 12
"""Rounds of averaging over neighbours. They flatten the line within rooms and steepen it at doors."""


class Halves(NamedTuple):
    labels: Labels
    """Region r is now 2r and 2r + 1. The second is empty if the region is one node."""
    cut: NDArray[np.float64]
    crossings: NDArray[np.float64]
    volumes: NDArray[np.float64]
    """A row of two for each region."""


def bisect(weights: Weights, labels: Labels, least_share: float, lines: int = 1) -> Halves:
    """Halve each region by the least normalised cut found along so many different lines.

    The sweep leaves at least `least_share` of the volume on each side, where it can.
    """
    inside = _within(weights, labels)
    starts = np.concatenate([[0], np.cumsum(np.bincount(labels))])
    members = np.argsort(labels, kind="stable").astype(np.uint32)
    remoteness = _distances(inside, members, starts, np.zeros(len(labels), np.float32))
    best = None
    for _ in range(lines):
        from_one_end = _distances(inside, members, starts, remoteness)
        from_other_end = _distances(inside, members, starts, from_one_end)
        position = _smoothed(inside, from_one_end - from_other_end)
        halves = _break_lines(inside, labels, starts, position, least_share)
        best = halves if best is None else _better(best, halves, labels)
        remoteness = np.minimum(remoteness, np.minimum(from_one_end, from_other_end))
    assert best is not None
    return best


def normalised_cut(cut: NDArray[np.floating], volumes: NDArray[np.float64]) -> NDArray[np.float64]:
    """The cut's share of one side's volume plus its share of the other's; 0 if nothing is cut."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(cut > 0, cut * (1 / volumes).sum(axis=1), 0)


def breadth_first_order(weights: Weights) -> NDArray[np.uint32]:
    """All the nodes, in an order that keeps neighbours close together in memory."""
    nodes = np.arange(weights.n_nodes, dtype=np.uint32)
    order, zeros = np.empty_like(nodes), np.zeros(len(nodes), np.float32)
    _search(weights, nodes, np.array([0, len(nodes)]), zeros, zeros - 1, order)
    return order


def _within(weights: Weights, labels: Labels) -> Weights:
    """The graph without the edges between regions."""
    inside = Weights(*(np.empty_like(column) for column in weights[:-1]), weights.totals)
    used = slice(_copy_inner_arcs(weights, labels, inside))
    return Weights(inside.first, *(column[used] for column in inside[1:-1]), weights.totals)


def _distances(
    inside: Weights, members: np.ndarray, starts: np.ndarray, preference: np.ndarray
) -> NDArray[np.float32]:
    distance = np.full(len(members), -1, np.float32)
    _search(inside, members, starts, preference, distance, np.empty_like(members))
    return distance


def _smoothed(inside: Weights, position: NDArray[np.float32]) -> NDArray[np.float32]:
    for _ in range(SMOOTHING):
        _average(inside, position)
    return position


def _break_lines(
    inside: Weights, labels: Labels, starts: np.ndarray, position: np.ndarray, least_share: float
) -> Halves:
    spread = 2.0 * np.abs(position).max(initial=0) + 1
    line = np.argsort(labels * spread + position).astype(np.uint32)
    halves = 2 * labels + np.uint32(1)
    _sweep(inside, line, starts, least_share, halves)
    on_rim = np.ones(len(labels), bool)
    regions = contract(inside, halves, on_rim)
    place_boundaries(inside, regions, np.flatnonzero(regions.graph.head % 2), on_rim)
    graph = contract(inside, halves, on_rim).graph
    sums = np.zeros((3, 2 * (len(starts) - 1)))
    sums[:, : graph.n_nodes] = (
        graph.sum_by_node(graph.capacity),
        graph.sum_by_node(graph.crossings),
        graph.totals[:, VOLUME],
    )
    return Halves(halves, sums[0, ::2], sums[1, ::2], sums[2].reshape(-1, 2))


def _better(old: Halves, new: Halves, labels: Labels) -> Halves:
    wins = normalised_cut(new.cut, new.volumes) < normalised_cut(old.cut, old.volumes)
    return Halves(
        np.where(wins[labels], new.labels, old.labels),
        np.where(wins, new.cut, old.cut),
        np.where(wins, new.crossings, old.crossings),
        np.where(wins[:, None], new.volumes, old.volumes),
    )


@kernel
def _copy_inner_arcs(weights: Weights, labels: Labels, inside: Weights) -> int:
    n_arcs = inside.first[0] = 0
    for node in range(len(labels)):
        for arc in range(weights.first[node], weights.first[node + 1]):
            inside.head[n_arcs] = weights.head[arc]
            inside.capacity[n_arcs] = weights.capacity[arc]
            inside.crossings[n_arcs] = weights.crossings[arc]
            n_arcs += labels[weights.head[arc]] == labels[node]
        inside.first[node + 1] = n_arcs
    return n_arcs


@kernel
def _search(
    inside: Weights,
    members: np.ndarray,
    starts: np.ndarray,
    preference: np.ndarray,
    distance: np.ndarray,
    queue: np.ndarray,
) -> None:
    """Breadth-first search of each region, from its most preferred node.

    A region in several pieces is searched piece by piece, with the distances running on.
    """
    n_queued = n_done = 0
    for region in range(len(starts) - 1):
        begin, end = starts[region], starts[region + 1]
        root, unseen, reach = members[begin], begin, 0.0
        for position in range(begin, end):
            if preference[members[position]] > preference[root]:
                root = members[position]
        while n_done < end:
            if n_done == n_queued:
                while distance[root] >= 0:
                    root = members[unseen]
                    unseen += 1
                distance[root], queue[n_queued] = reach, root
                n_queued += 1
            node = queue[n_done]
            n_done += 1
            reach = distance[node] + 1
            for arc in range(inside.first[node], inside.first[node + 1]):
                near = inside.head[arc]
                if distance[near] < 0:
                    distance[near], queue[n_queued] = reach, near
                    n_queued += 1


@kernel
def _average(inside: Weights, position: np.ndarray) -> None:
    """Move each node to the mean of its neighbours."""
    for node in range(len(position)):
        total = pull = np.float32(0)
        for arc in range(inside.first[node], inside.first[node + 1]):
            total += inside.capacity[arc]
            pull += inside.capacity[arc] * position[inside.head[arc]]
        if total > 0:
            position[node] = (position[node] + pull / total) / 2


@kernel
def _sweep(
    inside: Weights, line: np.ndarray, starts: np.ndarray, least_share: float, halves: Labels
) -> None:
    """Move the best beginning of each region's line from its odd half to its even half."""
    for region in range(len(starts) - 1):
        begin, end = starts[region], starts[region + 1]
        whole = 0.0
        for position in range(begin, end):
            whole += inside.totals[line[position], VOLUME]
        cut, passed, least, best_end = 0.0, 0.0, np.inf, (begin + end + 1) // 2
        for position in range(begin, end):
            node = line[position]
            for arc in range(inside.first[node], inside.first[node + 1]):
                cut += inside.capacity[arc] * (1 if halves[inside.head[arc]] & 1 else -1)
            halves[node] = 2 * region
            passed += inside.totals[node, VOLUME]
            if position + 1 < end and min(passed, whole - passed) > least_share * whole:
                score = (cut + 1e-9) / (passed * (whole - passed))
                if score < least:
                    least, best_end = score, position + 1
        for position in range(best_end, end):
            halves[line[position]] = 2 * region + 1
