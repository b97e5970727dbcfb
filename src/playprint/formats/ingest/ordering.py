"""Finding one table's episodes, and putting its rows in order."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from playprint.formats.ingest import time_parsing
from playprint.formats.source import Source, abridged
from playprint.recordings.schema import KEY_COLUMNS
from playprint.recordings.values import as_numbers
from playprint.support.arrays import Floats, Ints, changes, group_numbers, rows_by_group
from playprint.support.errors import PlayprintError

UNEVEN_SHARE = 0.15
LEAST_FOR_A_TICK = 5


@dataclass(frozen=True)
class OrderedSource:
    """A table's stretches: rows that share player, episode, session and level, in order of play."""

    source: Source
    keys: dict[str, list[str]]  # for the key columns that it has, each stretch's value
    lengths: Ints
    step_ranges: Floats | None  # each stretch's first and last step, if the table numbers them
    step_seconds: float | None
    ticks: dict[str, float]  # of each player whose steps are evenly timed, or of "" if it names none
    is_timed: bool
    is_uneven: bool
    order: Ints | None  # None where the rows are in order already, and so can be streamed

    def stream(self, columns: Sequence[str]) -> Iterator[pa.Table]:
        if self.order is None:
            return self.source.stream(columns)
        return iter([self.source.load(columns).take(self.order)])


def stretches_of(source: Source) -> tuple[dict[str, pa.DictionaryArray], Ints]:
    """Return the key columns that it has, and a number for each row's combination of them."""
    keys = {name: _key(source, name) for name in KEY_COLUMNS if name in source.columns.names}
    codes = [key.indices.to_numpy() for key in keys.values()] or [np.zeros(source.rows, dtype=np.int8)]
    openers = np.flatnonzero(changes(*codes))
    numbers = group_numbers(*(code[openers] for code in codes))
    return keys, np.repeat(numbers, np.diff(openers, append=source.rows))


def moments_of(source: Source) -> Floats:
    """Return what orders the rows: their steps, or else their times, or else their places."""
    if "step" in source.columns.names:
        return _complete(source, "step", _step_numbers(source))
    if "time" in source.columns.names:
        return _complete(source, "time", time_parsing.seconds(source))
    return np.arange(source.rows, dtype=float)


def put_in_order(source: Source) -> OrderedSource:
    (keys, stretch), moments, names = stretches_of(source), moments_of(source), source.columns.names
    steps = moments if "step" in names else None
    seconds = moments if steps is None and "time" in names else None
    if steps is not None and "time" in names:
        # The steps give the order, so times that cannot be read cost only the step's duration.
        with suppress(PlayprintError):
            seconds = time_parsing.seconds(source)

    goes_back = (np.diff(moments) < 0) & (np.diff(stretch) == 0)
    is_ordered = stretch.max() + 1 == changes(stretch).sum() and not goes_back.any()
    order = np.arange(source.rows) if is_ordered else np.lexsort((moments, stretch))
    opens = changes(stretch[order])
    starts = np.flatnonzero(opens)
    lengths = np.diff(starts, append=source.rows)

    step_ranges = None
    if steps is not None:
        _refuse_repeated_steps(source, steps, order[~changes(stretch[order], steps[order])])
        step_ranges = steps[order[np.column_stack([starts, starts + lengths - 1])]]
    durations, by_player = np.empty(0), {}
    if seconds is not None:
        durations = np.diff(seconds[order])
        is_step = ~opens[1:] & np.isfinite(durations)
        durations = durations[is_step]
        by_player = _by_player(durations, keys.get("player"), order[1:][is_step])
    ticks = {
        player: tick for player, own in by_player.items() if not are_uneven(own) and (tick := _tick(own))
    }
    # Rows that are even for each player, at several rates, are steps all the same.
    has_several_rates = bool(ticks) and len(ticks) == len(by_player)
    typical = float(f"{np.median(durations):.6g}") if len(durations) else 0
    return OrderedSource(
        source,
        {name: key.take(order[starts]).dictionary_decode().to_pylist() for name, key in keys.items()},
        lengths,
        step_ranges,
        typical if typical > 0 else None,
        ticks,
        seconds is not None,
        are_uneven(durations) and not has_several_rates,
        None if is_ordered else order,
    )


def _by_player(durations: Floats, players: pa.DictionaryArray | None, rows: Ints) -> dict[str, Floats]:
    if players is None:
        return {"": durations}
    names = players.dictionary.to_pylist()
    return {names[player]: durations[own] for player, own in rows_by_group(players.indices.to_numpy()[rows])}


def _tick(durations: Floats) -> float:
    """The mean without the pauses, which a rounded clock does not bias as it does the median. 0 if it is unknown."""
    if len(durations) < LEAST_FOR_A_TICK or (typical := np.median(durations)) <= 0:
        return 0.0
    usual = durations[durations <= 2.1 * typical]
    return float(usual.mean())


def are_uneven(durations: Floats) -> bool:
    """A frame rate that wavers, a pause and a clock too coarse for its steps are all even enough."""
    if len(durations) < 5 or not durations.any():
        return False
    typical, lengths = np.median(durations), np.unique(durations.round(6))
    if typical == 0 and len(lengths) == 2 and durations.mean() < lengths[1] / 2:
        return False
    return bool(typical == 0 or np.mean(np.abs(durations / typical - 1) > 0.6) > UNEVEN_SHARE)


def _key(source: Source, name: str) -> pa.DictionaryArray:
    column = source.column(name)
    if column.null_count and name in ("player", "episode"):
        row = pc.index(column.is_valid(), False).as_py()
        raise source.error(row, name, f"the cell is empty. Give every step its {name}, or remove the row.")
    return pc.dictionary_encode(column.fill_null(""))


def _step_numbers(source: Source) -> Floats:
    column = source.column("step")
    try:
        return as_numbers(column)
    except pa.ArrowException as error:
        cells = column.to_pylist()
        row = next((row for row, cell in enumerate(cells) if not str(cell).isdecimal()), 0)
        problem = f"{abridged(cells[row])} is not a number. Correct it, or choose another --step-column."
        raise source.error(row, "step", problem) from error


def _complete(source: Source, name: str, moments: Floats) -> Floats:
    missing = np.flatnonzero(~np.isfinite(moments))
    if len(missing):
        raise source.error(
            missing[0], name, "there is no value to order the step by. Fill it in, or remove the row."
        )
    return moments


def _refuse_repeated_steps(source: Source, steps: Floats, repeats: Ints) -> None:
    if len(repeats):
        row = repeats.min()
        raise source.error(
            row,
            "step",
            f"step {steps[row]:.15g} comes twice in one episode. If these are different episodes or players, "
            "name their column with --episode-column or --player-column; if not, remove one of the rows.",
        )
