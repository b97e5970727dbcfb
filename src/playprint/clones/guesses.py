"""What a clone, or a rule of thumb, makes of recorded steps."""

from dataclasses import dataclass

import msgspec
import numpy as np

from playprint.clones.body import Steps
from playprint.clones.brain import Brain
from playprint.clones.cells import Cells
from playprint.clones.controls import UNKNOWN
from playprint.clones.lessons import Lessons
from playprint.support.arrays import Floats, Ints

LEAST_PROBABILITY = 1e-6  # so that a value which was never seen costs much, but not infinitely much


@dataclass(frozen=True)
class Guess:
    """Shape (steps, actions)."""

    likeliest: Floats  # readings
    probability: Floats  # of the cell of what was really done

    @property
    def surprise(self) -> Floats:
        return np.asarray(-np.log(np.clip(self.probability, LEAST_PROBABILITY, 1)))


def by_clone(brain: Brain, cells: Cells, steps: Steps) -> Guess:
    thought = brain.think(steps.features, steps.glimpses)
    likeliest = brain.likeliest(thought, steps)
    forecast = brain.expect(thought, steps)
    return Guess(
        likeliest, cells.probability(brain.body.controls, forecast, steps.before, cells.of(steps.reading))
    )


class Habits(msgspec.Struct, frozen=True):
    """All that the baselines know of the play that was learned from. Each array has a row for each player."""

    counts: Floats  # (players, actions, cells)
    repeats: Floats  # the share of steps that stay in the cell of the step before
    medians: Floats

    @classmethod
    def of(cls, lessons: Lessons, cells: Cells) -> "Habits":
        counts, repeats, medians = [], [], []
        for rows in lessons.learned_by_player:
            reading, before = lessons.steps.reading[rows], lessons.steps.before[rows]
            now, follows = cells.of(reading), ~np.isnan(before)
            counts.append([np.bincount(own, minlength=cells.count) for own in now.T])
            repeats.append(
                (((now == cells.of(before)) & follows).sum(axis=0) + 0.5) / (follows.sum(axis=0) + 1)
            )
            medians.append(np.median(reading, axis=0))
        return cls(np.array(counts, dtype=float), np.array(repeats), np.array(medians))

    def take(self, players: Ints) -> "Habits":
        return Habits(*(rows[players] for rows in msgspec.structs.astuple(self)))

    def __add__(self, other: "Habits") -> "Habits":
        return Habits(*map(np.concatenate, zip(*map(msgspec.structs.astuple, (self, other)), strict=True)))

    def commonest(self, player: int, cells: Cells, steps: Steps) -> Guess:
        shares = self._shares(player, cells, steps)
        likeliest = np.where(cells.is_axis, self.medians[player], shares.argmax(axis=2))
        return Guess(likeliest, _at(shares, cells.of(steps.reading)))

    def repeat_last(self, player: int, cells: Cells, steps: Steps) -> Guess:
        """Repeat as often as the player did, and otherwise pick among the rest by how common they are."""
        otherwise, shares = self.commonest(player, cells, steps), self._shares(player, cells, steps)
        last = cells.of(steps.before)
        last_share = _at(shares, last)
        can_repeat = ~np.isnan(steps.before) & (last_share > 0) & (cells.is_axis | (steps.before != UNKNOWN))
        repeats = np.where(last_share < 1, self.repeats[player], 1)
        changed = (1 - repeats) * otherwise.probability / np.maximum(1 - last_share, LEAST_PROBABILITY)
        probability = np.where(cells.of(steps.reading) == last, repeats, changed)
        return Guess(
            np.where(can_repeat, steps.before, otherwise.likeliest),
            np.where(can_repeat, probability, otherwise.probability),
        )

    def _shares(self, player: int, cells: Cells, steps: Steps) -> Floats:
        weights = np.tile((self.counts[player] + 0.5) * cells.used, (len(steps), 1, 1))
        weights[..., : steps.allowed.shape[-1]] *= steps.allowed | cells.is_axis[:, None]
        return np.asarray(weights / np.maximum(weights.sum(axis=2, keepdims=True), 0.5))


def _at(shares: Floats, cell: Ints) -> Floats:
    return np.take_along_axis(shares, cell[..., None], axis=2)[..., 0]
