"""Cells that hold several values: vectors as engines print them, JSON objects, and lists of held buttons."""

import ast
import json
import re
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from playprint.formats.ingest.nesting import column_of, flattened_record
from playprint.formats.source import Source, abridged, require_few_columns

MOST_HELD = 16
MOST_BUTTONS = 512  # a button's number is under this
# Unity's (1.0, 2.0), Godot's Vector2(1, 2), .NET's <1, 2>, and Unreal's X=1.0 Y=2.0.
VECTOR_START = r"^(\[|(vector\d\w?|array|tensor)?\(|<|\(?x=)"
_PRINTED_VECTOR = re.compile(
    r"(?:(?:vector\d\w?|array|tensor)?\(\[?|[<\[])?(.*?)\]?[)>]?", re.IGNORECASE | re.DOTALL
)
_UNNEST = 'If each item is a step, give --query "SELECT unnest(COLUMN) AS act_0, rowid AS episode FROM log".'
_FAULTS = (ValueError, TypeError, SyntaxError, OverflowError, RecursionError, MemoryError)


def lists(texts: pa.Array) -> pa.Array | None:
    """Return lists of numbers if that is what they all spell, or else of text. None if they are not lists."""
    encoded = pc.dictionary_encode(texts)
    try:
        cells = [_list(text) for text in encoded.dictionary.to_pylist()]
    except _FAULTS:
        return None
    try:
        return pa.array(cells).take(encoded.indices)
    except _FAULTS:
        spelt = [[item if isinstance(item, str) else repr(item) for item in cell] for cell in cells]
        return pa.array(spelt, pa.list_(pa.string())).take(encoded.indices)


def _list(text: str) -> list[Any]:
    try:
        value = json.loads(text)
    except ValueError:
        try:
            return _printed_numbers(text)
        except ValueError:
            value = ast.literal_eval(text)
    if not isinstance(value, list | tuple):
        raise TypeError(text)
    return list(value)


def _printed_numbers(text: str) -> list[float]:
    """Where a comma and a space part the numbers, any other comma is a decimal one."""
    found = _PRINTED_VECTOR.fullmatch(text)
    assert found
    inside = re.sub(r"\b[XYZWxyzw][=:]", "", found[1])
    if re.search(r"[,;] ", inside):
        inside = re.sub(r"(?<=\d),(?=\d)", ".", inside)
    return [float(word) for word in re.split(r"[\s,;]+", inside) if word]


def fields(source: Source, name: str) -> dict[str, pa.Array]:
    """Return a column for each key, if the cells are objects as JSON or Python prints them."""
    if not str(source.first_value(name)).lstrip().startswith("{"):
        return {}
    try:
        records = [
            dict(flattened_record(_record(text), f"{name}_")) if text and text.strip() else {}
            for text in source.column(name).to_pylist()
        ]
    except _FAULTS:
        return {}
    keys = dict.fromkeys(key for record in records for key in record)
    require_few_columns(source.name, len(keys))
    return {key: column_of([record.get(key) for record in records]) for key in keys}


def _record(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except ValueError:
        value = ast.literal_eval(text)
    if not isinstance(value, dict | None):
        raise TypeError(text)
    return {str(key): item for key, item in (value or {}).items()}


def holds_buttons(source: Source, name: str) -> bool:
    """Whether a column of lists has the buttons that are held. It is refused if its lists are whole episodes."""
    kind = source.columns.field(name).type.value_type
    if pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind):
        if name.startswith("act_"):
            _refuse_sequences(source, name)
        return True
    if (
        source.declared
        or pa.types.is_nested(kind)
        or pa.types.is_fixed_size_list(source.columns.field(name).type)
    ):
        return False
    lengths = set()
    for table in source.stream([name]):
        lengths |= set(pc.unique(pc.list_value_length(table[name]).drop_null()).to_pylist())
    return 0 in lengths and all(
        len(set(cell)) == len(cell) and all(item in range(MOST_BUTTONS) for item in cell)
        for _, cell in _cells(source, name)
    )


def as_held(column: pa.Array) -> pa.Array:
    """Name each set of buttons, as in "a+w"."""
    names = [
        None
        if cell is None
        else "+".join(sorted(f"{item:.0f}" if isinstance(item, float) else str(item) for item in cell))
        for cell in column.to_pylist()
    ]
    return pa.array(names, pa.string())


def on_lists(name: str, reading: str) -> str:
    return f"{name} holds lists, which are read as {reading}. {_UNNEST}"


def _refuse_sequences(source: Source, name: str) -> None:
    for row, cell in _cells(source, name):
        is_nested = any(len(item) > 2 and item.startswith(("(", "[", "{")) for item in cell if item)
        if is_nested or (len(cell) > MOST_HELD and len(set(cell)) < len(cell)):
            raise source.error(row, name, f"{abridged(cell)} is a sequence, and not one action. {_UNNEST}")


def _cells(source: Source, name: str) -> Iterator[tuple[int, list[Any]]]:
    cells = (cell for table in source.stream([name]) for cell in table[name].to_pylist())
    return ((row, cell) for row, cell in enumerate(cells) if cell)
