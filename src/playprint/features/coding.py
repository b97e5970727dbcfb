"""Turning one field's values into a few codes."""

from statistics import NormalDist

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from playprint.support.arrays import Array, Floats, Hashes, Ints


class Vocabulary(msgspec.Struct, frozen=True):
    """The commonest values, numbered from the commonest. Any other value has the last code."""

    values: Hashes

    @classmethod
    def fit(cls, hashes: Hashes, most: int, least_count: int = 1) -> "Vocabulary":
        values, counts = np.unique(hashes, return_counts=True)
        order = np.argsort(-counts, kind="stable")[:most]
        return cls(values[order[counts[order] >= least_count]])

    @property
    def size(self) -> int:
        return len(self.values) + 1

    def encode(self, hashes: Hashes) -> Ints:
        places = pc.index_in(pa.array(hashes, pa.uint64()), pa.array(self.values, pa.uint64()))
        return np.asarray(places.fill_null(len(self.values)), np.int64)


class Ranks(msgspec.Struct, frozen=True):
    """A number's rank among those seen, from 1 to 255, so that neither units nor outliers matter.

    An empty cell is 0.
    """

    edges: Floats

    @classmethod
    def fit(cls, numbers: Floats) -> "Ranks":
        finite = numbers[np.isfinite(numbers)]
        values = np.unique(finite)
        if len(values) > 252:
            values = np.unique(np.quantile(finite, np.linspace(0, 1, 252), method="inverted_cdf"))
        middles = values[:-1] / 2 + values[1:] / 2
        return cls(np.concatenate([[np.finfo(float).min], middles, [np.inf]]))

    def encode(self, numbers: Floats) -> Array:
        ranks = np.searchsorted(self.edges, numbers, side="right") + 1
        return np.where(np.isnan(numbers), 0, np.minimum(ranks, 255)).astype(np.uint8)


class NormalScores(msgspec.Struct, frozen=True):
    """The rank-based inverse normal transform, under which outliers lose their pull.

    A value's score is the normal quantile of its mid-rank, scaled to a variance of 1, and is linear between the knots.
    """

    knots: Floats
    scores: Floats

    @classmethod
    def fit(cls, numbers: Floats) -> "NormalScores":
        ordered = np.sort(numbers)
        knots = np.unique(np.quantile(ordered, np.linspace(0, 1, 257), method="inverted_cdf"))
        below, up_to = np.searchsorted(ordered, knots), np.searchsorted(ordered, knots, side="right")
        scores = np.array([NormalDist().inv_cdf(share) for share in (below + up_to) / (2 * len(ordered))])
        return cls(knots, scores / (np.interp(ordered, knots, scores).std() or 1))

    def encode(self, numbers: Floats) -> Floats:
        return np.interp(numbers, self.knots, self.scores)


class Bins(msgspec.Struct, frozen=True):
    """About equally likely ranges, and a bin of its own for each value that keeps recurring.

    Real controls are spiky: a stick rests at 0, and bets are round sums.
    """

    spikes: Floats
    edges: Floats

    @classmethod
    def fit(cls, numbers: Floats, count: int) -> "Bins":
        values, counts = np.unique(numbers, return_counts=True)
        is_spike = counts >= max(10, len(numbers) / (3 * count))
        rest = np.repeat(values[~is_spike], counts[~is_spike])
        ranges = int(np.ceil(count * len(rest) / max(len(numbers), 1)))
        edges = (
            np.quantile(rest, np.arange(1, ranges) / ranges, method="inverted_cdf")
            if ranges > 1
            else rest[:0]
        )
        return cls(values[is_spike], np.unique(edges))

    @property
    def size(self) -> int:
        return len(self.spikes) + len(self.edges) + 1

    @property
    def order(self) -> Ints:
        """The codes, from the lowest values to the highest."""
        return np.argsort(np.concatenate([self.spikes, [-np.inf], self.edges]), kind="stable")

    def encode(self, numbers: Floats) -> Ints:
        spike = _positions(self.spikes, numbers)
        return np.where(spike < len(self.spikes), spike, spike + np.searchsorted(self.edges, numbers))


def one_hot(codes: Ints, count: int) -> Array:
    """Return shape (steps, count). Codes from `count` up, and negative ones, give a row of zeros."""
    return np.asarray(codes[:, None] == np.arange(count)).view(np.uint8)


def side_by_side(columns: list[Array], steps: int) -> Array:
    """Return the columns as one uint8 matrix, which may have no columns at all."""
    return np.column_stack([np.empty((steps, 0), np.uint8), *columns]).astype(np.uint8, copy=False)


def _positions(listed: Array, values: Array) -> Ints:
    """Return where each value stands in `listed`, or len(listed) where it does not."""
    if not len(listed):
        return np.zeros(len(values), dtype=np.int64)
    order = np.argsort(listed)
    found = order[np.minimum(np.searchsorted(listed[order], values), len(listed) - 1)]
    return np.where(listed[found] == values, found, len(listed))
