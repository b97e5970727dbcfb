"""What a recording's observations and actions are."""

import math
import re
from collections.abc import Iterable

import msgspec

KEY_COLUMNS = ("player", "episode", "session", "level")


class Field(msgspec.Struct, frozen=True, omit_defaults=True):
    """One value of each step: a whole column, or element `index` of a vector column. A frame is one value."""

    column: str
    index: int | None = None
    is_label: bool = False
    shape: tuple[int, int, int] | None = None  # of a frame: height, width and channels

    @property
    def name(self) -> str:
        """The same whether the vector is one column or numbered ones."""
        return self.column if self.index is None else f"{self.column}_{self.index}"

    @property
    def cells(self) -> int:
        """The room that it takes, in numbers of eight bytes."""
        return math.prod(self.shape) // 8 + 1 if self.shape else 1


class Action(Field, frozen=True, omit_defaults=True):
    """A discrete branch with `choices` values, or a continuous axis within `bounds`."""

    choices: int | None = None
    bounds: tuple[float, float] | None = None

    @property
    def is_discrete(self) -> bool:
        return self.choices is not None


class Sensor(msgspec.Struct, frozen=True, omit_defaults=True):
    """One of an engine's inputs, with the shape that the engine gave it."""

    column: str
    shape: tuple[int, ...]
    frame: tuple[int, int, int] | None = None  # its shape in a recording, if it is a picture


class Schema(msgspec.Struct, frozen=True):
    observations: tuple[Field, ...]
    actions: tuple[Action, ...]
    game: str | None = None
    step_seconds: float | None = None
    sensors: tuple[Sensor, ...] = ()  # in the engine's order

    @property
    def screens(self) -> tuple[Field, ...]:
        return tuple(field for field in self.observations if field.shape)

    @property
    def fields(self) -> dict[str, Field]:
        return {field.name: field for field in (*self.observations, *self.actions)}


def natural_key(name: str) -> tuple[str, str]:
    """Sort `run2` before `run10`."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name), name


def sorted_names(fields: Iterable[Field]) -> tuple[str, ...]:
    """Return the fields' names in an order that does not depend on the file's."""
    return tuple(sorted((field.name for field in fields), key=natural_key))
