"""CSV and TSV, as programs and spreadsheets save them."""

import csv
import io
from collections.abc import Iterator
from functools import reduce
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from playprint.formats.ingest.roles import header_score
from playprint.formats.options import ReadOptions
from playprint.formats.source import Source, abridged, read_text, require_few_columns
from playprint.recordings.schema import Schema
from playprint.recordings.values import as_matrix, elements, is_vector
from playprint.support.errors import PlayprintError

SEPARATORS = ",\t;|"
HEADER_SEARCH_LINES = 50
_BLOCK_BYTES = 1 << 24
_FORMULA = r"^('*[=+@\t\r-])"
_NUMBER = r"^[+-]?[0-9.]+([eE][+-]?[0-9]+)?$"


def read(path: Path, options: ReadOptions) -> Source:
    text = read_text(path)
    if not text.strip():
        return Source.holding(str(path), pa.table({}))
    lines = io.StringIO(text)
    head = list(islice(lines, HEADER_SEARCH_LINES))
    # Rows may hold long vectors, but then the header is short.
    require_few_columns(
        path,
        min(max(map(line.count, SEPARATORS)) for line in head if line.strip())
        if "".join(head).strip()
        else 0,
    )
    header_row, separator, names = _find_header(head, options)
    require_few_columns(path, len(names))
    body = "".join(head[header_row:]) + lines.read() + "\n"
    table, row_numbers = _parse(path, body, separator, len(names), header_row)

    columns = [_unguarded(pc.utf8_trim_whitespace(column)) for column in table.columns]
    filled = [pc.not_equal(column, "") for column in columns]
    kept = np.flatnonzero(reduce(pc.or_, filled).to_numpy())
    named = [
        (name or f"column_{number + 1}", columns[number].take(kept))
        for number, name in enumerate(_unguarded(pa.array(names)).to_pylist())
        if name or pc.any(filled[number]).as_py()
    ]
    table = pa.table([column for _, column in named], names=[name for name, _ in named])
    source = Source.holding(str(path), table, place=lambda row: f"row {row_numbers[kept[row]]}", is_text=True)
    _refuse_totals(source, table)
    return source


def write_recording(file: BinaryIO, path: Path, schema: Schema, tables: Iterator[pa.Table]) -> None:
    separator = "\t" if path.suffix.lower() == ".tsv" else ","
    write(file, (_flattened(table, schema) for table in tables), separator)


def write(file: BinaryIO, tables: Iterator[pa.Table], separator: str) -> None:
    for number, table in enumerate(tables):
        columns = [
            _guarded(column) if pa.types.is_string(column.type) else column for column in table.columns
        ]
        guarded = pa.table(columns, names=_guarded(pa.array(table.column_names)).to_pylist())
        settings = pyarrow.csv.WriteOptions(include_header=number == 0, delimiter=separator)
        pyarrow.csv.write_csv(guarded, file, settings)


def _flattened(table: pa.Table, schema: Schema) -> pa.Table:
    """Split each vector of features into numbered columns, and write any other nested value as JSON."""
    columns = {}
    for name in table.column_names:
        column = table[name].combine_chunks()
        field_names = [field.name for field in schema.fields.values() if field.column == name]
        if field_names and is_vector(column.type):
            element_type = elements(column).type
            for field_name, values in zip(field_names, as_matrix(column, len(field_names)).T, strict=True):
                columns[field_name] = pa.array(values, from_pandas=True).cast(element_type, safe=False)
        elif pa.types.is_nested(column.type) or column.type in (pa.binary(), pa.large_binary()):
            cells = [
                None if cell is None else msgspec.json.encode(cell).decode() for cell in column.to_pylist()
            ]
            columns[name] = pa.array(cells, pa.string())
        else:
            columns[name] = column
    return pa.table(columns)


def _find_header(lines: list[str], options: ReadOptions) -> tuple[int, str, list[str]]:
    """Return the header's row, separator and names: the first of the fullest lines that look like one."""
    readings = [
        (row, separator, _split(line, separator))
        for row, line in enumerate(lines)
        for separator in SEPARATORS
    ]

    def merit(reading: tuple[int, str, list[str]]) -> tuple[int, int]:
        names = reading[2]
        return max((header_score(name, options) for name in names if name), default=0), sum(map(bool, names))

    return max(readings, key=merit)


def _split(line: str, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []
    return [cell.strip() for cell in cells]


def _parse(path: Path, body: str, separator: str, width: int, header_row: int) -> tuple[pa.Table, list[int]]:
    """Return the rows under the header as text, and each one's number as a spreadsheet shows it."""
    skipped: set[int] = set()
    faults: list[str] = []

    def on_uneven_row(row: pyarrow.csv.InvalidRow) -> str:
        number = header_row + row.number
        if not row.text.strip(f" \t`{separator}"):
            skipped.add(number)
            return "skip"
        faults.append(
            f"{path}, row {number}: {abridged(row.text)} has {row.actual_columns} cells, but the header has "
            f"{width}. Correct or remove the row; text that holds {separator!r} needs quotes."
        )
        return "error"

    names = [str(number) for number in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(body.encode()),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_uneven_row,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid as error:
        fault = faults[0] if faults else f"{path}: not a readable table ({error}). Export it again."
        raise PlayprintError(fault) from error
    first = header_row + 1
    numbers = np.setdiff1d(np.arange(first, first + len(table) + len(skipped)), list(skipped), True).tolist()
    # The line end added after the body makes an empty last row, unless an open quote swallowed it.
    if table.column(width - 1)[-1].as_py().endswith("\n") and body.count('"') % 2:
        raise PlayprintError(
            f"{path}, row {numbers[-1]}: a quote is opened and never closed. Close or remove it."
        )
    return table.slice(1), numbers[1:]


def _refuse_totals(source: Source, table: pa.Table) -> None:
    if len(table) < 2:
        return
    first, *others = [column[-1].as_py() for column in table.columns]
    if first.casefold().rstrip(":") in ("total", "totals", "grand total", "sum") and (
        pc.index(table.column(0), first).as_py() == len(table) - 1 and others
    ):
        problem = f"{first!r} looks like a row of totals, not a step. Remove the row."
        raise source.error(len(table) - 1, table.column_names[0], problem)


def _guarded(texts: pa.Array) -> pa.Array:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    guarded = pc.replace_substring_regex(texts, _FORMULA, r"'\1")
    return pc.if_else(pc.match_substring_regex(texts, _NUMBER), texts, guarded)


def _unguarded(texts: pa.Array) -> pa.Array:
    if not pc.any(pc.starts_with(texts, "'")).as_py():
        return texts
    return pc.replace_substring_regex(texts, "^'" + _FORMULA[1:], r"\1")
