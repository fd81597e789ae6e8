"""Each reader and layout at two sizes, and the peak memory for a long Parquet file.

python -m benchmarks.reading [--rows N] [--long-rows N]
"""

import argparse
import gzip
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import openpyxl
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

import qcut
from benchmarks.harness import print_table, race
from benchmarks.walks import EPISODE_LENGTH, SIDE, torus_walks, with_text_names

_MEASURE = """
import sys, time, qcut
graph = qcut.TransitionGraph.from_log(qcut.read_log(sys.argv[1]))
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(graph.n_transitions, time.process_time(), int(peak.split()[1]) * 1024)
"""


def write_xes(frame: pl.DataFrame, path: Path) -> None:
    event = '<event><string key="concept:name" value="{}"/><int key="step" value="{}"/></event>\n'
    traces = (
        "<trace>" + "".join(map(event.format, trace["state"], trace["step"])) + "</trace>"
        for trace in frame.partition_by("episode")
    )
    path.write_text("<log>" + "".join(traces) + "</log>")


def write_xlsx(frame: pl.DataFrame, path: Path) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [frame.columns, *frame.iter_rows()]:
        sheet.append(row)
    book.save(path)


def write_arrays(frame: pl.DataFrame, path: Path) -> None:
    arrays = {"obs": frame["state"].to_numpy(), "episode_starts": frame["step"].to_numpy() == 0}
    if path.suffix == ".npz":
        np.savez(path, **arrays)
    else:
        with h5py.File(path, "w") as file:
            file.update(arrays)


def write_dated(form: str, frame: pl.DataFrame, path: Path) -> None:
    seconds = pl.col("episode") * 86_400 + pl.col("step") * 61 + 1_700_000_000
    dated = frame.select("episode", "state", time=pl.from_epoch(seconds).dt.strftime(form))
    dated.sample(fraction=1, shuffle=True, seed=0).write_csv(path)


def write_points(frame: pl.DataFrame, path: Path) -> None:
    noise = np.random.default_rng(0).random(len(frame))
    x, y = pl.col("state") // SIDE + noise, pl.col("state") % SIDE + noise
    frame.select("episode", "step", x=x, y=y).write_csv(path, float_precision=5)


def write_paths(frame: pl.DataFrame, path: Path) -> None:
    frame.group_by("episode").agg(path=pl.col("state").cast(pl.String).str.join(">")).write_csv(
        path
    )


def write_steps(frame: pl.DataFrame, path: Path) -> None:
    frame.with_columns(next_state=pl.col("state").shift(-1).over("episode")).write_csv(path)


# File name, writer, options, and the share of the rows that a slow format gets.
CASES: list[tuple[str, Callable[[pl.DataFrame, Path], Any], dict[str, Any], float]] = [
    ("plain.csv", pl.DataFrame.write_csv, {}, 1),
    ("quoted.csv", partial(pl.DataFrame.write_csv, quote_style="always"), {}, 1),
    ("spaces.txt", partial(pl.DataFrame.write_csv, separator=" "), {}, 1),
    ("gzipped.csv.gz", lambda f, p: p.write_bytes(gzip.compress(f.write_csv().encode(), 1)), {}, 1),
    ("shuffled-iso-dates.csv", partial(write_dated, "%Y-%m-%dT%H:%M:%SZ"), {}, 1),
    ("shuffled-us-dates.csv", partial(write_dated, "%m/%d/%Y %I:%M:%S %p"), {}, 1),
    ("points.csv", write_points, {"cell": 1}, 1),
    ("paths.csv", write_paths, {}, 1),
    ("steps.csv", write_steps, {}, 1),
    ("log.parquet", pl.DataFrame.write_parquet, {}, 1),
    ("log.arrow", pl.DataFrame.write_ipc, {}, 1),
    ("log.jsonl", pl.DataFrame.write_ndjson, {}, 1),
    ("array.json", pl.DataFrame.write_json, {}, 0.1),
    ("log.npz", write_arrays, {}, 1),
    ("log.hdf5", write_arrays, {}, 1),
    ("log.xes", write_xes, {}, 0.1),
    ("log.xlsx", write_xlsx, {}, 0.05),
]


def time_readers(n_rows: int, folder: Path) -> Iterator[list[object]]:
    for name, write, options, share in CASES:
        cells: list[object] = [name]
        for size in (int(n_rows * share) // 10, int(n_rows * share)):
            write(pl.DataFrame(torus_walks(size)), folder / name)
            read = partial(qcut.read_log, folder / name, **options)
            assert read().n_transitions == size - size // EPISODE_LENGTH
            cells += [f"{size:,}", race({name: read}, repeats=1)[name]]
        yield cells


def measure_long(n_rows: int, folder: Path) -> Iterator[list[object]]:
    """A fresh process reads and counts a file of episodes, steps and states."""
    forms: dict[str, Callable[[pa.Table], pa.Table]] = {
        "integers, in order": lambda table: table,
        "text, shuffled within each 10^6 rows": lambda table: with_text_names(
            table.take(np.random.default_rng(0).permutation(len(table)))
        ),
    }
    path, per_part = folder / "long.parquet", 10**6 // EPISODE_LENGTH
    for name, form in forms.items():
        with pq.ParquetWriter(path, form(torus_walks(EPISODE_LENGTH)).schema) as writer:
            for first in range(0, n_rows // EPISODE_LENGTH, per_part):
                writer.write_table(form(torus_walks(10**6, first)))
        output = subprocess.check_output([sys.executable, "-c", _MEASURE, path], text=True)
        transitions, seconds, peak = map(float, output.split())
        assert transitions == n_rows - n_rows // EPISODE_LENGTH
        yield [name, f"{n_rows:,}", seconds, peak / 1e9]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10**6, help="0 leaves the first table out")
    parser.add_argument("--long-rows", type=int, default=10**8, help="0 leaves the second out")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.rows:
            rows = time_readers(arguments.rows, Path(folder))
            print_table(["file", "rows", "CPU seconds", "rows", "CPU seconds"], rows)
        if arguments.long_rows:
            rows = measure_long(arguments.long_rows, Path(folder))
            print_table(["Parquet", "rows", "CPU seconds", "peak GB"], rows)


if __name__ == "__main__":
    main()
