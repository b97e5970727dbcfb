"""What `record` needs of a game."""

import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Protocol

import numpy as np
import pyarrow as pa

from playprint.recordings.frames import to_cells
from playprint.recordings.player import Columns, Player
from playprint.recordings.schema import Schema
from playprint.support.arrays import Array

# Who plays: a name, and how to make them. None stands for the game's own player of that name.
Cast = Mapping[str, Callable[[], Player] | None]
Job = Callable[[], Iterator[pa.Table]]


class Game(Protocol):
    @property
    def schema(self) -> Schema:
        """Its name, the length of a step, and its actions."""

    @property
    def players(self) -> Sequence[str]:
        """All of its own players."""

    @property
    def usual_players(self) -> Sequence[str]:
        """Those that `all` stands for."""

    @property
    def keeps_frames(self) -> bool: ...

    def jobs(self, cast: Cast, steps: int, seed: int) -> Sequence[Job]:
        """Return independent pieces of work, which together yield `steps` steps of each player."""


def derived_seed(seed: int, *parts: object) -> int:
    """Return a seed for one purpose, independent of those for any other."""
    return int(
        np.random.SeedSequence([seed, *(zlib.crc32(str(part).encode()) for part in parts)]).generate_state(1)[
            0
        ]
    )


def as_table(steps: Sequence[Columns], **constants: object) -> pa.Table:
    """Join steps, or stretches of them."""
    columns = {name: _column(np.concatenate([step[name] for step in steps])) for name in steps[0]}
    length = len(next(iter(columns.values())))
    return pa.table({name: pa.repeat(value, length) for name, value in constants.items()} | columns)


def _column(values: Array) -> pa.Array:
    if values.ndim == 4:
        return to_cells(values)
    return (
        pa.array(values)
        if values.ndim == 1
        else pa.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1])
    )
