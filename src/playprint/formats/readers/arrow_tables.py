"""Tables that are in memory already: data frames, dicts of columns and other recordings."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from playprint.formats.ingest.frame_decoding import encode_arrays
from playprint.formats.source import Source
from playprint.recordings.frames import is_picture
from playprint.recordings.recording import Recording
from playprint.recordings.tables import as_column
from playprint.support.errors import PlayprintError

DEEPEST_NESTING = 32


class DataFrame(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


def read_data_frame(frame: object, name: str) -> Source:
    """Take a pandas or Polars frame, an Arrow table, or a dict of columns."""
    try:
        table = pa.table(_with_encoded_arrays(frame))
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise PlayprintError(
            f"{name} cannot be read as a table ({error}). Give each column one type, and all one length."
        ) from error
    table = table.drop_columns([name for name in table.column_names if name.startswith("__index_level_")])
    return Source.holding(name, flatten_structs(table))


def _with_encoded_arrays(frame: Any) -> Any:
    if isinstance(frame, Mapping):
        return {name: _as_column(cells) for name, cells in frame.items()}
    if hasattr(frame, "select_dtypes"):
        frame = frame.copy(deep=False)
        for name, cells in frame.loc[:, frame.dtypes == "object"].items():
            frame[name] = np.fromiter(encode_arrays(cells.to_numpy()), object)
    return frame


def _as_column(cells: Any) -> Any:
    if isinstance(cells, str | bytes):
        raise ValueError(
            f"{cells!r} is one value, and not a column of them"
        )  # Arrow would split it into letters
    if isinstance(cells, np.ndarray) and cells.ndim == 2:
        return as_column(cells)
    return encode_arrays(cells) if isinstance(cells, list | np.ndarray) else cells


def read_recording(recording: Recording) -> Source:
    def stream(columns: Sequence[str]) -> Iterator[pa.Table]:
        return (table.select(columns) for table in recording.tables())

    columns = next(recording.tables()).schema
    return Source(recording.name, columns, recording.steps, stream, declared=recording.schema)


def flattened_record(
    record: Mapping[str, Any], prefix: str = "", depth: int = 1
) -> Iterator[tuple[str, Any]]:
    """`{"obs": {"x": 1}}` gives `obs_x`."""
    if depth > DEEPEST_NESTING:
        raise RecursionError
    for key, value in record.items():
        if isinstance(value, dict):
            yield from flattened_record(value, f"{prefix}{key}_", depth + 1)
        else:
            yield f"{prefix}{key}", value


def column_of(values: list[Any]) -> pa.Array:
    """Keep a column of one type as it is. Mixed types become text, to be read as a CSV's cells are."""
    kinds = {type(value) for value in values} - {type(None)}
    if not kinds & {list, tuple, set} and (len(kinds) <= 1 or kinds == {int, float}):
        try:
            return pa.array(values)
        except (pa.ArrowInvalid, OverflowError):
            pass
    texts = [one if one is None or isinstance(one, str) else json.dumps(one, default=repr) for one in values]
    return pa.array(texts, pa.string())


def flatten_structs(table: pa.Table) -> pa.Table:
    """Give each member of a struct its own column, and pictures one type."""
    if all(pa.types.is_primitive(kind) or pa.types.is_string(kind) for kind in table.schema.types):
        return table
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
    return pa.chunked_array([pa.array(encode_arrays(tensors), pa.large_binary())])
