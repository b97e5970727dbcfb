"""Folders such as `player=ann/level=cave`, in which Hive, Spark, pandas and DuckDB keep the values of columns."""

import re
from pathlib import Path
from urllib.parse import unquote

from playprint.formats.ingest.roles import SINGLE_ROLES, plain

_PARTITION = re.compile(r"([^\W\d][\w .-]*)=(.*)")
_EMPTY = "__HIVE_DEFAULT_PARTITION__"
_NOT_PLAYERS = {*SINGLE_ROLES, "match", "seat", "build", "date", "dt", "ds", "year", "month", "day", "hour"}


def values_of(folder: Path) -> dict[str, str]:
    """Return the columns that the folder, and those just above it, name."""
    found = _PARTITION.fullmatch(folder.name)
    if not found:
        return {}
    return values_of(folder.parent) | {plain(found[1]): "" if found[2] == _EMPTY else unquote(found[2])}


def table_folder(folder: Path) -> Path:
    """Return the folder that holds all the partitions."""
    return table_folder(folder.parent) if _PARTITION.fullmatch(folder.name) else folder


def player_of(folder: Path) -> str:
    """For files with no column for that. Partitions such as `agent=dqn` tell players apart, and dates do not."""
    values = values_of(folder).items()
    return "/".join(f"{key}={value}" for key, value in values if key not in _NOT_PLAYERS)
