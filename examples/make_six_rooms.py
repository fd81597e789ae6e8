"""Write six_rooms.csv: random walks from the top left room to the far corner of six rooms."""

import csv
import random
from pathlib import Path

EPISODES, MAX_STEPS = 25, 2000
WIDTH, HEIGHT = 32, 21
START_ROOM = [(x, y) for x in range(10) for y in range(11, 21)]
GOAL = (31, 0)
DOORS = {(10, 15), (10, 4), (21, 4), (5, 10), (16, 10), (27, 10)}
MOVES = [(0, 1), (1, 0), (0, -1), (-1, 0)]


def is_floor(x: int, y: int) -> bool:
    in_wall = x in (10, 21) or y == 10
    return 0 <= x < WIDTH and 0 <= y < HEIGHT and (not in_wall or (x, y) in DOORS)


def walk(chance: random.Random) -> list[tuple[int, int]]:
    path = [chance.choice(START_ROOM)]
    while path[-1] != GOAL and len(path) <= MAX_STEPS:
        (x, y), (dx, dy) = path[-1], chance.choice(MOVES)
        path.append((x + dx, y + dy) if is_floor(x + dx, y + dy) else (x, y))
    return path


if __name__ == "__main__":
    chance = random.Random(0)
    with Path(__file__).with_name("six_rooms.csv").open("w", newline="") as file:
        rows = csv.writer(file, lineterminator="\n")
        rows.writerow(["episode", "step", "x", "y"])
        for episode in range(EPISODES):
            rows.writerows((episode, step, x, y) for step, (x, y) in enumerate(walk(chance)))
