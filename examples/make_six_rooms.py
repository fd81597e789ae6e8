"""Write six_rooms.csv: random walks from random cells of six rooms that are joined by six doors."""

import csv
import random
from pathlib import Path

EPISODES, STEPS = 50, 600
WIDTH, HEIGHT = 32, 21
DOORS = {(10, 15), (10, 4), (21, 4), (5, 10), (16, 10), (27, 10)}
FLOOR = DOORS | {
    (x, y) for x in range(WIDTH) for y in range(HEIGHT) if x not in (10, 21) and y != 10
}
MOVES = [(0, 1), (1, 0), (0, -1), (-1, 0)]


def walk(chance: random.Random) -> list[tuple[int, int]]:
    """A move into a wall stays put."""
    path = [chance.choice(sorted(FLOOR))]
    for _ in range(STEPS):
        (x, y), (dx, dy) = path[-1], chance.choice(MOVES)
        path.append((x + dx, y + dy) if (x + dx, y + dy) in FLOOR else (x, y))
    return path


if __name__ == "__main__":
    chance = random.Random(0)
    with Path(__file__).with_name("six_rooms.csv").open("w", newline="") as file:
        rows = csv.writer(file, lineterminator="\n")
        rows.writerow(["episode", "step", "x", "y"])
        for episode in range(EPISODES):
            rows.writerows((episode, step, x, y) for step, (x, y) in enumerate(walk(chance)))
