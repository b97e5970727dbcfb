"""The options that say what a table's columns mean."""

from collections.abc import Sequence
from typing import TypedDict

Names = str | Sequence[str] | None


class ReadOptions(TypedDict, total=False):
    """Keyword arguments of every function that reads play.

    Each `*_column` names the column that has that role. The others take names or globs, as a list or
    separated by commas; `observations="none"` ignores all observations.
    """

    player_column: str | None
    episode_column: str | None
    step_column: str | None
    time_column: str | None
    session_column: str | None
    level_column: str | None
    reward_column: str | None
    terminated_column: str | None
    truncated_column: str | None
    actions: Names
    observations: Names
    masks: Names
    discrete: Names
    continuous: Names
