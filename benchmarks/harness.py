"""Timing and table printing, shared by all benchmarks."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence


def race(
    entrants: Mapping[str, Callable[[], object]],
    repeats: int = 3,
    clock: Callable[[], float] = time.process_time,
) -> dict[str, float]:
    """Each entrant's best time in seconds. They take turns, so that drift hits all alike."""
    best = dict.fromkeys(entrants, float("inf"))
    for _ in range(repeats):
        for name, run in entrants.items():
            start = clock()
            run()
            best[name] = min(best[name], clock() - start)
    return best


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is ready."""
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
