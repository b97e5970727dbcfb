"""One clone's network, in NumPy: what it expects of recorded steps."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from playprint.clones import network
from playprint.clones.body import Body, Steps
from playprint.clones.controls import Controls
from playprint.clones.network import NUMPY
from playprint.support.arrays import Array, Flags, Floats, Ints

EVERY = slice(None)


@dataclass(frozen=True)
class Forecast:
    """Shapes (steps, actions, outcomes), and (steps, actions, bells) for the logits, means and widths of moves."""

    logits: Floats
    bells: tuple[Floats, Floats, Floats] | None

    def likeliest(self, controls: Controls, before: Floats, which: slice = EVERY) -> tuple[Ints, Floats]:
        """Return the outcomes and readings."""
        outcome = self.logits.argmax(axis=2)
        if self.bells is None:
            return outcome, outcome.astype(float)
        logits, means, _ = self.bells
        value = np.take_along_axis(means, logits.argmax(axis=2)[..., None], axis=2)[..., 0]
        centre, spread, low, high, _ = controls.travels[:, which]
        moved = np.minimum(np.maximum(centre + spread * value, low), high)
        listed = controls.listed[which][np.arange(outcome.shape[1]), outcome]
        return outcome, np.where(
            outcome < controls.hold, listed, np.where(outcome == controls.hold, before, moved)
        )


@dataclass(frozen=True)
class Thought:
    outputs: Floats  # (steps, actions, outputs)
    intent: Floats | None
    drift: Floats | None


@dataclass(frozen=True)
class Brain:
    """`weights` has the player's style in it already."""

    body: Body
    weights: dict[str, Array]

    @cached_property
    def sight_size(self) -> int:
        eyes = self.body.eyes
        return (
            self.sight(np.zeros((1, *eyes.backdrop.shape[:2], eyes.shape[2] + 1), np.uint8)).size
            if eyes
            else 0
        )

    def sight(self, glimpses: Array) -> Floats:
        """Return what the first layer takes from the screen."""
        assert self.body.eyes
        pictures = self.body.eyes.pictures(glimpses)
        return (
            network.looked_at(NUMPY, self.weights, pictures)
            if self.body.memory
            else pictures.reshape(len(pictures), -1)
        )

    def think(self, features: Floats, glimpses: Array | None) -> Thought:
        body, weights = self.body, self.weights
        pictures = body.eyes.pictures(glimpses) if body.eyes and glimpses is not None else None
        if body.memory:
            outputs, intent = network.styled_outputs(
                NUMPY, weights, weights, features, body.senses.directions(features), pictures
            )
        else:
            if pictures is not None:
                features = np.concatenate([features, pictures.reshape(len(features), -1)], axis=1)
            outputs, intent = network.paper_outputs(NUMPY, weights, features), None
        drift = features @ weights["drift"] + weights["drift_bias"] if body.controls.bells else None
        return Thought(outputs.reshape(len(features), len(body.controls.each), -1), intent, drift)

    def expect(self, thought: Thought, steps: Steps) -> Forecast:
        """Forecast each action, knowing the player's own earlier actions of the same step."""
        outputs = thought.outputs
        if thought.intent is not None:
            outputs = network.knowing_earlier(NUMPY, self.weights, outputs, thought.intent, steps.said)
        return self._forecast(outputs, thought, steps.last_said, steps.allowed, EVERY)

    def likeliest(self, thought: Thought, steps: Steps) -> Floats:
        """Choose each action in turn, with no knowledge of what the player did on this step."""
        controls, intent = self.body.controls, thought.intent
        if intent is None:
            return self.expect(thought, steps).likeliest(controls, steps.before)[1]
        reading = np.empty_like(steps.before)
        for one in (slice(n, n + 1) for n in range(len(controls.each))):
            outputs = thought.outputs[:, one] + network.follow_on(
                NUMPY, self.weights, intent.copy(), one
            ).swapaxes(0, 1)
            forecast = self._forecast(outputs, thought, steps.last_said[:, one], steps.allowed[:, one], one)
            outcome, reading[:, one] = forecast.likeliest(controls, steps.before[:, one], one)
            said = controls.say(outcome, reading[:, one], steps.before[:, one], one)
            intent = intent + network.heard(self.weights, said, one)[0]
        return reading

    def _forecast(
        self, outputs: Floats, thought: Thought, last_said: Floats, allowed: Flags, which: slice
    ) -> Forecast:
        controls = self.body.controls
        remembered = last_said if self.body.memory else None
        logits = network.outcome_logits(controls, outputs, remembered, allowed.astype(np.float32))
        if thought.drift is None or not controls.is_axis[which].any():
            return Forecast(logits, None)
        reach, sharpest = self.weights["reach"][which], controls.sharpest[which]
        return Forecast(
            logits, network.bells(NUMPY, controls, outputs, thought.drift[:, which], reach, sharpest)
        )
