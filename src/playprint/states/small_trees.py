"""A tree of a few leaves for each group of steps.

Cross-validation grows these again in every fold. Their features are bytes, so a histogram finds the best split far
sooner than scikit-learn's sorting does.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from playprint.states.forest import ROWS_PER_TREE, Forest
from playprint.support.arrays import Array, Floats, Ints
from playprint.support.compiled import kernel

LEAST_LEAF_STEPS = 50


class _Split(NamedTuple):
    gain: float  # in nats, over all of the leaf's steps
    feature: int
    threshold: int


def forest_by_group(features: Array, target: Ints, group: Ints, trees: int, leaves: int) -> Forest:
    """Grow a tree on each of the groups that most often leave code 0. A target or a group of -1 is passed over."""
    usable = np.flatnonzero((target >= 0) & (group >= 0))
    group, features = group[usable], np.ascontiguousarray(features)
    events = np.bincount(group, target[usable] > 0)
    roots: list[int] = []
    nodes: list[list[int]] = []
    for one in np.argsort(-events, kind="stable")[: min(trees, np.count_nonzero(events))]:
        rows = usable[group == one][:ROWS_PER_TREE]
        if features.shape[1] and len(rows) >= 2 * LEAST_LEAF_STEPS:
            _grow(features, target.astype(np.int64, copy=False), rows, leaves, roots, nodes)
    if not roots:
        return Forest.stumps()
    return Forest(
        np.array(roots, np.int32), np.array(nodes, np.int32).reshape(-1, 4), len(roots) + len(nodes)
    )


def _grow(
    features: Array, target: Ints, rows: Ints, leaves: int, roots: list[int], nodes: list[list[int]]
) -> None:
    """Add one tree to `roots` and `nodes`, always splitting the leaf that loses most entropy."""
    counts = np.arange(len(rows) + 1)
    n_log_n = xlogy(counts, counts)

    def best_split(own: Ints) -> _Split:
        histogram = np.zeros((features.shape[1], 256, target[own].max() + 1), np.int32)
        totals = np.bincount(target[own])
        return _Split(*_best_split(features, target, own, totals, n_log_n, histogram))

    # Each leaf is its rows, and the list and the place in it of the link that leads there.
    roots.append(~(len(roots) + len(nodes)))
    tips = [(rows, roots, len(roots) - 1)]
    splits: list[_Split] = []
    while len(tips) < leaves:
        splits += [best_split(own) for own, *_ in tips[len(splits) :]]
        best = int(np.argmax([split.gain for split in splits]))
        if splits[best].gain <= 0:
            break
        (own, links, place), (_, feature, threshold) = tips.pop(best), splits.pop(best)
        node = [feature, threshold, links[place], ~(len(roots) + len(nodes))]
        links[place] = len(nodes)
        nodes.append(node)
        goes_left = features[own, feature] <= threshold
        tips += [(own[goes_left], node, 2), (own[~goes_left], node, 3)]


@kernel
def _best_split(
    features: Array, target: Ints, rows: Ints, totals: Ints, n_log_n: Floats, histogram: Ints
) -> tuple[float, int, int]:
    """The threshold lies halfway between two values that occur. `histogram` starts as zeros, and is overwritten."""
    columns, values, codes = histogram.shape
    for row in rows:
        for column in range(columns):
            histogram[column, features[row, column], target[row]] += 1
    unsplit = n_log_n[len(rows)]
    for code in range(codes):
        unsplit -= n_log_n[totals[code]]

    best_gain, best_column, best_threshold = 0.0, 0, 0
    for column in range(columns):
        below, last = 0, -1
        for value in range(values):
            here = 0
            for code in range(codes):
                here += histogram[column, value, code]
            if not here:
                continue
            if LEAST_LEAF_STEPS <= below <= len(rows) - LEAST_LEAF_STEPS:
                gain = unsplit - n_log_n[below] - n_log_n[len(rows) - below]
                for code in range(codes):
                    left = histogram[column, last, code]
                    gain += n_log_n[left] + n_log_n[totals[code] - left]
                if gain > best_gain + 1e-9:
                    best_gain, best_column, best_threshold = gain, column, (last + value) // 2
            if last >= 0:
                for code in range(codes):
                    histogram[column, value, code] += histogram[column, last, code]
            below, last = below + here, value
    return best_gain, best_column, best_threshold
