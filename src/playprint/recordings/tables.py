"""Arrays as the columns of a table."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from playprint.recordings.frames import to_cells
from playprint.recordings.player import Columns
from playprint.support.arrays import Array


def as_table(steps: Sequence[Columns], **constants: object) -> pa.Table:
    """Join steps, or stretches of them."""
    columns = {name: as_column(np.concatenate([step[name] for step in steps])) for name in steps[0]}
    length = len(next(iter(columns.values())))
    return pa.table({name: pa.repeat(value, length) for name, value in constants.items()} | columns)


def as_column(values: Array) -> pa.Array:
    """Take a value, a vector or a frame for each step."""
    if values.ndim == 4:
        return to_cells(values)
    return (
        pa.array(values)
        if values.ndim == 1
        else pa.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1])
    )
