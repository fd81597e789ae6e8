"""Results as text: tables to read, and CSV files."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from qcut.files import replacing
from qcut.terminal import printable
from rl.experiments.result import Result


def number(value: float | None) -> str:
    """Three significant figures, but all the digits of a whole part."""
    if value is None:
        return "-"
    return f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:.3g}"


def span(ends: Sequence[float] | None) -> str:
    return "-" if ends is None else f"{number(ends[0])} to {number(ends[1])}"


def words(name: str) -> str:
    return name.replace("_", " ")


def assignments(parameters: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in parameters.items() if value is not None)


def markdown(rows: Sequence[Mapping[str, str]]) -> str:
    """A table with a column for every key, lined up so that it reads well as plain text too."""
    header = list(dict.fromkeys(key for row in rows for key in row))
    lines = [header, *([row.get(key, "") for key in header] for row in rows)]
    lines = [[printable(cell).replace("|", "\\|") for cell in line] for line in lines]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def write_episodes(path: Path, results: Mapping[str, Result]) -> None:
    """A row for each episode of each seed of each labelled result."""
    rows = (
        (*names, seed, episode, *outcome)
        for label, result in results.items()
        for names in [(_as_text(result.domain), _as_text(label))]
        for seed, steps, rewards in zip(result.seeds, result.steps, result.rewards, strict=True)
        for episode, outcome in enumerate(zip(steps.tolist(), rewards.tolist(), strict=True), 1)
    )
    write_csv(path, ["domain", "method", "seed", "episode", "steps", "return"], rows)


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    with (
        replacing(path) as scratch,
        scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(rows)


def _as_text(name: str) -> str:
    """A spreadsheet would run a name such as '=x.txt' as a formula."""
    name = printable(name)
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name
