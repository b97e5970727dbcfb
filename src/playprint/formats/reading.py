"""From whatever the user has to a Recording."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias, cast

from playprint.formats import replay_timing, replays
from playprint.formats.folders import read_paths
from playprint.formats.groups import grouped
from playprint.formats.ingest.assembly import InputTable, assemble
from playprint.formats.ingest.first_look import NoActionsError, first_look
from playprint.formats.ingest.preparation import prepare
from playprint.formats.options import ReadOptions, checked
from playprint.formats.readers import arrow_tables
from playprint.formats.readers.arrow_tables import DataFrame
from playprint.formats.source import Source
from playprint.recordings.recording import Recording
from playprint.support.errors import PlayprintError, listing
from playprint.support.files import PathLike

Play: TypeAlias = "PathLike | Recording | DataFrame | Mapping[str, Any] | Sequence[Play]"


def read(
    play: "Play | Sequence[Source]",
    options: ReadOptions,
    player_optional: bool = False,
    keep_repeats: bool = False,
) -> Recording:
    """Read paths, data frames and recordings as one recording.

    With `player_optional`, a table may lack the column that `player_column` names. With `keep_repeats`, play that
    is given twice is read twice.
    """
    options, items = checked(options), list(flattened(play))
    if not items:
        raise PlayprintError("No play was given. Pass a file, a folder, a data frame or a Recording.")
    if (groups := options.pop("groups", None)) is not None:
        return grouped(read(play, options, player_optional, keep_repeats), groups, player_optional)
    if len(items) == 1 and isinstance(items[0], Recording) and not options:
        return items[0]

    paths = [Path(item) for item in items if isinstance(item, str | os.PathLike)]
    try:
        return _read(items, paths, options, player_optional, keep_repeats)
    except NoActionsError as error:
        for line in first_look(error.source, paths, options, partial(_reads, error.source, options)):
            error.add_note(line)
        raise


def _reads(source: Source, given: ReadOptions, proposed: dict[str, str]) -> bool:
    """The source has been through any query already."""
    options = {name: float(value) if name == "tick" else value for name, value in proposed.items()}
    try:
        _read([source], [], cast(ReadOptions, {**given, **options, "query": None}), False, True)
    except PlayprintError:
        return False
    return True


def _read(
    items: list[object], paths: list[Path], options: ReadOptions, player_optional: bool, keep_repeats: bool
) -> Recording:
    try:
        tables, notes = read_paths(paths, options, player_optional)
    except OSError as error:
        raise PlayprintError(
            f"{error.filename}: {error.strerror}. Check the path and its permissions."
        ) from error
    names: list[object] = [*paths]
    for number, item in enumerate(
        (item for item in items if not isinstance(item, str | os.PathLike)), start=1
    ):
        label = item.name if isinstance(item, Source) else f"table {number}"
        if isinstance(item, Recording):
            source = arrow_tables.read_recording(item)
        else:
            source = item if isinstance(item, Source) else arrow_tables.read_data_frame(item, label)
        source = prepare(source, options, {}, None, label, player_optional) if source.rows else source
        tables.append(InputTable(source, label, label, label, options))
        names.append(source.name)

    name = listing(dict.fromkeys(names), limit=3)
    queries = dict.fromkeys(query for table in tables if (query := table.options.get("query")))
    empty = [table.source.name for table in tables if not table.source.rows]
    if len(empty) == len(tables):
        raise PlayprintError(
            f"{name}: empty, with no steps in it. Check the {'query' if queries else 'export'}."
        )
    if queries:
        notes.append(f"The rows are the result of the query: {listing(queries, 1)}")
    if empty:
        notes.append(f"Skipped as empty: {listing(empty)}.")
    tables = [replay_timing.with_usual_tick(table) for table in tables if table.source.rows]
    recording = assemble(name, tables, notes, keep_repeats)
    if all(replays.is_replay(table.source) and not table.source.step_seconds for table in tables):
        return replay_timing.without_step_duration(recording)
    return recording


def flattened(play: object) -> Iterator[object]:
    if isinstance(play, list | tuple):
        for item in play:
            yield from flattened(item)
    else:
        yield play
