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


def without_partitions(subfolder: Path) -> Path:
    """Leave out those that do not tell players apart: `date=2024-05-01` does not, and `agent=dqn` may."""
    parts = ((part, _PARTITION.fullmatch(part)) for part in subfolder.parts)
    return Path(*(part for part, found in parts if not (found and plain(found[1]) in _NOT_PLAYERS)))
