"""Columns that follow from the others, and are made only when they are asked for. See `Recording.implied`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from playprint.formats.ingest import time_parsing
from playprint.formats.ingest.roles import plain
from playprint.formats.source import Source
from playprint.recordings.implied import OTHERS_LAST, WAIT
from playprint.recordings.recording import Part, Recording
from playprint.recordings.schema import Field
from playprint.recordings.values import as_numbers
from playprint.support.arrays import Floats, Ints, changes, group_numbers, spans
from playprint.support.errors import PlayprintError

MOST_ACTIONS = 8


def with_implied(recording: Recording, time_units: Sequence[str | None] | None, is_uneven: bool) -> Recording:
    """`time_units` has one for each part, or is None unless they all have times that can be read."""
    match = next((name for name in recording.columns.names if plain(name) == "match"), None)
    fields = [] if time_units is None else [Field(WAIT)]
    if match and len(recording.players) > 1 and not pa.types.is_nested(recording.columns.field(match).type):
        actions = recording.schema.actions[:MOST_ACTIONS]
        fields += [Field(OTHERS_LAST + action.name, is_label=action.is_label) for action in actions]
    if not fields:
        return recording
    columns = _ImpliedColumns(recording, match, time_units)
    return replace(
        recording,
        implied=tuple(fields),
        has_uneven_times=is_uneven and time_units is not None,
        parts=[replace(part, stream=columns.added_to(part)) for part in recording.parts],
    )


@dataclass(eq=False)
class _ImpliedColumns:
    """Its arrays follow the recording's index."""

    recording: Recording
    match: str | None
    time_units: Sequence[str | None] | None

    def __post_init__(self) -> None:
        self.made: dict[str, pa.Array] = {}

    def added_to(self, part: Part) -> Callable[[Sequence[str]], Iterator[pa.Table]]:
        def stream(columns: Sequence[str]) -> Iterator[pa.Table]:
            implied = [name for name in columns if name == WAIT or name.startswith(OTHERS_LAST)]
            if not implied:
                yield from part.stream(columns)
                return
            index, done = spans(part.first_steps, part.lengths), 0
            stored = [name for name in columns if name not in implied]
            for table in part.stream(stored or [self.recording.schema.actions[0].column]):
                for name in implied:
                    table = table.append_column(
                        name, self._column(name).take(index[done : done + len(table)])
                    )
                done += len(table)
                yield table.select(columns)

        return stream

    def _column(self, name: str) -> pa.Array:
        if name not in self.made:
            self.made[name] = (
                self._waits() if name == WAIT else self._others_last(name.removeprefix(OTHERS_LAST))
            )
        return self.made[name]

    def _whole(self, name: str) -> pa.Array:
        batches = list(self.recording.batches([name]))
        field = self.recording.schema.fields.get(name)
        if field and not field.is_label:
            values = pa.array(np.concatenate([batch.numbers(name) for batch in batches]))
        else:
            values = pa.concat_tables(batch.table for batch in batches)[name].combine_chunks()
        return values.take(np.argsort(np.concatenate([batch.index for batch in batches])))

    def _waits(self) -> pa.Array:
        seconds = np.empty(self.recording.steps)
        for part, unit in zip(self.recording.parts, self.time_units or (), strict=True):
            seconds[spans(part.first_steps, part.lengths)] = self._seconds(
                pa.concat_tables(part.stream(["time"])), unit
            )
        waits = np.diff(seconds, prepend=np.nan).round(6)
        waits[self.recording.episodes.starts[:-1]] = np.nan
        return pa.array(np.where(waits >= 0, waits, np.nan))

    def _seconds(self, times: pa.Table, unit: str | None) -> Floats:
        try:
            return time_parsing.seconds(Source.holding(self.recording.name, times, time_unit=unit))
        except PlayprintError:  # files that spell their times differently
            return np.full(len(times), np.nan)

    def _others_last(self, action: str) -> pa.Array:
        rows = self._others_last_steps
        return self._whole(action).take(pa.array(rows, mask=rows < 0))

    @cached_property
    def _others_last_steps(self) -> Ints:
        """For each step, the latest of another player's in the match that came strictly before it, or -1."""
        episodes = self.recording.episodes
        episode = episodes.at(np.arange(self.recording.steps))
        names = self._whole(str(self.match)).take(episodes.starts[:-1]).cast(pa.string())
        number = pc.dictionary_encode(pc.if_else(pc.equal(names, ""), None, names)).indices
        # An episode with no match is alone in one.
        own = np.where(number.is_valid(), number.fill_null(0), -1 - np.arange(len(episodes)))
        match, player = group_numbers(episodes.level, own)[episode], episodes.player[episode]
        moment = self._moments(np.arange(len(episode)) - episodes.starts[episode])

        order = np.lexsort((player, moment, match))
        match, player, places = match[order], player[order], np.arange(len(order))
        before = np.maximum.accumulate(np.where(changes(match, moment[order]), places, 0)) - 1
        before_that_player = np.maximum.accumulate(np.where(changes(player), places, 0)) - 1
        before = np.where((before >= 0) & (player[before] == player), before_that_player[before], before)
        found = np.empty(len(order), np.int64)
        found[order] = np.where((before >= 0) & (match[before] == match), order[before], -1)
        return found

    def _moments(self, depth: Ints) -> Floats:
        """Players' clocks say best who acted first, unless the steps are of one length and so shared."""
        names = self.recording.columns.names
        if (
            "time" in names
            and self.time_units is not None
            and ("step" not in names or not self._steps_are_shared)
        ):
            seconds = self._seconds(pa.table({"time": self._whole("time")}), None)
            if np.isfinite(seconds).all():
                return seconds
        return as_numbers(self._whole("step")) if "step" in names else depth.astype(float)

    @property
    def _steps_are_shared(self) -> bool:
        return bool(self.recording.ticks)
