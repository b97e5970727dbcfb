"""A clone's memory: fixed recurrent features of its own actions, and of how its observations change.

Each unit m follows one signal x, by

    m <- gain * x + (decay - reset * x) * m.

With d = exp(-1 / time constant), three settings are used:

                       gain    decay   reset
    delay line         1       0       0       x on the previous step; units are chained to look further back
    moving average     1 - d   d       0       an exponential one (with a gain of 1, a leaky sum)
    timer              1       d       d       d ** (the steps since x was last 1)

None of this is learned, so training can shuffle steps freely. At an episode's start every unit is 0.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from playprint.clones.encoding.actions import AXIS_VALUE, CHANGED, ONE_HOT, ActionEncoder
from playprint.support.arrays import Flags, Floats, Ints

MAX_DELAY = 8
DELAY_UNITS = 96  # for all the delay lines together
# Time constants, in steps.
TIMERS = (4, 16, 64)
ACTION_AVERAGES = (6, 48)
CHANGE_SUMS = (3, 16)
MANY_OBSERVATIONS = 96  # with more features than this, only the first of `CHANGE_SUMS` is used


@dataclass(frozen=True)
class Memory:
    """Each array has the shape (units,). A *state* has the shape (games, units).

    `source` is each unit's index among the signals, which are, side by side: the constant 1, the observation's
    plain features, their change since the previous step, the encoded actions, whether any action changed, and
    the units themselves.

    The last units hold the previous observation, and then 1 once the episode has begun. They serve to compute
    the change, and the network is not given them.
    """

    source: Ints
    gain: Floats
    decay: Floats
    reset: Floats

    @classmethod
    def design(cls, observation_size: int, action_encoder: ActionEncoder) -> "Memory":
        heads = len(action_encoder.heads)
        constant = 0
        observation = 1 + np.arange(observation_size)
        change = observation + observation_size
        encoded = 1 + 2 * observation_size + np.arange(heads * action_encoder.encoded_size).reshape(heads, -1)
        any_changed = int(encoded.max()) + 1
        first_unit = any_changed + 1

        one_hot = encoded[:, ONE_HOT][_informative_flags(action_encoder)]
        actions = np.concatenate([one_hot, encoded[action_encoder.is_axis, AXIS_VALUE]])
        events = [*one_hot, *encoded[:, CHANGED]]
        if heads > 1:
            events.append(any_changed)
        change_sums = CHANGE_SUMS[:1] if observation_size > MANY_OBSERVATIONS else CHANGE_SUMS

        units: list[tuple[int, float, float, float]] = []

        def follow(signals: Iterable[int], gain: float, decay: float = 0, reset: float = 0) -> Ints:
            """Add a unit for each signal, and return the new units as signals."""
            start = len(units)
            units.extend((signal, gain, decay, reset) for signal in signals)
            return first_unit + np.arange(start, len(units))

        delayed = actions
        for _ in range(np.clip(DELAY_UNITS // len(actions), 1, MAX_DELAY)):
            delayed = follow(delayed, gain=1)
        for decay in _decays(TIMERS):
            follow(events, gain=1, decay=decay, reset=decay)
        for decay in _decays(ACTION_AVERAGES):
            follow([constant, *actions], gain=1 - decay, decay=decay)
        for decay in _decays(change_sums):
            follow(change, gain=1, decay=decay)
        follow([*observation, constant], gain=1)

        source, *coefficients = np.array(units).T
        return cls(source.astype(np.int64), *np.array(coefficients, dtype=np.float32))

    @property
    def units(self) -> int:
        return len(self.source)

    @property
    def feature_size(self) -> int:
        """The change takes the place of the previous observation, and the last unit is left out."""
        return self.units - 1

    def initial_state(self, games: int) -> Floats:
        return np.zeros((games, self.units), dtype=np.float32)

    @staticmethod
    def read(state: Floats, observation: Floats) -> tuple[Floats, Floats]:
        """Return the observation's change (0 on an episode's first step), and the units for the network."""
        visible = state.shape[1] - observation.shape[1] - 1
        previous, has_begun = state[:, visible:-1], state[:, -1:]
        return (observation - previous) * has_begun, state[:, :visible]

    def next_state(self, state: Floats, observation: Floats, change: Floats, encoded: Floats) -> Floats:
        games = len(state)
        constant = np.ones((games, 1), np.float32)
        any_changed = encoded[:, :, CHANGED:].max(axis=1)
        signals = [constant, observation, change, encoded.reshape(games, -1), any_changed, state]
        signal = np.concatenate(signals, axis=1).take(self.source, axis=1)
        return np.asarray(self.gain * signal + (self.decay - self.reset * signal) * state)

    def replay(
        self, state: Floats, observations: Floats, encoded: Floats, depth: Ints
    ) -> tuple[Floats, Floats]:
        """Run over recorded steps. For speed their episodes advance side by side, the longest first.

        Args:
            state: The state before the first step, shape (1, units). It is ignored if an episode starts there.
            observations: The plain features, shape (steps, size).
            encoded: The player's encoded actions.
            depth: As in `Batch`: 0 where an episode starts.

        Returns:
            The features for the network, shape (steps, feature_size), and the state after the last step.
        """
        starts = np.union1d([0], np.flatnonzero(depth == 0))
        lengths = np.diff(starts, append=len(depth))
        order = np.argsort(-lengths, kind="stable")
        starts = starts[order]
        states = self.initial_state(len(starts))
        if depth[0] > 0:
            states[starts == 0] = state
        still_running = np.searchsorted(-lengths[order], -np.arange(lengths.max()))
        features = np.empty((len(observations), self.feature_size), dtype=np.float32)
        for step, count in enumerate(still_running):
            rows = starts[:count] + step
            change, visible = self.read(states[:count], observations[rows])
            features[rows] = np.concatenate([change, visible], axis=1)
            states[:count] = self.next_state(states[:count], observations[rows], change, encoded[rows])
        return features, states[[starts.argmax()]]


def _informative_flags(action_encoder: ActionEncoder) -> Flags:
    """Select among the one-hot flags. Of a button's two, the first adds nothing."""
    flags = action_encoder.possible[:, :-1].copy()
    for row, head in zip(flags, action_encoder.heads, strict=True):
        if not head.axis and len(head.values) == 2:
            row[0] = False
    return flags


def _decays(time_constants: tuple[int, ...]) -> Floats:
    return np.asarray(np.exp(-1 / np.array(time_constants)))
