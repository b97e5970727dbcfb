"""Trained weights, for several players."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from playprint.storage.weights import require_shapes
from playprint.support.arrays import Array, Ints

POPULATION = -1  # the row of the clone of all the players together


@dataclass(frozen=True)
class WeightShapes:
    """The name and shape of each weight that a method stores. `per_player` has the shapes for one player."""

    shared: Mapping[str, tuple[int, ...]]
    per_player: Mapping[str, tuple[int, ...]]


@dataclass(frozen=True)
class CloneWeights:
    """Each array of `per_player` has a row for each player, and a last one for the population."""

    shared: dict[str, Array]
    per_player: dict[str, Array]

    def of_player(self, row: int) -> dict[str, Array]:
        return self.shared | {name: rows[row] for name, rows in self.per_player.items()}

    def size_of(self, name: str, axis: int) -> int:
        """Return the size of one axis of a weight, or 0 if there is no such weight."""
        weight = (self.shared | self.per_player).get(name)
        return weight.shape[axis] if weight is not None and weight.ndim else 0

    def take(self, rows: Ints) -> "CloneWeights":
        return CloneWeights(self.shared, {name: values[rows] for name, values in self.per_player.items()})

    def followed_by(self, other: "CloneWeights") -> "CloneWeights":
        """Append the other's rows. The two must have the same shared weights."""
        joined = {
            name: np.concatenate([rows, other.per_player[name]]) for name, rows in self.per_player.items()
        }
        return CloneWeights(self.shared, joined)

    def require(self, shapes: WeightShapes, players: int) -> None:
        """Raise ValueError if a weight is missing, extra or misshapen."""
        require_shapes(self.shared, shapes.shared)
        rows = players + 1
        require_shapes(self.per_player, {name: (rows, *shape) for name, shape in shapes.per_player.items()})
