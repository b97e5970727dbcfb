"""Breaks in a sequence of blocks of play."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from playprint.support.arrays import Flags, Floats, Ints, first_rows
from playprint.support.compiled import kernel

SHORTEST = 3  # blocks in a segment
SHUFFLES, MOST_STRONGER = 200, 4
LEAST_CONTRAST = 3.5  # between two styles, in standard errors


def best_path(scores: Floats, costs: Floats) -> Ints:
    """Return each block's label on the path of highest score. `costs[i]` is paid to change it on entering block i."""
    total, came_from = scores[0].copy(), np.zeros(scores.shape, np.int32)
    for block in range(1, len(scores)):
        switched = total.max() - costs[block]
        came_from[block] = np.where(total >= switched, np.arange(len(total)), total.argmax())
        total = np.maximum(total, switched) + scores[block]
    path = [int(total.argmax())]
    for block in range(len(scores) - 1, 0, -1):
        path.append(came_from[block, path[-1]])
    return np.array(path[::-1])


def styles(products: Floats, opens: Flags, random: np.random.Generator) -> Ints:
    """Return each block's style, from the products of their playprints. `opens` marks known breaks."""
    lengths = np.sqrt(products.diagonal()) + 1e-9
    likeness = (products / lengths / lengths[:, None]).astype(float)
    edges = np.union1d(np.flatnonzero(opens), [0, len(opens)])
    starts = [start for first, end in pairwise(edges) for start in _starts(likeness, first, end, random)]
    segment = np.searchsorted(starts, np.arange(len(opens)), side="right") - 1
    style = _merged(_without_self(likeness), segment)
    return np.argsort(np.argsort(first_rows(style)))[np.unique(style, return_inverse=True)[1]]


def _without_self(likeness: Floats) -> Floats:
    """Centre, and leave out each block's likeness to itself, which is mostly its noise."""
    count, others = len(likeness), likeness - np.diag(likeness.diagonal())
    means = others.sum(axis=0) / max(count - 2, 1)
    centred = others - means - means[:, None] + means.sum() / max(count - 1, 1)
    np.fill_diagonal(centred, 0)
    return np.asarray(centred)


def _starts(likeness: Floats, first: int, end: int, random: np.random.Generator) -> Iterator[int]:
    """Circular binary segmentation (Olshen et al., 2004): cut out a stretch that stands out more than by chance."""
    if end - first >= 2 * SHORTEST:
        own, found, stronger = _without_self(likeness[first:end, first:end]), np.zeros(2, np.int64), 0
        sums = np.zeros((len(own) + 1, len(own) + 1))
        strength = _strongest(own, np.arange(len(own)), sums, found)
        edges = np.unique([first, *(first + found), end])
        for _ in range(SHUFFLES):
            stronger += _strongest(own, random.permutation(len(own)), sums, found) >= strength - 1e-9
            if stronger > MOST_STRONGER:
                break
        else:
            for begin, stop in pairwise(edges):
                yield from _starts(likeness, begin, stop, random)
            return
    yield first


def _merged(likeness: Floats, segment: Ints) -> Ints:
    """Join the two styles that differ least, until all that are left differ clearly."""
    members = np.eye(segment.max() + 1)[segment]
    sums, sizes, style = members.T @ likeness @ members, members.sum(axis=0), np.arange(segment.max() + 1)
    # Neighbours mostly share a style, so what varies between them is noise.
    noise = np.median(np.abs(np.diff(likeness, axis=0))) * 1.05 + 1e-9 if len(likeness) > 1 else 1
    while len(sizes) > 1:
        within = sums.diagonal() / np.maximum(sizes * (sizes - 1), 1)
        gaps = within + within[:, None] - 2 * sums / sizes / sizes[:, None]
        contrast = gaps / (np.sqrt(2) * noise * (1 / sizes + 1 / sizes[:, None])) + np.diag(
            np.full(len(sizes), np.inf)
        )
        # Of the pairs that may be joined, the nearest are the safest.
        joinable = np.where(contrast < LEAST_CONTRAST, gaps, np.inf)
        if np.isinf(joinable).all():
            break
        kept, gone = np.sort(np.unravel_index(joinable.argmin(), joinable.shape))
        style = np.where(style == gone, kept, style - (style > gone))
        sums[kept] += sums[gone]
        sums[:, kept] += sums[:, gone]
        sizes[kept] += sizes[gone]
        sums, sizes = np.delete(np.delete(sums, gone, 0), gone, 1), np.delete(sizes, gone)
    return style[segment]


@kernel
def _strongest(likeness: Floats, order: Ints, sums: Floats, found: Ints) -> float:
    """Return how much more alike the blocks of the most distinct stretch are than chance; and fill in its ends."""
    count, best = len(order), -np.inf
    for row in range(count):
        running = 0.0
        for column in range(count):
            running += likeness[order[row], order[column]]
            sums[row + 1, column + 1] = sums[row, column + 1] + running
    for begin in range(count):
        for end in range(begin + SHORTEST, count + 1):
            size = end - begin
            if (
                (begin == 0 or begin >= SHORTEST)
                and (end == count or end <= count - SHORTEST)
                and size < count
            ):
                inside = sums[end, end] - 2 * sums[begin, end] + sums[begin, begin]
                strength = inside / np.sqrt(size * (size - 1.0) * (count - size) * (count - size - 1.0))
                if strength > best:
                    best, found[0], found[1] = strength, begin, end
    return best
