"""Lengths and angles of the observations that are vectors in a plane, such as `enemy_x` with `enemy_y`.

Whether a target is near and straight ahead is hard to learn from its coordinates in a few minutes of play.
"""

import re
from collections.abc import Sequence
from functools import cached_property

import msgspec
import numpy as np

from playprint.support.arrays import Floats, Ints

MOST_VECTORS = 6
_X = re.compile(r"x(?=$|[_\d])")


def planar_pairs(names: Sequence[str]) -> list[tuple[int, int]]:
    """Return the places of each x and its partner. That is z if there is one, as in Unity and Godot, or else y."""
    places = {name: place for place, name in enumerate(names)}
    pairs = []
    for name, place in places.items():
        twins = (
            f"{name[: x.start()]}{letter}{name[x.end() :]}" for x in _X.finditer(name) for letter in "zy"
        )
        pairs += [(place, places[twin]) for twin in twins if twin in places][:1]
    return pairs


class PlanarVectors(msgspec.Struct, frozen=True, dict=True):
    across: Ints
    along: Ints

    @classmethod
    def find(cls, names: Sequence[str]) -> "PlanarVectors":
        across, along = np.array(planar_pairs(names)[:MOST_VECTORS], dtype=np.int64).reshape(-1, 2).T
        return cls(across, along)

    def __len__(self) -> int:
        return len(self.across)

    @cached_property
    def pairs(self) -> tuple[Ints, Ints]:
        first, second = np.triu_indices(len(self.across), 1)
        return first, second

    def measures(self, numbers: Floats) -> Floats:
        """Return each vector's length, then the cosine between each two, then their directions."""
        x, y = numbers.take(self.across, axis=1), numbers.take(self.along, axis=1)
        length = np.sqrt(x * x + y * y)
        x, y = x / (length + 1e-9), y / (length + 1e-9)
        first, second = self.pairs
        cosine = x.take(first, axis=1) * x.take(second, axis=1) + y.take(first, axis=1) * y.take(
            second, axis=1
        )
        return np.concatenate([length, cosine, x, y], axis=1)
