"""Which fields are the two coordinates of one point, going by their names."""

import re
from collections.abc import Sequence

_X = re.compile(r"x(?=$|[_\d])")

_COLUMN = re.compile(r"col(umn)?(?=$|[_\d])")


def planar_pairs(names: Sequence[str]) -> list[tuple[int, int]]:
    """Return the indices of each x and its partner: z if there is one, as in Unity and Godot, or else y."""
    indices = {name: index for index, name in enumerate(names)}
    pairs = []
    for name, index in indices.items():
        candidates = (
            f"{name[: x.start()]}{letter}{name[x.end() :]}" for x in _X.finditer(name) for letter in "zy"
        )
        if partner := next((other for other in candidates if other in indices), None):
            pairs.append((index, indices[partner]))
    return pairs


def position_pairs(names: Sequence[str]) -> list[tuple[int, int]]:
    """Return the `planar_pairs`, and then each column with its row."""
    rows = {index: _COLUMN.sub("row", name) for index, name in enumerate(names) if _COLUMN.search(name)}
    return planar_pairs(names) + [(index, names.index(row)) for index, row in rows.items() if row in names]
