"""The episode loop of every game in which one player steps one environment.

Two games do not fit it. A Pic-a-boo match records four players at once, and builds their rows from the match's states
afterwards, which is much faster than a row for each step. Unity runs the loop itself: its agents begin and end
episodes at their own times, and an action's reward arrives with a later request. A user's own game may have several
seats, and is played in rounds: see `rounds.py`.
"""

from collections.abc import Iterator
from itertools import count
from typing import Protocol, SupportsFloat

import numpy as np
import pyarrow as pa

from playprint.recordings.player import Columns
from playprint.recordings.tables import as_table
from playprint.support.arrays import Array

STEPS_PER_TABLE = 256  # bounds the memory that frames take


class Actor(Protocol):
    """One player in one copy of a game."""

    def reset(self, episode: int) -> None:
        """Start an episode, in the game and in the player. Episodes are numbered from 1."""

    def step(self) -> Columns:
        """Let the player act once, and return that step's row.

        The row holds what was observed before the action, the action, `reward` and `terminated`.
        A game that can cut an episode short adds `truncated`.
        """


def rollout(actor: Actor, player: str, steps: int, seed: int, level: str | None = None) -> Iterator[pa.Table]:
    """Play episode after episode for exactly `steps` steps. Each table yielded lies within one episode."""
    steps_left = steps
    for episode in count(1):
        keys = {"player": player, "episode": f"{seed}-{episode}"}
        if level is not None:
            keys["level"] = level
        actor.reset(episode)
        rows: list[Columns] = []
        for step in range(steps_left):
            row = actor.step()
            rows.append({"step": np.array([step]), **row})
            steps_left -= 1
            has_ended = row["terminated"][0] or ("truncated" in row and row["truncated"][0])
            if has_ended or not steps_left or len(rows) == STEPS_PER_TABLE:
                yield as_table(rows, **keys)
                rows = []
            if has_ended:
                break
        if not steps_left:
            return


def outcome_columns(reward: SupportsFloat, terminated: object, truncated: object) -> dict[str, Array]:
    """Return the end of a row, from what a Gymnasium environment's `step` returns."""
    return {
        "reward": np.array([float(reward)]),
        "terminated": np.array([bool(terminated)]),
        "truncated": np.array([bool(truncated)]),
    }
