"""Cutting play into pieces whose sampling noise is independent.

An *item* is what gets compared: a player, a session or an episode. Its *pieces* are groups of whole sessions, or
else of episodes or levels, or else long blocks. A *cell* is one piece's play on one level.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from playprint.recordings.episodes import Episodes
from playprint.recordings.splits import Cut
from playprint.support.arrays import (
    Array,
    Flags,
    Floats,
    Ints,
    first_rows,
    group_numbers,
    offsets,
    spans,
    sums_by,
)

COARSENESS = {"blocks": 0, "episodes": 1, "levels": 1, "sessions": 2}  # of what pieces are made of

PIECES_FOR_ALL, FEWEST_PIECES, MOST_PIECES = 4000, 2, 8
MOST_BLOCKS = 4
SHORTEST_BLOCK = 24
GAP_SHARE = 8  # the last eighth of a block at most is left out, to part it from the next
LEAST_EFFECTIVE_UNITS = 1.3
MOST_LEVELS_TO_STRATIFY = 6  # of a typical item
LEAST_REPLAYED_SHARE = 0.75
MOST_CELLS = 20_000


@dataclass(frozen=True)
class Play:
    """The episodes of one or more recordings, end to end. Every array has shape (episodes,)."""

    item: Ints
    session: Ints
    level: Ints
    steps: Ints

    @classmethod
    def of(cls, recordings: Sequence[Episodes], items: Sequence[Ints]) -> "Play":
        """`items` numbers each recording's episodes from 0, in order. Levels count only if all name them."""
        first_items = offsets(np.array([own.max() + 1 for own in items]))
        first_sessions = offsets(np.array([own.session.max() + 1 for own in recordings]))
        level = np.zeros(sum(map(len, recordings)), np.int64)
        if all(own.levels for own in recordings):
            names = dict.fromkeys(name for own in recordings for name in own.levels)
            number = {name: place for place, name in enumerate(names)}
            level = np.concatenate(
                [np.array([number[name] for name in own.levels])[own.level] for own in recordings]
            )
        return cls(
            np.concatenate([own + first for own, first in zip(items, first_items, strict=False)]),
            np.concatenate(
                [own.session + first for own, first in zip(recordings, first_sessions, strict=False)]
            ),
            level,
            np.concatenate([own.steps for own in recordings]),
        )

    @property
    def items(self) -> int:
        return int(self.item[-1]) + 1

    @property
    def episode(self) -> Ints:
        return np.arange(len(self.item))

    def has_enough(self, unit: Ints, stratum: Ints) -> Flags:
        """Say for each item whether most of its play is in strata that it played in several units."""
        return np.asarray(self.replayed_steps(unit, stratum) >= sums_by(self.item, self.steps) / 2)

    def replayed_steps(self, unit: Ints, stratum: Ints) -> Floats:
        group = group_numbers(self.item, stratum)
        part = group_numbers(group, unit)
        is_replayed = effective_number(group[first_rows(part)], sums_by(part, self.steps))
        return sums_by(self.item, self.steps * (is_replayed >= LEAST_EFFECTIVE_UNITS)[group])


@dataclass(frozen=True)
class Cells:
    """In `cut`, the owner after the last cell has the steps that are left out.

    Attributes:
        item, piece, level, steps: Of each cell, sorted by item. Pieces are numbered within an item.
        kind: What each item's pieces are made of.
        is_testable: Whether each item's pieces are long enough to be independent.
        is_across_levels: Whether levels are compared with one another, and not each with itself.
    """

    cut: Cut
    item: Ints
    piece: Ints
    level: Ints
    steps: Ints
    kind: Array
    is_testable: Flags
    is_across_levels: bool


def effective_number(group: Ints, sizes: Array) -> Floats:
    """Return how many equal parts each group's parts are worth (Kish, 1965)."""
    return np.asarray(sums_by(group, sizes) ** 2 / np.maximum(sums_by(group, sizes**2.0), 1e-12))


