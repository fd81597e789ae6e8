"""Floor plans with known rooms, and random walks on them.

A plan is an integer array with a room's number, `DOOR` or `WALL` in each cell. Its states are
the cells that are not walls, numbered in reading order.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

DOOR, WALL = -1, -2
COMPASS = ((-1, 0), (0, 1), (1, 0), (0, -1))


def floor_plan(
    rng: np.random.Generator, heights: Sequence[int], widths: Sequence[int], widest_door: int = 1
) -> np.ndarray:
    """Rows and columns of rooms, with a door at a random place in every inner wall."""
    plan = np.full((sum(heights) + len(heights) - 1, sum(widths) + len(widths) - 1), WALL)

    def opening(start: int, length: int) -> slice:
        size = rng.integers(1, widest_door + 1)
        offset = start + rng.integers(1, length - size)
        return slice(offset, offset + size)

    top = 0
    for row, height in enumerate(heights):
        left = 0
        for column, width in enumerate(widths):
            plan[top : top + height, left : left + width] = row * len(widths) + column
            if left:
                plan[opening(top, height), left - 1] = DOOR
            if top:
                plan[top - 1, opening(left, width)] = DOOR
            left += width + 1
        top += height + 1
    return plan


def square_of_rooms(rng: np.random.Generator, n_states: int, side: int = 10) -> np.ndarray:
    """A plan of about `n_states` states, in rooms of `side` by `side` cells."""
    sides = [side] * max(1, round(n_states**0.5 / side))
    return floor_plan(rng, sides, sides)


def regions(plan: np.ndarray) -> np.ndarray:
    """The room of each state; `DOOR` for a doorway."""
    return plan[plan != WALL]


def successors(plan: np.ndarray, moves: Sequence[Sequence[int]] = COMPASS) -> np.ndarray:
    """Where each move leads from each state. A move into a wall stays put."""
    cells = np.argwhere(plan != WALL) + 1
    own = np.arange(len(cells))
    numbers = np.full(np.add(plan.shape, 2), -1)
    numbers[tuple(cells.T)] = own
    reached = np.stack([numbers[tuple((cells + move).T)] for move in moves], axis=1)
    return np.where(reached < 0, own[:, None], reached)


def walks(
    rng: np.random.Generator, table: np.ndarray, starts: np.ndarray, steps: int
) -> np.ndarray:
    """One random walk from each start, over a table of successors: a row of steps + 1 states."""
    visits = np.empty((steps + 1, len(starts)), np.int32)
    visits[0] = starts
    for now in range(steps):
        visits[now + 1] = table[visits[now], rng.integers(table.shape[1], size=len(starts))]
    return visits.T


def walk_counts(
    rng: np.random.Generator, table: np.ndarray, steps_per_state: int = 50, steps: int = 500
) -> sparse.csr_array:
    """Transition counts of random walks from uniform starts, without keeping the walks."""
    n_states, n_moves = table.shape
    counts = np.zeros(table.size, np.int64)
    here = rng.integers(n_states, size=max(1, n_states * steps_per_state // steps))
    for _ in range(steps):
        taken = here * n_moves + rng.integers(n_moves, size=len(here))
        np.add.at(counts, taken, 1)
        here = table.ravel()[taken]
    seen = np.flatnonzero(counts)
    arcs = (seen // n_moves, table.ravel()[seen])
    return sparse.csr_array((counts[seen], arcs), shape=(n_states, n_states))
