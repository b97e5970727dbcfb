"""The ways in which a view divides steps into states."""

import msgspec
import numpy as np

from playprint.features import frame_features, history
from playprint.features.channels import (
    ButtonChannel,
)
from playprint.features.coding import Vocabulary, one_hot
from playprint.features.context import Context, Group
from playprint.features.frame_features import UNIT, Projection
from playprint.identification.views.derived_columns import DETAILS
from playprint.states.forest import Forest
from playprint.support.arrays import Array, Floats, Ints

_HOLD_EDGES = (2, 3, 4, 5, 6, 8, 9, 12, 16, 32)


class Leaves(msgspec.Struct, frozen=True, tag="leaves"):
    groups: tuple[Group, ...]
    forest: Forest

    @property
    def states(self) -> int:
        return self.forest.leaves

    @property
    def partitions(self) -> int:
        return len(self.forest.roots)

    def encode(self, context: Context) -> Ints:
        return self.forest.apply(context.features(self.groups))


class GivenStates(msgspec.Struct, frozen=True, tag="given"):
    """The encoder's own states on one scale. Those too rare to have been listed count as one."""

    column: str
    vocabulary: Vocabulary

    @property
    def states(self) -> int:
        return self.vocabulary.size

    @property
    def partitions(self) -> int:
        return 1

    def encode(self, context: Context) -> Ints:
        return self.vocabulary.encode(context.batch.table[self.column].to_numpy()).astype(np.int32)[:, None]


class Holds(msgspec.Struct, frozen=True, tag="holds"):
    """What one button was, and for how long. Among joint choices, the other buttons keep breaking up its holds."""

    button: ButtonChannel

    @property
    def states(self) -> int:
        return self.button.size * (len(_HOLD_EDGES) + 1)

    @property
    def partitions(self) -> int:
        return 1

    def encode(self, context: Context) -> Ints:
        codes = self.button.encode(batch := context.batch)
        last = batch.earlier(codes, 1, 0)
        length = np.searchsorted(_HOLD_EDGES, history.steps_since(batch, codes != last)[0], side="right")
        return np.asarray(length * self.button.size + last, np.int32)[:, None]


class Cues(msgspec.Struct, frozen=True, tag="cues"):
    """In place of states, the details of the screen, whitened over the steps on which the action changes."""

    projection: Projection
    expectation: Floats  # from the turns before to the next, for everyone

    @classmethod
    def fit(cls, context: Context, codes: int) -> "Cues":
        turns = context.habits["turn"]
        earlier = history.earlier_turns(context.batch, turns, codes)[turns >= 0].astype(float)
        squares = earlier.T @ earlier + np.eye(earlier.shape[1])
        return cls(
            Projection.whitening(_details(context)[turns >= 0], 2 * frame_features.DETAILS),
            np.linalg.solve(squares, earlier.T @ np.eye(codes)[turns[turns >= 0]]),
        )

    @property
    def partitions(self) -> int:
        return 1

    def encode(self, context: Context) -> Ints:
        """Return the features, and then the surprises."""
        turns, codes = context.habits["turn"], self.expectation.shape[1]
        surprises = (
            one_hot(turns, codes) - history.earlier_turns(context.batch, turns, codes) @ self.expectation
        )
        return np.hstack(
            [self.projection.encode(_details(context)), np.rint(UNIT * surprises).astype(np.int8)]
        )


def _details(context: Context) -> Array:
    return np.asarray(context.batch.table[DETAILS].combine_chunks().flatten()).reshape(len(context.batch), -1)
