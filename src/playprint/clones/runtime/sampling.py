"""Sampling from the distribution of `clones/distribution.py`, as part of a program.

All randomness comes from the input `noise`, which is uniform. An outcome or a mixture's component is drawn by the
Gumbel-max trick, argmax(logits - temperature * log(-log u)). A normal deviate comes from the Box-Muller transform,
sqrt(-2 log u) * cos(2 pi v), and is multiplied by the temperature. So a temperature of 0 gives the likeliest action.
"""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from playprint.clones.distribution import MASKED_LOGIT, MAX_LOG_STD
from playprint.clones.encoding.actions import AXIS_CLIP, ActionEncoder, AxisRange
from playprint.clones.runtime.expressions import Op, Vector, apply, as_vector, join
from playprint.clones.runtime.policy import ClonePolicy
from playprint.support.arrays import Ints

_MIN_NOISE = 1e-7  # keeps logarithms finite in single precision


class PreviousActions(NamedTuple):
    """All the vectors are empty for a clone with no memory."""

    one_hots: Sequence[Vector]  # each head's `SampledAction.one_hot`
    axis_values: Vector


@dataclass(frozen=True)
class SampledAction:
    value: Vector  # a discrete action's index, or an axis's value
    one_hot: Vector  # a flag for each listed value, and for an axis a last one for any other
    encoded: Vector  # as from `ActionEncoder.encode`


def noise_size(action_encoder: ActionEncoder) -> int:
    return sum(_gumbel_sizes(action_encoder)) + 2 * int(action_encoder.is_axis.sum())


def _gumbel_sizes(action_encoder: ActionEncoder) -> list[int]:
    """A head needs one draw for each listed value, and an axis also for hold, move and each component."""
    for_an_axis = 2 + action_encoder.components
    return [len(head.values) + (for_an_axis if head.axis else 0) for head in action_encoder.heads]


