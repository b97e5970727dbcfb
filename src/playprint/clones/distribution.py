"""How a network's outputs become a distribution over actions, for every method, in NumPy or torch.

A head's outputs are, side by side:

    outcomes     a logit for each outcome (see `encoding/actions.py`);
    1            the repeat bias, which is added to the logit of the previous step's value;
    components   the logits of the Gaussian mixture from which an axis's move is drawn;
    components   its means;
    components   the logarithms of its standard deviations.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from playprint.clones.encoding.actions import ALL_HEADS, ONE_HOT, ActionEncoder
from playprint.clones.encoding.pipeline import FeaturePipeline
from playprint.clones.layers import AnyTensor, ArrayBackend, NamedTensors
from playprint.support.arrays import Floats, Ints

MASKED_LOGIT = -1e4
MAX_LOG_STD = 6


@dataclass(frozen=True)
class AxisRegression:
    """A linear prediction of the value that each axis moves to, in standard deviations of the axis.

    The mixture describes only its residual. Every method stores it among its shared weights, under the keys
    "drift" (the slopes), "drift_bias" (the intercepts) and "reach" (the residuals' standard deviation).
    """

    slopes: AnyTensor  # (features, actions)
    intercepts: AnyTensor  # (actions,)
    residual_std: AnyTensor  # (actions,)

    @classmethod
    def neutral(cls, pipeline: FeaturePipeline) -> "AxisRegression":
        """One that predicts 0, and so leaves everything to the network."""
        actions = len(pipeline.action_encoder.heads)
        slopes = np.zeros((pipeline.feature_size, actions), np.float32)
        return cls(slopes, np.zeros(actions, np.float32), np.ones(actions, np.float32))

    @classmethod
    def from_weights(cls, weights: NamedTensors) -> "AxisRegression":
        return cls(weights["drift"], weights["drift_bias"], weights["reach"])

    @classmethod
    def shapes(cls, pipeline: FeaturePipeline) -> dict[str, tuple[int, ...]]:
        return {name: values.shape for name, values in cls.neutral(pipeline).as_weights().items()}

    def as_weights(self) -> dict[str, AnyTensor]:
        return {"drift": self.slopes, "drift_bias": self.intercepts, "reach": self.residual_std}

    def predict(self, features: AnyTensor) -> AnyTensor:
        return features @ self.slopes + self.intercepts


class AxisMixture(NamedTuple):
    """Gaussian mixtures, in standard deviations of each axis. Each array has the shape (..., actions, components)."""

    logits: AnyTensor
    means: AnyTensor
    stds: AnyTensor


def outcome_logits(
    action_encoder: ActionEncoder, outputs: AnyTensor, previous_encoded: AnyTensor | None, allowed: AnyTensor
) -> AnyTensor:
    """Return logit[k] = output[k] + repeat bias * [k was the previous value], with masks applied.

    An axis can hold its value only if that is not a listed one, since a listed one has an outcome of its own.

    Args:
        outputs: Shape (..., actions, head_size).
        previous_encoded: The previous step's encoded actions. Without them, nothing is repeated or held.
        allowed: 1 or 0, shape (..., actions, outcomes).

    Returns:
        Shape (..., actions, outcomes).
    """
    hold = action_encoder.hold
    logits = outputs[..., : action_encoder.outcomes] + (1 - allowed) * MASKED_LOGIT
    if previous_encoded is None:
        logits[..., hold] += MASKED_LOGIT
    else:
        repeat_bias = outputs[..., action_encoder.outcomes, None]
        logits[..., :-1] += repeat_bias * previous_encoded[..., ONE_HOT]
        logits[..., hold] += (1 - previous_encoded[..., hold]) * MASKED_LOGIT
    return logits


def axis_mixture(
    backend: ArrayBackend,
    action_encoder: ActionEncoder,
    outputs: AnyTensor,
    prediction: AnyTensor,
    residual_std: AnyTensor,
    min_std: AnyTensor,
) -> AxisMixture:
    """Return the mixture for each axis's move, as in a mixture density network (Bishop, 1994).

    With m and s a component's outputs,

        mean = prediction + residual_std * m,    std = min_std + residual_std * exp(s).

    Args:
        outputs: Shape (..., actions, head_size).
        prediction: That of the `AxisRegression`, shape (..., actions).
        residual_std, min_std: Shape (actions,).
    """
    start, count = action_encoder.outcomes + 1, action_encoder.components
    logits, means, log_stds = (outputs[..., start + n * count : start + (n + 1) * count] for n in range(3))
    unit = residual_std[..., None]
    return AxisMixture(
        logits=logits,
        means=prediction[..., None] + unit * means,
        stds=min_std[..., None] + unit * backend.exp(log_stds.clip(max=MAX_LOG_STD)),
    )


@dataclass(frozen=True)
class ActionDistribution:
    logits: Floats  # (steps, actions, outcomes)
    mixture: AxisMixture | None  # None if no action is an axis

    def greedy(
        self, action_encoder: ActionEncoder, previous: Floats, heads: slice = ALL_HEADS
    ) -> tuple[Ints, Floats]:
        """Return the likeliest outcomes, and their actions. A move goes to the mean of the heaviest component."""
        outcome = self.logits.argmax(axis=2)
        if self.mixture is None:
            return outcome, outcome.astype(float)
        heaviest = self.mixture.logits.argmax(axis=2)[..., None]
        standardised = np.take_along_axis(self.mixture.means, heaviest, axis=2)[..., 0]
        axes = action_encoder.axes
        moved = axes.mean[heads] + axes.std[heads] * standardised
        moved = np.minimum(np.maximum(moved, axes.low[heads]), axes.high[heads])
        listed = action_encoder.listed[heads][np.arange(outcome.shape[1]), outcome]
        held_or_moved = np.where(outcome == action_encoder.hold, previous, moved)
        return outcome, np.where(outcome < action_encoder.hold, listed, held_or_moved)
