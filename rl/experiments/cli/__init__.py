"""The `qcut-rl` command. Its subcommands import their heavy parts when they run."""

from collections.abc import Sequence
from typing import NoReturn

from qcut import terminal
from rl.experiments.cli.methods import methods
from rl.experiments.cli.reproduce import reproduce
from rl.experiments.cli.trial import compare, run


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    summary = "Run and compare tabular learning methods, and reproduce the published experiments."
    terminal.run("qcut-rl", summary, [run, compare, reproduce, methods], arguments)
