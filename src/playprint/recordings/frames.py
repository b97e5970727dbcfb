"""Frames as cells of a table. Each cell is a `.npy` file of (height, width, channels) bytes.

That is lossless, says its own shape, and opens with `numpy.load`. Parquet's compression does the rest.
"""

import io
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from playprint.support.arrays import Array

Shape = tuple[int, int, int]

CELL_TYPE = pa.large_binary()
STACK = 4  # frames in one observation: they are stored once, and stacked on reading
LARGEST_SIDE = 4096
SMALLEST_SIDE_OF_A_GRID = 24  # smaller grids of numbers are read as vectors


def is_picture(shape: Sequence[int]) -> bool:
    return sum(side >= SMALLEST_SIDE_OF_A_GRID for side in shape) >= 2


def header(shape: Shape) -> bytes:
    text = io.BytesIO()
    np.lib.format.write_array_header_1_0(text, {"descr": "|u1", "fortran_order": False, "shape": shape})
    return text.getvalue()


def shape_of(cell: bytes) -> Shape:
    height, width, channels = np.load(io.BytesIO(cell)).shape
    return height, width, channels


def to_cells(frames: Array) -> pa.Array:
    """`frames` has shape (steps, height, width, channels)."""
    start = np.frombuffer(header(frames.shape[1:]), np.uint8)
    rows = np.hstack([np.tile(start, (len(frames), 1)), frames.reshape(len(frames), -1)])
    ends = np.arange(len(rows) + 1, dtype=np.int64) * rows.shape[1]
    return pa.Array.from_buffers(CELL_TYPE, len(rows), [None, pa.py_buffer(ends), pa.py_buffer(rows)])


def to_frames(cells: pa.Array, shape: Shape) -> Array:
    """Return a read-only view of the cells where possible. An empty cell is a black frame."""
    start, pixels = len(header(shape)), int(np.prod(shape))
    if cells.null_count:
        cells = cells.fill_null(bytes(start + pixels))
    _, ends, data = cells.buffers()
    first = int(np.frombuffer(ends, np.int64)[cells.offset])
    rows = np.frombuffer(data, np.uint8, len(cells) * (start + pixels), first)
    return rows.reshape(len(cells), start + pixels)[:, start:].reshape(len(cells), *shape)
