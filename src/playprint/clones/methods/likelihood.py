"""How unlikely a network finds recorded actions, in torch."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from playprint.clones import network
from playprint.clones.encoding.actions import UNKNOWN
from playprint.clones.encoding.pipeline import EncodedSteps, FeaturePipeline
from playprint.clones.network import Library, Weights
from playprint.support.arrays import Array


def _dense(inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return (torch.addmm if weight.ndim == 2 else torch.baddbmm)(bias, inputs, weight)


TORCH = Library(_dense, torch.relu, torch.exp)


@dataclass(frozen=True)
class Minibatch:
    features: Tensor
    pictures: Tensor | None
    allowed: Tensor
    last_said: Tensor | None
    said: Tensor
    outcome: Tensor

    @classmethod
    def of(cls, pipeline: FeaturePipeline, steps: EncodedSteps, rows: Array) -> "Minibatch":
        """`rows` may have any shape."""

        def taken(values: Array) -> Tensor:
            return torch.from_numpy(values.take(rows, axis=0))

        outcome = taken(steps.outcome)
        if not pipeline.memory:
            outcome = outcome + (outcome == pipeline.action_encoder.hold)
        return cls(
            taken(steps.features).float(),
            torch.from_numpy(pipeline.frame_encoder.pictures(steps.glimpses[rows]))
            if pipeline.frame_encoder
            else None,
            taken(steps.allowed).float(),
            taken(steps.last_said) if pipeline.memory else None,
            taken(steps.said),
            outcome,
        )


def surprises(pipeline: FeaturePipeline, guess: Weights, outputs: Tensor, examples: Minibatch) -> Tensor:
    """Return each action's negative log-likelihood, up to a constant. `guess` is `Lessons.linear_guess`."""
    action_encoder = pipeline.action_encoder
    logits = network.outcome_logits(action_encoder, outputs, examples.last_said, examples.allowed)
    # With the outcomes on the middle axis, softmax runs along whole rows of steps, several times faster.
    by_outcome = logits.reshape(1, -1, action_encoder.outcomes).transpose(1, 2)
    total = functional.cross_entropy(
        by_outcome, examples.outcome.reshape(1, -1), ignore_index=UNKNOWN, reduction="none"
    ).reshape(examples.outcome.shape)
    if action_encoder.bells:
        drift = examples.features @ guess["drift"] + guess["drift_bias"]
        sharpest = torch.from_numpy(action_encoder.sharpest)
        shares, means, widths = network.bells(TORCH, action_encoder, outputs, drift, guess["reach"], sharpest)
        misses = (examples.said[..., -2, None] - means) / widths
        densities = (shares - misses.square() / 2 - widths.log()).logsumexp(-1) - shares.logsumexp(-1)
        total = total - densities * (examples.outcome > action_encoder.hold)
    return total
