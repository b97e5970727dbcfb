"""JSON and JSON Lines: one object per step, with nested objects spread into columns."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import pyarrow as pa

from playprint.formats.ingest.nesting import DEEPEST_NESTING, column_of, flattened_record
from playprint.formats.ingest.roles import plain
from playprint.formats.options import ReadOptions
from playprint.formats.readers import picaboo_json
from playprint.formats.readers.array_episodes import from_episodes
from playprint.formats.readers.arrays import standard_name
from playprint.formats.source import Source, abridged, require_few_columns
from playprint.formats.text import decoded
from playprint.recordings.schema import Schema
from playprint.support.errors import PlayprintError

MOST_CELLS = 200_000_000
_WHITESPACE = " \t\n\r"
_LISTS_OF_STEPS = ("steps", "frames", "moves", "turns", "ticks", "events", "trajectory", "transitions")
_PREFIXED = {"obs": "obs_0", "act": "act_0"}


def read(path: Path, options: ReadOptions) -> Source:
    text, notes = decoded(path, options.get("encoding"))
    documents, lines = _documents(path, text)
    records = _steps_of(documents[0]) if len(documents) == 1 else documents
    if records and all(map(_is_pair_of_lists, records)):  # as Godot RL Agents records
        episodes = [{"obs": seen, "act": done} for seen, done in records]
        source = from_episodes(str(path), {f"{path.stem}/{n}": one for n, one in enumerate(episodes, 1)})
    elif records and all(map(_is_episode, records)):
        source = _source(path, _steps_of_episodes(records), lambda row: f"step {row + 1}")
        notes += (f"{path}: each record that has steps was read as an episode.",)
    elif len(documents) == 1:
        source = _source(path, records, lambda row: f"record {row + 1}")
    else:
        source = _source(path, records, lambda row: f"line {lines[row]}")
    return replace(source, notes=(*source.notes, *notes))


def write(file: BinaryIO, path: Path, schema: Schema, tables: Iterator[pa.Table]) -> None:
    if picaboo_json.is_match_file(path):
        _write_array(file, map(picaboo_json.as_frames, tables))
    elif path.suffix.lower() == ".json":
        _write_array(file, tables)
    else:
        write_lines(file, tables)


def write_lines(file: BinaryIO, tables: Iterator[pa.Table]) -> None:
    for table in tables:
        file.write(msgspec.json.Encoder().encode_lines(table.to_pylist()))


def _write_array(file: BinaryIO, tables: Iterator[pa.Table]) -> None:
    for number, table in enumerate(tables):
        file.write(b",\n" if number else b"[\n")
        file.write(b",\n".join(map(msgspec.json.encode, table.to_pylist())))
    file.write(b"\n]\n")


def _documents(path: Path, text: str) -> tuple[list[Any], list[int]]:
    """Return each JSON value in the file and the line on which it starts, whatever the suffix."""
    decoder = json.JSONDecoder()
    documents: list[Any] = []
    lines: list[int] = []
    position, line = 0, 1
    while True:
        start = position
        while start < len(text) and text[start] in _WHITESPACE:
            start += 1
        if start == len(text):
            return documents, lines
        line += text.count("\n", position, start)
        try:
            document, position = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise PlayprintError(
                f"{path}, line {error.lineno}, character {error.colno}: not valid JSON ({error.msg}). "
                "Correct it, or remove the record if it was cut short."
            ) from error
        except (RecursionError, ValueError) as error:
            raise PlayprintError(
                f"{path}, line {line}: too deeply nested or too long a number. Simplify it."
            ) from error
        documents.append(document)
        lines.append(line)
        line += text.count("\n", start, position)


def _steps_of(document: Any) -> list[Any]:
    """Accept a list of steps, an object around one such list, or an object of equally long columns."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    nested = [key for key, value in lists.items() if value and isinstance(value[0], dict)]
    if len(nested) == 1:
        shared = {key: value for key, value in document.items() if key != nested[0]}
        return [shared | step if isinstance(step, dict) else step for step in lists[nested[0]]]
    if not nested and len({len(value) for value in lists.values()}) == 1:
        return [document | dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    return [document]


def _is_pair_of_lists(record: Any) -> bool:
    return isinstance(record, list) and len(record) == 2 and all(isinstance(part, list) for part in record)


def _is_episode(record: Any) -> bool:
    """Whether it is a list of steps, or holds one under a name that says so, or holds lists of actions and rewards."""
    if isinstance(record, list):
        return all(isinstance(step, dict) for step in record)
    if not isinstance(record, dict) or any(
        plain(key).startswith("act_") or plain(key) == "act" for key in record
    ):
        return False
    lists = {plain(key) for key, value in record.items() if isinstance(value, list)}
    return {"actions", "rewards"} <= lists or any(_is_list_of_steps(*item) for item in record.items())


def _steps_of_episodes(episodes: list[Any]) -> list[Any]:
    """The steps are under the key that has the most of them. An episode's other values hold for all its steps."""
    sizes = Counter[str]()
    for episode in (one for one in episodes if isinstance(one, dict)):
        sizes.update({key: len(value) for key, value in episode.items() if _is_list_of_steps(key, value)})
    key = max(sizes, key=sizes.__getitem__, default=None)
    steps = []
    for number, episode in enumerate(episodes, 1):
        shared, own = ({}, episode) if isinstance(episode, list) else _shared_and_own(episode, key)
        for step in own:
            is_named = not isinstance(step, dict) or "episode" in map(plain, (*shared, *step))
            steps.append(
                step
                if not isinstance(step, dict)
                else ({} if is_named else {"episode": number}) | shared | step
            )
    return steps


def _shared_and_own(episode: dict[str, Any], key: str | None) -> tuple[dict[str, Any], list[Any]]:
    """Without a key, it holds columns, of which the observations may have one more at the end."""
    if key:
        return {name: value for name, value in episode.items() if name != key}, episode.get(key) or []
    named = {
        _PREFIXED.get(standard_name(name), standard_name(name)): value for name, value in episode.items()
    }
    steps = len(named["reward"])
    columns = {
        name: value
        for name, value in named.items()
        if isinstance(value, list) and len(value) in (steps, steps + name.startswith("obs"))
    }
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=False)]
    return {name: value for name, value in named.items() if name not in columns}, rows


