"""From a Recording to a file, in the format that the suffix names."""

from collections.abc import Iterator
from pathlib import Path

import msgspec
import pyarrow as pa

from playprint.formats.ingest.roles import UNUSED
from playprint.formats.readers import delimited, json_steps, picaboo_json
from playprint.recordings import native
from playprint.recordings.frames import CELL_TYPE
from playprint.recordings.recording import Recording
from playprint.recordings.schema import Schema
from playprint.recordings.values import as_matrix, elements, is_vector
from playprint.support import progress
from playprint.support.errors import PlayprintError, listing
from playprint.support.files import written_atomically

SUFFIXES = (".parquet", ".csv", ".tsv", ".json", ".jsonl", ".ndjson")


def require_format(path: Path, has_frames: bool = False) -> None:
    if has_frames and path.suffix.lower() != ".parquet":
        raise PlayprintError(
            f"{path}: only Parquet can hold frames. "
            "End the name with .parquet, or leave the frames out with --observations."
        )
    if path.suffix.lower() not in SUFFIXES:
        raise PlayprintError(
            f"{path}: the suffix names no known format. End the name with {listing(SUFFIXES)}."
        )


def is_match_file(path: Path) -> bool:
    return path.name.lower().endswith(picaboo_json.SUFFIX)


def write(recording: Recording, path: Path) -> None:
    require_format(path, bool(recording.schema.screens))
    tables = progress.tracked("Writing", recording.tables(), recording.steps, len)
    if path.suffix.lower() != ".parquet":
        passed_over = [
            f.name for f in recording.columns if f.name.startswith(f"{UNUSED}obs_") and f.type == CELL_TYPE
        ]
        tables = (table.drop_columns(passed_over) for table in tables)
    with written_atomically(path) as file:
        match path.suffix.lower():
            case ".parquet":
                native.write(file, recording.schema, tables)
            case ".csv":
                delimited.write(file, _flat(tables, recording.schema), ",")
            case ".tsv":
                delimited.write(file, _flat(tables, recording.schema), "\t")
            case ".json" if is_match_file(path):
                json_steps.write_array(file, map(picaboo_json.as_frames, tables))
            case ".json":
                json_steps.write_array(file, tables)
            case _:
                json_steps.write_lines(file, tables)


def _flat(tables: Iterator[pa.Table], schema: Schema) -> Iterator[pa.Table]:
    """Spread each vector of features over numbered columns, and spell any other nested value as JSON."""
    for table in tables:
        columns = {}
        for name in table.column_names:
            column = table[name].combine_chunks()
            parts = [field.name for field in schema.fields.values() if field.column == name]
            if parts and is_vector(column.type):
                kind = elements(column).type
                for part, values in zip(parts, as_matrix(column, len(parts)).T, strict=True):
                    columns[part] = pa.array(values, from_pandas=True).cast(kind, safe=False)
            elif pa.types.is_nested(column.type) or column.type in (pa.binary(), pa.large_binary()):
                cells = [
                    None if cell is None else msgspec.json.encode(cell).decode()
                    for cell in column.to_pylist()
                ]
                columns[name] = pa.array(cells, pa.string())
            else:
                columns[name] = column
        yield pa.table(columns)
