"""Running the `qcut` command inside the test's own process."""

import csv
import io
import json
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pytest

from qcut.cli import main

EXAMPLE = Path(__file__).parents[2] / "examples" / "six_rooms.csv"
DOORS = {(10, 15), (10, 4), (21, 4), (5, 10), (16, 10), (27, 10)}


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def rows(self):
        assert self.status == 0, self.err
        return list(csv.reader(io.StringIO(self.out)))


def qcut_command(*arguments):
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stop:
        main(list(map(str, arguments)))
    return Outcome(stop.value.code, *(text.buffer.getvalue().decode() for text in (out, err)))


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def two_triangles(path, names="abcdef"):
    """A log whose first three states form one segment, and whose last three form another."""
    walk = [0, 1, 2, 0, 2, 1] * 30 + [2, 3] * 8 + [4, 5, 3, 5, 4, 3] * 30
    return write_csv(path, [("episode", "state"), *(("e", names[state]) for state in walk)])
