"""How fast the agents learn, in steps a second, and what the things around them cost.

Run with: python -m benchmarks.learning
"""

import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import gymnasium as gym
import numpy as np

import rl
from benchmarks.harness import print_table, race

TAXI = next(name for name in gym.registry if name.startswith("Taxi"))
TASKS = {TAXI: 200, "FrozenLake8x8-v1": 200, "qcut/SixRooms-v0": 2000}
ALPHA, GAMMA, EPSILON = 0.3, 0.9, 0.1


def numpy_q_learning(task: str, episodes: int) -> int:
    """The loop that tutorials teach, with ties broken at random only where there are any."""
    env, rng = gym.make(task), np.random.default_rng(0)
    q = np.zeros((env.observation_space.n, env.action_space.n))
    env.reset(seed=0)
    steps = 0
    for _ in range(episodes):
        state, _ = env.reset()
        ended = False
        while not ended:
            if rng.random() < EPSILON:
                action = int(rng.random() * q.shape[1])
            else:
                (best,) = (q[state] == q[state].max()).nonzero()
                action = int(best[0] if len(best) == 1 else best[int(rng.random() * len(best))])
            after, reward, terminated, truncated, _ = env.step(action)
            future = 0 if terminated else q[after].max()
            q[state, action] += ALPHA * (reward + GAMMA * future - q[state, action])
            state, ended, steps = after, terminated or truncated, steps + 1
    return steps


def ours(domain: object, method: str = "q-learning", seeds: int = 1, **parameters: object) -> int:
    result = rl.experiment(domain, method, seeds=seeds, workers=1, **parameters)
    return int(result.total_steps.sum())


def rates(entrants: dict[str, Callable[[], int]], repeats: int = 3) -> dict[str, float]:
    """Steps a second. The first call, which compiles, gives the count and is not timed."""
    steps = {name: run() for name, run in entrants.items()}
    return {name: steps[name] / seconds for name, seconds in race(entrants, repeats).items()}


def against_numpy() -> Iterator[list[object]]:
    """The same 1,000 episodes each, but for six rooms, where Python would take minutes."""
    for task, max_steps in TASKS.items():
        few = 1000 if max_steps == 200 else 40
        same = {"alpha": ALPHA, "gamma": GAMMA, "epsilon": EPSILON, "final_epsilon": EPSILON}
        found = rates(
            {
                "numpy": partial(numpy_q_learning, task, few),
                "live": partial(ours, rl.load_domain(task, live=True), episodes=few, **same),
                "compiled": partial(ours, rl.load_domain(task), seeds=20, **same),
            }
        )
        ratio = found["compiled"] / found["numpy"]
        yield [task, *(f"{rate:,.0f}" for rate in found.values()), f"{ratio:,.0f}x"]


def every_method() -> Iterator[list[object]]:
    domains = [rl.load_domain(name) for name in ("six-rooms", "hanoi-4", TAXI)]
    for method in ("q-learning", "sarsa", "sarsa-lambda", "rrs-punish", "rrs-bonus"):
        found = rates({domain.name: partial(ours, domain, method, 4) for domain in domains})
        yield [method, *(rate / 1e6 for rate in found.values())]


def large_maps(folder: Path) -> Iterator[list[object]]:
    for side in (100, 316, 1000):
        plan = np.where(np.random.default_rng(side).random((side, side)) < 0.2, "@", ".")
        path = folder / f"{side}.map"
        rows = "\n".join(map("".join, plan))
        path.write_text(f"type octile\nheight {side}\nwidth {side}\nmap\n{rows}\n")
        load = partial(rl.load_domain, path)
        tracemalloc.start()
        domain = load()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        long = {"episodes": 20, "max_steps": 250_000, "initial_q": 1.0}
        found = rates({m: partial(ours, domain, m, **long) for m in ("q-learning", "sarsa-lambda")})
        seconds = race({"load": load})["load"]
        yield [f"{domain.n_states:,}", seconds, peak / 1e6, *(r / 1e6 for r in found.values())]


def commands(folder: Path) -> Iterator[list[object]]:
    def run(line: str) -> float:
        started = time.perf_counter()
        command = [sys.executable, "-m", "rl", *line.replace("OUT", str(folder)).split()]
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - started

    run("run --method q-segmenter --seeds 1")
    for line in (
        "--help",
        "run --seeds 20",
        "run --seeds 20 --csv OUT/a.csv --plot OUT/a.png --heat-map OUT/b.png",
        "run --method q-segmenter --seeds 20",
        "reproduce table-5.2 --out OUT",
        "reproduce table-4.6 --out OUT",
    ):
        yield [f"`qcut-rl {line}`", run(line)]


def main() -> None:
    print_table(
        ["Q-learning, steps/s", "NumPy loop", "ours, live", "ours", "ratio"], against_numpy()
    )
    print_table(["million steps/s", "six-rooms", "hanoi-4", TAXI], every_method())
    with tempfile.TemporaryDirectory() as folder:
        header = ["states", "load, s", "load, MB", "q-learning, M/s", "sarsa-lambda, M/s"]
        print_table(header, large_maps(Path(folder)))
        print_table(["command", "wall time, s"], commands(Path(folder)))


if __name__ == "__main__":
    main()
