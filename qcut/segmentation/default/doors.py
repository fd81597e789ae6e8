"""The door test: a boundary stands if it is clearly narrower than both regions that it parts.

A region's width is the capacity of a cut through its middle. In open space a boundary is about as
wide as the regions on either side, so a door is what falls well short of that.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qcut.jit import step, tight_kernel
from qcut.segmentation.weights import NOVEL, SIZE, STEPS, VOLUME, Weights

SMALL = 5
"""Fewer states than this make no region, unless they are three or more and all adjacent."""

BARRIER = 2.0
"""A boundary this many times quieter than the regions' own edges counts by its crossings."""

FEW = 30
"""Past this many crossings, the boundary itself shows more and more of its ways across."""

KNIT = 12.0
"""A region of n states is a community if n r^3 exceeds this, where r is the share of its volume on
its boundaries plus its rate of mixing. No room is one: even in 3D, r falls as n^(-1/3)."""

WIDTH, OUTFLOW = 4, 5  # the columns that follow the totals in a table of regions


class DoorTest(NamedTuple):
    margin: float = 1.25
    """How many times narrower than both regions a door is."""
    noise: float = 1.0
    """The margin grows by this many standard errors of the count of crossings."""
    unseen: float = 0.0
    """The share of a region's width that unseen edges may add to a door, per unit of novelty."""
    lumpiness: float = 1.0
    """The factor by which a door may look narrower than it is, where states clump by chance."""
    leak: float = 8.0
    """One of the two regions must have boundaries of at most this many widths in all."""


@step
def stands(
    test: DoorTest, one: np.ndarray, other: np.ndarray, cut: float, crossings: float
) -> bool:
    """Whether the boundary between two regions, each a row of the table, is a real one."""
    if _is_scrap(one) or _is_scrap(other):
        return False
    # Any two scraps of a random graph barely touch. But each has many other ways out.
    if one[OUTFLOW] > test.leak * one[WIDTH] and other[OUTFLOW] > test.leak * other[WIDTH]:
        return False
    margin = test.margin * (1 + test.noise / np.sqrt(crossings))
    return _is_door(test, one, other, cut, crossings, margin) or _parts_communities(
        one, other, cut, margin
    )


@step
def _is_door(
    test: DoorTest, one: np.ndarray, other: np.ndarray, cut: float, crossings: float, margin: float
) -> bool:
    width = min(one[WIDTH], other[WIDTH])
    traffic = min(one[STEPS] / one[VOLUME], other[STEPS] / other[VOLUME])
    # One well-covered side is enough to show that there is no other way across.
    novelty = min(one[NOVEL] / one[STEPS], other[NOVEL] / other[STEPS])
    unseen = test.unseen * novelty * width * min(1.0, FEW / crossings)
    opening = min(cut, BARRIER * crossings / traffic)
    return width > margin * max(test.lumpiness * opening, opening + unseen)


@step
def _parts_communities(one: np.ndarray, other: np.ndarray, cut: float, margin: float) -> bool:
    """Where all states are close, cuts grow with volume, so normalised cuts are compared."""
    leaving = cut / one[VOLUME] + cut / other[VOLUME]
    mixing = min(_mixing(one), _mixing(other))
    return (_is_community(one) or _is_community(other)) and mixing > margin * leaving


@step
def _mixing(region: np.ndarray) -> float:
    """The normalised cut through the region's middle."""
    return 4 * region[WIDTH] / region[VOLUME]


@step
def _is_community(region: np.ndarray) -> bool:
    return region[SIZE] * (_mixing(region) + region[OUTFLOW] / region[VOLUME]) ** 3 > KNIT


@step
def _is_scrap(region: np.ndarray) -> bool:
    return region[SIZE] < 3 or (region[SIZE] < SMALL and _mixing(region) < 1)


def door_tests(weights: Weights, resolution: float) -> tuple[DoorTest, DoorTest]:
    """The test that a likely door passes, and the harder one that a sure door does."""
    usual = DoorTest()
    likely = DoorTest(margin=usual.margin / resolution, leak=usual.leak * max(resolution, 1))
    # Past a mean degree of 6, the most for a planar graph, states clump with no wall to cause it.
    volume = weights.totals[:, VOLUME]
    squares = np.einsum("i,i->", weights.capacity, weights.capacity, dtype=np.float64)
    degree = float(volume.sum() ** 2 / squares / np.count_nonzero(volume))
    lumpiness = min(max(degree / 3 - 1, 1.0), 3.0)
    return likely, likely._replace(noise=3.0, unseen=8.0, lumpiness=lumpiness)


def tabulate(graph: Weights, width: NDArray[np.float64]) -> NDArray[np.float64]:
    """A row for each region: its totals, its width, and the capacity of all its boundaries."""
    table = np.empty((graph.n_nodes, 6))
    _fill(graph, width, table)
    return table


def standing_share(graph: Weights, width: NDArray[np.float64], test: DoorTest) -> float:
    """The share of the capacity between regions that lies in boundaries that pass the test."""
    total = graph.capacity.sum(dtype=np.float64)
    return _standing_capacity(graph, tabulate(graph, width), test) / total if total else 1.0


@tight_kernel
def _fill(graph: Weights, width: np.ndarray, table: np.ndarray) -> None:
    for region in range(len(table)):
        for column in range(4):
            table[region, column] = graph.totals[region, column]
        outflow = 0.0
        for arc in range(graph.first[region], graph.first[region + 1]):
            outflow += graph.capacity[arc]
        table[region, WIDTH], table[region, OUTFLOW] = width[region], outflow


@tight_kernel
def _standing_capacity(graph: Weights, table: np.ndarray, test: DoorTest) -> float:
    capacity = 0.0
    for region in range(len(table)):
        for arc in range(graph.first[region], graph.first[region + 1]):
            cut, crossings = np.float64(graph.capacity[arc]), np.float64(graph.crossings[arc])
            if stands(test, table[region], table[graph.head[arc]], cut, crossings):
                capacity += cut
    return capacity
