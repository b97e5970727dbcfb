"""A clone in a seat."""

import numpy as np
import pyarrow as pa

from playprint.clones.brain import Brain
from playprint.clones.masks import Gates
from playprint.recordings.player import Columns
from playprint.recordings.schema import Field
from playprint.recordings.values import content_hashes
from playprint.support.arrays import Array, Flags, Floats
from playprint.support.errors import PlayprintError


class Clone:
    """Plays like one player. Its public members are `reset` and `act`."""

    _before: Floats
    _said: Floats
    _cells: Floats
    _possible: Flags

    def __init__(self, brain: Brain, greedy: bool = False) -> None:
        self.brain, self.greedy = brain, greedy
        self._gates: Gates | None = None
        self.reset(0)

    def reset(self, seed: int) -> None:
        """Forget the past, before an episode. The same seed gives the same choices."""
        self._random = None if self.greedy else np.random.default_rng(seed)
        self._count = 0

    def act(self, observations: Columns, masks: Columns | None = None) -> dict[str, Array]:
        """Return the `act_*` columns chosen on seeing these `obs_*` and `mask_*` columns.

        Each has a row for each game being played, in the same order from one `reset` to the next.
        """
        brain = self.brain
        body, memory = brain.body, brain.body.memory
        reading = self._read(observations)
        if len(reading) != self._count:
            self._begin(len(reading))
        features = seen = body.senses.plain(reading)
        if memory:
            change, recalled = memory.recall(self._cells, seen)
            features = np.concatenate([seen, body.senses.ramps(reading), change, recalled], axis=1)
        thought = brain.think(features, self._glimpse(observations) if body.eyes else None)
        allowed = self._allowed(masks) if masks else self._possible
        self._before, self._said = brain.choose(thought, self._before, self._said, allowed, self._random)
        if memory:
            self._cells = memory.updated(self._cells, seen, change, self._said)
        return body.controls.as_columns(self._before)

    def _begin(self, count: int) -> None:
        if self._count:
            raise PlayprintError(
                f"The clone was playing {self._count} games, and now has {count}. Call reset first."
            )
        body = self.brain.body
        start = body.controls.nothing_yet(count)
        self._count, self._before, self._said = count, start.reading, start.said
        self._cells = body.memory.blank(count) if body.memory else np.empty(0)
        self._possible = np.tile(body.controls.possible, (count, 1, 1))
        self._frame: Array | None = None

    def _read(self, observations: Columns) -> Floats:
        senses = self.brain.body.senses
        if not senses.fields:
            return np.empty((len(next(iter(observations.values()), [None])), 0))
        columns = [_column(observations, field) for field in senses.fields]
        for place, vocabulary in enumerate(senses.vocabularies, senses.numbers):
            columns[place] = vocabulary.encode(content_hashes(pa.array(columns[place], from_pandas=True)))
        try:
            return np.array(columns, dtype=float).reshape(len(columns), len(columns[0])).T
        except (TypeError, ValueError) as error:
            raise PlayprintError(
                f"The clone cannot read these observations ({error}). "
                "Give each column as an array with a row for each game."
            ) from error

    def _glimpse(self, observations: Columns) -> Array:
        body = self.brain.body
        assert body.eyes
        frames = np.asarray(_column(observations, Field(body.eyes.column)))
        frames = frames[..., None] if frames.ndim == 3 else frames
        if frames.shape[1:] != body.eyes.shape or frames.dtype != np.uint8:
            raise PlayprintError(
                f"The clone learned from frames of {body.eyes.shape} bytes, but {body.eyes.column} holds "
                f"{frames.shape[1:]} of {frames.dtype}. Give frames as they were recorded."
            )
        now = body.eyes.shrink(frames)
        before, self._frame = now if self._frame is None or not body.memory else self._frame, now
        return body.eyes.glimpses(now, before)

    def _allowed(self, masks: Columns) -> Flags:
        controls = self.brain.body.controls
        if self._gates is None or self._gates.columns != tuple(masks):
            self._gates = Gates.find(controls, masks)
        allowed = self._gates.allowed(masks) & controls.possible
        for barred in np.flatnonzero(~allowed.any(axis=2).all(axis=0)):
            raise PlayprintError(
                f"The mask forbids every value of {controls.each[barred].action.name} that the clone knows. Allow one."
            )
        return np.asarray(allowed)


def _column(observations: Columns, field: Field) -> Array:
    """A vector may come whole or as numbered columns, whichever way it was recorded."""
    name = field.name
    if name in observations:
        return observations[name]
    column, _, index = name.rpartition("_")
    if column in observations and index.isdecimal():
        vectors = np.asarray(observations[column])
        if vectors[0].size > int(index):
            return vectors.reshape(len(vectors), -1)[:, int(index)]
    raise PlayprintError(
        f"The clone needs {name}, which it was not given. Use the columns that it learned from."
    )
