"""From rows at any times to steps of one length.

A step sees the latest state at or before its start. Its action is what is held when it ends, or else what
was pressed and let go within it.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from playprint.formats.ingest.event_pivoting import IS_TAP
from playprint.formats.ingest.ordering import put_in_order
from playprint.formats.ingest.roles import plain
from playprint.formats.source import Source
from playprint.recordings.schema import KEY_COLUMNS
from playprint.recordings.values import as_numbers, is_at_rest, is_vector
from playprint.support.arrays import Flags, Floats, Ints, changes, offsets, spans
from playprint.support.errors import PlayprintError, counted

USUAL_GAP = 10.0  # seconds with no row, after which a new episode begins
GAPS_WHILE_HELD = 6  # how many times as long the wait is while an input is down
MOST_CELLS = 500_000_000
_ROUNDING = 0.0006  # logs keep milliseconds, so a row this near a step's start is taken to be on it


@dataclass(frozen=True)
class Timing:
    tick: float | None  # None gives a step to each moment that has a row
    gap: float
    span: tuple[float, float] | None = None  # of a video, on the log's clock


def resample(source: Source, seconds: Floats, timing: Timing, stem: str) -> tuple[pa.Table, list[str]]:
    """Return the steps, whose `time` is in seconds, and notes."""
    table = source.load([name for name in source.columns.names if name not in ("step", "time")])
    ordered = put_in_order(
        Source.holding(source.name, table.append_column("time", [seconds]), place=source.place)
    )
    order = np.arange(len(table)) if ordered.order is None else ordered.order
    table, seconds = table.take(order), seconds[order]
    stretch = np.repeat(np.arange(len(ordered.lengths)), ordered.lengths)
    is_tap = np.asarray(table[IS_TAP]) if IS_TAP in table.column_names else np.zeros(len(table), dtype=bool)
    actions = {name: table[name].combine_chunks() for name in table.column_names if name.startswith("act_")}

    opens = (
        changes(stretch)
        if timing.span
        else _openers(source.name, seconds, stretch, actions, is_tap, timing.gap)
    )
    grid = _Grid(source.name, seconds, opens, timing, table.num_columns)
    columns = {}
    for name in table.column_names:
        column = table[name].combine_chunks()
        if name in KEY_COLUMNS:
            columns[name] = column.take(grid.first_rows[grid.piece])
        elif name in actions:
            columns[name] = grid.held(column, is_tap)
        elif plain(name) in ("reward", "terminated", "truncated", "success") and not pa.types.is_string(
            column.type
        ):
            totals = grid.totals(np.nan_to_num(as_numbers(column)))
            columns[name] = pa.array(totals if name == "reward" else totals != 0)
        elif name != IS_TAP:
            columns[name] = grid.latest(column, offsets(ordered.lengths)[stretch[grid.first_rows]])
    notes = []
    if splits := int(opens.sum()) - len(ordered.lengths):
        notes.append(
            f"{source.name}: it was split at {counted(splits, 'gap')} of over {timing.gap:g} s. --gap changes that."
        )
        own = stretch[grid.first_rows]
        names = (
            table["episode"].take(grid.first_rows).to_pylist() if "episode" in columns else [stem] * len(own)
        )
        parts = np.arange(len(own)) - np.searchsorted(own, own) + 1
        titles = [
            f"{name}/{part}" if count > 1 else name
            for name, part, count in zip(names, parts, np.bincount(own)[own], strict=True)
        ]
        columns["episode"] = pa.array(titles).take(grid.piece)
    if timing.span and (late := int((grid.step_of_row >= grid.ends[grid.piece_of_row]).sum())) > 1:
        notes.append(f"{source.name}: {counted(late, 'row')} after the end of the video were left out.")
    return pa.table(columns | {"time": grid.times}), notes


def _openers(
    name: str, seconds: Floats, stretch: Ints, actions: dict[str, pa.Array], is_tap: Flags, gap: float
) -> Flags:
    opens, waits = changes(stretch), np.diff(seconds, prepend=seconds[0])
    usual = waits[~opens & (waits > 0)]
    if len(usual) > 2 and np.median(usual) > gap:
        raise PlayprintError(
            f"{name}: its rows are usually {np.median(usual):g} s apart, which is more than --gap. "
            "If its times are not seconds, give --time-unit; if they are, raise --gap."
        )
    is_held = np.zeros(len(seconds), dtype=bool)
    for column in actions.values():
        last = np.maximum.accumulate(np.where(column.is_valid(), np.arange(len(column)), 0))
        is_held |= (_is_down(column) & ~is_tap)[last] & (stretch[last] == stretch)
    return np.asarray(opens | (waits > gap * np.where(np.roll(is_held, 1), GAPS_WHILE_HELD, 1)))


def _is_down(column: pa.Array) -> Flags:
    if is_vector(column.type):
        return np.asarray(column.is_valid())
    encoded = pc.dictionary_encode(column, null_encoding="encode")
    return np.asarray(
        np.array([not is_at_rest(value) for value in encoded.dictionary.to_pylist()])[encoded.indices]
    )


class _Grid:
    """The steps of all the pieces of a log, laid end to end, and where each row falls among them."""

    def __init__(self, name: str, seconds: Floats, opens: Flags, timing: Timing, width: int) -> None:
        self.first_rows, self.piece_of_row = np.flatnonzero(opens), np.cumsum(opens) - 1
        last_rows, tick = np.append(self.first_rows[1:], len(opens)) - 1, timing.tick
        origins, finishes = seconds[self.first_rows], seconds[last_rows]
        if tick is None:
            moment = np.cumsum(changes(self.piece_of_row, seconds)) - 1
            within = seen_from = (moment - moment[self.first_rows][self.piece_of_row]).astype(float)
            counts = within[last_rows] + 1
        else:
            self.slack = min(_ROUNDING / tick, 0.1)
            if timing.span:
                origins, finishes = _within_video(name, origins, finishes, timing.span, tick)
            ticks = (seconds - origins[self.piece_of_row]) / tick
            within, seen_from = np.floor(ticks + self.slack), np.ceil(ticks - self.slack)
            counts = np.maximum(np.floor((finishes - origins) / tick + self.slack) + 1, 0)
        if counts.sum() * width > MOST_CELLS:
            raise PlayprintError(
                f"{name}: that would make {counts.sum():,.0f} steps, which is too many. Raise --tick."
            )
        counts = counts.astype(np.int64)
        starts = offsets(counts)[:-1]
        self.ends, self.piece = starts + counts, np.repeat(np.arange(len(counts)), counts)
        self.is_early = within < 0
        self.step_of_row, self.seen_from = (
            starts[self.piece_of_row] + np.clip(steps, 0, counts[self.piece_of_row]).astype(np.int64)
            for steps in (within, seen_from)
        )
        self.is_inside = self.step_of_row < self.ends[self.piece_of_row]
        self.times = (
            seconds[changes(self.step_of_row)]
            if tick is None
            else origins[self.piece] + spans(0 * counts, counts) * tick
        )

    def latest(self, column: pa.Array, earliest_rows: Ints) -> pa.Array:
        is_seen = np.asarray(column.is_valid())
        rows = self._last_rows(is_seen, self.seen_from)
        return column.take(pa.array(rows, mask=rows < earliest_rows[self.piece]))

    def held(self, column: pa.Array, is_tap: Flags) -> pa.Array:
        is_set = np.asarray(column.is_valid()) & self.is_inside
        rows, is_down = self._last_rows(is_set, self.step_of_row), _is_down(column)
        rows[(rows < self.first_rows[self.piece]) | is_tap[rows]] = -1
        # A key that the keyboard repeats while it is held is not pressed anew.
        own = np.flatnonzero(is_set)
        was_down = np.roll(is_down[own] & ~is_tap[own], 1) & ~changes(self.piece_of_row[own])
        presses = own[is_down[own] & ~was_down & ~self.is_early[own]]
        presses = presses[~(is_down[rows] & (rows >= 0))[self.step_of_row[presses]]]
        rows[self.step_of_row[presses]] = presses
        values = column.take(pa.array(rows, mask=rows < 0))
        is_number = not (
            pa.types.is_string(column.type) or is_vector(column.type) or pa.types.is_null(column.type)
        )
        return values.fill_null(pa.scalar(0).cast(column.type)) if is_number else values

    def totals(self, numbers: Floats) -> Floats:
        counts = self.is_inside & ~self.is_early
        return np.bincount(self.step_of_row[counts], numbers[counts], len(self.piece)).astype(float)

    def _last_rows(self, is_chosen: Flags, step_of_row: Ints) -> Ints:
        """Return for each step the last chosen row that falls on or before it, or -1."""
        rows = np.append(-1, np.flatnonzero(is_chosen))
        return rows[np.searchsorted(step_of_row[rows[1:]], np.arange(len(self.piece)), side="right")]


def _within_video(
    name: str, origins: Floats, finishes: Floats, span: tuple[float, float], tick: float
) -> tuple[Floats, Floats]:
    """A log of one episode lasts as long as its video. Steps begin whole ticks after the first frame."""
    begin, end = span
    if finishes.max() < begin or origins.min() >= end:
        raise PlayprintError(
            f"{name}: its times run from {origins.min():.15g} to {finishes.max():.15g} s, and its video's from "
            f"{begin:.15g} to {end:.15g}. "
            "Say when the video began with --video-start."
        )
    last = end - tick / 2
    if len(origins) == 1:
        return np.array([begin]), np.array([last])
    return begin + np.floor((np.maximum(origins, begin) - begin + _ROUNDING) / tick) * tick, np.minimum(
        finishes, last
    )
