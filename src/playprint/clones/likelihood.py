"""How unlikely a network finds recorded actions, in torch."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from playprint.clones import network
from playprint.clones.body import Body, Steps
from playprint.clones.controls import UNKNOWN
from playprint.clones.network import Library, Weights
from playprint.support.arrays import Array


def _dense(inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return (torch.addmm if weight.ndim == 2 else torch.baddbmm)(bias, inputs, weight)


TORCH = Library(_dense, torch.relu, torch.exp)


@dataclass(frozen=True)
class Examples:
    features: Tensor
    pictures: Tensor | None
    allowed: Tensor
    last_said: Tensor | None
    said: Tensor
    outcome: Tensor

    @classmethod
    def of(cls, body: Body, steps: Steps, rows: Array) -> "Examples":
        """`rows` may have any shape."""

        def taken(values: Array) -> Tensor:
            return torch.from_numpy(values.take(rows, axis=0))

        outcome = taken(steps.outcome)
        if not body.memory:
            outcome = outcome + (outcome == body.controls.hold)
        return cls(
            taken(steps.features).float(),
            torch.from_numpy(body.eyes.pictures(steps.glimpses[rows])) if body.eyes else None,
            taken(steps.allowed).float(),
            taken(steps.last_said) if body.memory else None,
            taken(steps.said),
            outcome,
        )


def surprises(body: Body, guess: Weights, outputs: Tensor, examples: Examples) -> Tensor:
    """Return each action's negative log-likelihood, up to a constant. `guess` is `Lessons.linear_guess`."""
    controls = body.controls
    logits = network.outcome_logits(controls, outputs, examples.last_said, examples.allowed)
    # With the outcomes on the middle axis, softmax runs along whole rows of steps, several times faster.
    by_outcome = logits.reshape(1, -1, controls.outcomes).transpose(1, 2)
    total = functional.cross_entropy(
        by_outcome, examples.outcome.reshape(1, -1), ignore_index=UNKNOWN, reduction="none"
    ).reshape(examples.outcome.shape)
    if controls.bells:
        drift = examples.features @ guess["drift"] + guess["drift_bias"]
        sharpest = torch.from_numpy(controls.sharpest)
        shares, means, widths = network.bells(TORCH, controls, outputs, drift, guess["reach"], sharpest)
        misses = (examples.said[..., -2, None] - means) / widths
        densities = (shares - misses.square() / 2 - widths.log()).logsumexp(-1) - shares.logsumexp(-1)
        total = total - densities * (examples.outcome > controls.hold)
    return total
