"""Columns read as names: of states, of episodes and of actions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from qcut.errors import InputError
from qcut.logs.column import Column
from qcut.logs.discretisers import Discretiser
from qcut.logs.encoding import encode_points, refuse_measurements, whole_if_possible
from qcut.logs.numbering import (
    Codes,
    number_objects,
    number_rows,
    number_tuples,
    number_values,
    renumber,
)
from qcut.logs.states import States
from qcut.logs.table import decoded, is_number, is_text
from qcut.logs.text import NUMBER, all_match, matches, plain_integers, tidy, without_placeholders


def encode_states(
    columns: Sequence[Column], discretiser: Discretiser | None, discrete: bool
) -> tuple[States, Codes]:
    """The distinct states that the columns name together, and each row's number or -1."""
    columns = [field for column in columns for field in column.fields()]
    if discretiser is not None:
        return encode_points([_coordinates(column) for column in columns], discretiser)
    parts = [_encode_column(column, discrete) for column in columns]
    if len(parts) == 1:
        return States(parts[0][0]), parts[0][1]
    rows, codes = number_tuples([part_codes for _, part_codes in parts])
    picked = [(names, part_codes[rows]) for names, part_codes in parts]
    if {getattr(names, "dtype", np.dtype(object)).kind for names, _ in parts} in ({"i"}, {"f"}):
        return States(np.column_stack([names[numbers] for names, numbers in picked])), codes
    lists = [States(names).take(numbers) for names, numbers in picked]
    return States(list(zip(*lists, strict=True))), codes


def group_keys(columns: Sequence[Column]) -> tuple[NDArray[Any], NDArray[np.bool_] | None]:
    """Integers that are equal where the columns' cells are, and a mask of rows with empty ones."""
    columns = [field for column in columns for field in column.fields()]
    first = columns[0].cells
    if len(columns) == 1 and pa.types.is_integer(first.type) and not first.null_count:
        return first.to_numpy(), None
    parts = [_group_codes(column) for column in columns]
    codes = parts[0] if len(parts) == 1 else number_tuples(parts)[1]
    return codes, codes < 0 if codes.min(initial=0) < 0 else None


def _group_codes(column: Column) -> Codes:
    if not is_text(column.cells.type):
        return _encode_column(column, discrete=True)[1]
    # An episode's rows mostly follow each other, so only the first of each stretch is looked up.
    stretches = pc.run_end_encode(decoded(column.cells)).chunks
    names = pa.chunked_array([stretch.values for stretch in stretches])
    lengths = [np.diff(stretch.run_ends.to_numpy(), prepend=0) for stretch in stretches]
    return np.repeat(_distinct_text(column.holding(names))[1], np.concatenate(lengths))


def _coordinates(column: Column) -> NDArray[Any]:
    vectors = column.vectors()
    return column.floats()[:, None] if vectors is None else vectors


def _encode_column(column: Column, discrete: bool) -> tuple[Any, Codes]:
    """The sorted names in one column, as a list or a numeric array, and each row's number."""
    kind = column.cells.type
    if is_text(kind.value_type if pa.types.is_dictionary(kind) else kind):
        text, codes = _distinct_text(column)
        names, new_numbers = _read_names(column.holding(text), None if discrete else len(codes))
        return names, renumber(codes, new_numbers)
    cells = decoded(column.cells)
    if pa.types.is_temporal(cells.type):
        return _encode_column(column.holding(cells.cast(pa.string())), discrete)
    if cells.type == pa.bool_() or pa.types.is_decimal(cells.type):
        cells = cells.cast(pa.int8() if cells.type == pa.bool_() else pa.float64())
    if is_number(cells.type):
        names, codes = number_values(cells.drop_null().to_numpy())
        if cells.null_count:
            codes, present_codes = np.full(len(cells), -1, np.int32), codes
            codes[cells.is_valid().to_numpy()] = present_codes
    elif (vectors := column.vectors()) is not None:
        if not discrete:  # Saves sorting a great many vectors that are sure to be refused.
            refuse_measurements(vectors[:10_000], min(len(vectors), 40_000), _label(column))
        names, codes = number_rows(vectors)
    else:
        return number_objects([np.nan if cell is None else cell for cell in cells.to_pylist()])
    if not discrete:
        refuse_measurements(names, len(codes), _label(column))
    return whole_if_possible(names), codes


