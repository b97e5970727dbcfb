"""One clone's network, in NumPy: what it expects of recorded steps."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from playprint.clones import network
from playprint.clones.encoding.actions import ActionEncoder
from playprint.clones.encoding.pipeline import EncodedSteps, FeaturePipeline
from playprint.clones.network import NUMPY
from playprint.support.arrays import Array, Flags, Floats, Ints

EVERY = slice(None)


@dataclass(frozen=True)
class Forecast:
    """Shapes (steps, actions, outcomes), and (steps, actions, bells) for the logits, means and widths of moves."""

    logits: Floats
    bells: tuple[Floats, Floats, Floats] | None

    def likeliest(
        self, action_encoder: ActionEncoder, before: Floats, which: slice = EVERY
    ) -> tuple[Ints, Floats]:
        """Return the outcomes and readings."""
        outcome = self.logits.argmax(axis=2)
        if self.bells is None:
            return outcome, outcome.astype(float)
        logits, means, _ = self.bells
        value = np.take_along_axis(means, logits.argmax(axis=2)[..., None], axis=2)[..., 0]
        centre, spread, low, high, _ = action_encoder.travels[:, which]
        moved = np.minimum(np.maximum(centre + spread * value, low), high)
        listed = action_encoder.listed[which][np.arange(outcome.shape[1]), outcome]
        return outcome, np.where(
            outcome < action_encoder.hold, listed, np.where(outcome == action_encoder.hold, before, moved)
        )


@dataclass(frozen=True)
class Activations:
    outputs: Floats  # (steps, actions, outputs)
    intent: Floats | None
    drift: Floats | None


@dataclass(frozen=True)
class ClonePolicy:
    """`weights` has the player's style in it already."""

    pipeline: FeaturePipeline
    weights: dict[str, Array]

    @cached_property
    def sight_size(self) -> int:
        frame_encoder = self.pipeline.frame_encoder
        return (
            self.sight(
                np.zeros((1, *frame_encoder.backdrop.shape[:2], frame_encoder.shape[2] + 1), np.uint8)
            ).size
            if frame_encoder
            else 0
        )

    def sight(self, glimpses: Array) -> Floats:
        """Return what the first layer takes from the screen."""
        assert self.pipeline.frame_encoder
        pictures = self.pipeline.frame_encoder.pictures(glimpses)
        return (
            network.looked_at(NUMPY, self.weights, pictures)
            if self.pipeline.memory
            else pictures.reshape(len(pictures), -1)
        )

    def think(self, features: Floats, glimpses: Array | None) -> Activations:
        pipeline, weights = self.pipeline, self.weights
        pictures = (
            pipeline.frame_encoder.pictures(glimpses)
            if pipeline.frame_encoder and glimpses is not None
            else None
        )
        if pipeline.memory:
            outputs, intent = network.styled_outputs(
                NUMPY, weights, weights, features, pipeline.observation_encoder.directions(features), pictures
            )
        else:
            if pictures is not None:
                features = np.concatenate([features, pictures.reshape(len(features), -1)], axis=1)
            outputs, intent = network.paper_outputs(NUMPY, weights, features), None
        drift = features @ weights["drift"] + weights["drift_bias"] if pipeline.action_encoder.bells else None
        return Activations(
            outputs.reshape(len(features), len(pipeline.action_encoder.each), -1), intent, drift
        )

    def expect(self, thought: Activations, steps: EncodedSteps) -> Forecast:
        """Forecast each action, knowing the player's own earlier actions of the same step."""
        outputs = thought.outputs
        if thought.intent is not None:
            outputs = network.knowing_earlier(NUMPY, self.weights, outputs, thought.intent, steps.said)
        return self._forecast(outputs, thought, steps.last_said, steps.allowed, EVERY)

    def likeliest(self, thought: Activations, steps: EncodedSteps) -> Floats:
        """Choose each action in turn, with no knowledge of what the player did on this step."""
        action_encoder, intent = self.pipeline.action_encoder, thought.intent
        if intent is None:
            return self.expect(thought, steps).likeliest(action_encoder, steps.before)[1]
        reading = np.empty_like(steps.before)
        for one in (slice(n, n + 1) for n in range(len(action_encoder.each))):
            outputs = thought.outputs[:, one] + network.follow_on(
                NUMPY, self.weights, intent.copy(), one
            ).swapaxes(0, 1)
            forecast = self._forecast(outputs, thought, steps.last_said[:, one], steps.allowed[:, one], one)
            outcome, reading[:, one] = forecast.likeliest(action_encoder, steps.before[:, one], one)
            said = action_encoder.say(outcome, reading[:, one], steps.before[:, one], one)
            intent = intent + network.heard(self.weights, said, one)[0]
        return reading

    def _forecast(
        self, outputs: Floats, thought: Activations, last_said: Floats, allowed: Flags, which: slice
    ) -> Forecast:
        action_encoder = self.pipeline.action_encoder
        remembered = last_said if self.pipeline.memory else None
        logits = network.outcome_logits(action_encoder, outputs, remembered, allowed.astype(np.float32))
        if thought.drift is None or not action_encoder.is_axis[which].any():
            return Forecast(logits, None)
        reach, sharpest = self.weights["reach"][which], action_encoder.sharpest[which]
        return Forecast(
            logits, network.bells(NUMPY, action_encoder, outputs, thought.drift[:, which], reach, sharpest)
        )
