"""Playprint's own file: Parquet with the standard columns, and the schema in its metadata."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from playprint.recordings.schema import Schema
from playprint.recordings.stored import TRANSLATION
from playprint.storage.catalogue import RECORDING
from playprint.storage.forms.recording_1 import RecordingV1
from playprint.support.errors import PlayprintError

_METADATA_KEY = b"playprint"


def write(file: BinaryIO, schema: Schema, tables: Iterator[pa.Table]) -> None:
    first = next(tables)
    header = RECORDING.to_json(TRANSLATION.stored(schema, RecordingV1))
    with pq.ParquetWriter(
        file, first.schema.with_metadata({_METADATA_KEY: header}), compression="zstd"
    ) as out:
        for table in chain([first], tables):
            out.write_table(table)


def is_native(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return _METADATA_KEY in (pq.read_schema(file).metadata or {})
    except (OSError, pa.ArrowException):
        return False


def declared_schema(columns: pa.Schema, name: str) -> Schema | None:
    """Return what a native file says of itself, or None for any other Parquet file."""
    header = (columns.metadata or {}).get(_METADATA_KEY)
    if header is None:
        return None
    try:
        return Schema(**TRANSLATION.arguments(RECORDING.from_json(header, name)))
    except msgspec.MsgspecError as error:
        raise PlayprintError(
            f"{name}: its Playprint metadata is damaged ({error}). Convert the original again."
        ) from error