def _label(column: Column) -> str:
    return f"The states in column '{column.name}'"


def _distinct_text(column: Column) -> tuple[pa.Array, Codes]:
    """The distinct texts, and each row's position among them. An empty cell gets -1."""
    cells = column.cells
    if pa.types.is_dictionary(cells.type):
        encoded = cells.cast(pa.dictionary(pa.int32(), pa.large_string())).unify_dictionaries()
    else:
        encoded = pc.dictionary_encode(decoded(cells))
    if len(encoded) == 0:
        return pa.array([], pa.string()), np.empty(0, np.int32)
    text = encoded.chunks[-1].dictionary
    codes = np.concatenate([chunk.indices.fill_null(-1).to_numpy() for chunk in encoded.chunks])
    used = np.ones(len(text) + 1, bool)
    if pa.types.is_dictionary(cells.type):  # Such a column may list names that no row has.
        used[:] = False
        used[codes] = True
    tidied = tidy(text) if column.table.textual else text
    named = pc.and_(pc.not_equal(tidied, ""), pa.array(used[:-1]))
    merged = pc.dictionary_encode(pc.if_else(named, tidied, None))
    if len(merged.dictionary) < len(text):
        codes = renumber(codes, merged.indices.fill_null(-1).to_numpy())
    return merged.dictionary, codes


def _read_names(distinct: Column, n_visits: int | None) -> tuple[Any, Codes]:
    """Sorted names for distinct texts, and the texts' numbers.

    A text file's names become numbers, or tuples of them, if all are and none is lost that way.
    """
    text = distinct.cells.combine_chunks()
    if distinct.table.textual and (distinct.table.decimal_comma or distinct.decimal == ","):
        pointed = pc.replace_substring(text, ",", ".")
        if all_match(pointed, NUMBER) and len(pointed.unique()) == len(text):
            text = pointed
    numbers = _spelled_numbers(text) if distinct.table.textual else None
    vectors = distinct.vectors() if numbers is None else None
    if n_visits is not None:
        measured = _measurements(text) if vectors is None else vectors
        refuse_measurements(measured, n_visits, _label(distinct))
    if vectors is not None and distinct.table.textual and not np.isnan(vectors).any():
        numbers = vectors
    if numbers is not None:
        return number_rows(whole_if_possible(numbers))
    order = pc.sort_indices(text).to_numpy()
    new_numbers = np.empty(len(text), np.int32)
    new_numbers[order] = np.arange(len(text))
    return text.take(order).to_pylist(), new_numbers


def _spelled_numbers(text: pa.Array) -> NDArray[Any] | None:
    """The numbers, if each text is the usual spelling of a different one."""
    integers = plain_integers(text)
    if integers is not None or not all_match(text, NUMBER):
        return integers
    floats = text.cast(pa.float64()).to_numpy()
    usual = all(
        cell == repr(number) or (abs(number) < 2**53 and cell == str(int(number)))
        for cell, number in zip(text.to_pylist(), floats.tolist(), strict=True)
    )
    return floats if usual and len(np.unique(floats)) == len(floats) else None


def _measurements(text: pa.Array) -> NDArray[np.float64]:
    """The numbers among the texts, if nearly all of them are numbers."""
    if not pc.any(matches(text[:100], r"[-+]?\d*[.,]\d+([eE][-+]?\d+)?")).as_py():
        return np.empty(0)
    text = pc.replace_substring(without_placeholders(text), ",", ".")
    numbers = text.filter(matches(text, NUMBER)).cast(pa.float64()).to_numpy()
    return np.asarray(numbers if len(numbers) >= 0.9 * len(text) else np.empty(0))


def read_actions(columns: Sequence[Column], rows: NDArray[Any]) -> NDArray[Any]:
    """The actions in these rows: numbers or rows of numbers where they can be, or else names."""
    parts = []
    for whole in (field for column in columns for field in column.fields()):
        column = whole.holding(decoded(whole.cells).take(rows))
        values = column.vectors()
        if values is None and (column.table.textual or not is_text(column.cells.type)):
            try:
                values = column.numbers().to_numpy()
            except InputError:
                values = None
        if values is None:
            names, codes = _encode_column(column, discrete=True)
            values = np.fromiter([*States(names), None], object, len(names) + 1)[codes]
        parts.append(values)
    return np.asarray(parts[0]) if len(parts) == 1 else np.column_stack(parts)
