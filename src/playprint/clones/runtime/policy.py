"""One player's policy: a network with that player's weights, evaluated in NumPy on recorded steps."""

from dataclasses import dataclass
from functools import cached_property
from typing import Generic, Protocol, TypeVar

import numpy as np

from playprint.clones.distribution import ActionDistribution, AxisRegression, axis_mixture, outcome_logits
from playprint.clones.encoding.actions import ALL_HEADS
from playprint.clones.encoding.pipeline import EncodedSteps, FeaturePipeline
from playprint.clones.layers import NUMPY, Autoregression, PatchConvNet
from playprint.clones.runtime.expressions import Vector
from playprint.support.arrays import Array, Floats

Values = TypeVar("Values")


@dataclass(frozen=True)
class NetworkOutputs(Generic[Values]):
    heads: Values  # `ActionEncoder.output_size` numbers for each step
    context: Values | None = None  # for a policy with an `Autoregression`


class PolicyNetwork(Protocol):
    """The forward pass in its two forms, which must agree. `CloneMethod` documents them."""

    def forward(
        self, policy: "ClonePolicy", features: Floats, frame_embedding: Floats | None
    ) -> NetworkOutputs[Floats]: ...

    def forward_program(
        self, policy: "ClonePolicy", features: Vector, frame_embedding: Vector
    ) -> NetworkOutputs[Vector]: ...


@dataclass(frozen=True)
class Activations:
    outputs: Floats  # (steps, actions, head_size)
    context: Floats | None
    axis_predictions: Floats | None  # (steps, actions), or None if no action is an axis


@dataclass(frozen=True)
class ClonePolicy:
    """What scoring, playing and exporting know of a clone, whatever its method.

    Attributes:
        weights: The player's, in whatever form `network` wants them.
        autoregression: Without one, the actions of a step are independent.
        convnet: Without one, a frame's embedding is its image, flattened.
        is_linear: Whether the program's numbers must be linear in the stored weights, so that none are multiplied
            together beforehand.
    """

    network: PolicyNetwork
    pipeline: FeaturePipeline
    weights: dict[str, Array]
    autoregression: Autoregression | None = None
    convnet: PatchConvNet | None = None
    is_linear: bool = False

    def __post_init__(self) -> None:
        assert self.pipeline.knows_previous_step or not self.autoregression, "autoregression needs memory"

    @cached_property
    def axis_regression(self) -> AxisRegression:
        return AxisRegression.from_weights(self.weights)

    @property
    def frame_embedding_size(self) -> int:
        return int(self.convnet.projection.shape[1]) if self.convnet else self.pipeline.image_size

    def embed_frames(self, frame_pairs: Array) -> Floats:
        """Return shape (steps, frame_embedding_size)."""
        assert self.pipeline.frame_encoder
        images = self.pipeline.frame_encoder.images(frame_pairs)
        if self.convnet:
            return np.asarray(self.convnet.embed(NUMPY, images))
        return images.reshape(len(images), -1)

    def activations(self, steps: EncodedSteps) -> Activations:
        action_encoder = self.pipeline.action_encoder
        frame_embedding = self.embed_frames(steps.frame_pairs) if self.pipeline.frame_encoder else None
        outputs = self.network.forward(self, steps.features, frame_embedding)
        return Activations(
            outputs=outputs.heads.reshape(len(steps), len(action_encoder.heads), -1),
            context=outputs.context,
            axis_predictions=self.axis_regression.predict(steps.features)
            if action_encoder.components
            else None,
        )

    def distribution(self, activations: Activations, steps: EncodedSteps) -> ActionDistribution:
        """Return each action's distribution, given the player's own earlier actions of the same step."""
        outputs = activations.outputs
        if self.autoregression:
            outputs = self.autoregression.teacher_forced(NUMPY, outputs, activations.context, steps.encoded)
        return self.head_distribution(outputs, activations, steps, ALL_HEADS)

    def greedy_actions(self, activations: Activations, steps: EncodedSteps) -> Floats:
        """Choose each action's likeliest value in turn, with no knowledge of what the player did on this step."""
        action_encoder = self.pipeline.action_encoder
        if not self.autoregression:
            _, actions = self.distribution(activations, steps).greedy(action_encoder, steps.previous_actions)
            return actions

        context = activations.context
        assert context is not None
        actions = np.empty_like(steps.previous_actions)
        for index in range(len(action_encoder.heads)):
            head = slice(index, index + 1)
            previous = steps.previous_actions[:, head]
            outputs = activations.outputs[:, head] + self.autoregression.correction(
                NUMPY, context.copy(), head
            )
            distribution = self.head_distribution(outputs, activations, steps, head)
            outcome, actions[:, head] = distribution.greedy(action_encoder, previous, head)
            encoded = action_encoder.encode(outcome, actions[:, head], previous, head)
            context = context + self.autoregression.embed(encoded, head)[0]
        return actions

    def head_distribution(
        self, outputs: Floats, activations: Activations, steps: EncodedSteps, heads: slice
    ) -> ActionDistribution:
        """`outputs` are those of `heads` only."""
        action_encoder = self.pipeline.action_encoder
        previous_encoded = steps.previous_encoded[:, heads] if self.pipeline.knows_previous_step else None
        allowed = steps.allowed[:, heads].astype(np.float32)
        logits = outcome_logits(action_encoder, outputs, previous_encoded, allowed)
        if activations.axis_predictions is None or not action_encoder.is_axis[heads].any():
            return ActionDistribution(logits, None)
        mixture = axis_mixture(
            NUMPY,
            action_encoder,
            outputs,
            activations.axis_predictions[:, heads],
            self.axis_regression.residual_std[heads],
            action_encoder.min_component_std[heads],
        )
        return ActionDistribution(logits, mixture)
