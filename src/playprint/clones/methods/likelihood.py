"""The loss of behavioural cloning, in torch: the negative log-likelihood of recorded actions."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from playprint.clones.distribution import AxisRegression, axis_mixture, outcome_logits
from playprint.clones.encoding.actions import AXIS_VALUE, UNKNOWN
from playprint.clones.encoding.pipeline import EncodedSteps, FeaturePipeline
from playprint.clones.layers import ArrayBackend
from playprint.support.arrays import Array

TORCH = ArrayBackend(lambda inputs, matrix, bias: torch.addmm(bias, inputs, matrix), torch.relu, torch.exp)


@dataclass(frozen=True)
class Minibatch:
    """Some rows of `EncodedSteps`, as tensors."""

    features: Tensor
    images: Tensor | None
    allowed: Tensor
    previous_encoded: Tensor | None
    encoded: Tensor
    outcome: Tensor

    @classmethod
    def of(cls, pipeline: FeaturePipeline, steps: EncodedSteps, rows: Array) -> "Minibatch":
        """`rows` may have any shape, which each tensor's then begins with."""

        def taken(values: Array) -> Tensor:
            return torch.from_numpy(values.take(rows, axis=0))

        images = None
        if pipeline.frame_encoder:
            images = torch.from_numpy(pipeline.frame_encoder.images(steps.frame_pairs[rows]))
        outcome = taken(steps.outcome)
        previous_encoded = None
        if pipeline.knows_previous_step:
            previous_encoded = taken(steps.previous_encoded)
        else:
            # Such a clone cannot hold an axis, so it learns each hold as a move, which is the next outcome.
            outcome = outcome + (outcome == pipeline.action_encoder.hold)
        return cls(
            features=taken(steps.features).float(),
            images=images,
            allowed=taken(steps.allowed).float(),
            previous_encoded=previous_encoded,
            encoded=taken(steps.encoded),
            outcome=outcome,
        )


def negative_log_likelihood(
    pipeline: FeaturePipeline, regression: AxisRegression, outputs: Tensor, batch: Minibatch
) -> Tensor:
    """Return each recorded action's negative log-likelihood, up to a constant.

    For the outcome k, and the standardised value x of an axis,

        loss = -log softmax(logits)[k] - [k is a move] * log sum over c of w[c] * Normal(x; mean[c], std[c]),

    where w is the softmax of the mixture's logits. A value that is not listed has a loss of 0.

    Args:
        regression: Of tensors.
        outputs: The network's, shape (..., actions, head_size).

    Returns:
        Shape (..., actions).
    """
    encoder = pipeline.action_encoder
    logits = outcome_logits(encoder, outputs, batch.previous_encoded, batch.allowed)
    # With the outcomes on the middle axis, softmax runs along whole rows of steps, several times faster.
    by_outcome = logits.reshape(1, -1, encoder.outcomes).transpose(1, 2)
    loss = functional.cross_entropy(
        by_outcome, batch.outcome.reshape(1, -1), ignore_index=UNKNOWN, reduction="none"
    ).reshape(batch.outcome.shape)
    if not encoder.components:
        return loss

    prediction = regression.predict(batch.features)
    min_std = torch.from_numpy(encoder.min_component_std)
    mixture = axis_mixture(TORCH, encoder, outputs, prediction, regression.residual_std, min_std)
    z_scores = (batch.encoded[..., AXIS_VALUE, None] - mixture.means) / mixture.stds
    log_terms = mixture.logits - z_scores.square() / 2 - mixture.stds.log()
    log_density: Tensor = log_terms.logsumexp(-1) - mixture.logits.logsumexp(-1)
    is_move = batch.outcome > encoder.hold
    return loss - log_density * is_move
