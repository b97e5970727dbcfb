"""SQLite databases. Views are left alone, since reading one runs whatever query it holds."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from playprint.formats.ingest.nesting import column_of
from playprint.formats.options import ReadOptions
from playprint.formats.source import Source
from playprint.formats.text import MOST_TEXT_BYTES
from playprint.support.errors import PlayprintError

_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\'"


def read(path: Path, options: ReadOptions) -> dict[str, Callable[[], Source]]:
    if path.stat().st_size > MOST_TEXT_BYTES:
        raise PlayprintError(
            f"{path}: a database may have up to {MOST_TEXT_BYTES >> 30} GB. Export the table as Parquet."
        )
    return {name: partial(_table, path, name) for (name,) in _rows(path, _TABLES)[1]}


def _table(path: Path, name: str) -> Source:
    quoted = name.replace('"', '""')
    names, rows = _rows(path, f'SELECT * FROM "{quoted}"')
    columns = [column_of([row[place] for row in rows]) for place in range(len(names))]
    return Source.holding(f"{path}, table {name}", pa.table(columns, names=names), is_text=True)


def _rows(path: Path, query: str) -> tuple[list[str], list[tuple[Any, ...]]]:
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
            cursor = database.execute(query)
            return [column[0] for column in cursor.description], cursor.fetchall()
    except sqlite3.Error as error:
        raise PlayprintError(f"{path} is not a readable SQLite database ({error}). Copy it again.") from error
