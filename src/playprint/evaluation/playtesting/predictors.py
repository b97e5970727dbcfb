"""What one set of clones says about the levels that it met, in the form that calibration takes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from playprint.evaluation.playtesting.episodes import Episode
from playprint.evaluation.playtesting.procedure import Meeting
from playprint.evaluation.playtesting.results import Measure
from playprint.evaluation.playtesting.tables import OutcomeTable
from playprint.support.arrays import Floats

MOST_ANCHORING = 10  # as a ratio; clones that earn less are shifted instead
LOST_SHARE = 1 / 3  # of the people's mean on their hardest level, or of half their usual mean if that is more


@dataclass(frozen=True)
class ClonesOutcomes:
    """Clones are *lost* on a level where they earn next to nothing, and yet the game seldom ends their episodes.

    That may say more about the clones than about the level, so it is no ground for a forecast.
    """

    table: OutcomeTable
    lost: set[str]

    @classmethod
    def of(cls, episodes: Sequence[Episode], people: OutcomeTable, known: OutcomeTable) -> "ClonesOutcomes":
        table = people.of_clones(episodes)
        measure: Measure = "return" if known.sample.success is None else "success"
        own, theirs = table.values(measure), known.values(measure)
        if own is None or theirs is None or theirs.min() < 0:
            return cls(table, set())
        by_level = np.nanmean(known.means(measure, known.levels), axis=1)
        least = LOST_SHARE * max(by_level.min(), by_level.mean() / 2)
        terminated = np.array([one.terminated for one in episodes])
        rows = {level: table.sample.level == level for level in table.levels}
        return cls(
            table,
            {level for level, at in rows.items() if own[at].mean() < least and terminated[at].mean() < 0.5},
        )

    def unless_lost(self, means: Floats, levels: Sequence[str]) -> Floats:
        return np.where(np.isin(levels, list(self.lost))[:, None], np.nan, means)


@dataclass(frozen=True)
class Predictors:
    """`on_known_levels` has the people's episodes and the clones', on the levels that the clones learned from."""

    practised: ClonesOutcomes
    unpractised: ClonesOutcomes
    on_known_levels: tuple[OutcomeTable, OutcomeTable] | None

    @classmethod
    def of(cls, meeting: Meeting, people: OutcomeTable) -> "Predictors":
        known = OutcomeTable.of_people(meeting.known, people.unnamed_level)
        return cls(
            ClonesOutcomes.of(meeting.played.episodes, people, known),
            ClonesOutcomes.of(meeting.unpractised, people, known),
            (known, people.of_clones(meeting.on_known_levels)) if meeting.on_known_levels else None,
        )

    def tables(self, measure: Measure, levels: Sequence[str]) -> Floats:
        """Return shape (predictors, levels, players), as in `calibration.PREDICTORS`."""
        practised, unpractised = self.practised, self.unpractised
        tables = [
            practised.unless_lost(self.anchored(measure, levels), levels),
            unpractised.unless_lost(unpractised.table.means(measure, levels), levels),
            practised.unless_lost(practised.table.means("length", levels), levels),
        ]
        if measure == "length" or not np.ptp(practised.table.sample.steps):
            tables[-1][:] = np.nan
        return np.array(tables)

    def anchored(self, measure: Measure, levels: Sequence[str]) -> Floats:
        """Take out how far these clones are from their people in general, so that sets of clones can be compared."""
        means = self.practised.table.means(measure, levels)
        if not self.on_known_levels:
            return means
        people, clones = (one.values(measure) for one in self.on_known_levels)
        if people is None or clones is None:
            return means
        if min(people.min(), clones.min()) >= 0 and clones.mean() > people.mean() / MOST_ANCHORING:
            return np.asarray(means * people.mean() / clones.mean())
        return np.asarray(means + people.mean() - clones.mean())
