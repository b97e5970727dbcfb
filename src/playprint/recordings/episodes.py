"""The index of a recording: who played each episode, where, and for how long."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from playprint.recordings.schema import natural_key
from playprint.support.arrays import Ints, group_numbers, offsets


@dataclass(frozen=True)
class Episodes:
    """One entry per episode, sorted by player, session and name.

    Laying the episodes end to end in this order gives every step an *index* that does not depend on
    the order of rows or files. Windows, folds and resampling blocks are all ranges of that index.
    """

    players: tuple[str, ...]
    levels: tuple[str, ...]  # empty where the recording has none; `level` is then all 0
    names: Sequence[str]
    session_names: Sequence[str] | None
    player: Ints
    session: Ints  # numbered across all players, in order
    level: Ints
    steps: Ints

    @classmethod
    def sort(
        cls,
        players: Sequence[str],
        names: Sequence[str],
        sessions: Sequence[str] | None,
        levels: Sequence[str] | None,
        steps: Ints,
    ) -> tuple["Episodes", Ints]:
        """Return the index, and the place in it of each episode given."""
        player_names, player = _ranked(players)
        name = _ranked(names)[1]
        session = group_numbers(player, name if sessions is None else _ranked(sessions)[1])
        level_names, level = _ranked(levels) if levels else ((), np.zeros_like(player))
        order = np.lexsort((name, session))
        episodes = cls(
            players=player_names,
            levels=level_names,
            names=[names[row] for row in order],
            session_names=None if sessions is None else [sessions[row] for row in order],
            player=player[order],
            session=session[order],
            level=level[order],
            steps=steps[order],
        )
        return episodes, np.argsort(order)

    def __len__(self) -> int:
        return len(self.steps)

    @cached_property
    def starts(self) -> Ints:
        """The index of each episode's first step, and then the number of steps."""
        return offsets(self.steps)

    @cached_property
    def player_steps(self) -> Ints:
        return np.bincount(self.player, self.steps).astype(np.int64)

    def at(self, index: Ints) -> Ints:
        """Return the episode in which each step lies."""
        return np.searchsorted(self.starts, index, side="right") - 1


def _ranked(names: Sequence[str]) -> tuple[tuple[str, ...], Ints]:
    distinct = tuple(sorted(set(names), key=natural_key))
    rank = {name: number for number, name in enumerate(distinct)}
    return distinct, np.array([rank[name] for name in names], dtype=np.int64)
