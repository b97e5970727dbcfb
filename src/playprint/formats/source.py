"""One table as a reader hands it over, whatever its format."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from playprint.recordings.frames import CELL_TYPE, Shape, to_cells
from playprint.recordings.recording import BATCH_CELLS
from playprint.recordings.schema import Schema
from playprint.support.arrays import Array
from playprint.support.errors import PlayprintError

MOST_COLUMNS = 20_000
MOST_TEXT_BYTES = 2**30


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
    notes: tuple[str, ...] = ()
    step_seconds: float | None = None
    keys: tuple[str, ...] = ()  # the actions that a log of events has, because they were used in it

    @classmethod
    def holding(cls, name: str, table: pa.Table, **details: Any) -> "Source":
        _require_distinct(name, table.column_names)
        return cls(name, table.schema, len(table), lambda columns: iter([table.select(columns)]), **details)

    def with_constants(self, values: Mapping[str, object]) -> "Source":
        """Add columns that have one value. They replace any of the same name, in any letter case."""
        if not values:
            return self
        kept = [one for one in self.columns if one.name.strip().casefold() not in values]

        def stream(columns: Sequence[str]) -> Iterator[pa.Table]:
            for table in self.stream(
                [name for name in columns if name not in values] or self.columns.names[:1]
            ):
                yield pa.table(
                    {
                        name: pa.repeat(values[name], len(table)) if name in values else table[name]
                        for name in columns
                    }
                )

        added = [pa.field(name, pa.scalar(value).type) for name, value in values.items()]
        return replace(self, columns=pa.schema([*kept, *added]), stream=stream)

    def with_frames(self, column: str, shape: Shape, frames: Callable[[], Iterator[Array]]) -> "Source":
        """Add a column that is decoded whenever it is read. `frames` yields one for each row."""
        size = max(1, 8 * BATCH_CELLS // math.prod(shape))

        def stream(columns: Sequence[str]) -> Iterator[pa.Table]:
            if column not in columns:
                yield from self.stream(columns)
                return
            pictures = frames()
            for table in self.stream([name for name in columns if name != column] or self.columns.names[:1]):
                for part in (table.slice(start, size) for start in range(0, len(table), size)):
                    cells = to_cells(np.array(list(islice(pictures, len(part)))))
                    yield part.append_column(column, cells).select(columns)

        _require_distinct(self.name, [*self.columns.names, column])
        columns = self.columns.append(pa.field(column, CELL_TYPE))
        return replace(
            self, columns=columns, stream=stream, frame_shapes={**self.frame_shapes, column: shape}
        )

    def load(self, columns: Sequence[str]) -> pa.Table:
        return pa.concat_tables(self.stream(columns))

    def column(self, name: str) -> pa.Array:
        return self.load([name])[name].combine_chunks()

    def error(self, row: int, column: str, problem: str) -> PlayprintError:
        return PlayprintError(f"{self.name}, {self.place(int(row))}, column {column}: {problem}")


def require_few_columns(name: object, count: int) -> None:
    if count > MOST_COLUMNS:
        raise PlayprintError(
            f"{name}: it has over {MOST_COLUMNS:,} columns, which is the limit. "
            "Store long vectors as lists, and screens as frames."
        )


def _require_distinct(name: str, columns: Sequence[str]) -> None:
    require_few_columns(name, len(columns))
    if len(set(columns)) < len(columns):
        repeated = Counter(columns).most_common(1)[0][0]
        raise PlayprintError(f"{name}: two columns are named {repeated!r}. Rename or remove one.")


def read_text(path: Path) -> str:
    if path.stat().st_size > MOST_TEXT_BYTES:
        raise PlayprintError(
            f"{path}: a text file may have up to {MOST_TEXT_BYTES >> 30} GB. Split it, or save it as Parquet."
        )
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
