"""Which record holds the action that was chosen on a record's observation.

Unity's recorder writes a record before the decision is made, so it is the next one. But the files that Unity
converted in November 2019, and most that Python tools write, have it in the same.
"""

import math
from dataclasses import dataclass

import numpy as np

from playprint.formats.readers.unity.container import DemoFile
from playprint.support.arrays import Flags, Floats, Ints

NEXT, SAME = "next", "same"
CLEAR_LEAD = 0.25  # of one pairing's share of explained variance over the other's
_MOST_STEPS, _MOST_COLUMNS = 5000, 256


@dataclass(frozen=True)
class RecordArrays:
    """A row for each record."""

    vectors: list[Floats]
    continuous: Floats
    discrete: Ints
    allowed: list[Flags]  # for each branch
    has_action: Flags
    done: Flags

    @property
    def was_converted(self) -> bool:
        return bool(self.has_action[:-1].all() and not self.has_action[-1])


def decide(demo: DemoFile, arrays: RecordArrays) -> tuple[str, str | None]:
    """Return the pairing, and any doubt about it."""
    if demo.is_old:
        return NEXT, None
    if arrays.was_converted:
        return SAME, None
    rows = np.flatnonzero(~arrays.done[:-1])
    hint = _by_masks(arrays, rows) or _by_movement(arrays, rows)
    if demo.unread or len(demo.records) != demo.promised:
        return NEXT, "its actions fit their own record better than the next" if hint == SAME else None
    is_opener = np.append(True, arrays.done[:-1])
    opens_idle = not (arrays.continuous[is_opener].any() or arrays.discrete[is_opener].any())
    return hint or (NEXT if opens_idle else SAME), "Unity's recorder did not write it"


def _by_masks(arrays: RecordArrays, rows: Ints) -> str | None:
    same, following = (
        sum(
            (
                ~allowed[rows] & (arrays.discrete[rows + shift, branch, None] == np.arange(allowed.shape[1]))
            ).sum()
            for branch, allowed in enumerate(arrays.allowed)
        )
        for shift in (0, 1)
    )
    return None if bool(same) == bool(following) else NEXT if same else SAME


def _by_movement(arrays: RecordArrays, rows: Ints) -> str | None:
    """An action shows in how the observation changes next."""
    rows = rows[:_MOST_STEPS]
    if not arrays.vectors or len(rows) < 20:
        return None
    seen = np.nan_to_num(
        np.hstack([_newest(vector, rows) for vector in arrays.vectors]), posinf=0, neginf=0
    ).astype(float)
    moves = (seen[rows + 1] - seen[rows])[:, : min(_MOST_COLUMNS, len(rows) // 4)]
    moves = np.column_stack([moves / (moves.std(axis=0) + 1e-9), np.ones(len(rows))])
    actions = np.hstack([arrays.continuous, arrays.discrete], dtype=float)
    actions = (actions - actions.mean(axis=0)) / (actions.std(axis=0) + 1e-9)
    same, following = (
        np.square(own - moves @ np.linalg.lstsq(moves, own)[0]).mean()
        for own in (actions[rows], actions[rows + 1])
    )
    return None if abs(same - following) < CLEAR_LEAD else NEXT if following < same else SAME


def _newest(vectors: Floats, rows: Ints) -> Floats:
    """The older parts of a stacked sensor change a step late, and would point the wrong way."""
    size, rows = vectors.shape[1], rows[:50]
    for width in (width for width in range(1, size // 2 + 1) if math.gcd(size, width) == width):
        if (vectors[rows + 1, :-width] == vectors[rows, width:]).all(axis=1).mean() > 0.8:
            return vectors[:, -width:]
    return vectors
