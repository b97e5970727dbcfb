"""What `record` needs of a game."""

import math
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import msgspec
import numpy as np
import pyarrow as pa

from playprint.games.policies import Policy
from playprint.recordings.player import Columns, Player
from playprint.recordings.schema import Action, Field, Schema
from playprint.support.arrays import Floats
from playprint.support.errors import PlayprintError, listing

Maker = Callable[[], Player | Policy]
# Who plays: a name, and how to make them. None stands for the game's own player of that name.
Cast = Mapping[str, Maker | None]
Job = Callable[[], Iterator[pa.Table]]

STEPS_PER_TABLE = 256

AnyField = TypeVar("AnyField", bound=Field)


@dataclass(frozen=True)
class Apart:
    """A job that keeps other threads waiting, and so is worth a process of its own."""

    job: Job
    steps: int

    def __call__(self) -> Iterator[pa.Table]:
        return self.job()


@dataclass(frozen=True)
class GameOptions:
    """The players are shown what the recording `like` has. Unless `observe` says otherwise, that is what is kept."""

    observe: Sequence[str]
    level: str | None
    like: Schema | None
    seed: int
    port: int | None
    behaviour: str | None
    time_scale: float | None

    def __post_init__(self) -> None:
        if self.time_scale is not None and not 0 < self.time_scale <= 100:
            raise PlayprintError(
                f"--time-scale cannot be {self.time_scale}. Give more than 0, and up to 100."
            )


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
    def observed(self) -> Sequence[str]:
        """The columns of observations that are kept, in order."""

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


def checked_choices(chosen: Columns, actions: Sequence[Action]) -> Floats:
    """Return one game's actions in order. A vector may come whole or as numbered columns."""
    values = []
    for action in actions:
        column, _, index = action.name.rpartition("_")
        try:
            value = float(chosen[action.name][0] if action.name in chosen else chosen[column][0][int(index)])
        except (LookupError, TypeError, ValueError) as error:
            raise PlayprintError(
                f"The player gave no number for {action.name}. Return a column for each action."
            ) from error
        if not (math.isfinite(value) if action.choices is None else value in range(action.choices)):
            wanted = f"0 to {action.choices - 1}" if action.choices else "a finite number"
            raise PlayprintError(f"The player chose {value:g} for {action.name}, which takes {wanted}.")
        values.append(value)
    return np.array(values)


def named_like(game: str, own: list[AnyField], wanted: Sequence[Field]) -> list[AnyField]:
    """Match by name if the names are the game's own, and otherwise by order."""
    if {field.name for field in wanted} <= {field.name for field in own}:
        return own
    if len(wanted) != len(own):
        raise PlayprintError(
            f"{game} has {len(own)} values ({listing(field.name for field in own)}) where the recording has "
            f"{len(wanted)} ({listing(field.name for field in wanted)}). Use a recording of this game."
        )
    return [
        msgspec.structs.replace(field, column=other.name, index=None)
        for field, other in zip(own, wanted, strict=True)
    ]
