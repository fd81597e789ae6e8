"""Counting transitions, side by side with pandas, Polars, DuckDB and SciPy, on one thread.

    python -m benchmarks.counting [--rows N]

Every entrant starts from the same input and ends with the count of each pair of states. The
peers are told that the rows are in order, and their column types are left to their fastest mode.
"""

import argparse
import os
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

os.environ["POLARS_MAX_THREADS"] = "1"

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
from scipy.sparse import coo_array

import qcut
from benchmarks.harness import print_table, race
from benchmarks.walks import torus_walks, with_text_names

Input = pa.Table | Path


def with_qcut(data: Input) -> int:
    return qcut.TransitionGraph.from_log(qcut.read_log(data)).n_arcs


def with_pandas(data: Input) -> int:
    if isinstance(data, pa.Table):
        frame = pd.DataFrame(
            {name: data[name].to_numpy() for name in data.column_names}, copy=False
        )
    elif data.suffix == ".csv":
        frame = pd.read_csv(data, engine="pyarrow")
    else:
        frame = pd.read_parquet(data)
    before, after = frame.iloc[:-1].reset_index(drop=True), frame.iloc[1:].reset_index(drop=True)
    steps = pd.DataFrame({"state": before["state"], "next": after["state"]})
    return len(steps[before["episode"] == after["episode"]].value_counts(sort=False))


def with_polars(data: Input) -> int:
    if isinstance(data, pa.Table):
        frame = pl.LazyFrame(data)
    else:
        frame = pl.scan_csv(data) if data.suffix == ".csv" else pl.scan_parquet(data)
    steps = frame.with_columns(next=pl.col("state").shift(-1))
    steps = steps.filter(pl.col("episode") == pl.col("episode").shift(-1))
    return len(steps.group_by("state", "next").len().collect())


def with_duckdb(data: Input) -> int:
    connection = duckdb.connect(config={"threads": 1})
    connection.execute("set enable_progress_bar = false")
    rows = (
        connection.from_arrow(data)
        if isinstance(data, pa.Table)
        else connection.sql(f"from '{data}'")
    )
    query = """
        select state, next, count(*) from (
            select *, lead(state) over () as next, lead(episode) over () as next_episode from log
        ) where episode = next_episode group by all"""
    return len(rows.query("log", query).to_arrow_table())


def with_scipy(data: Input) -> int:
    """Arrow reads and numbers the names, and SciPy sums the duplicates."""
    if isinstance(data, Path):
        data = pyarrow.csv.read_csv(data) if data.suffix == ".csv" else pq.read_table(data)
    episodes, states = (_numbered(data[name]) for name in ("episode", "state"))
    within = episodes[1:] == episodes[:-1]
    ends = states[:-1][within], states[1:][within]
    return coo_array((np.ones(len(ends[0]), np.int64), ends)).tocsr().nnz


def _numbered(column: pa.ChunkedArray) -> Any:
    if pa.types.is_integer(column.type):
        return column.to_numpy()
    return np.concatenate([chunk.indices for chunk in column.dictionary_encode().chunks])


ENTRANTS: dict[str, Callable[[Input], int]] = {
    "qcut": with_qcut,
    "pandas": with_pandas,
    "Polars": with_polars,
    "DuckDB": with_duckdb,
    "SciPy": with_scipy,
}


def inputs(n_rows: int, folder: Path) -> Iterator[tuple[str, Input]]:
    integers = torus_walks(n_rows).select(["episode", "state"])
    yield "integers in memory", integers
    for kind, table in (("integer", integers), ("string", with_text_names(integers))):
        pl.DataFrame(table).write_csv(folder / "log.csv")
        yield f"{kind} CSV", folder / "log.csv"
        pq.write_table(table, folder / "log.parquet")
        yield f"{kind} Parquet", folder / "log.parquet"
    states = np.random.default_rng(0).integers(0, 100_000, n_rows)
    yield "integers in memory, no arc repeated", integers.set_column(1, "state", pa.array(states))


def compare(name: str, data: Input, repeats: int) -> list[object]:
    arcs: dict[str, int] = {}

    def run(entrant: str) -> None:
        arcs[entrant] = ENTRANTS[entrant](data)

    seconds = race({entrant: partial(run, entrant) for entrant in ENTRANTS}, repeats)
    assert len(set(arcs.values())) == 1, arcs
    ours, *peers = seconds.values()
    return [name, ours, *peers, f"{min(peers) / ours:.1f}x"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10**7)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    pa.set_cpu_count(1)
    print(f"CPU seconds to count {arguments.rows:,} rows over 10^5 states")
    with tempfile.TemporaryDirectory() as folder:
        cases = inputs(arguments.rows, Path(folder))
        rows = (compare(name, data, arguments.repeats) for name, data in cases)
        print_table(["input", *ENTRANTS, "lead over the best"], rows)


if __name__ == "__main__":
    main()
