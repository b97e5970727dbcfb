"""What a clone or a baseline predicts of recorded steps."""

from dataclasses import dataclass

import numpy as np

from playprint.clones.action_bins import ActionBins
from playprint.clones.encoding.pipeline import EncodedSteps
from playprint.clones.runtime.policy import ClonePolicy
from playprint.support.arrays import Floats

MIN_PROBABILITY = 1e-6  # so that a value which was never seen costs much, but not infinitely much


@dataclass(frozen=True)
class ActionPrediction:
    """Each array has the shape (steps, actions)."""

    actions: Floats  # the likeliest
    probability: Floats  # of the bin of what the player did

    @property
    def nll(self) -> Floats:
        return np.asarray(-np.log(np.clip(self.probability, MIN_PROBABILITY, 1)))


def predict(policy: ClonePolicy, bins: ActionBins, steps: EncodedSteps) -> ActionPrediction:
    activations = policy.activations(steps)
    distribution = policy.distribution(activations, steps)
    return ActionPrediction(
        actions=policy.greedy_actions(activations, steps),
        probability=bins.probability(
            policy.pipeline.action_encoder, distribution, steps.previous_actions, bins.of(steps.actions)
        ),
    )
