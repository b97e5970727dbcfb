"""Two predictors that ignore the observations, for a clone to beat. Each treats the actions as independent."""

from dataclasses import dataclass

import numpy as np

from playprint.clones.action_bins import ActionBins
from playprint.clones.encoding.actions import UNKNOWN
from playprint.clones.encoding.pipeline import EncodedSteps
from playprint.clones.methods.training_set import TrainingSet
from playprint.clones.predictions import MIN_PROBABILITY, ActionPrediction
from playprint.support.arrays import Floats, Ints

PSEUDO_COUNT = 0.5  # Jeffreys's prior


@dataclass(frozen=True)
class Baselines:
    """Statistics of each player's training steps."""

    counts: Floats  # (players, actions, bins)
    repeat_rates: Floats  # (players, actions): the share of steps that stay in the previous step's bin
    medians: Floats  # (players, actions)

    @classmethod
    def fit(cls, training_set: TrainingSet, bins: ActionBins) -> "Baselines":
        counts, repeat_rates, medians = [], [], []
        for rows in training_set.training_rows_by_player:
            actions = training_set.steps.actions[rows]
            previous = training_set.steps.previous_actions[rows]
            binned = bins.of(actions)
            has_previous = ~np.isnan(previous)
            repeats = ((binned == bins.of(previous)) & has_previous).sum(axis=0)
            counts.append([np.bincount(column, minlength=bins.count) for column in binned.T])
            repeat_rates.append((repeats + PSEUDO_COUNT) / (has_previous.sum(axis=0) + 2 * PSEUDO_COUNT))
            medians.append(np.median(actions, axis=0))
        return cls(np.array(counts, dtype=float), np.array(repeat_rates), np.array(medians))

    def take(self, players: Ints) -> "Baselines":
        return Baselines(self.counts[players], self.repeat_rates[players], self.medians[players])

    def followed_by(self, other: "Baselines") -> "Baselines":
        return Baselines(
            np.concatenate([self.counts, other.counts]),
            np.concatenate([self.repeat_rates, other.repeat_rates]),
            np.concatenate([self.medians, other.medians]),
        )

    def commonest(self, player: int, bins: ActionBins, steps: EncodedSteps) -> ActionPrediction:
        """Predict the marginal distribution: q[b] is proportional to count[b] + 1/2, among the bins allowed.

        The likeliest action is a discrete action's mode, and an axis's median.
        """
        marginal = self._marginal(player, bins, steps)
        likeliest = np.where(bins.is_axis, self.medians[player], marginal.argmax(axis=2))
        return ActionPrediction(likeliest, _of_bins(marginal, bins.of(steps.actions)))

    def repeat_last(self, player: int, bins: ActionBins, steps: EncodedSteps) -> ActionPrediction:
        """Predict the previous action. With r the player's repeat rate and a the previous bin,

            P(a) = r,    and for any other bin    P(b) = (1 - r) * q[b] / (1 - q[a]).

        Where there is no previous action, or it is masked or not listed, this is `commonest`.
        """
        commonest = self.commonest(player, bins, steps)
        previous = steps.previous_actions
        previous_bins = bins.of(previous)
        previous_share = _of_bins(self._marginal(player, bins, steps), previous_bins)
        can_repeat = ~np.isnan(previous) & (previous_share > 0) & (bins.is_axis | (previous != UNKNOWN))

        if_repeated = np.where(previous_share < 1, self.repeat_rates[player], 1)
        if_changed = (
            (1 - if_repeated) * commonest.probability / np.maximum(1 - previous_share, MIN_PROBABILITY)
        )
        probability = np.where(bins.of(steps.actions) == previous_bins, if_repeated, if_changed)
        return ActionPrediction(
            actions=np.where(can_repeat, previous, commonest.actions),
            probability=np.where(can_repeat, probability, commonest.probability),
        )

    def _marginal(self, player: int, bins: ActionBins, steps: EncodedSteps) -> Floats:
        """Return q, shape (steps, actions, bins)."""
        weights = np.tile((self.counts[player] + PSEUDO_COUNT) * bins.is_used, (len(steps), 1, 1))
        weights[..., : steps.allowed.shape[-1]] *= steps.allowed | bins.is_axis[:, None]
        return np.asarray(weights / np.maximum(weights.sum(axis=2, keepdims=True), PSEUDO_COUNT))


def _of_bins(probabilities: Floats, bins: Ints) -> Floats:
    return np.take_along_axis(probabilities, bins[..., None], axis=2)[..., 0]
