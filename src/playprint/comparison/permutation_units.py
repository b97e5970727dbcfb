"""What a permutation test may swap between two players: the coarsest units of play that allow a verdict."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from playprint.recordings.splits import Blocks
from playprint.recordings.units import UnitKind, coarsest
from playprint.support.arrays import Flags, Ints, even_shares, first_rows, group_numbers
from playprint.support.statistics import SIGNIFICANCE_LEVEL

SHORTEST_UNIT = 48
# Parts of one session resemble each other, so sessions are cut no finer than it takes to reach this p.
AMPLE_P = 0.005
_UNSHARED = -1


@dataclass(frozen=True)
class UnitRules:
    shortest_block: int  # that outlasts the holds
    wanted_p: float  # finer units are used if coarser ones cannot reach this


@dataclass(frozen=True)
class Units:
    """Units are swapped only with others in their stratum."""

    kind: UnitKind
    of_block: Ints  # the unit of each block
    is_second: Flags  # whether each unit is the second player's
    stratum: Ints  # of each unit

    @property
    def smallest_p(self) -> float:
        """One over the number of distinct permutations: the product over the strata of (units choose second units)."""
        sizes = np.bincount(self.stratum)
        seconds = np.bincount(self.stratum, self.is_second).astype(int)
        permutations = math.prod(map(math.comb, sizes.tolist(), seconds.tolist()))
        # If the sides are alike in size, swapping everything gives the same distance again.
        mixed = (seconds > 0) & (seconds < sizes)
        ties = 2 if (2 * seconds == sizes)[mixed].all() else 1
        return min(1.0, ties / permutations)

    def replicated(self) -> "Units | None":
        """Hold still the strata with one unit a side: swapping those shows nothing of how a player varies."""
        alone = np.bincount(self.stratum)[self.stratum] <= 2
        stratum = group_numbers(self.stratum, alone & self.is_second)
        return None if alone.all() else replace(self, stratum=stratum)

    def permutations(self, count: int, random: np.random.Generator) -> Flags:
        """Return `is_second`, shape (1 + count, units): as it really was, and then permuted within each stratum."""
        is_second = np.tile(self.is_second, (1 + count, 1))
        for stratum in range(self.stratum.max() + 1):
            members = np.flatnonzero(self.stratum == stratum)
            is_second[1:, members] = random.permuted(is_second[1:, members], axis=1)
        return is_second


def choose_units(blocks: Blocks, rows: Ints, rules: UnitRules) -> list[Units]:
    """Group two players' blocks (`rows`) into units that let p fall under the significance level, or return none.

    Those come first. After them come any coarser units that are too few for a verdict, but can contradict one.
    """
    pair = _Pair(blocks.player[rows] != blocks.player[rows[0]], blocks.steps[rows])
    session, episode, level = (
        _renumbered(key[rows]) for key in (blocks.session, blocks.episode, blocks.level)
    )
    # Whole sessions are swapped only with those that cover the same levels.
    played = np.zeros((session.max() + 1, level.max() + 1), dtype=bool)
    played[session, level] = True
    level_mix = np.unique(played, axis=0, return_inverse=True)[1][session]
    longest = pair.typical_length(session)
    sessions = pair.grouped("sessions", session, level_mix, longest)

    @cache
    def divide(kind: UnitKind) -> Units | None:
        ample = min(AMPLE_P, rules.wanted_p)
        if kind == "sessions":
            return sessions
        if kind == "episodes":
            return pair.largest_ample(kind, episode, level, longest, pair.typical_length(episode), ample)
        block = np.arange(len(rows))
        shortest = max(pair.typical_length(block), SHORTEST_UNIT, rules.shortest_block)
        return pair.largest_ample(kind, block, level, longest, shortest, ample)

    def reaching(p: float) -> Units | None:
        return coarsest(lambda kind: units if (units := divide(kind)) and units.smallest_p < p else None)

    best = reaching(min(rules.wanted_p, SIGNIFICANCE_LEVEL)) or reaching(SIGNIFICANCE_LEVEL)
    if best is None:
        return []
    coarser = []
    if best.kind != "sessions":
        coarser.append(sessions)
    if best.kind == "blocks" and episode.max() > session.max():
        coarser.append(pair.grouped("episodes", episode, level, pair.typical_length(episode)))
    return [best, *filter(None, (units.replicated() for units in coarser if units))]


@dataclass(frozen=True)
class _Pair:
    """Two players' blocks."""

    is_second: Flags
    steps: Ints

    def typical_length(self, parts: Ints) -> float:
        """The mean length of a part, on the side where parts are longer."""
        return max(
            float(self.steps[side].sum()) / len(np.unique(parts[side]))
            for side in (self.is_second, ~self.is_second)
        )

    def largest_ample(
        self, kind: UnitKind, parts: Ints, stratum: Ints, longest: float, shortest: float, ample: float
    ) -> Units | None:
        """Return the longest units that let p reach `ample`, or else those that let it fall lowest."""
        best = None
        for length in _shrinking(longest, shortest):
            units = self.grouped(kind, parts, stratum, length)
            if units and units.smallest_p < (best.smallest_p if best else SIGNIFICANCE_LEVEL):
                best = units
            if best and best.smallest_p < ample:
                break
        return best

    def grouped(self, kind: UnitKind, parts: Ints, stratum: Ints, length: float) -> Units | None:
        """Join consecutive parts into units of about `length` steps.

        Both sides need units of one size. Otherwise a permutation would change how much play each side has,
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
