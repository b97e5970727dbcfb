"""One table as a reader hands it over, whatever its format."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa

from playprint.recordings.schema import Schema
from playprint.support.errors import PlayprintError


def _row_number(row: int) -> str:
    return f"row {row + 1}"


@dataclass(frozen=True)
class Source:
    name: str
    columns: pa.Schema
    rows: int
    stream: Callable[[Sequence[str]], Iterator[pa.Table]]
    place: Callable[[int], str] = _row_number
    is_text: bool = False  # whether a string may spell a number
    declared: Schema | None = None
    frame_shapes: Mapping[str, tuple[int, int, int]] = field(default_factory=dict)

    @classmethod
    def holding(cls, name: str, table: pa.Table, **details: Any) -> "Source":
        _require_distinct(name, table.column_names)
        return cls(name, table.schema, len(table), lambda columns: iter([table.select(columns)]), **details)

    def load(self, columns: Sequence[str]) -> pa.Table:
        return pa.concat_tables(self.stream(columns))

    def column(self, name: str) -> pa.Array:
        return self.load([name])[name].combine_chunks()

    def error(self, row: int, column: str, problem: str) -> PlayprintError:
        return PlayprintError(f"{self.name}, {self.place(int(row))}, column {column}: {problem}")


def _require_distinct(name: str, columns: Sequence[str]) -> None:
    if len(set(columns)) < len(columns):
        repeated = next(column for column in columns if columns.count(column) > 1)
        raise PlayprintError(f"{name}: two columns are named {repeated!r}. Rename or remove one.")


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise PlayprintError(
            f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8."
        ) from error


def abridged(text: object, limit: int = 40) -> str:
    """Quote a user's value for a message."""
    quoted = repr(text)
    return quoted if len(quoted) <= limit else quoted[:limit] + "..."
