"""Change points in a sequence of blocks of play: by the Viterbi algorithm, or by circular binary segmentation."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from playprint.support.arrays import Flags, Floats, Ints, first_rows
from playprint.support.compiled import kernel

SHORTEST_SEGMENT = 3  # blocks
# A cut is made if p = (1 + exceedances) / (1 + permutations) is at most 5 / 201, about 0.025.
PERMUTATIONS = 200
MOST_EXCEEDANCES = 4
LEAST_Z = 3.5  # between two styles, in standard errors
# The median of |x - y| is 0.95 standard deviations, for independent normal x and y.
MEDIAN_DIFFERENCE_TO_DEVIATION = 1.05


def best_path(scores: Floats, costs: Floats) -> Ints:
    """Return each block's label on the best path, shape (blocks,), by the Viterbi algorithm (Viterbi, 1967).

    The path y maximises sum_i scores[i, y[i]] - sum_i costs[i] * (y[i] != y[i - 1]).

    Args:
        scores: Shape (blocks, labels).
        costs: Of changing the label on entering each block, shape (blocks,). None is negative.
    """
    total = scores[0].copy()
    came_from = np.zeros(scores.shape, np.int32)
    for block in range(1, len(scores)):
        switched = total.max() - costs[block]
        came_from[block] = np.where(total >= switched, np.arange(len(total)), total.argmax())
        total = np.maximum(total, switched) + scores[block]
    path = [int(total.argmax())]
    for block in range(len(scores) - 1, 0, -1):
        path.append(came_from[block, path[-1]])
    return np.array(path[::-1])


def label_styles(gram: Floats, is_break: Flags, random: np.random.Generator) -> Ints:
    """Segment the blocks, and merge the segments into styles. The kernel is the cosine of the blocks' embeddings.

    Args:
        gram: The inner products of the embeddings, shape (blocks, blocks).
        is_break: The blocks that are known to start a segment, shape (blocks,).

    Returns:
        Each block's style, shape (blocks,). Styles are numbered from 0 in the order in which they appear.
    """
    norms = np.sqrt(gram.diagonal()) + 1e-9
    cosines = (gram / norms / norms[:, None]).astype(float)
    edges = np.union1d(np.flatnonzero(is_break), [0, len(is_break)])
    starts = [
        start for first, end in pairwise(edges) for start in _segment_starts(cosines, first, end, random)
    ]
    segment = np.searchsorted(starts, np.arange(len(is_break)), side="right") - 1
    style = _merge_segments(_u_centred(cosines), segment)
    order_of_appearance = np.argsort(np.argsort(first_rows(style)))
    return order_of_appearance[np.unique(style, return_inverse=True)[1]]


def _u_centred(similarity: Floats) -> Floats:
    """Centre a matrix of shape (n, n) without its diagonal, which is mostly noise (Székely and Rizzo, 2014).

    Off the diagonal, centred[i, j] = k[i, j] - (row[i] + row[j]) / (n - 2) + total / ((n - 1) (n - 2)), where the
    sums of the rows and their total leave out the diagonal. On it, centred is 0.
    """
    count = len(similarity)
    off_diagonal = similarity - np.diag(similarity.diagonal())
    means = off_diagonal.sum(axis=0) / max(count - 2, 1)
    centred = off_diagonal - means - means[:, None] + means.sum() / max(count - 1, 1)
    np.fill_diagonal(centred, 0)
    return np.asarray(centred)


def _segment_starts(similarity: Floats, first: int, end: int, random: np.random.Generator) -> Iterator[int]:
    """Circular binary segmentation (Olshen et al., 2004) of the blocks from `first` up to `end`."""
    inner = _significant_interval(similarity[first:end, first:end], random)
    if inner is None:
        yield first
        return
    for begin, stop in pairwise(np.unique([first, *(first + inner), end])):
        yield from _segment_starts(similarity, begin, stop, random)


def _significant_interval(similarity: Floats, random: np.random.Generator) -> Ints | None:
    """Return the start and end of the interval that stands out most, if it passes a permutation test of the blocks."""
    count = len(similarity)
    if count < 2 * SHORTEST_SEGMENT:
        return None
    centred = _u_centred(similarity)
    sums, interval = np.zeros((count + 1, count + 1)), np.zeros(2, np.int64)
    observed = _scan_statistic(centred, np.arange(count), sums, interval)
    exceedances, unused = 0, np.zeros_like(interval)
    for _ in range(PERMUTATIONS):
        if _scan_statistic(centred, random.permutation(count), sums, unused) >= observed - 1e-9:
            exceedances += 1
        if exceedances > MOST_EXCEEDANCES:
            return None
    return interval


def _merge_segments(similarity: Floats, segment: Ints) -> Ints:
    """Merge segments agglomeratively, until every two styles differ by `LEAST_Z` standard errors.

    Two styles of m and n blocks differ by the unbiased squared maximum mean discrepancy (Gretton et al., 2012): the
    mean similarity within the one, plus that within the other, less twice that between them. If they are one style,
    its standard error is about sqrt(2) * noise * (1 / m + 1 / n), where noise is that of a single similarity.

    Args:
        similarity: Shape (blocks, blocks), with a diagonal of 0.
        segment: Each block's segment, numbered from 0, shape (blocks,).

    Returns:
        Each block's style, shape (blocks,).
    """
    style = np.arange(segment.max() + 1)
    if len(style) == 1:
        return segment
    members = np.eye(len(style))[segment]
    sums, sizes = members.T @ similarity @ members, members.sum(axis=0)
    # Neighbours mostly share a style, so what varies between them is noise.
    noise = np.median(np.abs(np.diff(similarity, axis=0))) * MEDIAN_DIFFERENCE_TO_DEVIATION + 1e-9
    while len(sizes) > 1:
        within = sums.diagonal() / np.maximum(sizes * (sizes - 1), 1)
        discrepancy = within + within[:, None] - 2 * sums / sizes / sizes[:, None]
        z = discrepancy / (np.sqrt(2) * noise * (1 / sizes + 1 / sizes[:, None]))
        np.fill_diagonal(z, np.inf)
        # Of the pairs that may be merged, the nearest are the safest.
        mergeable = np.where(z < LEAST_Z, discrepancy, np.inf)
        if np.isinf(mergeable).all():
            break
        kept, gone = np.sort(np.unravel_index(mergeable.argmin(), mergeable.shape))
        style = np.where(style == gone, kept, style - (style > gone))
        sums[kept] += sums[gone]
        sums[:, kept] += sums[:, gone]
        sizes[kept] += sizes[gone]
        sums, sizes = np.delete(np.delete(sums, gone, 0), gone, 1), np.delete(sizes, gone)
    return style[segment]


@kernel
def _scan_statistic(centred: Floats, order: Ints, sums: Floats, interval: Ints) -> float:
    """Return the maximum over intervals of sum(centred[i, j] for i, j inside) / sqrt(m (m - 1) (n - m) (n - m - 1)).

    The interval has m of the n blocks. The divisor gives all sizes the same variance under permutation.

    Args:
        centred: From `_u_centred`, shape (n, n).
        order: In which to take the blocks, shape (n,).
        sums: Room for the summed-area table, shape (n + 1, n + 1), with 0 in its first row and column.
        interval: Receives the best interval's start and end, shape (2,).
    """
    count, best = len(order), -np.inf
    for row in range(count):
        running = 0.0
        for column in range(count):
            running += centred[order[row], order[column]]
            sums[row + 1, column + 1] = sums[row, column + 1] + running
    for begin in range(count):
        if 0 < begin < SHORTEST_SEGMENT:
            continue
        for end in range(begin + SHORTEST_SEGMENT, count + 1):
            size = end - begin
            if 0 < count - end < SHORTEST_SEGMENT or size == count:
                continue
            inside = sums[end, end] - 2 * sums[begin, end] + sums[begin, begin]
            statistic = inside / np.sqrt(size * (size - 1.0) * (count - size) * (count - size - 1.0))
            if statistic > best:
                best, interval[0], interval[1] = statistic, begin, end
    return best
