"""Trained weights, for several players."""

from collections.abc import Collection, Mapping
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
    """Each array of `per_player` has a row for each player, and in `Clones.weights` a last for the population."""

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

    def require(self, shapes: WeightShapes, rows: int) -> None:
        """Raise ValueError if a weight is missing, extra or misshapen."""
        require_shapes(self.shared, shapes.shared)
        require_shapes(self.per_player, {name: (rows, *shape) for name, shape in shapes.per_player.items()})


@dataclass(frozen=True)
class FineTuned:
    """A copy of the network that was trained further for some players. It has a row for each, and no other."""

    players: tuple[str, ...]
    weights: CloneWeights

    def only(self, wanted: Collection[str]) -> "FineTuned":
        rows = [row for row, name in enumerate(self.players) if name in wanted]
        return FineTuned(
            tuple(self.players[row] for row in rows), self.weights.take(np.array(rows, np.int64))
        )