def _is_list_of_steps(key: str, value: Any) -> bool:
    return (
        plain(key) in _LISTS_OF_STEPS
        and isinstance(value, list)
        and all(isinstance(one, dict | None) for one in value)
    )


def _source(path: Path, records: list[Any], place: Callable[[int], str]) -> Source:
    steps = []
    is_match = any(map(picaboo_json.is_frame, records[:1]))
    for row, record in enumerate(records):
        if not isinstance(record, dict):
            raise PlayprintError(
                f"{path}, {place(row)}: {abridged(record)} is not an object. "
                'Write each step like {"player": "ann", "act_key": "up"}.'
            )
        try:
            steps.append(dict(flattened_record(picaboo_json.as_step(record) if is_match else record)))
        except ValueError as error:
            raise PlayprintError(
                f"{path}, {place(row)}: not a frame of Pic-a-boo, as {error}. Correct it."
            ) from error
        except RecursionError as error:
            raise PlayprintError(
                f"{path}, {place(row)}: objects nest more than {DEEPEST_NESTING} deep. Flatten them."
            ) from error
    names = dict.fromkeys(name for step in steps for name in step)
    require_few_columns(path, len(names))
    if len(names) * len(steps) > MOST_CELLS:
        raise PlayprintError(
            f"{path}: {len(steps):,} steps with {len(names):,} different keys make over {MOST_CELLS:,} cells. "
            "Split the file, or keep ids out of its keys."
        )
    try:
        table = pa.table({name: column_of([step.get(name) for step in steps]) for name in names})
    except UnicodeEncodeError as error:
        raise PlayprintError(
            f"{path}: {abridged(error.object)} holds a broken \\u escape. Correct it."
        ) from error
    return Source.holding(str(path), table, place=place, is_text=True)
