"""The `qcut` command. Each subcommand is one file, which imports its heavy parts when it runs."""

from collections.abc import Callable, Sequence
from typing import NoReturn

from qcut import terminal
from qcut.cli.check import check
from qcut.cli.cut import cut
from qcut.cli.label import label
from qcut.cli.segment import segment

COMMANDS: list[Callable[..., None]] = [segment, label, cut, check]


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    summary = "Find the regions and bottlenecks in logged trajectories, and exact minimum cuts."
    terminal.run("qcut", summary, COMMANDS, arguments)
