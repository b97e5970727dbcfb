"""Tables that come with their types: Parquet files, data frames and other recordings."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from playprint.formats.ingest.images import arrays_as_cells
from playprint.formats.options import ReadOptions
from playprint.formats.source import Source, require_few_columns
from playprint.recordings import native
from playprint.recordings.frames import is_picture
from playprint.recordings.recording import BATCH_CELLS, BATCH_STEPS, Recording
from playprint.recordings.tables import as_column
from playprint.support.errors import PlayprintError


def read_parquet(path: Path, options: ReadOptions) -> Source:
    location = path.absolute()  # for a worker, or a later call, in another folder
    with _opened(path) as file:
        stored, rows = file.schema_arrow, file.metadata.num_rows
    require_few_columns(path, len(stored))
    origin = {
        name: field.name for field in stored for name in _spread(_empty(pa.schema([field]))).schema.names
    }

    def stream(columns: Sequence[str]) -> Iterator[pa.Table]:
        with _opened(location) as file:
            wanted = list(dict.fromkeys(origin[name] for name in columns))
            for batch in file.iter_batches(_rows_at_once(file, wanted), columns=wanted, use_threads=False):
                yield _spread(pa.table(batch)).select(columns)

    columns = Source.holding(str(path), _spread(_empty(stored))).columns
    return Source(str(path), columns, rows, stream, declared=native.declared_schema(stored, str(path)))


def read_data_frame(frame: object, name: str) -> Source:
    """Take a pandas or Polars frame, an Arrow table, or a dict of columns."""
    try:
        table = pa.table(_with_arrays_as_cells(frame))
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise PlayprintError(
            f"{name} cannot be read as a table ({error}). Give each column one type, and all one length."
        ) from error
    table = table.drop_columns([name for name in table.column_names if name.startswith("__index_level_")])
    return Source.holding(name, _spread(table))


def _with_arrays_as_cells(frame: Any) -> Any:
    if isinstance(frame, Mapping):
        return {name: _as_column(cells) for name, cells in frame.items()}
    if hasattr(frame, "select_dtypes"):
        frame = frame.copy(deep=False)
        for name, cells in frame.loc[:, frame.dtypes == "object"].items():
            frame[name] = np.fromiter(arrays_as_cells(cells.to_numpy()), object)
    return frame


def _as_column(cells: Any) -> Any:
    if isinstance(cells, np.ndarray) and cells.ndim == 2:
        return as_column(cells)
    return arrays_as_cells(cells) if isinstance(cells, list | np.ndarray) else cells


def read_recording(recording: Recording) -> Source:
    def stream(columns: Sequence[str]) -> Iterator[pa.Table]:
        return (table.select(columns) for table in recording.tables())

    columns = next(recording.tables()).schema
    return Source(recording.name, columns, recording.steps, stream, declared=recording.schema)


def _rows_at_once(file: pq.ParquetFile, columns: Sequence[str]) -> int:
    """Judge by the first row, since a file's own sizes say little of cells that repeat."""
    kinds = [file.schema_arrow.field(name).type for name in columns]
    if all(pa.types.is_primitive(kind) or pa.types.is_string(kind) for kind in kinds):
        return BATCH_STEPS
    first = next(file.iter_batches(1, columns=columns, use_threads=False))
    return int(min(BATCH_STEPS, max(1, BATCH_CELLS * 8 // first.nbytes)))


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        # An open file, because Arrow would take some names for the address of a remote file system.
        with path.open("rb") as raw, pq.ParquetFile(raw, buffer_size=2**20, pre_buffer=False) as file:
            yield file
    except (pa.ArrowException, OSError) as error:
        raise PlayprintError(
            f"{path} is not readable Parquet ({error}). If it was cut short, copy or export it again."
        ) from error


def _spread(table: pa.Table) -> pa.Table:
    """Give each member of a struct its own column, and pictures one type."""
    table = pa.table(list(map(_unwrapped, table.columns)), names=table.column_names)
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return table


def _unwrapped(column: pa.ChunkedArray) -> pa.ChunkedArray:
    kind = column.type
    if pa.types.is_struct(kind) and [field.name for field in kind] == ["bytes", "path"]:
        return _unwrapped(column.flatten()[0])  # an image, as Hugging Face's data sets store it
    if pa.types.is_binary_view(kind) or (
        pa.types.is_dictionary(kind) and pa.types.is_binary(kind.value_type)
    ):
        return column.cast(pa.large_binary())
    if not isinstance(kind, pa.FixedShapeTensorType):
        return column
    if not is_picture(kind.shape):
        return pa.chunked_array([chunk.storage for chunk in column.chunks], kind.storage_type)
    tensors = [cell.to_numpy() if cell.is_valid else None for cell in column]
    return pa.chunked_array([pa.array(arrays_as_cells(tensors), pa.large_binary())])


def _empty(columns: pa.Schema) -> pa.Table:
    """Unlike `Schema.empty_table`, this knows extension types."""
    return pa.Table.from_batches([], columns)
