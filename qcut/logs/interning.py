"""Numbering texts as they stream past, so that a long column of names is never held as text."""

import secrets
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from qcut.jit import kernel, step
from qcut.logs.numbering import Codes, renumber
from qcut.logs.words import Positions, Texts, U, Words, pieces, word_at

_MIXER = U(0x9E3779B97F4A7C15)
_LOW_HALF = U(0xFFFFFFFF)


class Numbering:
    """Numbers for texts, in order of first sight.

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
            positions = text.indices.cast(pa.int32())
            positions = positions.fill_null(-1) if text.null_count else positions
            return renumber(positions.to_numpy(), self.add(text.dictionary))
        if text.type not in (pa.string(), pa.large_string()):
            text = text.cast(pa.large_string())
        codes = np.full(len(text), -1, np.int32)
        if text.null_count:
            codes[np.asarray(text.is_valid())] = self.add(text.drop_null())
        else:
            for rows, texts in pieces(text):
                self.fill(texts, codes[rows])
        return codes

    def fill(self, texts: Texts, codes: Codes) -> None:
        """Write the number of each text to `codes`."""
        needed = 2 * (self._count + texts.n_cells)
        if needed > len(self._slots):
            self._clear(2 << needed.bit_length())
            for _, known in pieces(self.distinct()):
                self._enter(known, np.empty(known.n_cells, np.int32))
        if len(new_rows := self._enter(texts, codes)):
            self._distinct.append(texts.as_arrow(new_rows))

    def column(self, codes: Codes) -> pa.ChunkedArray:
        """The texts that have these numbers, as a dictionary column of one chunk."""
        indices = pa.array(codes, mask=codes < 0 if codes.min(initial=0) < 0 else None)
        texts = pa.DictionaryArray.from_arrays(indices, self.distinct(), safe=False)
        return pa.chunked_array([texts])

    def _clear(self, n_slots: int) -> None:
        self._slots = np.zeros(n_slots, np.uint32)
        self._entries = np.empty(n_slots, U)
        self._count, self._end = 0, 1

    def _enter(self, texts: Texts, codes: Codes) -> Positions:
        needed = self._end + len(texts.words) + 2 * len(codes)
        if needed >= 2**32:
            raise MemoryError("over 32 GiB of different names")
        if needed > len(self._entries):
            self._entries = np.concatenate([self._entries[: self._end], np.empty(needed, U)])
        new_rows = np.empty(len(codes), np.int64)
        table = self._slots, self._entries, self._seed, self._count, self._end
        n_new, end = _look_up(*texts, *table, codes, new_rows)
        self._count, self._end = self._count + n_new, int(end)
        return new_rows[:n_new]


def as_dictionary(chunks: Iterable[pa.Array], n_rows: int) -> pa.ChunkedArray:
    """Text as a column of one chunk that holds each text once."""
    numbering, codes, filled = Numbering(), np.empty(n_rows, np.int32), 0
    for chunk in chunks:
        codes[filled : filled + len(chunk)] = numbering.add(chunk)
        filled += len(chunk)
    return numbering.column(codes[:filled])


@kernel
def _look_up(
    words: Words,
    starts: Positions,
    stops: Positions,
    slots: NDArray[np.uint32],
    entries: Words,
    seed: np.uint64,
    count: int,
    end: int,
    codes: Codes,
    new_rows: Positions,
) -> tuple[int, np.uint64]:
    """Returns how many texts were new, and the entries' new end.

    All hashes are taken first. The look-ups are then short enough for the processor to overlap
    their waits for memory.
    """
    mask = U(len(slots) - 1)
    for row in range(U(len(codes))):
        codes[row] = _hash(words, starts[row], stops[row], seed) & mask
    n_new, free = 0, U(end)
    for row in range(U(len(codes))):
        start, stop, slot = starts[row], stops[row], U(codes[row])
        while slots[slot] and not _holds(entries, U(slots[slot]), words, start, stop):
            slot = slot + U(1) & mask
        if not slots[slot]:
            slots[slot] = free
            entries[free] = U(stop - start) << U(32) | U(count + n_new)
            free = _append(entries, free + U(1), words, start, stop)
            new_rows[n_new] = row
            n_new += 1
        codes[row] = entries[slots[slot]] & _LOW_HALF
    return n_new, free


@step
def _hash(words: Words, start: int, stop: int, seed: np.uint64) -> np.uint64:
    mixed = seed + U(stop - start)
    while start < stop:
        word = word_at(words, start, min(stop - start, 8))
        mixed = (mixed ^ word ^ word >> U(29)) * _MIXER
        mixed ^= mixed >> U(32)
        start += 8
    return mixed


@step
def _holds(entries: Words, entry: np.uint64, words: Words, start: int, stop: int) -> bool:
    same = entries[entry] >> U(32) == U(stop - start)
    while same and start < stop:
        entry += U(1)
        same = entries[entry] == word_at(words, start, min(stop - start, 8))
        start += 8
    return bool(same)


@step
def _append(entries: Words, free: np.uint64, words: Words, start: int, stop: int) -> np.uint64:
    while start < stop:
        entries[free] = word_at(words, start, min(stop - start, 8))
        free += U(1)
        start += 8
    return free
