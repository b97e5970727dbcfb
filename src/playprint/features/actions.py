"""What the player did: one joint choice for all the discrete actions, and a value for each axis."""

import msgspec
import numpy as np

from playprint.features.coding import NormalScores, Ranks, Vocabulary
from playprint.recordings.batch import Batch
from playprint.recordings.schema import Schema, sorted_names
from playprint.recordings.values import joined, number_hashes
from playprint.support.arrays import Floats, Hashes, Ints

MOST_SYMBOLS = 96
RESTING_SHARE = 0.25


class Axis(msgspec.Struct, frozen=True):
    field: str
    spread: float  # standard deviation, or 1 if the axis never moves
    rest: float | None  # the value at which it spends much of its time, if there is one
    ranks: Ranks
    scores: NormalScores

    @classmethod
    def fit(cls, sample: Batch, field: str) -> "Axis":
        numbers = np.sort(_axis_values(sample, field))
        values, counts = np.unique(numbers, return_counts=True)
        rest = float(values[counts.argmax()]) if counts.max() >= RESTING_SHARE * len(numbers) else None
        return cls(
            field,
            float(numbers.std()) if len(values) > 1 else 1.0,
            rest,
            Ranks.fit(numbers),
            NormalScores.fit(numbers),
        )

    def values(self, batch: Batch) -> Floats:
        return _axis_values(batch, self.field)


class ActionCoder(msgspec.Struct, frozen=True):
    """A step's *symbol* numbers its joint choice, together with which axes are at rest. 0 is the commonest."""

    buttons: tuple[str, ...]
    axes: tuple[Axis, ...]
    vocabulary: Vocabulary

    @classmethod
    def fit(cls, sample: Batch, schema: Schema) -> "ActionCoder":
        buttons = sorted_names(action for action in schema.actions if action.is_discrete)
        axis_names = sorted_names(action for action in schema.actions if not action.is_discrete)
        axes = tuple(Axis.fit(sample, name) for name in axis_names)
        return cls(buttons, axes, Vocabulary.fit(_symbol_hashes(sample, buttons, axes), MOST_SYMBOLS))

    @property
    def fields(self) -> tuple[str, ...]:
        return (*self.buttons, *(axis.field for axis in self.axes))

    def choices(self, batch: Batch) -> Hashes:
        return joined(map(batch.hashes, self.buttons), len(batch))

    def symbols(self, batch: Batch) -> Ints:
        return self.vocabulary.encode(_symbol_hashes(batch, self.buttons, self.axes))

    def axis_values(self, batch: Batch) -> Floats:
        """Return shape (steps, axes)."""
        return np.array([axis.values(batch) for axis in self.axes]).reshape(len(self.axes), len(batch)).T

    def axis_scores(self, batch: Batch) -> Floats:
        """Return shape (steps, axes), each about normal with variance 1."""
        scores = [axis.scores.encode(axis.values(batch)) for axis in self.axes]
        return np.array(scores).reshape(len(self.axes), len(batch)).T

    def axis_ranks(self, batch: Batch) -> Floats:
        """Return shape (steps, axes), each from 0 to 1."""
        ranks = [axis.ranks.encode(axis.values(batch)) / (len(axis.ranks.edges) + 1) for axis in self.axes]
        return np.array(ranks).reshape(len(self.axes), len(batch)).T


def _axis_values(batch: Batch, field: str) -> Floats:
    return np.nan_to_num(batch.numbers(field), nan=0.0)


def _symbol_hashes(batch: Batch, buttons: tuple[str, ...], axes: tuple[Axis, ...]) -> Hashes:
    moving = (
        number_hashes((axis.values(batch) != axis.rest).astype(float))
        for axis in axes
        if axis.rest is not None
    )
    return joined([*map(batch.hashes, buttons), *moving], len(batch))