def cut_into_cells(play: Play, shortest_block: int) -> Cells:
    most_pieces = int(np.clip(PIECES_FOR_ALL // play.items, FEWEST_PIECES, MOST_PIECES))
    if _is_across_levels(play):
        return _across_levels(play, most_pieces)
    return _within_levels(play, most_pieces, max(shortest_block, SHORTEST_BLOCK))


def _is_across_levels(play: Play) -> bool:
    """A few levels that are played again and again are strata. Otherwise, levels are a sample of the game."""
    levels = np.median(np.bincount(play.item[first_rows(group_numbers(play.item, play.level))]))
    replayed = play.replayed_steps(play.episode, play.level).sum() / play.steps.sum()
    return bool(levels > MOST_LEVELS_TO_STRATIFY or (levels >= 2 and replayed < LEAST_REPLAYED_SHARE))


def _across_levels(play: Play, most_pieces: int) -> Cells:
    level = play.level
    if len(np.unique(group_numbers(play.item, level))) > MOST_CELLS:
        level = level * max(MOST_CELLS // play.items, 2) // (level.max() + 1)
    sessions = np.bincount(play.item[first_rows(play.session)])
    spans_episodes = sessions < np.bincount(play.item)
    by_session = spans_episodes & play.has_enough(play.session, np.zeros_like(level))
    unit = np.where(by_session[play.item], play.session, level)
    piece = _dealt(play.item, unit, play.steps, most_pieces)
    kind = np.where(by_session, "sessions", "levels")
    starts = offsets(play.steps)
    return _cells(starts, play.item, piece, level, kind, np.ones(play.items, bool), is_across_levels=True)


def _within_levels(play: Play, most_pieces: int, shortest_block: int) -> Cells:
    by_session = play.has_enough(play.session, play.level)
    by_episode = play.has_enough(play.episode, play.level)
    spans_episodes = np.bincount(play.item[first_rows(play.session)]) < np.bincount(play.item)
    kind = np.where(by_session & spans_episodes, "sessions", np.where(by_episode, "episodes", "blocks"))
    stratum = group_numbers(play.item, play.level)
    unit = np.where(by_session[play.item], play.session, play.episode)
    piece = _dealt(stratum, unit, play.steps, most_pieces)

    # Each part is a whole episode, or a block and then the gap after it.
    is_cut = ~by_episode[play.item]
    blocks = np.where(is_cut, np.clip(play.steps // shortest_block, 2, min(MOST_BLOCKS, most_pieces)), 1)
    episode = np.repeat(play.episode, blocks)
    number = spans(np.zeros_like(blocks), blocks)
    begin, end = (
        offsets(play.steps)[episode] + edge * play.steps[episode] // blocks[episode]
        for edge in (number, number + 1)
    )
    gap = np.minimum((end - begin) // GAP_SHARE, shortest_block // 2) * (number + 1 < blocks[episode])
    starts = np.append(np.column_stack([begin, end - gap]), end[-1])
    piece = np.column_stack([np.where(is_cut[episode], number, piece[episode]), np.full(len(episode), -1)])
    longest = np.maximum.reduceat(play.steps, first_rows(play.item))
    is_testable = by_episode | (longest >= 2 * shortest_block)
    item, level = np.repeat(play.item[episode], 2), np.repeat(play.level[episode], 2)
    return _cells(starts, item, piece.ravel(), level, kind, is_testable, is_across_levels=False)


def _dealt(group: Ints, unit: Ints, steps: Ints, most: int) -> Ints:
    """Deal each group's units, in order, into at most `most` pieces of about equal size. Return each row's."""
    part = group_numbers(group, unit)
    sizes, owner = sums_by(part, steps), group[first_rows(part)]
    first_part, totals = first_rows(owner)[owner], np.bincount(owner, sizes)[owner]
    middles = np.cumsum(sizes) - sizes / 2 - (np.cumsum(sizes) - sizes)[first_part]
    is_few = np.bincount(owner)[owner] <= most
    piece = np.where(is_few, np.arange(len(sizes)) - first_part, middles / totals * most)
    return np.asarray(piece.astype(np.int64)[part])


def _cells(
    starts: Ints,
    item: Ints,
    piece: Ints,
    level: Ints,
    kind: Array,
    is_testable: Flags,
    is_across_levels: bool,
) -> Cells:
    """Each part runs from one of the `starts` to the next. Those whose `piece` is -1 are left out."""
    steps = np.diff(starts)
    kept = np.flatnonzero((piece >= 0) & (steps > 0))
    cell = group_numbers(item[kept], level[kept], piece[kept])
    owner = np.full(len(steps), cell.max() + 1)
    owner[kept] = cell
    first = kept[first_rows(cell)]
    return Cells(
        Cut(starts[:-1][steps > 0], owner[steps > 0]),
        item[first],
        piece[first],
        level[first],
        np.bincount(cell, steps[kept]).astype(np.int64),
        kind,
        is_testable,
        is_across_levels,
    )
