"""The options that say what a table's columns mean."""

import math
from collections.abc import Sequence
from typing import Any, TypedDict, cast

from playprint.support.errors import PlayprintError, require_choice, suggestion

UNIT_SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
Names = str | Sequence[str] | None


class ReadOptions(TypedDict, total=False):
    """Keyword arguments of every function that reads play.

    Each `*_column` names the column that has that role. Those from `actions` to `continuous` take names or
    globs, as a list or separated by commas; `observations="none"` ignores all observations.

    Attributes:
        format: The files' format, named by its usual suffix, such as "csv". It is for files with another, or none.
        encoding: Of text files, such as "shift_jis". UTF-8, UTF-16 and Windows-1252 need no mention.
        columns: The names of the columns, for a CSV file that has no header.
        table: The sheet of a workbook, or the table of a database. By default, all that have actions are read.
        query: A SQL query that shapes each file first, as in "SELECT * FROM log WHERE hp > 0".
        tick: Make steps of this many seconds from timed rows. 0 takes unevenly timed rows as they are.
        gap: After this many seconds with no row, a new episode begins.
        time_unit: Of times that are plain numbers: "s", "ms", "us" or "ns".
        video_start: The log's time at a video's first frame.
        path_pattern: What a file's path says of it, as in "{level}/{player}_*.csv".
        pairing: Whether a Unity demonstration has each action in the "next" record, or the "same".
        groups: Read each group of players as one: a result of `cluster`, its file, or a dict from player to group.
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
    success_column: str | None
    match_column: str | None
    seat_column: str | None
    actions: Names
    observations: Names
    masks: Names
    discrete: Names
    continuous: Names
    tick: float | None
    event_column: str | None
    key_column: str | None
    gap: float | None
    time_unit: str | None
    video_start: str | float | None
    path_pattern: str | None
    pairing: str | None
    format: str | None
    encoding: str | None
    columns: Names
    table: str | None
    query: str | None
    groups: Any


def checked(options: ReadOptions) -> ReadOptions:
    """Return the options that are set."""
    for option in options.keys() - ReadOptions.__annotations__.keys():
        raise TypeError(
            f"unexpected keyword argument {option!r}.{suggestion(option, ReadOptions.__annotations__)}"
        )
    if (tick := options.get("tick")) is not None and not 0 <= tick < math.inf:
        raise PlayprintError(f"--tick cannot be {tick}. Give the length of a step in seconds, such as 0.05.")
    if (gap := options.get("gap")) is not None and not gap > 0:
        raise PlayprintError(f"--gap cannot be {gap}. Give a number of seconds.")
    require_choice("time-unit", options.get("time_unit") or "s", UNIT_SECONDS)
    require_choice("pairing", options.get("pairing") or "next", ("next", "same"))
    return cast(ReadOptions, {option: value for option, value in options.items() if value is not None})
