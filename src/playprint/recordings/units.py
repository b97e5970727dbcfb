"""Dividing play into parts that can be taken as independent: sessions, else episodes, else blocks of steps.

Steps close in time resemble each other, and so do the episodes of one session. So whatever holds play out,
cross-validates or tests uses the coarsest kind of unit of which there are enough.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeVar, get_args

import numpy as np

from playprint.support.arrays import Ints, even_shares

UnitKind = Literal["sessions", "episodes", "blocks"]
Division = TypeVar("Division")


class Split(NamedTuple):
    kind: UnitKind
    group: Ints  # of each row, numbered from 0


def coarsest(divide: Callable[[UnitKind], Division | None]) -> Division | None:
    """Return what `divide` makes of the coarsest kind of unit for which it does not return None."""
    for kind in get_args(UnitKind):
        if (division := divide(kind)) is not None:
            return division
    return None


def split_play(
    session: Ints,
    episode: Ints,
    *,
    groups: int,
    least_groups: int,
    largest_share: float = np.inf,
    level: Ints | None = None,
) -> Split:
    """Divide rows of one player's play into groups of consecutive units, of about equal size.

    Args:
        session, episode: Of each row, in the order of play.
        groups: The most groups. Blocks always make this many, if there are the rows.
        least_groups: Sessions or episodes that make fewer are too few.
        largest_share: They are also too few if one group has this share of the rows.
        level: Of each row. With it, each level's play is kept together.
    """
    level = np.zeros_like(episode) if level is None else level

    def divide(kind: UnitKind) -> Split | None:
        if kind == "blocks":
            place = np.argsort(np.argsort(level, kind="stable"))
            return Split(kind, place * groups // len(level))
        unit_of_row = session if kind == "sessions" else episode
        _, first_row, unit, sizes = np.unique(
            unit_of_row, return_index=True, return_inverse=True, return_counts=True
        )
        order = np.argsort(level[first_row], kind="stable")
        group = even_shares(sizes[order], groups)[np.argsort(order)]
        if group.max() + 1 < least_groups or np.bincount(group, sizes).max() >= largest_share * len(level):
            return None
        return Split(kind, group[unit])

    split = coarsest(divide)
    assert split is not None  # blocks always do
    return split
