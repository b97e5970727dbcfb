"""Nested records and structs as plain columns."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa

from playprint.formats.ingest.frame_decoding import encode_arrays
from playprint.recordings.frames import is_picture

DEEPEST_NESTING = 32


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
