"""Dates and times of day as people write them, parsed a column at a time."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from qcut.logs.column import Column
from qcut.logs.table import decoded
from qcut.logs.text import without_placeholders

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = f"(?:{'|'.join(_MONTHS)})[a-z]*"
_AFTER_HOUR = (
    r"(?P<minute>\d\d)(?:[:.]?(?P<second>\d\d))?(?:[.,:](?P<fraction>\d{1,9})\d*)?"
    r"[\s\x{202f}]*(?:(?P<half>[ap])\.?m\.?)?"
)
_ZONE = r"(?P<utc>z|utc|gmt)?(?:(?P<sign>[-+])(?P<zone_hours>\d\d?):?(?P<zone_minutes>\d\d)?)?"
CLOCK = rf"(?P<hour>\d{{1,6}}):{_AFTER_HOUR}"
DATE = (
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?(?P<first>\d{{4}}|\d\d?|{_MONTH})"
    rf"(?P<mark>[-/. ]) ?(?P<middle>\d\d?|{_MONTH})[-/., ]+(?P<last>\d{{4}}|\d\d?)"
    rf"(?:(?:t|[:_]|,? +)(?P<hour>\d\d?)[:.]?{_AFTER_HOUR})? *{_ZONE}"
)
_REWRITES = {
    r"^(\d{4})(\d\d)(\d\d)([t _]|$)": r"\1-\2-\3\4",  # 20240131T235959
    r"^([a-z]{3} [a-z]{3}) +(\d+) ([\d:.]+)( \S+)? (\d{4})$": r"\1 \2 \5 \3\4",  # The year last.
}
_REMEDY = "Describe the times with --time-format, or keep the rows' order with --time none."
_NANOSECONDS = 10**9


class _Fields:
    """The parts of each distinct text in a column."""

    def __init__(self, column: Column, pattern: str) -> None:
        self.column = column
        text = without_placeholders(decoded(column.cells).cast(pa.large_string()))
        encoded = pc.dictionary_encode(text.combine_chunks())
        self.rows = encoded.indices
        distinct = pc.ascii_lower(encoded.dictionary)
        for form, usual in _REWRITES.items():
            distinct = pc.replace_substring_regex(distinct, form, usual)
        self.parts = pc.extract_regex(distinct, f"^{pattern}$")
        self.refuse(np.asarray(self.parts.is_null()), f"is not a time. {_REMEDY}")

    def refuse(self, bad: NDArray[np.bool_], problem: str) -> None:
        if bad.any():
            raise self.column.error(pa.array(bad).take(self.rows), problem)

    def equals(self, name: str, text: str) -> NDArray[np.bool_]:
        return np.asarray(pc.equal(self.parts.field(name), text))

    def length(self, name: str) -> NDArray[np.int32]:
        return np.asarray(pc.binary_length(self.parts.field(name)))

    def number(self, name: str) -> NDArray[np.int64]:
        """The part's value: 0 if it is absent, and a month's number for its name."""
        text = self.parts.field(name)
        month = pc.index_in(pc.utf8_slice_codeunits(text, 0, 3), pa.array(_MONTHS))
        digits = pc.if_else(pc.ascii_is_decimal(text), text, None).cast(pa.int64())
        return np.asarray(pc.coalesce(digits, pc.add(month, 1), 0))

    def is_word(self, name: str) -> NDArray[np.bool_]:
        return np.asarray(pc.ascii_is_alpha(self.parts.field(name)))

    def seconds_of_day(self) -> NDArray[np.int64]:
        hour = self.number("hour")
        hour = np.where(self.length("half") > 0, hour % 12 + 12 * self.equals("half", "p"), hour)
        return 3600 * hour + 60 * self.number("minute") + self.number("second")

    def durations(self, seconds: NDArray[np.int64]) -> pa.Array:
        """Each row's time: these seconds and the texts' fractions of a second."""
        nanoseconds = self.number("fraction") * 10 ** (9 - self.length("fraction").astype(np.int64))
        if np.abs(seconds).max(initial=0) < 2**62 // _NANOSECONDS:
            ticks = pa.array(seconds * _NANOSECONDS + nanoseconds, pa.duration("ns"))
        else:
            ticks = pa.array(seconds * 10**6 + nanoseconds // 1000, pa.duration("us"))
        return ticks.take(self.rows)


def parse_clocks(column: Column) -> pa.Array:
    """Times of day, or running times, such as `9:05 pm` and `101:30:07.25`."""
    fields = _Fields(column, CLOCK)
    return fields.durations(fields.seconds_of_day())


def parse_dates(column: Column, order: str | None = None) -> dict[str, pa.Array]:
    """Time since 1970, for each order of day, month and year that fits the whole column."""
    fields = _Fields(column, DATE)
    seconds = fields.seconds_of_day() - _zone_seconds(fields)
    numbers = np.stack([fields.number(name) for name in ("first", "middle", "last")])
    own_order = np.select(
        [
            fields.length("first") * ~fields.is_word("first") == 4,
            fields.is_word("first"),
            (fields.is_word("middle") | fields.equals("mark", ".")) & (order is None),
        ],
        ["ymd", "mdy", "dmy"],
        "",
    )
    orders = [order] if order else ["dmy", "mdy", "ymd"] if (own_order == "").any() else ["ymd"]
    readings, misfits = {}, []
    for candidate in orders:
        days, valid = _days(numbers, np.where(own_order == "", candidate, own_order))
        if valid.all():
            readings[candidate] = fields.durations(86_400 * days + seconds)
        misfits.append(~valid)
    if not readings:
        fields.refuse(min(misfits, key=np.sum), f"does not fit the other dates. {_REMEDY}")
    return readings


def _zone_seconds(fields: _Fields) -> NDArray[np.int64]:
    zoned = fields.length("utc") + fields.length("sign") > 0
    offsets = 3600 * fields.number("zone_hours") + 60 * fields.number("zone_minutes")
    if offsets.any():
        fields.refuse(~zoned, "has no UTC offset, though other times have one. Give all or none.")
    return np.where(fields.equals("sign", "-"), -offsets, offsets)


def _days(numbers: NDArray[np.int64], orders: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Days since 1970 for three rows of numbers in the given orders, and which are real dates."""
    each = np.arange(len(orders))
    year, month, day = (numbers[np.char.find(orders, part), each] for part in "ymd")
    year = np.where(year < 100, (year + 31) % 100 + 1969, year)
    months = (12 * (year - 1970) + month - 1).astype("datetime64[M]")
    first, following = (m.astype("datetime64[D]").astype(np.int64) for m in (months, months + 1))
    return first + day - 1, (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)
