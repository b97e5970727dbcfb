"""One clone's network, in NumPy: what it expects of a step, and what it chooses."""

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

    def choose(
        self, controls: Controls, before: Floats, random: np.random.Generator | None, which: slice = EVERY
    ) -> tuple[Ints, Floats]:
        """Return the outcomes and readings: drawn by chance, or with no `random` the likeliest."""
        outcome = _drawn(self.logits, random)
        if self.bells is None:
            return outcome, outcome.astype(float)
        logits, means, widths = self.bells
        values = means if random is None else means + widths * random.standard_normal(widths.shape)
        value = np.take_along_axis(values, _drawn(logits, random)[..., None], axis=2)[..., 0]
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

    def choose(
        self,
        thought: Thought,
        before: Floats,
        last_said: Floats,
        allowed: Flags,
        random: np.random.Generator | None,
    ) -> tuple[Floats, Floats]:
        """Return the readings of the actions, and what memory is told of them."""
        controls, intent = self.body.controls, thought.intent
        if intent is None:
            forecast = self._forecast(thought.outputs, thought, last_said, allowed, EVERY)
            return forecast.choose(controls, before, random)[1], last_said
        reading, said = np.empty_like(before), np.empty_like(last_said)
        for one in self._in_turn:
            outputs = thought.outputs[:, one] + network.follow_on(
                NUMPY, self.weights, intent.copy(), one
            ).swapaxes(0, 1)
            forecast = self._forecast(outputs, thought, last_said[:, one], allowed[:, one], one)
            outcome, reading[:, one] = forecast.choose(controls, before[:, one], random, one)
            said[:, one] = controls.say(outcome, reading[:, one], before[:, one], one)
            intent = intent + network.heard(self.weights, said[:, one], one)[0]
        return reading, said

    @cached_property
    def _in_turn(self) -> list[slice]:
        return [slice(n, n + 1) for n in range(len(self.body.controls.each))]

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


def _drawn(logits: Floats, random: np.random.Generator | None) -> Ints:
    """The largest logit plus Gumbel noise is a draw from their softmax."""
    return np.asarray(
        (logits if random is None else logits + random.gumbel(size=logits.shape)).argmax(axis=2)
    )
