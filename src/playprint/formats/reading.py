"""From whatever the user has to a Recording."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from playprint.formats import arrow_tables, delimited, json_steps
from playprint.formats.assembly import Table, assemble
from playprint.formats.discovery import find_files
from playprint.formats.options import ReadOptions
from playprint.formats.roles import with_standard_names
from playprint.formats.source import Source
from playprint.formats.typed import with_types
from playprint.recordings.recording import Recording
from playprint.support import progress
from playprint.support.errors import PlayprintError, listing, suggestion
from playprint.support.files import PathLike


class DataFrame(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Play: TypeAlias = "PathLike | Recording | DataFrame | Mapping[str, Any] | Sequence[Play]"

READERS: dict[str, Callable[[Path, ReadOptions], Source]] = {
    ".csv": delimited.read,
    ".tsv": delimited.read,
    ".json": json_steps.read,
    ".jsonl": json_steps.read,
    ".ndjson": json_steps.read,
    ".parquet": arrow_tables.read_parquet,
}


def read(play: Play, options: ReadOptions, player_optional: bool = False) -> Recording:
    """Read paths, data frames and recordings as one recording.

    With `player_optional`, a table may lack the column that `player_column` names.
    """
    for option in options.keys() - ReadOptions.__annotations__.keys():
        raise TypeError(
            f"unexpected keyword argument {option!r}.{suggestion(option, ReadOptions.__annotations__)}"
        )
    items = list(_flattened(play))
    if not items:
        raise PlayprintError("No play was given. Pass a file, a folder, a data frame or a Recording.")
    if len(items) == 1 and isinstance(items[0], Recording) and not any(options.values()):
        return items[0]

    paths = [Path(item) for item in items if isinstance(item, str | os.PathLike)]
    others = [item for item in items if not isinstance(item, str | os.PathLike)]
    tables, notes = [], []
    try:
        files = find_files(paths, READERS)
        for found in progress.tracked("Reading", files, len(files)):
            source = READERS[found.path.suffix.lower()](found.path, options)
            tables.append(Table(source, found.player, found.path.stem, found.label))
    except OSError as error:
        raise PlayprintError(
            f"{error.filename}: {error.strerror}. Check the path and its permissions."
        ) from error
    for number, item in enumerate(others, start=1):
        label = f"table {number}"
        if isinstance(item, Recording):
            source = arrow_tables.read_recording(item)
        else:
            source = arrow_tables.read_data_frame(item, label)
        tables.append(Table(source, label, label, label))

    name = listing([*paths, *(table.source.name for table in tables[len(files) :])], limit=3)
    empty = [table.source.name for table in tables if not table.source.rows]
    if len(empty) == len(tables):
        raise PlayprintError(f"{name}: empty, with no steps in it. Check the export.")
    if empty:
        notes.append(f"Skipped as empty: {listing(empty)}.")
    usable = [
        Table(_prepared(table.source, options, player_optional), table.player, table.episode, table.label)
        for table in tables
        if table.source.rows
    ]
    return assemble(name, usable, options, notes)


def _prepared(source: Source, options: ReadOptions, player_optional: bool) -> Source:
    return with_types(with_standard_names(source, options, player_optional), options)


def _flattened(play: object) -> Iterator[object]:
    if isinstance(play, list | tuple):
        for item in play:
            yield from _flattened(item)
    else:
        yield play
