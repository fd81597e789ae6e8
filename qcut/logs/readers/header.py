"""Finding the column names among the first rows of a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from qcut.logs.options import COLUMN_OPTIONS, Options
from qcut.logs.selection import split_names
from qcut.logs.vocabulary import KNOWN, key

ROWS_SEARCHED = 200
_VALUE = re.compile(r"[-+(\[]?[.,]?\d[-+\d.,:/ eETZ)\]]*")


class Header(NamedTuple):
    names: list[str] | None
    """None if the table has no header."""
    first_row: int
    """Where the data starts."""
    width: int
    known: int
    """How many of the names are usual ones, or were asked for."""
    regularity: float
    """The share of the rows below that are as wide as the table."""


def wanted_keys(options: Options) -> frozenset[str]:
    """The keys of the names that mark a row as the header."""
    given = (name for option in COLUMN_OPTIONS for name in split_names(getattr(options, option)))
    return KNOWN | {key(name) for name in given if not name.isdecimal()} - {""}


def is_filler(row: Sequence[str]) -> bool:
    return not any(cell.strip() for cell in row)


def find_header(rows: Sequence[Sequence[str]], wanted: frozenset[str]) -> Header:
    """The header is the row with the most known names, or else the first full row, if it has
    no values in it. It may be the last of some `#` lines."""
    filled = [number for number, row in enumerate(rows) if not is_filler(row)]
    plain = [number for number in filled if not rows[number][0].lstrip().startswith("#")] or filled
    if not plain:
        return Header(None, len(rows), 0, 0, 0.0)
    width = _commonest([len(rows[number]) for number in plain])
    cells = _commonest([_n_filled(rows[number]) for number in plain if len(rows[number]) == width])
    full = next(n for n in plain if len(rows[n]) == width and _n_filled(rows[n]) >= min(cells, 2))
    candidates = {number: list(rows[number]) for number in filled if number in plain[:30]}
    comments = [number for number in filled if number < plain[0]]
    if comments and (names := _names_in_comment(rows[comments[-1]], width)):
        candidates[comments[-1]] = names
    known = {number: _n_known(names, wanted) for number, names in candidates.items()}
    # Below the first full row, one usual name is more likely a state that is called so.
    likely = [n for n in sorted(known) if known[n] > (n > full or len(candidates[n]) < width)]
    at = max(likely, key=lambda n: (known[n], len(candidates[n]) == width), default=full)
    below = [rows[number] for number in filled if number > at]
    if not likely and _holds_values(rows[full], below):
        return Header(None, full, width, 0, _regularity([rows[full], *below], width))
    names = candidates.get(at, list(rows[at]))
    if all(is_filler(row[len(names) :]) for row in below):  # Separators that end each data row.
        names += [""] * (width - len(names))
    return Header(names, at + 1, len(names), known.get(at, 0), _regularity(below, len(names)))


def _commonest(numbers: list[int]) -> int:
    return max(Counter(numbers).items(), key=lambda item: item[::-1])[0]


def _n_filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _n_known(names: Sequence[str], wanted: frozenset[str]) -> int:
    return len({key(name) for name in names if len(name) < 100} & wanted)


def _names_in_comment(row: Sequence[str], width: int) -> list[str] | None:
    names = [row[0].lstrip("# "), *row[1:]]
    forms = (names, names[1:] if not names[0] else [], " ".join(names).split())
    return next((form for form in forms if len(form) == width), None)


def _holds_values(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether a cell is a number or a date, or comes again in its column."""
    if any(_VALUE.fullmatch(cell.strip()) for cell in row):
        return True
    return any(
        cell and cell == other for later in below for cell, other in zip(row, later, strict=False)
    )


def _regularity(rows: Sequence[Sequence[str]], width: int) -> float:
    return sum(len(row) == width for row in rows) / len(rows) if rows else 1.0
