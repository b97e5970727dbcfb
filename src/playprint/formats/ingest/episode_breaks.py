"""Where one episode ends and the next begins, in a table whose columns do not name them all."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from playprint.formats.ingest.ordering import are_uneven, moments_of, stretches_of
from playprint.formats.ingest.roles import SINGLE_ROLES, column_named, plain
from playprint.formats.source import Source
from playprint.support.arrays import Flags, Floats, Ints, changes, rows_by_group
from playprint.support.errors import counted

LEAST_RUN = 3.5  # rows from one step back to the next, on average; rows in no order have 2
MOSTLY = 0.75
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


def with_episodes(source: Source, stem: str, is_match_given: bool) -> Source:
    """Begin a new episode with each match, after a flag that ends one, and where the clock or the steps start over."""
    names = source.columns.names
    if "episode" in names and "step" in names:
        return source
    if "episode" not in names and not source.declared:
        source = _with_matches_as_episodes(source, is_match_given)

    stretch, moments, notes = stretches_of(source)[1], moments_of(source), list(source.notes)
    run, is_overlaid = _runs(source, stretch, moments)
    order = np.lexsort((moments, run, stretch))
    opens = changes(stretch[order], run[order])
    if restarts := int(opens.sum() - stretch.max() - 1):
        notes.append(
            f"{source.name}: its {'steps start' if 'step' in names else 'clock starts'} over "
            f"{counted(restarts, 'time')}, and each begins a new episode. "
            "If that is another player, give --player-column."
        )
    if is_overlaid:
        notes.append(
            f"{source.name}: its times start over with other inputs, which were taken for parts of one episode. "
            "If they are several, give --episode-column."
        )
    for name in [] if "episode" in names else [one for one in names if plain(one) in (*_ENDS, *_STARTS)]:
        if (flags := _flags(source.column(name))) is not None and flags.any():
            opens[1:] |= flags[order][1:] if plain(name) in _STARTS else _are_ends(flags[order])
            if name not in SINGLE_ROLES:
                notes.append(f"The column {name} was taken to say where episodes begin and end.")
    source = replace(source, notes=tuple(notes))
    if opens.sum() == stretch.max() + 1:
        return source

    numbers = np.cumsum(opens, dtype=np.int64)
    numbers -= np.maximum.accumulate(np.where(changes(stretch[order]), numbers - 1, 0))
    first = source.column("episode") if "episode" in source.columns.names else stem
    episodes = pc.binary_join_element_wise(first, pa.array(numbers[np.argsort(order)]).cast(pa.string()), "/")
    return source.with_columns({"episode": episodes})


def _with_matches_as_episodes(source: Source, is_given: bool) -> Source:
    """A column that is merely called `match`, and keeps going back to earlier values, says something else."""
    name = column_named(source, "match")
    if not name or pa.types.is_nested(source.columns.field(name).type) or source.column(name).null_count:
        return source
    named = source.with_columns({"episode": source.column(name).cast(pa.string())})
    stretch = stretches_of(named)[1]
    visits = changes(stretch[np.argsort(stretches_of(source)[1], kind="stable")]).sum()
    is_flag = _flags(source.column(name)) is not None and visits > stretch.max() + 1
    return source if is_flag and not is_given else named


def _are_ends(flags: Flags) -> Flags:
    """For each row but the last. A flag may stay up for some rows, unless episodes of one step are the rule."""
    return flags[:-1] if flags.mean() > MOSTLY else flags[:-1] & ~flags[1:]


def _runs(source: Source, stretch: Ints, moments: Floats) -> tuple[Ints, bool]:
    """Number the runs within each stretch. A stretch whose rows are merely out of order is one run.

    So is a log of events that is sorted by their kind, where each run has columns of its own. Also say if one is.
    """
    run, is_overlaid, is_filled = np.zeros(source.rows, np.int64), False, None
    goes_back = (np.diff(moments) < 0) & (np.diff(stretch) == 0)
    if not goes_back.any() and changes(stretch).sum() == stretch.max() + 1:
        return run, is_overlaid
    for _, rows in rows_by_group(stretch):
        own = moments[rows]
        starts = np.flatnonzero(np.diff(own, prepend=np.inf) < 0)
        # A row that is logged a little late steps back too, but not most of the way.
        starts = starts[(starts == 0) | (own[starts] - own.min() < (own[starts - 1] - own.min()) / 2)]
        numbers = np.searchsorted(starts, np.arange(len(own)), side="right")
        is_shuffled = (np.diff(own) < 0).mean() > 1 / LEAST_RUN if len(own) > 1 else False
        if len(starts) < 2 or is_shuffled or not _overlap(own, starts) or _are_even_together(own, numbers):
            continue
        if is_filled is None:
            features = source.load(
                [name for name in source.columns.names if name.startswith(("act_", "obs_"))]
            )
            is_filled = np.column_stack([np.asarray(column.is_valid()) for column in features.columns])
        if np.logical_or.reduceat(is_filled[rows], starts).sum(axis=0).max() > 1:
            run[rows] = numbers
        else:
            is_overlaid = True
    return run, is_overlaid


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
