"""Observations that are pictures, in any of the forms that users keep them in."""

import io
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from playprint.formats.source import Source
from playprint.recordings import frames
from playprint.recordings.frames import LARGEST_SIDE, is_picture
from playprint.recordings.recording import BATCH_CELLS
from playprint.recordings.values import elements, is_vector
from playprint.support.arrays import Array

_REMEDY = "Store one frame for each step, as 8-bit PNG, JPEG, or a uint8 array of height x width x channels."


def with_frames(source: Source) -> Source:
    """Return the source with every column of pictures in the native form, each of one shape."""
    shapes = {
        field.name: shape
        for field in source.columns
        if field.name.startswith("obs_")
        and field.name not in source.frame_shapes
        and (shape := _shape(source, field))
    }
    if not shapes:
        return source

    def stream(columns: Sequence[str]) -> Iterator[pa.Table]:
        done = 0
        # Compressed frames say nothing of their size, so they are decoded a few at a time.
        size = max(
            1,
            8 * BATCH_CELLS // max(1, sum(math.prod(shapes[name]) for name in shapes.keys() & set(columns))),
        )
        for table in (
            whole.slice(start, size)
            for whole in source.stream(columns)
            for start in range(0, len(whole), size)
        ):
            for name in shapes.keys() & set(columns):
                cells = _native(source, name, table[name].combine_chunks(), shapes[name], done)
                table = table.set_column(table.column_names.index(name), name, cells)
            done += len(table)
            yield table

    columns = pa.schema([f.with_type(frames.CELL_TYPE) if f.name in shapes else f for f in source.columns])
    return replace(source, columns=columns, stream=stream, frame_shapes={**source.frame_shapes, **shapes})


def encode_arrays(cells: Any) -> Any:
    """Let a data frame hold arrays of two or more dimensions, which Arrow refuses."""
    first = next((cell for cell in cells if not _is_gap(cell)), None)
    if not isinstance(first, np.ndarray) or first.ndim < 2:
        return cells
    pack = _npy if is_picture(first.shape) else np.ravel
    return [None if _is_gap(cell) else pack(cell) for cell in cells]


def _is_gap(cell: object) -> bool:
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def _shape(source: Source, field: pa.Field) -> frames.Shape | None:
    kind = field.type
    is_grid = is_vector(kind) and is_vector(kind.value_type)
    if not (pa.types.is_binary(kind) or pa.types.is_large_binary(kind) or is_grid):
        return None
    if source.declared and (stated := source.declared.fields.get(field.name)) and stated.shape:
        return stated.shape
    done = 0
    for table in source.stream([field.name]):
        column = table[field.name].combine_chunks()
        if (row := pc.index(column.is_valid(), True).as_py()) >= 0:
            try:
                if is_grid and not is_picture(_array(column[row]).shape):
                    return None
            except ValueError:
                return None
            height, width, channels = _picture(source, field.name, column[row], done + row).shape
            return height, width, channels
        done += len(table)
    return None


def _native(source: Source, name: str, column: pa.Array, shape: frames.Shape, done: int) -> pa.Array:
    header = frames.header(shape)
    if not is_vector(column.type):
        has_size = pc.equal(pc.binary_length(column), len(header) + int(np.prod(shape)))
        if pc.all(pc.and_(has_size, pc.starts_with(column, header)), min_count=0).as_py():
            return column.cast(frames.CELL_TYPE)
    cells: list[bytes | None] = []
    for row, cell in enumerate(column, start=done):
        picture = _picture(source, name, cell, row) if cell.is_valid else None
        if picture is not None and picture.shape != shape:
            raise source.error(
                row, name, f"the frame is {picture.shape}, but earlier ones are {shape}. Resize it."
            )
        cells.append(None if picture is None else header + picture.tobytes())
    return pa.array(cells, frames.CELL_TYPE)


def _picture(source: Source, name: str, cell: pa.Scalar, row: int) -> Array:
    try:
        picture = np.atleast_3d(_array(cell))
        if picture.shape[0] <= 4 < picture.shape[-1]:
            picture = np.moveaxis(picture, 0, -1)
        _require_size(picture.shape[:2])
        if picture.ndim > 3 or picture.shape[2] > 12 or not _is_bytes(picture):
            raise ValueError(f"it is an array of {picture.dtype} and shape {picture.shape}")
    except (ValueError, OSError, EOFError, MemoryError) as error:
        raise source.error(row, name, f"the cell cannot be read as a frame: {error}. {_REMEDY}") from error
    return picture.astype(np.uint8)


def _array(cell: pa.Scalar) -> Array:
    if is_vector(cell.type):
        shape, inner = [], cell
        while is_vector(inner.type) and inner.is_valid and len(inner):
            shape.append(len(inner))
            inner = inner[0]
        return np.asarray(elements(cell.values)).reshape(shape)
    data = cell.as_py()
    if data.startswith(np.lib.format.MAGIC_PREFIX):
        return np.asarray(np.load(io.BytesIO(data), allow_pickle=False))
    from PIL import Image, UnidentifiedImageError

    try:
        with Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "WEBP", "BMP"]) as image:
            _require_size(image.size)
            if image.mode.startswith(("I", "F")):
                raise ValueError("it has more than 8 bits for each pixel")
            return np.asarray(image.convert("L" if image.mode in ("1", "L") else "RGB"))
    except UnidentifiedImageError as error:
        raise ValueError("its format is unknown") from error
    except (Image.DecompressionBombError, SyntaxError) as error:
        raise ValueError(error) from error


def _require_size(sides: Sequence[int]) -> None:
    if not all(1 <= side <= LARGEST_SIDE for side in sides):
        raise ValueError(f"its sides must be 1 to {LARGEST_SIDE} pixels")


def _is_bytes(array: Array) -> bool:
    return bool(array.dtype.kind in "iu" and array.min() >= 0 and array.max() <= 255)


def _npy(array: Array) -> bytes:
    file = io.BytesIO()
    np.save(file, array, allow_pickle=False)
    return file.getvalue()
