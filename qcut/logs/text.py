"""Cells of text: tidying them, and reading the numbers that they spell."""

import unicodedata
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from qcut.jit import kernel

NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
_NO_VALUE = ["", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "?", "\\n"]
_MOST_DIGITS = 18
_ZERO, _MINUS = ord("0"), ord("-")


def tidy(text: Any) -> Any:
    """The cells without the differences that nobody can see: outer spaces, and accents' forms."""
    if not pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        # Arrow's utf8_normalize decomposes accents, but does not compose them.
        composed = [cell and unicodedata.normalize("NFC", cell) for cell in text.to_pylist()]
        text = pc.replace_substring(pa.array(composed, text.type), "\N{NO-BREAK SPACE}", " ")
    return pc.utf8_trim_whitespace(pc.utf8_trim(text, "\0"))


def without_placeholders(text: Any) -> Any:
    """Trimmed cells, and nulls for `NA` and its kin. For measurements and times, never names."""
    text = pc.utf8_trim_whitespace(text)
    return pc.if_else(pc.is_in(pc.ascii_lower(text), pa.array(_NO_VALUE)), None, text)


def matches(text: Any, pattern: str) -> Any:
    return pc.match_substring_regex(text, f"^(?:{pattern})$")


def mostly(text: Any, pattern: str, share: float = 0.5) -> bool:
    """Whether over this share of the cells that are not null match, whatever their case."""
    return bool((pc.mean(matches(text, f"(?i){pattern}")).as_py() or 0) > share)


def all_match(text: Any, pattern: str) -> bool:
    """Whether there is a cell, and every cell that is not null matches the whole pattern."""
    if pc.all(matches(text[:20], pattern)).as_py() is False:
        return False
    return bool(pc.all(matches(text, pattern)).as_py())


def plain_integers(text: pa.Array) -> NDArray[np.int64] | None:
    """The integers, if each cell is one as Python would print it: `7`, but not `07` or `+7`."""
    if text.null_count or len(text) == 0:
        return None
    text = text.cast(pa.string())
    _, offsets, data = text.buffers()
    numbers = np.empty(len(text), np.int64)
    ends = np.frombuffer(memoryview(offsets).toreadonly(), np.int32)
    letters = np.frombuffer(memoryview(data or b"").toreadonly(), np.uint8)
    return numbers if _parse_integers(letters, ends[text.offset :], numbers) else None


@kernel
def _parse_integers(
    letters: NDArray[np.uint8], ends: NDArray[np.int32], numbers: NDArray[np.int64]
) -> bool:
    """Fill `numbers` from an Arrow text column's buffers. Stops at a cell of another form."""
    for row in range(len(numbers)):
        start, stop = ends[row], ends[row + 1]
        negative = stop > start and letters[start] == _MINUS
        start += negative
        if not 0 < stop - start <= _MOST_DIGITS:
            return False
        if letters[start] == _ZERO and (negative or stop - start > 1):
            return False
        number = np.int64(0)
        for position in range(np.uint64(start), np.uint64(stop)):
            digit = np.int64(letters[position]) - _ZERO
            if not 0 <= digit <= 9:
                return False
            number = 10 * number + digit
        numbers[row] = -number if negative else number
    return True
