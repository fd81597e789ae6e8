"""Cutting regions in two at their narrowest places.

Each region's nodes are lined up from one far end to the other, a sweep finds the best place to
break that line, and a minimum cut then places the boundary exactly. All the regions are treated in
the same passes over the graph, so a call costs O(arcs) and a sort.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qcut.jit import tight_kernel
from qcut.segmentation.placing import place_boundaries
from qcut.segmentation.regions import contract, extract
from qcut.segmentation.weights import VOLUME, Labels, Weights

SMOOTHING = 12
"""Rounds of averaging over neighbours. They flatten the line in rooms and steepen it at doors."""


class Halves(NamedTuple):
    """For each region that was cut, the cut; then the nodes of all the second halves."""

    cut: NDArray[np.float64]
    normalised_cut: NDArray[np.float64]
    leavers: NDArray[np.uint32]
    origins: NDArray[np.uint32]
    """For each leaver, the position of its region among those that were cut."""


def bisect(
    weights: Weights, labels: Labels, chosen: NDArray[np.intp], least_share: float, lines: int = 1
) -> Halves:
    """Halve each chosen region by the least normalised cut found along so many different lines.

    `chosen` is ascending, and its regions have two nodes or more. The sweep leaves at least
    `least_share` of the volume on each side, where it can.
    """
    nodes = np.flatnonzero(np.isin(labels, chosen)).astype(np.uint32)
    nodes = nodes[np.argsort(labels[nodes], kind="stable")]
    inside = extract(weights, nodes, labels)
    starts = np.append(np.searchsorted(labels[nodes], chosen), len(nodes))
    region = np.repeat(np.arange(len(chosen), dtype=np.uint32), np.diff(starts))

    cut, least = np.zeros(len(chosen)), np.full(len(chosen), np.inf)
    leaving = np.zeros(len(nodes), bool)
    remoteness = _distances(inside, starts, np.zeros(len(nodes), np.float32))
    for _ in range(lines):
        from_one_end = _distances(inside, starts, remoteness)
        from_other_end = _distances(inside, starts, from_one_end)
        remoteness = np.minimum(remoteness, np.minimum(from_one_end, from_other_end))
        line = _line_up(inside, region, from_one_end - from_other_end)
        halves, new_cut, score = _break_lines(inside, region, starts, line, least_share)
        wins = score < least
        cut[wins], least[wins] = new_cut[wins], score[wins]
        leaving = np.where(wins[region], halves & 1 == 1, leaving)
    return Halves(cut, least, nodes[leaving], region[leaving])


def normalised_cut(cut: NDArray[np.floating], volumes: NDArray[np.float64]) -> NDArray[np.float64]:
    """The cut's share of one side's volume plus its share of the other's; 0 if nothing is cut."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(cut > 0, cut * (1 / volumes).sum(axis=1), 0)


def breadth_first_order(weights: Weights) -> NDArray[np.uint32]:
    """All the nodes, in an order that keeps neighbours close together."""
    order, zeros = np.empty(weights.n_nodes, np.uint32), np.zeros(weights.n_nodes, np.float32)
    _search(weights, np.array([0, weights.n_nodes]), zeros, zeros - 1, order)
    return order


def _distances(inside: Weights, starts: np.ndarray, preference: np.ndarray) -> NDArray[np.float32]:
    distance = np.full(inside.n_nodes, -1, np.float32)
    _search(inside, starts, preference, distance, np.empty(inside.n_nodes, np.uint32))
    return distance


def _line_up(inside: Weights, region: Labels, position: NDArray[np.float32]) -> NDArray[np.uint32]:
    """The nodes by region, and within each by smoothed position."""
    for _ in range(SMOOTHING):
        _average(inside, position)
    spread = 2 * np.float64(np.abs(position).max()) + 1
    return np.argsort(region * spread + position).astype(np.uint32)


def _break_lines(
    inside: Weights, region: Labels, starts: np.ndarray, line: np.ndarray, least_share: float
) -> tuple[Labels, NDArray[np.float64], NDArray[np.float64]]:
    """Labels 2r and 2r + 1 for the halves of each region r, the cuts, and the normalised cuts."""
    halves = 2 * region + np.uint32(1)
    _sweep(inside, line, starts, least_share, halves)
    on_rim = np.ones(len(region), bool)
    swept = contract(inside, halves, on_rim)
    place_boundaries(inside, swept, np.flatnonzero(swept.graph.head & 1), on_rim)
    placed = contract(inside, halves, on_rim).graph
    cut = placed.sum_by_node(placed.capacity)[::2]
    return halves, cut, normalised_cut(cut, placed.totals[:, VOLUME].reshape(-1, 2))


@tight_kernel
def _search(
    inside: Weights,
    starts: np.ndarray,
    preference: np.ndarray,
    distance: np.ndarray,
    queue: np.ndarray,
) -> None:
    """Breadth-first search of each region, a run of nodes, from its most preferred node.

    A region in several pieces is searched piece by piece, with the distances running on.
    """
    n_queued = n_done = 0
    for region in range(len(starts) - 1):
        root = unseen = starts[region]
        end, reach = starts[region + 1], 0.0
        for candidate in range(unseen, end):
            if preference[candidate] > preference[root]:
                root = candidate
        while n_done < end:
            if n_done == n_queued:
                while distance[root] >= 0:
                    root, unseen = unseen, unseen + 1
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


@tight_kernel
def _average(inside: Weights, position: np.ndarray) -> None:
    """Move each node halfway to the mean of its neighbours."""
    for node in range(len(position)):
        total = pull = np.float32(0)
        for arc in range(inside.first[node], inside.first[node + 1]):
            total += inside.capacity[arc]
            pull += inside.capacity[arc] * position[inside.head[arc]]
        if total > 0:
            position[node] = (position[node] + pull / total) / 2


@tight_kernel
def _sweep(
    inside: Weights, line: np.ndarray, starts: np.ndarray, least_share: float, halves: Labels
) -> None:
    """Move the best beginning of each region's line from its odd half to its even half."""
    for region in range(len(starts) - 1):
        begin, end = starts[region], starts[region + 1]
        whole = 0.0
        for node in range(begin, end):
            whole += inside.totals[node, VOLUME]
        cut, passed, least, best_end = 0.0, 0.0, np.inf, (begin + end + 1) // 2
        for position in range(begin, end):
            node = line[position]
            for arc in range(inside.first[node], inside.first[node + 1]):
                cut += inside.capacity[arc] * (1 if halves[inside.head[arc]] & 1 else -1)
            halves[node] = 2 * region
            passed += inside.totals[node, VOLUME]
            if position + 1 < end and min(passed, whole - passed) > least_share * whole:
                # Among breaks that cut nothing, the tiny term prefers the most even.
                score = (cut + 1e-9) / (passed * (whole - passed))
                if score < least:
                    least, best_end = score, position + 1
        for position in range(best_end, end):
            halves[line[position]] = 2 * region + 1
