"""The two networks, written once for NumPy, which plays, and torch, which trains."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from playprint.clones.encoding.actions import ActionEncoder

Tensor = Any
Weights = Mapping[str, Tensor]

PATCHES = (4, 2, 2)  # the side and stride of each layer that reads a picture
FORBIDDEN = -1e4
STYLE_PARTS = {
    "first_scale": "first",
    "first_bias": "first",
    "gate_bias": "gate",
    "value_bias": "value",
    "intent_bias": "intent",
    "pull_bias": "pull",
    "out_bias": "out",
}


@dataclass(frozen=True)
class Library:
    """The few operations that the two spell differently."""

    dense: Callable[[Tensor, Tensor, Tensor], Tensor]
    relu: Callable[[Tensor], Tensor]
    exp: Callable[[Tensor], Tensor]
    drop: Callable[[Tensor], Tensor] = lambda hidden: hidden


NUMPY = Library(
    lambda inputs, weight, bias: inputs @ weight + bias, lambda x: np.maximum(x, 0, out=x), np.exp
)


def paper_outputs(use: Library, weights: Weights, features: Tensor) -> Tensor:
    """Two hidden layers, and all the actions' outputs side by side."""
    hidden = use.relu(use.dense(features, weights["first"], weights["first_bias"]))
    hidden = use.relu(use.dense(hidden, weights["second"], weights["second_bias"]))
    return use.dense(hidden, weights["out"], weights["out_bias"])


def style_parts(weights: Weights, style: Tensor) -> dict[str, Tensor]:
    """Name the parts of a style, which lie side by side on its last axis."""
    ends = list(accumulate(weights[layer].shape[-1] for layer in STYLE_PARTS.values()))
    return {
        name: style[..., start:end] for name, start, end in zip(STYLE_PARTS, [0, *ends], ends, strict=False)
    }


def styled_outputs(
    use: Library,
    weights: Weights,
    style: Weights,
    features: Tensor,
    directions: Tensor,
    pictures: Tensor | None,
) -> tuple[Tensor, Tensor]:
    """Return all the actions' outputs side by side, and the *intent* from which `follow_on` adjusts them.

    A player's style scales and shifts the hidden layers (FiLM: Perez et al., 2018). The second layer
    multiplies pairs of its units, which is what aiming takes: where one faces times where the target is.
    """
    first = features @ weights["first"]
    if pictures is not None:
        first = first + looked_at(use, weights, pictures)
    hidden = use.drop(use.relu(first * style["first_scale"] + style["first_bias"]))
    gate = use.relu(use.dense(hidden, weights["gate"], style["gate_bias"]))
    gated = gate * use.dense(hidden, weights["value"], style["value_bias"])
    hidden = hidden + use.drop(gated) @ weights["back"]
    outputs = use.dense(hidden, weights["out"], style["out_bias"])
    intent = use.dense(hidden, weights["intent"], style["intent_bias"])
    if vectors := directions.shape[-1]:
        pulls = use.dense(hidden, weights["pull"], style["pull_bias"]).reshape(len(hidden), 1, -1, vectors)
        headings = (pulls * directions[:, :, None]).sum(-1).reshape(len(hidden), -1)
        outputs, intent = outputs + headings @ weights["steer"], intent + headings @ weights["steer_intent"]
    return outputs, intent


def knowing_earlier(use: Library, weights: Weights, outputs: Tensor, intent: Tensor, said: Tensor) -> Tensor:
    """Adjust each action's outputs to the recorded actions before it. Return (steps, actions, outputs)."""
    each = heard(weights, said)
    followed = follow_on(use, weights, intent + each.cumsum(0) - each).swapaxes(0, 1)
    return outputs.reshape(followed.shape) + followed


def follow_on(use: Library, weights: Weights, intents: Tensor, which: slice = slice(None)) -> Tensor:
    """Return what to add to the outputs, shape (actions, steps, outputs).

    Each action's intent has `heard` those chosen before it in the same step, so they are drawn jointly.
    """
    return use.relu(intents) @ weights["follow"][which]


def heard(weights: Weights, said: Tensor, which: slice = slice(None)) -> Tensor:
    """Take shape (steps, actions, width), and return what each adds to the intent: (actions, steps, size)."""
    return said.swapaxes(0, 1) @ weights["hear"][which]


def looked_at(use: Library, weights: Weights, pictures: Tensor) -> Tensor:
    for layer, side in enumerate(PATCHES):
        count, height, width, channels = pictures.shape
        grid = count, height // side, width // side
        patches = pictures.reshape(count, grid[1], side, grid[2], side * channels).swapaxes(2, 3)
        flat = patches.reshape(-1, side * side * channels)
        pictures = use.relu(use.dense(flat, weights[f"eye{layer}"], weights[f"eye{layer}_bias"]))
        pictures = pictures.reshape(*grid, -1)
    return pictures.reshape(len(pictures), -1) @ weights["sight"]


def outcome_logits(
    action_encoder: ActionEncoder, outputs: Tensor, last_said: Tensor | None, allowed: Tensor
) -> Tensor:
    """Favour doing the same again by the network's urge to. Only a value that is not listed can be held.

    `allowed` is 1 or 0. Without `last_said`, as for a clone with no memory, nothing can be held.
    """
    logits = outputs[..., : action_encoder.outcomes] + (1 - allowed) * FORBIDDEN
    if last_said is None:
        logits[..., action_encoder.hold] += FORBIDDEN
    else:
        urge = outputs[..., action_encoder.outcomes, None]
        logits[..., :-1] += urge * last_said[..., :-2]
        logits[..., action_encoder.hold] += (1 - last_said[..., action_encoder.hold]) * FORBIDDEN
    return logits


def bells(
    use: Library,
    action_encoder: ActionEncoder,
    outputs: Tensor,
    drift: Tensor,
    reach: Tensor,
    sharpest: Tensor,
) -> tuple[Tensor, Tensor, Tensor]:
    """Return the logits, means and widths of the Gaussians for a move, in standard deviations of the axis.

    `drift` is a linear guess at the value, and `reach` its usual error. The network works in units of that.
    """
    start, count = action_encoder.outcomes + 1, action_encoder.bells
    logits, means, widths = (outputs[..., start + n * count : start + (n + 1) * count] for n in range(3))
    reach = reach[..., None]
    return logits, drift[..., None] + reach * means, sharpest[..., None] + reach * use.exp(widths.clip(max=6))


def random_weights(random: np.random.Generator, *shape: int, size: float = 1.0) -> Tensor:
    """The last axis but one is the inputs'."""
    return random.standard_normal(shape, dtype=np.float32) * np.float32(size / max(shape[-2], 1) ** 0.5)
