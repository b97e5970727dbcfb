"""What a clone, or a rule of thumb, makes of recorded steps."""

from dataclasses import dataclass

import msgspec
import numpy as np

from playprint.clones.action_bins import ActionBins
from playprint.clones.encoding.actions import UNKNOWN
from playprint.clones.encoding.pipeline import EncodedSteps
from playprint.clones.methods.training_set import TrainingSet
from playprint.clones.runtime.policy import ClonePolicy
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


def by_clone(policy: ClonePolicy, cells: ActionBins, steps: EncodedSteps) -> Guess:
    thought = policy.think(steps.features, steps.glimpses)
    likeliest = policy.likeliest(thought, steps)
    forecast = policy.expect(thought, steps)
    return Guess(
        likeliest,
        cells.probability(policy.pipeline.action_encoder, forecast, steps.before, cells.of(steps.reading)),
    )


class Baselines(msgspec.Struct, frozen=True):
    """All that the baselines know of the play that was learned from. Each array has a row for each player."""

    counts: Floats  # (players, actions, cells)
    repeats: Floats  # the share of steps that stay in the cell of the step before
    medians: Floats

    @classmethod
    def of(cls, training_set: TrainingSet, cells: ActionBins) -> "Baselines":
        counts, repeats, medians = [], [], []
        for rows in training_set.learned_by_player:
            reading, before = training_set.steps.reading[rows], training_set.steps.before[rows]
            now, follows = cells.of(reading), ~np.isnan(before)
            counts.append([np.bincount(own, minlength=cells.count) for own in now.T])
            repeats.append(
                (((now == cells.of(before)) & follows).sum(axis=0) + 0.5) / (follows.sum(axis=0) + 1)
            )
            medians.append(np.median(reading, axis=0))
        return cls(np.array(counts, dtype=float), np.array(repeats), np.array(medians))

    def take(self, players: Ints) -> "Baselines":
        return Baselines(*(rows[players] for rows in msgspec.structs.astuple(self)))

    def __add__(self, other: "Baselines") -> "Baselines":
        return Baselines(*map(np.concatenate, zip(*map(msgspec.structs.astuple, (self, other)), strict=True)))

    def commonest(self, player: int, cells: ActionBins, steps: EncodedSteps) -> Guess:
        shares = self._shares(player, cells, steps)
        likeliest = np.where(cells.is_axis, self.medians[player], shares.argmax(axis=2))
        return Guess(likeliest, _at(shares, cells.of(steps.reading)))

    def repeat_last(self, player: int, cells: ActionBins, steps: EncodedSteps) -> Guess:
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

    def _shares(self, player: int, cells: ActionBins, steps: EncodedSteps) -> Floats:
        weights = np.tile((self.counts[player] + 0.5) * cells.used, (len(steps), 1, 1))
        weights[..., : steps.allowed.shape[-1]] *= steps.allowed | cells.is_axis[:, None]
        return np.asarray(weights / np.maximum(weights.sum(axis=2, keepdims=True), 0.5))


def _at(shares: Floats, cell: Ints) -> Floats:
    return np.take_along_axis(shares, cell[..., None], axis=2)[..., 0]
