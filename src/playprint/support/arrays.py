"""Names for array types, and small operations on runs and groups of rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Hashes = NDArray[np.uint64]


def changes(*keys: Array) -> Flags:
    """Mark the first row, and each row at which any key differs from the row before."""
    changed = np.zeros(len(keys[0]), dtype=bool)
    changed[:1] = True
    for key in keys:
        changed[1:] |= key[1:] != key[:-1]
    return changed


def run_numbers(*keys: Array) -> Ints:
    """Number the runs of equal consecutive rows 0, 1, 2..."""
    return np.cumsum(changes(*keys)) - 1


def group_numbers(*keys: Array) -> Ints:
    """Number the distinct combinations of keys 0, 1, 2... in sorted order."""
    order = np.lexsort(keys[::-1])
    numbers = np.empty(len(order), dtype=np.int64)
    numbers[order] = run_numbers(*(key[order] for key in keys))
    return numbers


def numbered(keys: Array) -> tuple[Array, Ints]:
    """Return the distinct keys in order, and each key's place among them. Hashing beats sorting them all."""
    encoded = pa.array(keys).dictionary_encode()
    distinct = encoded.dictionary.to_numpy()
    order = np.argsort(distinct)
    return distinct[order], np.argsort(order)[encoded.indices.to_numpy()]


def sorting_order(keys: Ints) -> Ints:
    """A stable argsort of keys from 0 up. Where the row's number fits beside its key, a plain sort is quicker."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        return np.argsort(keys, kind="stable")
    return np.asarray(np.sort(keys.astype(np.int64) << bits | np.arange(len(keys))) & (2**bits - 1))


def first_rows(groups: Ints) -> Ints:
    """Return the first row of each distinct group, in sorted order of the groups."""
    return np.unique(groups, return_index=True)[1]


def sums_by(group: Ints, values: Array) -> Floats:
    """Return the sum of each group's values, for groups numbered from 0."""
    return np.bincount(group, values).astype(float, copy=False)


def offsets(lengths: Ints) -> Ints:
    """Return where each of these lengths starts when laid end to end, and then the total."""
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def spans(starts: Ints, lengths: Ints) -> Ints:
    """Return range(start, start + length) for every pair, joined."""
    edges = offsets(lengths)
    return np.arange(edges[-1]) + np.repeat(starts - edges[:-1], lengths)


def even_shares(sizes: Ints, shares: int) -> Ints:
    """Deal consecutive, indivisible items into at most `shares` groups of about equal size."""
    if shares >= len(sizes):
        return np.arange(len(sizes))
    middles = np.cumsum(sizes) - sizes / 2
    return run_numbers((middles / sizes.sum() * shares).astype(np.int64))


def rows_by_group(groups: Ints) -> Iterator[tuple[int, Ints]]:
    """Yield each distinct group with its rows, in order."""
    order = np.argsort(groups, kind="stable")
    for rows in np.split(order, np.flatnonzero(changes(groups[order])))[1:]:
        yield int(groups[rows[0]]), rows
