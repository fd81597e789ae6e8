"""The commands, pictures, report, saving and loading: time and peak memory at two sizes.

Each row runs in a process of its own, so its peak memory includes Python and the libraries.
Python calls are timed on their second use, and commands from start to exit.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import qcut
from benchmarks.harness import print_table

EXAMPLE = str(Path(__file__).parent.parent / "examples" / "six_rooms.csv")
QCUT = [sys.executable, "-m", "qcut"]
SIZES = (10_000, 100_000)
ROWS_PER_STATE = 50
COMMANDS = [
    "segment log.csv",
    "segment log.parquet",
    "segment log.parquet --json",
    "segment log.csv -o out.csv",
    "segment log.parquet -o out.parquet --min-dwell 5",
    "segment log.parquet --plot out.png",
    "segment log.parquet --report out.html",
    "segment log.parquet --save out.qcut",
    "label saved.qcut log.csv -o out.csv",
]


def measured(command: list[str], folder: Path, **environment: str) -> tuple[float, float, str]:
    """A process's seconds, its peak memory in MB, and what it printed."""
    with tempfile.TemporaryFile("w+") as out:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, env=_environment() | environment, stdout=out, stderr=out
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        printed = out.read(10_000)
    if process.returncode:
        raise RuntimeError(f"{command} failed: {printed}")
    return seconds, usage.ru_maxrss / 1024, printed


def _environment() -> dict[str, str]:
    return os.environ | {"PYTHONPATH": str(Path(__file__).parent.parent)}


def seconds_to_stop(command: list[str], folder: Path, after: float, **environment: str) -> float:
    """How long the command goes on after Ctrl-C."""
    with subprocess.Popen(
        command,
        cwd=folder,
        env=_environment() | environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        time.sleep(after)
        start = time.perf_counter()
        process.send_signal(signal.SIGINT)
    return time.perf_counter() - start


def start_up(folder: Path) -> Iterator[list[object]]:
    example = [*QCUT, "segment", EXAMPLE]
    cache = {"NUMBA_CACHE_DIR": str(folder / "cache")}
    yield ["`qcut --help`", min(measured([*QCUT, "--help"], folder)[0] for _ in range(5))]
    yield ["the example, first run", measured(example, folder, **cache)[0]]
    yield ["the example, warm", min(measured(example, folder, **cache)[0] for _ in range(5))]
    cold = {"NUMBA_CACHE_DIR": str(folder / "unused")}
    yield ["Ctrl-C while compiling", seconds_to_stop(example, folder, 2.5, **cold)]
    busy = [*QCUT, *COMMANDS[3].split()]
    waits = [seconds_to_stop(busy, folder / str(SIZES[-1]), after) for after in (0.5, 1, 1.5, 2)]
    yield [f"Ctrl-C in `{COMMANDS[3]}`, worst of 4", max(waits)]


def write_inputs(n_states: str) -> None:
    """Random walks through rooms, as CSV and Parquet, and their saved segmentation."""
    import numpy as np
    import pyarrow as pa
    from pyarrow import csv, parquet

    from benchmarks import rooms

    rng = np.random.default_rng(0)
    plan = rooms.square_of_rooms(rng, int(n_states))
    cells = np.argwhere(plan != rooms.WALL)
    starts = rng.integers(len(cells), size=int(n_states) * ROWS_PER_STATE // 500)
    visits = rooms.walks(rng, rooms.successors(plan), starts, 499)
    episode, step = np.indices(visits.shape).reshape(2, -1)
    y, x = cells[visits.ravel()].T
    table = pa.table({"episode": episode, "step": step, "x": x, "y": y})
    csv.write_csv(table, "log.csv")
    parquet.write_table(table, "log.parquet")
    for log in ("log.csv", "log.parquet"):  # also compiles all that the commands need
        qcut.segment(qcut.read_log(log)).save("saved.qcut")


def _log() -> object:
    return qcut.read_log("log.parquet")


def _frame(library: str) -> object:
    return import_module(library).read_parquet("log.parquet")


def _partitions() -> object:
    return import_module("dask.dataframe").from_pandas(_frame("pandas"), npartitions=8)


# For each call: what it needs besides the segmentation, and the call itself.
CALLS: dict[str, tuple[Callable, Callable]] = {
    "save": (lambda: None, lambda found, _: found.save("out.qcut")),
    "load": (lambda: None, lambda *_: qcut.load("saved.qcut")),
    "label_frame, pandas": (lambda: _frame("pandas"), lambda found, rows: found.label_frame(rows)),
    "label_frame, Polars": (lambda: _frame("polars"), lambda found, rows: found.label_frame(rows)),
    "plot, map": (lambda: None, lambda found, _: found.plot("out.png", "map")),
    "plot, graph": (lambda: None, lambda found, _: found.plot("out.png", "graph")),
    "plot, visits": (lambda: None, lambda found, _: found.plot("out.png", "visits")),
    "plot, timeline": (_log, lambda found, log: found.plot("out.png", "timeline", log=log)),
    "report": (_log, lambda found, log: found.report("out.html", log=log)),
    "notebook table": (lambda: None, lambda found, _: found._repr_html_()),
    "count_with_dask, 8 partitions, threads": (
        _partitions,
        lambda _, rows: qcut.count_with_dask(rows),
    ),
}


def time_call(name: str) -> None:
    prepare, call = CALLS[name]
    found, needed = qcut.load("saved.qcut"), prepare()
    # A fresh copy has worked nothing out yet. As after `segment`, that includes the hierarchy.
    call(replace(found, tree=None), needed)
    fresh, start = replace(found, tree=None), time.perf_counter()
    call(fresh, needed)
    print(time.perf_counter() - start)


def _helper(function: Callable, argument: object) -> list[str]:
    return [sys.executable, "-m", "benchmarks.results", function.__name__, str(argument)]


def at_both_sizes(folder: Path) -> Iterator[list[object]]:
    folders = [folder / str(size) for size in SIZES]
    for command in COMMANDS:
        runs = [measured([*QCUT, *command.split()], each) for each in folders]
        yield [f"`qcut {command}`", *(cell for run in runs for cell in (run[0], round(run[1])))]
    for name in CALLS:
        runs = [measured(_helper(time_call, name), each) for each in folders]
        yield [name, *(cell for run in runs for cell in (float(run[2]), round(run[1])))]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for size in SIZES:
            (folder / str(size)).mkdir()
            measured(_helper(write_inputs, size), folder / str(size))
        print_table(["Start-up", "s"], start_up(folder))
        sizes = [f"{size:,} states, {size * ROWS_PER_STATE:,} rows: s" for size in SIZES]
        print_table(["", sizes[0], "MB", sizes[1], "MB"], at_both_sizes(folder))
        written = [
            [file, *((folder / str(size) / file).stat().st_size / 1e6 for size in SIZES)]
            for file in ("out.html", "out.qcut")
        ]
        print_table(["File", *(f"{size:,} states: MB" for size in SIZES)], written)


if __name__ == "__main__":
    if sys.argv[1:]:
        {"write_inputs": write_inputs, "time_call": time_call}[sys.argv[1]](sys.argv[2])
    else:
        main()
