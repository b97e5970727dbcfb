"""A time column as seconds, however it is spelled."""

from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from playprint.formats.options import UNIT_SECONDS
from playprint.formats.source import Source, abridged
from playprint.recordings.values import as_numbers
from playprint.support.arrays import Floats

_DATE_AND_CLOCK = (
    r"^(?P<date>.*?)[,T ]*"
    r"(?:(?P<hours>\d+):)??(?P<minutes>\d\d?):(?P<seconds>\d\d(?:[.,]\d+)?) ?(?P<half>[AaPp][Mm])?(?:Z| UTC)?$"
)
_DAY = 86_400
SECONDS_IN = UNIT_SECONDS | {"days": _DAY}
_DATE_FORMS = (
    "%Y %m %d",
    "%d %m %Y",
    "%m %d %Y",
    "%d %m %y",
    "%m %d %y",
    "%d %b %Y",
    "%b %d %Y",
    "%d %B %Y",
    "%B %d %Y",
)


def seconds(source: Source) -> Floats:
    """Return seconds from any fixed moment, with NaN for empty cells."""
    column = source.column("time")
    if pa.types.is_string(column.type):
        for kind in pa.timestamp("ns"), pa.timestamp("ns", "UTC"):
            try:
                column = column.cast(kind)
                break
            except pa.ArrowInvalid:
                continue
        else:
            return _spelled_seconds(source, column)
    if pa.types.is_date(column.type):
        column = column.cast(pa.timestamp("s"))
    if pa.types.is_time(column.type):
        column = column.cast(pa.time64("ns"))
    if pa.types.is_nested(column.type) or pa.types.is_binary(column.type):
        raise source.error(0, "time", f"its type, {column.type}, is not a time. Store seconds or timestamps.")
    if pa.types.is_temporal(column.type):
        ticks = column.cast(pa.int64())
        return as_numbers(pc.subtract(ticks, pc.min(ticks))) * UNIT_SECONDS[column.type.unit]
    return as_numbers(column) * SECONDS_IN[source.time_unit or "s"]


def guessed_unit(source: Source) -> str | None:
    """Return the unit of plain numbers that cannot well be seconds: a spreadsheet's days, or Unix time's fractions."""
    kind = source.columns.field("time").type
    if not (pa.types.is_integer(kind) or pa.types.is_floating(kind)):
        return None
    numbers = as_numbers(next(source.stream(["time"]))["time"].combine_chunks())
    if _are_days(numbers):
        return "days"
    return next((unit for unit in ("ms", "us", "ns") if _is_unix_time(numbers * UNIT_SECONDS[unit])), None)


def _is_unix_time(seconds: Floats) -> bool:
    """From 2001 to 2096."""
    return bool(((seconds > 1e9) & (seconds < 4e9)).all())


def _are_days(numbers: Floats) -> bool:
    """A spreadsheet counts days from 1900. As seconds, these would be too close together for any game."""
    known = numbers[np.isfinite(numbers)]
    gaps = np.concatenate([np.abs(np.diff(known[:10_000])), np.diff(np.sort(known[:10_000]))])
    gaps = gaps[gaps > 0]
    return bool(len(gaps) and known.min() > 30_000 and known.max() < 70_000 and np.mean(gaps < 5e-4) >= 0.45)


def _spelled_seconds(source: Source, texts: pa.Array) -> Floats:
    texts = pc.replace_substring_regex(texts, r"^([^:]*)$", r"\1 0:00:00")
    parts = pc.extract_regex(texts, _DATE_AND_CLOCK)
    remedy = "Write times as seconds, or like 2024-01-31 13:05:59."
    if parts.null_count:
        row = pc.index(parts.is_valid(), False).as_py()
        raise source.error(
            row, "time", f"{abridged(source.column('time')[row].as_py())} is not a time. {remedy}"
        )

    def number(name: str) -> Floats:
        return as_numbers(pc.utf8_lpad(pc.replace_substring(parts.field(name), ",", "."), 1, "0"))

    hours, minutes, rest = number("hours"), number("minutes"), number("seconds")
    # Beside a date, 13:05 is hours and minutes. Alone, it is a stopwatch's minutes and seconds.
    to_the_minute = np.asarray(
        pc.and_(pc.equal(parts.field("hours"), ""), pc.not_equal(parts.field("date"), ""))
    )
    hours, minutes, rest = np.where(to_the_minute, [minutes, rest, 0 * rest], [hours, minutes, rest])
    half = np.asarray(pc.utf8_lower(parts.field("half")))
    clock = np.where(half == "", hours, hours % 12 + 12 * (half == "pm")) * 3600 + minutes * 60 + rest

    dates = pc.dictionary_encode(pc.replace_substring_regex(parts.field("date"), r"[\s,./-]+", " "))
    spellings, which = dates.dictionary.to_pylist(), dates.indices.to_numpy()
    calendars = np.array([[_day(spelling, form) for spelling in spellings] for form in _DATE_FORMS])
    whole = calendars[~np.isnan(calendars).any(axis=1)]
    if not len(whole):
        row = int(np.isnan(max(calendars, key=lambda days: np.isfinite(days).sum())[which]).argmax())
        raise source.error(
            row, "time", f"{abridged(source.column('time')[row].as_py())} is not a time. {remedy}"
        )
    if (np.argsort(whole) != np.argsort(whole[0])).any():
        raise source.error(
            0, "time", f"the dates could be day first or month first, in different orders. {remedy}"
        )
    if spellings == [""] and clock.max() < _DAY and np.ptp(clock) > 0.9 * _DAY:  # play that ran past midnight
        ordered = np.sort(clock)
        gaps = np.diff(ordered)
        clock = clock + _DAY * (gaps.max() > _DAY / 2) * (clock <= ordered[gaps.argmax()])
    days = min(whole, key=np.ptp)
    return np.asarray((days - days.min())[which] * 86400 + clock)


def _day(spelling: str, form: str) -> float:
    try:
        return datetime.strptime(spelling, form).toordinal() if spelling else 0
    except ValueError:
        return np.nan
