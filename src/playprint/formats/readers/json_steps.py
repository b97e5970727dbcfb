"""JSON and JSON Lines: one object per step, with nested objects spread into columns."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import pyarrow as pa

from playprint.formats.options import ReadOptions
from playprint.formats.readers import picaboo_json
from playprint.formats.source import Source, abridged, read_text, require_few_columns
from playprint.recordings.schema import Schema
from playprint.support.errors import PlayprintError

DEEPEST_NESTING = 32
MOST_CELLS = 200_000_000
_WHITESPACE = " \t\n\r"

Step = dict[str, Any]


def read(path: Path, options: ReadOptions) -> Source:
    documents, lines = _documents(path)
    if len(documents) == 1:
        return _source(path, _steps_of(documents[0]), lambda row: f"record {row + 1}")
    return _source(path, documents, lambda row: f"line {lines[row]}")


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


def _documents(path: Path) -> tuple[list[Any], list[int]]:
    """Return each JSON value in the file and the line on which it starts, whatever the suffix."""
    text, decoder = read_text(path), json.JSONDecoder()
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
            steps.append(dict(_flattened(picaboo_json.as_step(record) if is_match else record, "", 1)))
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
        table = pa.table({name: _column([step.get(name) for step in steps]) for name in names})
    except UnicodeEncodeError as error:
        raise PlayprintError(
            f"{path}: {abridged(error.object)} holds a broken \\u escape. Correct it."
        ) from error
    return Source.holding(str(path), table, place=place, is_text=True)


def _flattened(record: Step, prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    if depth > DEEPEST_NESTING:
        raise RecursionError
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}_", depth + 1)
        else:
            yield prefix + key, value


def _column(values: list[Any]) -> pa.Array:
    """Keep a column of one type as it is. Mixed types become text, to be read as a CSV's cells are."""
    kinds = {type(value) for value in values} - {type(None)}
    if list not in kinds and (len(kinds) <= 1 or kinds == {int, float}):
        try:
            return pa.array(values)
        except (pa.ArrowInvalid, OverflowError):
            pass
    texts = [value if value is None or isinstance(value, str) else json.dumps(value) for value in values]
    return pa.array(texts, pa.string())
