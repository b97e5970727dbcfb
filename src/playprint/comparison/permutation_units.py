"""What a permutation test may swap between two players: the largest parts of play that allow a verdict."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from playprint.recordings.splits import Blocks
from playprint.support.arrays import Flags, Ints, even_shares, first_rows, group_numbers
from playprint.support.statistics import SIGNIFICANCE_LEVEL

SHORTEST_UNIT = 48
# Parts of one session resemble each other, so sessions are cut no finer than it takes to reach this p.
AMPLE_P = 0.005
_UNSHARED = -1


@dataclass(frozen=True)
class Units:
    """Units are swapped only with others in their stratum."""

    kind: str  # "sessions", "episodes" or "blocks"
    of_block: Ints
    is_second: Flags
    stratum: Ints

    @property
    def smallest_p(self) -> float:
        sizes = np.bincount(self.stratum)
        seconds = np.bincount(self.stratum, self.is_second).astype(int)
        deals = math.prod(map(math.comb, sizes.tolist(), seconds.tolist()))
        # If the sides are alike in size, swapping everything gives the same distance again.
        mixed = (seconds > 0) & (seconds < sizes)
        return min(1.0, (2 if (2 * seconds == sizes)[mixed].all() else 1) / deals)

    def replicated(self) -> "Units | None":
        """Hold still the strata with one unit a side: swapping those shows nothing of how a player varies."""
        alone = np.bincount(self.stratum)[self.stratum] <= 2
        stratum = group_numbers(self.stratum, alone & self.is_second)
        return None if alone.all() else replace(self, stratum=stratum)

    def deals(self, count: int, random: np.random.Generator) -> Flags:
        """Return who gets each unit, shape (1 + count, units): as it really was, and then at random."""
        deals = np.tile(self.is_second, (1 + count, 1))
        for stratum in range(self.stratum.max() + 1):
            members = np.flatnonzero(self.stratum == stratum)
            deals[1:, members] = random.permuted(deals[1:, members], axis=1)
        return deals


def choose_units(blocks: Blocks, rows: Ints) -> list[Units]:
    """Group two players' blocks (`rows`) into units that let p fall under 0.05, or return none.

    Those come first. After them come any larger units that are too few for a verdict, but can contradict one.
    """
    pair = _Pair(blocks.player[rows] != blocks.player[rows[0]], blocks.steps[rows])
    session, episode, level = (
        _renumbered(key[rows]) for key in (blocks.session, blocks.episode, blocks.level)
    )
    played = np.zeros((session.max() + 1, level.max() + 1), dtype=bool)
    played[session, level] = True
    level_mix = np.unique(played, axis=0, return_inverse=True)[1][session]

    longest = pair.typical_length(session)
    sessions = pair.grouped("sessions", session, level_mix, longest)
    if sessions and sessions.smallest_p < SIGNIFICANCE_LEVEL:
        return [sessions]
    larger = [sessions]
    if not (best := pair.largest_ample("episodes", episode, level, longest, pair.typical_length(episode))):
        if episode.max() > session.max():
            larger.append(pair.grouped("episodes", episode, level, pair.typical_length(episode)))
        each = np.arange(len(rows))
        best = pair.largest_ample(
            "blocks", each, level, longest, max(pair.typical_length(each), SHORTEST_UNIT)
        )
    if not best:
        return []
    return [best, *filter(None, (units.replicated() for units in larger if units))]


@dataclass(frozen=True)
class _Pair:
    is_second: Flags
    steps: Ints

    def typical_length(self, parts: Ints) -> float:
        """The mean length of a part, on the side where parts are longer."""
        return max(
            float(self.steps[side].sum()) / len(np.unique(parts[side]))
            for side in (self.is_second, ~self.is_second)
        )

    def largest_ample(
        self, kind: str, parts: Ints, stratum: Ints, longest: float, shortest: float
    ) -> Units | None:
        best = None
        for length in _shrinking(longest, shortest):
            units = self.grouped(kind, parts, stratum, length)
            if units and units.smallest_p < (best.smallest_p if best else SIGNIFICANCE_LEVEL):
                best = units
            if best and best.smallest_p <= AMPLE_P:
                break
        return best

    def grouped(self, kind: str, parts: Ints, stratum: Ints, length: float) -> Units | None:
        """Join consecutive parts into units of about `length` steps.

        Both sides need units of one size. Otherwise a deal would change how much play each side has,
        and a distance depends on that.
        """
        if min(self.steps[self.is_second].sum(), self.steps[~self.is_second].sum()) < length / 2:
            return None
        shared = np.intersect1d(stratum[self.is_second], stratum[~self.is_second])
        share = np.zeros(len(parts), dtype=np.int64)
        for own in (side & (stratum == one) for one in shared for side in (self.is_second, ~self.is_second)):
            part = _renumbered(parts[own])
            sizes = np.bincount(part, self.steps[own]).astype(np.int64)
            count = len(sizes) if sizes.mean() > length / 1.5 else max(1, round(sizes.sum() / length))
            share[own] = even_shares(sizes, count)[part]
        # A level that only one of them played stays whole, or the test would find that levels differ.
        unit = group_numbers(self.is_second, stratum, share)
        openers = first_rows(unit)
        strata = np.where(np.isin(stratum, shared), stratum, _UNSHARED)[openers]
        return Units(kind, unit, self.is_second[openers], _renumbered(strata))


def _shrinking(longest: float, shortest: float) -> Iterator[float]:
    cuts = 1
    while longest / cuts > shortest:
        yield longest / cuts
        cuts += max(1, cuts // 4)
    yield shortest


def _renumbered(keys: Ints) -> Ints:
    return np.unique(keys, return_inverse=True)[1]
