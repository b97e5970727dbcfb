"""Where one episode ends and the next begins, in a table whose columns do not name them all."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from playprint.formats.ingest.ordering import are_uneven, moments_of, stretches_of
from playprint.formats.ingest.roles import column_named, plain
from playprint.formats.source import Source
from playprint.support.arrays import Flags, Floats, Ints, changes, rows_by_group
from playprint.support.errors import counted

LEAST_RUN = 5  # rows in the usual run; shorter ones are rows in no order
_ENDS = (
    "terminated",
    "truncated",
    "done",
    "dones",
    "terminal",
    "terminals",
    "is_terminal",
    "is_last",
    "timeouts",
)
_STARTS = ("is_first", "episode_start", "episode_starts")
_FLAG_WORDS = {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False, "": False}


def with_episodes(source: Source, stem: str) -> Source:
    """Begin a new episode with each match, after a flag that ends one, and where the clock or the steps start over."""
    names = source.columns.names
    if "episode" in names and "step" in names:
        return source
    is_named = "episode" in names
    if not is_named and (match := column_named(source, "match")) and not source.declared:
        matches = source.column(match)
        if not (pa.types.is_nested(matches.type) or matches.null_count):
            source = source.with_columns({"episode": matches.cast(pa.string())})

    stretch, moments = stretches_of(source)[1], moments_of(source)
    run = _runs(source, stretch, moments)
    order = np.lexsort((moments, run, stretch))
    opens = changes(stretch[order], run[order])
    restarts = int(opens.sum() - stretch.max() - 1)
    for name in names if not is_named else ():
        if plain(name) in (*_ENDS, *_STARTS) and (flags := _flags(source.column(name))) is not None:
            opens[1:] |= flags[order][1:] if plain(name) in _STARTS else flags[order][:-1]
    if opens.sum() == stretch.max() + 1:
        return source

    numbers = np.cumsum(opens, dtype=np.int64)
    numbers -= np.maximum.accumulate(np.where(changes(stretch[order]), numbers - 1, 0))
    first = source.column("episode") if "episode" in source.columns.names else stem
    episodes = pc.binary_join_element_wise(first, pa.array(numbers[np.argsort(order)]).cast(pa.string()), "/")
    note = (
        f"{source.name}: its {'steps start' if 'step' in names else 'clock starts'} over "
        f"{counted(restarts, 'time')}, and each begins a new episode. If that is another player, give --player-column."
    )
    return replace(
        source.with_columns({"episode": episodes}), notes=(*source.notes, *([note] if restarts else []))
    )


def _runs(source: Source, stretch: Ints, moments: Floats) -> Ints:
    """Number the runs within each stretch. A stretch whose rows are merely out of order is one run."""
    run = np.zeros(source.rows, np.int64)
    if (
        not ((np.diff(moments) < 0) & (np.diff(stretch) == 0)).any()
        and changes(stretch).sum() == stretch.max() + 1
    ):
        return run
    is_filled = None
    for _, rows in rows_by_group(stretch):
        own = moments[rows]
        starts = np.flatnonzero(np.diff(own, prepend=np.inf) < 0)
        # A row that is logged a little late steps back too, but not most of the way.
        starts = starts[(starts == 0) | (own[starts] - own.min() < (own[starts - 1] - own.min()) / 2)]
        if len(starts) < 2 or np.median(np.diff(starts, append=len(own))) < LEAST_RUN:
            continue
        numbers = np.searchsorted(starts, np.arange(len(own)), side="right")
        if is_filled is None:
            actions = source.load([name for name in source.columns.names if name.startswith("act_")])
            is_filled = np.column_stack([np.asarray(column.is_valid()) for column in actions.columns])
        # A log of events may be sorted by their kind, and then each run has inputs of its own.
        share_an_action = np.logical_or.reduceat(is_filled[rows], starts).sum(axis=0).max() > 1
        if share_an_action and _overlap(own, starts) and not _are_even_together(own, numbers):
            run[rows] = numbers
    return run


def _overlap(moments: Floats, starts: Ints) -> bool:
    firsts, lasts = np.minimum.reduceat(moments, starts), np.maximum.reduceat(moments, starts)
    return bool((lasts - firsts).sum() > 1.02 * np.ptp(moments))


def _are_even_together(moments: Floats, run: Ints) -> bool:
    """So they are if the table was only sorted by another column."""
    together, apart = np.diff(np.sort(moments)), np.diff(moments)[np.diff(run) == 0]
    if not together.all() or are_uneven(together):
        return False
    return bool(together.std() / together.mean() <= apart.std() / apart.mean() + 1e-6)


def _flags(column: pa.Array) -> Flags | None:
    if pa.types.is_nested(column.type) or pa.types.is_binary(column.type):
        return None
    words = pc.dictionary_encode(pc.utf8_lower(column.cast(pa.string()).fill_null("")))
    flags = [_FLAG_WORDS.get(word) for word in words.dictionary.to_pylist()]
    return None if None in flags else np.array(flags)[words.indices.to_numpy()]