class ActionSampler:
    def __init__(
        self,
        policy: ClonePolicy,
        forbidden: Set[tuple[int, int]],
        inputs: Mapping[str, Vector],
        features: Vector,
        previous: PreviousActions,
    ) -> None:
        """`forbidden` is that of `Tuning`, and `inputs` are the program's."""
        self.encoder = policy.pipeline.action_encoder
        self.regression = policy.axis_regression
        self.previous = previous
        is_axis = self.encoder.is_axis
        self.axis_predictions = features.dense(
            self.regression.slopes[:, is_axis], self.regression.intercepts[is_axis]
        )
        self.penalties = self._penalties(inputs["allowed"], forbidden)
        self.gumbels, self.normals = self._deviates(inputs["noise"], inputs["temperature"])

    def used_outputs(self, index: int) -> Ints:
        """Return which of a head's outputs are not padding. `sample` takes just those."""
        encoder = self.encoder
        end = encoder.head_size if encoder.is_axis[index] else encoder.outcomes + 1
        return np.append(np.flatnonzero(encoder.possible[index]), np.arange(encoder.outcomes, end))

    def sample(self, index: int, outputs: Vector, has_begun: Vector) -> SampledAction:
        """`has_begun` is 0 on an episode's first step, and 1 after it."""
        if axis := self.encoder.heads[index].axis:
            return self._sample_axis(index, axis, outputs, has_begun)
        return self._sample_discrete(index, outputs)

    def _penalties(self, allowed: Vector, forbidden: Set[tuple[int, int]]) -> list[Vector]:
        """Return what to add to each discrete head's logits.

        A forbidden value gets half the penalty of a masked one, so that the mask wins if it leaves nothing else.
        """
        sizes = [len(head.values) for head in self.encoder.heads if not head.axis]
        is_forbidden = [
            (index, value) in forbidden for index, size in enumerate(sizes) for value in range(size)
        ]
        penalties = allowed * -MASKED_LOGIT + MASKED_LOGIT * (1 + np.array(is_forbidden) / 2)
        return penalties.split(*sizes) if sizes else []

    def _deviates(self, noise: Vector, temperature: Vector) -> tuple[list[Vector], Vector]:
        """Return Gumbel deviates for each head, and a normal one for each axis, all times the temperature."""
        sizes, axes = _gumbel_sizes(self.encoder), int(self.encoder.is_axis.sum())
        noise = noise.clip(_MIN_NOISE, 1 - _MIN_NOISE)
        for_gumbels, for_radii, _ = (0 - apply(Op.LOG, noise)).split(sum(sizes), axes)
        angles = noise[noise.size - axes :] * (2 * np.pi)
        normals = apply(Op.SQRT, for_radii * 2) * apply(Op.COS, angles)
        gumbels = apply(Op.LOG, for_gumbels) * (0 - temperature)
        return gumbels.split(*sizes), normals * temperature

    def _sample_discrete(self, index: int, outputs: Vector) -> SampledAction:
        count = len(self.encoder.heads[index].values)
        previous = self.previous.one_hots[index]
        logits, repeat_bias, _ = outputs.split(count, 1)
        if previous.size:
            logits += repeat_bias * previous
        chosen = apply(Op.PICK, logits + self.penalties[index] + self.gumbels[index])

        padding = np.zeros(self.encoder.encoded_size - 1 - count)
        changed = 1 - (chosen * previous).total() if previous.size else as_vector(1)
        return SampledAction(
            value=chosen.dense(np.arange(count)[:, None]),
            one_hot=chosen,
            encoded=join([chosen, padding, changed]),
        )

    def _sample_axis(self, index: int, axis: AxisRange, outputs: Vector, has_begun: Vector) -> SampledAction:
        point_masses = np.array(self.encoder.heads[index].values)
        hold, outcomes = len(point_masses), len(point_masses) + 2
        previous = self.previous.one_hots[index]
        gumbels = self.gumbels[index]

        logits, repeat_bias, mixture = outputs.split(outcomes, 1)
        if previous.size:
            logits += repeat_bias * join([previous, 0])
            cannot_hold = 1 - previous[-1]
            previous_value = self.previous.axis_values[self._axis_number(index)]
        else:
            cannot_hold = as_vector(1)
            previous_value = as_vector(0)
        logits += cannot_hold * np.where(np.arange(outcomes) == hold, MASKED_LOGIT, 0)
        chosen = apply(Op.PICK, logits + gumbels[:outcomes])
        moved = self._sample_move(index, axis, mixture, gumbels[outcomes:])
        value = (chosen * join([point_masses, previous_value, moved])).total()

        is_listed = apply(Op.EQUAL, value, point_masses)
        is_other = 1 - is_listed.total()
        padding = np.zeros(self.encoder.hold - len(point_masses))
        standardised = ((value - axis.mean) / axis.std).clip(-AXIS_CLIP, AXIS_CLIP)
        changed = 1 - apply(Op.EQUAL, value, previous_value) * has_begun
        return SampledAction(
            value=value,
            one_hot=join([is_listed, is_other]),
            encoded=join([is_listed, padding, is_other, standardised, changed]),
        )

    def _sample_move(self, index: int, axis: AxisRange, mixture: Vector, gumbels: Vector) -> Vector:
        """Draw from the mixture of `axis_mixture`, and return the value in the axis's own units and range."""
        number = self._axis_number(index)
        logits, means, log_stds = mixture.split(self.encoder.components, self.encoder.components)
        unit = float(self.regression.residual_std[index])
        min_std = float(self.encoder.min_component_std[index])
        stds = apply(Op.EXP, apply(Op.MIN, log_stds, MAX_LOG_STD)) * unit + min_std
        residuals = means * unit + stds * self.normals[number]
        residual = (apply(Op.PICK, logits + gumbels) * residuals).total()
        value = (residual + self.axis_predictions[number]) * axis.std + axis.mean
        if axis.decimals is not None:
            value = apply(Op.FLOOR, value * 10**axis.decimals + 0.5) / 10**axis.decimals
        return value.clip(axis.low, axis.high)

    def _axis_number(self, index: int) -> int:
        """Return how many axes come before this head."""
        return int(self.encoder.is_axis[:index].sum())
