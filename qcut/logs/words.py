"""The two passes over every cell of a long text column: reading integers, and numbering names.

Both take eight bytes at a time, which makes them several times faster than Arrow's own.
"""

import secrets
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from qcut.jit import kernel, step
from qcut.logs.numbering import Codes, renumber

U = np.uint64
Words = NDArray[np.uint64]
_CELLS_AT_ONCE = 1 << 15
_MOST_DIGITS = 18
_POWERS_OF_TEN = 10 ** np.arange(_MOST_DIGITS + 1)
_ZEROS, _SIXES, _HIGH_HALVES = (U(byte * 0x0101010101010101) for byte in (0x30, 0x06, 0xF0))
_MIXER = U(0x9E3779B97F4A7C15)


class _Cells(NamedTuple):
    """Cell `i` is the bytes from `ends[i]` to `ends[i + 1]` of `words`, which are padded."""

    words: Words
    ends: NDArray[np.int64]


def _pieces(text: pa.Array) -> Iterator[tuple[slice, _Cells]]:
    _, offsets, data = text.buffers()
    width = np.int32 if text.type == pa.string() else np.int64
    for start in range(0, len(text), _CELLS_AT_ONCE):
        rows = slice(start, min(start + _CELLS_AT_ONCE, len(text)))
        ends = np.frombuffer(offsets, width)[text.offset :][rows.start : rows.stop + 1]
        letters = np.frombuffer(data or b"", np.uint8)[ends[0] : ends[-1]]
        words = np.empty(len(letters) // 8 + 2, U)
        words.view(np.uint8)[: len(letters)] = letters
        yield rows, _Cells(words, np.subtract(ends, ends[0], dtype=np.int64))


@step
def _word(words: Words, start: int, length: int) -> np.uint64:
    """The one to eight bytes from `start` on, in the high end of a word."""
    index, shift = U(start >> 3), U(8 * (start & 7))
    word = words[index] >> shift | words[index + U(1)] << U(1) << U(63) - shift
    return U(word << U(64 - 8 * length))


def plain_integers(text: pa.Array, out: NDArray[np.int64] | None = None) -> NDArray[Any] | None:
    """The integers, if each cell is one as Python would print it: `7`, but not `07` or `+7`."""
    if text.null_count or len(text) == 0 or not text[0].as_py()[-1:].isdigit():
        return None
    numbers = np.empty(len(text), np.int64) if out is None else out
    parsed = all(_parse_integers(*cells, numbers[rows]) for rows, cells in _pieces(text))
    return numbers if parsed else None


@kernel
def _parse_integers(words: Words, ends: NDArray[np.int64], numbers: NDArray[np.int64]) -> bool:
    for row in range(U(len(numbers))):
        start, stop = ends[row], ends[row + U(1)]
        negative = _word(words, start, 1) >> U(56) == U(45)
        start += negative
        n_digits = stop - start
        if not 0 < n_digits <= _MOST_DIGITS:
            return False
        number = 0
        while start < stop:
            length = ((stop - start - 1) & 7) + 1
            digits = _word(words, start, length) ^ _ZEROS << U(64 - 8 * length)
            if (digits | digits + _SIXES) & _HIGH_HALVES:
                return False
            number = number * 10**8 + _value_of_eight(digits)
            start += length
        if (n_digits > 1 or negative) and number < _POWERS_OF_TEN[U(n_digits - 1)]:
            return False  # A leading zero.
        numbers[row] = -number if negative else number
    return True


@step
def _value_of_eight(digits: np.uint64) -> int:
    """Joins neighbouring digits into pairs, the pairs into fours, and those into one number."""
    digits = (digits * U(10) + (digits >> U(8))) & U(0x00FF00FF00FF00FF)
    digits = (digits * U(100) + (digits >> U(16))) & U(0x0000FFFF0000FFFF)
    return np.int64((digits * U(10_000) + (digits >> U(32))) & U(0xFFFFFFFF))  # type: ignore[return-value]


class Numbering:
    """Numbers for texts, in order of first sight, over any number of arrays.

    A hash table. Each slot points into a list of entries: a word that holds a text's length and
    number, and then the text.
    """

    def __init__(self) -> None:
        self._distinct: list[pa.Array] = [pa.array([], pa.large_string())]
        self._seed = U(secrets.randbits(63))
        self._clear(1 << 10)

    def distinct(self) -> pa.Array:
        return pa.concat_arrays(self._distinct)

    def add(self, text: pa.Array) -> Codes:
        """The number of each cell, or -1 for a null."""
        if pa.types.is_dictionary(text.type):
            positions = text.indices.fill_null(-1) if text.null_count else text.indices
            return renumber(positions.to_numpy(), self.add(text.dictionary))
        if text.type not in (pa.string(), pa.large_string()):
            text = text.cast(pa.large_string())
        codes = np.full(len(text), -1, np.int32)
        if text.null_count:
            codes[np.asarray(text.is_valid())] = self.add(text.drop_null())
            return codes
        for rows, cells in _pieces(text):
            needed = 2 * (self._count + rows.stop - rows.start)
            if needed > len(self._slots):
                self._clear(1 << needed.bit_length())
                for known, known_cells in _pieces(self.distinct()):
                    self._enter(known_cells, np.empty(known.stop - known.start, np.int32))
            if len(new_rows := self._enter(cells, codes[rows])):
                self._distinct.append(text[rows].take(new_rows).cast(pa.large_string()))
        return codes

    def column(self, numbers: Codes) -> pa.ChunkedArray:
        """The texts that have these numbers, as a dictionary column of one chunk."""
        indices = pa.array(numbers, mask=numbers < 0 if numbers.min(initial=0) < 0 else None)
        texts = pa.DictionaryArray.from_arrays(indices, self.distinct(), safe=False)
        return pa.chunked_array([texts])

    def _clear(self, n_slots: int) -> None:
        self._slots = np.zeros(n_slots, np.uint32)
        self._entries = np.empty(n_slots, U)
        self._count, self._end = 0, 1

    def _enter(self, cells: _Cells, codes: Codes) -> NDArray[np.int64]:
        needed = self._end + len(cells.words) + 2 * len(codes)
        if needed >= 2**32:
            raise MemoryError("over 32 GiB of different names")
        if needed > len(self._entries):
            self._entries = np.concatenate([self._entries, np.empty(needed, U)])
        new_rows = np.empty(len(codes), np.int64)
        table = self._slots, self._entries, self._seed
        n_new, end = _look_up(*cells, *table, self._count, self._end, codes, new_rows)
        self._count, self._end = self._count + n_new, int(end)
        return new_rows[:n_new]


@kernel
def _look_up(
    words: Words,
    ends: NDArray[np.int64],
    slots: NDArray[np.uint32],
    entries: Words,
    seed: np.uint64,
    count: int,
    end: int,
    codes: Codes,
    new_rows: NDArray[np.int64],
) -> tuple[int, np.uint64]:
    """Each cell is drafted as an entry at the list's end, and kept only if it is new."""
    n_new, mask, draft = 0, U(len(slots) - 1), U(end)
    for row in range(U(len(codes))):
        start, stop = ends[row], ends[row + U(1)]
        length, size = U(stop - start), U((stop - start + 15) >> 3)
        slot = _write_draft(words, start, stop, entries, draft, seed) & mask
        while slots[slot] and not _same(entries, U(slots[slot]), draft, length, size):
            slot = slot + U(1) & mask
        if not slots[slot]:
            slots[slot] = draft
            entries[draft] = length << U(32) | U(count + n_new)
            new_rows[n_new] = row
            n_new += 1
            draft += size
        codes[row] = entries[slots[slot]] & U(0xFFFFFFFF)
    return n_new, draft


@step
def _write_draft(
    words: Words, start: int, stop: int, entries: Words, draft: np.uint64, seed: np.uint64
) -> np.uint64:
    """Copy a cell's text after the word at `draft`, and return its hash."""
    mixed = seed + U(stop - start)
    while start < stop:
        word = _word(words, start, min(stop - start, 8))
        draft += U(1)
        entries[draft] = word
        mixed = (mixed ^ word ^ word >> U(29)) * _MIXER
        mixed ^= mixed >> U(32)
        start += 8
    return mixed


@step
def _same(
    entries: Words, entry: np.uint64, draft: np.uint64, length: np.uint64, size: np.uint64
) -> bool:
    if entries[entry] >> U(32) != length:
        return False
    place = U(1)
    while place < size and entries[entry + place] == entries[draft + place]:
        place += U(1)
    return bool(place == size)


def as_dictionary(chunks: Iterable[pa.Array], n_rows: int) -> pa.ChunkedArray:
    """Text as a column of one chunk that holds each text once."""
    numbering, codes, filled = Numbering(), np.empty(n_rows, np.int32), 0
    for chunk in chunks:
        codes[filled : filled + len(chunk)] = numbering.add(chunk)
        filled += len(chunk)
    return numbering.column(codes[:filled])
