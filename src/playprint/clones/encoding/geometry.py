"""Lengths and angles of the observations that are vectors in a plane, such as `enemy_x` with `enemy_y`.

Whether a target is near and straight ahead is hard to learn from its coordinates in a few minutes of play.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from playprint.features.positions import planar_pairs
from playprint.support.arrays import Floats, Ints

MAX_VECTORS = 6
LENGTH_EPSILON = 1e-9  # gives the zero vector a direction of (0, 0)


@dataclass(frozen=True)
class PlanarVectors:
    """The index of each vector's two coordinates among the numeric observations."""

    x_index: Ints
    y_index: Ints

    @classmethod
    def find(cls, names: Sequence[str]) -> "PlanarVectors":
        x_index, y_index = np.array(planar_pairs(names)[:MAX_VECTORS], dtype=np.int64).reshape(-1, 2).T
        return cls(x_index, y_index)

    def __len__(self) -> int:
        return len(self.x_index)

    @cached_property
    def pairs(self) -> tuple[Ints, Ints]:
        first, second = np.triu_indices(len(self), 1)
        return first, second

    def derived(self, numbers: Floats) -> Floats:
        """Return the vectors' lengths, the cosine between each two, and the unit vectors' x and then y.

        Args:
            numbers: The numeric observations, shape (steps, observations).

        Returns:
            Shape (steps, vectors + pairs + 2 * vectors).
        """
        x, y = numbers.take(self.x_index, axis=1), numbers.take(self.y_index, axis=1)
        length = np.sqrt(x * x + y * y)
        x, y = x / (length + LENGTH_EPSILON), y / (length + LENGTH_EPSILON)
        first, second = self.pairs
        x_products = x.take(first, axis=1) * x.take(second, axis=1)
        y_products = y.take(first, axis=1) * y.take(second, axis=1)
        return np.concatenate([length, x_products + y_products, x, y], axis=1)
