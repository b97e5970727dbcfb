"""The names of a game's columns."""

from collections.abc import Sequence
from typing import TypeVar

import msgspec

from playprint.recordings.schema import Action, Field
from playprint.support.errors import PlayprintError, listing

AnyField = TypeVar("AnyField", bound=Field)


def named_like(game: str, own: list[AnyField], recorded: Sequence[Field]) -> list[AnyField]:
    """Return a game's fields under the names that a recording of it has.

    If the recording's names are all the game's own, the result is `own` itself. Otherwise fields are matched by order.
    """
    if {field.name for field in recorded} <= {field.name for field in own}:
        return own
    if len(recorded) != len(own):
        raise PlayprintError(
            f"{game} has {len(own)} values ({listing(field.name for field in own)}) where the recording has "
            f"{len(recorded)} ({listing(field.name for field in recorded)}). Use a recording of this game."
        )
    return [
        msgspec.structs.replace(field, column=other.name, index=None)
        for field, other in zip(own, recorded, strict=True)
    ]


def mask_column(action: Action) -> str:
    return action.name.replace("act_", "mask_", 1)
