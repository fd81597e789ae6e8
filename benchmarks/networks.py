"""Families of flow networks, and choices of terminals in them."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.spatial import KDTree

from benchmarks import rooms


class Arcs(NamedTuple):
    tails: np.ndarray
    heads: np.ndarray
    capacities: np.ndarray
    n_nodes: int


Terminals = tuple[np.ndarray, np.ndarray]


def walked_rooms(rng: np.random.Generator, n_states: int) -> Arcs:
    """Random walks through rooms of 10 by 10 cells."""
    plan = rooms.square_of_rooms(rng, n_states)
    if n_states < 1000:
        plan = rooms.floor_plan(rng, [10, 10], [10] * (n_states // 200))
    return _relative_frequencies(rooms.walk_counts(rng, rooms.successors(plan)))


def hanoi(rng: np.random.Generator, n_discs: int) -> Arcs:
    """Random walks on the Tower of Hanoi. A state's digits in base 3 are its discs' pegs."""
    states = np.arange(3**n_discs)
    pegs = states[:, None] // 3 ** np.arange(n_discs) % 3
    table = np.empty((len(states), 3), np.int64)
    for idle in range(3):  # the smallest disc on the other two pegs changes between them
        disc = np.argmax(pegs != idle, axis=1)
        peg = pegs[states, disc]
        table[:, idle] = np.where(peg == idle, states, states + (3 - idle - 2 * peg) * 3**disc)
    return _relative_frequencies(rooms.walk_counts(rng, table))


def clickstream(rng: np.random.Generator, n_pages: int) -> Arcs:
    """Ten links a page: most within its topic of 500 pages, the rest to popular pages."""
    tails = np.repeat(np.arange(n_pages), 10)
    nearby = np.minimum(tails // 500 * 500 + 500 * rng.random(len(tails)) ** 2, n_pages - 1)
    popular = rng.permutation(n_pages)[(n_pages * rng.random(len(tails)) ** 3).astype(int)]
    heads = np.where(rng.random(len(tails)) < 0.8, nearby.astype(int), popular)
    clicks = rng.geometric(0.1, len(tails))
    return _relative_frequencies(sparse.csr_array((clicks, (tails, heads)), (n_pages, n_pages)))


def nearest_neighbours(rng: np.random.Generator, n_points: int) -> Arcs:
    """Points in a cube, in no order, each with arcs to its 8 nearest: the nearer the wider."""
    points = rng.random((n_points, 3))
    distances, neighbours = (found[:, 1:] for found in KDTree(points).query(points, 9))
    capacities = np.exp(-((distances / distances.mean()) ** 2))
    return Arcs(np.repeat(np.arange(n_points), 8), neighbours.ravel(), capacities.ravel(), n_points)


def rmf(rng: np.random.Generator, side: int, n_frames: int) -> Arcs:
    """After Goldfarb and Grigoriadis: grids of wide arcs, each matched at random to the next."""
    nodes = np.arange(n_frames * side * side).reshape(n_frames, side, side)
    near = np.append(nodes[:, :-1], nodes[:, :, :-1])
    far = np.append(nodes[:, 1:], nodes[:, :, 1:])
    matched = rng.permuted(nodes[1:].reshape(n_frames - 1, -1), axis=1).ravel()
    within = np.full(2 * len(near), 10_000 * side * side)
    return _by_tail(
        np.concatenate([near, far, nodes[:-1].ravel()]),
        np.concatenate([far, near, matched]),
        np.append(within, rng.integers(1, 10_001, len(matched))),
    )


def random_levels(rng: np.random.Generator, width: int, n_levels: int) -> Arcs:
    """DIMACS's Washington family: each node has arcs to three of the next level."""
    tails = np.repeat(np.arange(width * (n_levels - 1)), 3)
    heads = (tails // width + 1) * width + rng.integers(width, size=len(tails))
    level, sink = np.arange(1, width + 1), width * n_levels + 1
    return _by_tail(
        np.concatenate([np.zeros(width, int), tails + 1, sink - level]),
        np.concatenate([level, heads + 1, np.full(width, sink)]),
        np.concatenate([[30_000] * width, rng.integers(1, 10_001, len(tails)), [30_000] * width]),
    )


def ak(k: int) -> Arcs:
    """Cherkassky and Goldberg's two modules, which take push-relabel and Dinic quadratic time."""
    i, j = np.arange(k), np.arange(2 * k + 1)
    upper, lower, path, sink = 1, k + 2, 2 * k + 3, 4 * k + 5
    groups = [
        (upper + i, upper + i + 1, k + 1 - i),
        (upper + i, lower, 1),
        (upper + k, [lower + k, lower], 1),
        (lower + i, lower + i + 1, k + 1),
        (path + j, path + j + 1, k),
        (path + i, path + 2 * k + 1 - i, 1),
        (0, [upper, path], 1_000_000),
        ([lower + k, path + 2 * k + 1], sink, 1_000_000),
    ]
    return _by_tail(*np.hstack([np.broadcast_arrays(*group) for group in groups]))


def first_and_last(rng: np.random.Generator, arcs: Arcs) -> Terminals:
    return np.array([0]), np.array([arcs.n_nodes - 1])


def pair(rng: np.random.Generator, arcs: Arcs) -> Terminals:
    """Two nodes at random, the first with an arc out and the second with an arc in."""
    source = rng.choice(np.unique(arcs.tails), 1)
    return source, rng.choice(np.setdiff1d(arcs.heads, source), 1)


def sets(rng: np.random.Generator, arcs: Arcs) -> Terminals:
    """The quarters of the nodes that are nearest to, and farthest from, a remote node."""
    graph = sparse.csr_array((arcs.capacities, (arcs.tails, arcs.heads)), (arcs.n_nodes,) * 2)
    order = [rng.choice(arcs.tails)]
    for _ in range(2):
        order = csgraph.breadth_first_order(graph, order[-1], False, return_predecessors=False)
    return order[: len(order) // 4], order[-(len(order) // 4) :]


def _relative_frequencies(counts: sparse.csr_array) -> Arcs:
    arcs = counts.tocoo()
    moves = arcs.row != arcs.col
    tails, heads = arcs.row[moves], arcs.col[moves]
    return Arcs(tails, heads, arcs.data[moves] / counts.sum(axis=1)[tails], counts.shape[0])


def _by_tail(tails: np.ndarray, heads: np.ndarray, capacities: np.ndarray) -> Arcs:
    order = np.argsort(tails, kind="stable")
    return Arcs(tails[order], heads[order], capacities[order], int(heads.max()) + 1)
