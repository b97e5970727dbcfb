"""A matrix of distances as an order, as a map, and as a test of transitivity."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr

from playprint.comparison.pairs import unlikeness
from playprint.comparison.results import Comparison
from playprint.insights.embeddings import widest_directions
from playprint.support.arrays import Flags, Floats, Ints
from playprint.support.statistics import SIGNIFICANCE_LEVEL

MOST_IN_TRIANGLES = 300
MOST_OPTIMALLY_ORDERED = 200


class TriangleCheck(NamedTuple):
    failed: int
    checked: int


class TransitivityCheck(NamedTuple):
    """`example` names A, B and C of one failed case, and is empty if there is none."""

    failed: int
    checked: int
    example: list[str]


@dataclass(frozen=True)
class DistanceMap:
    """Every matrix here is symmetric, with shape (players, players)."""

    comparison: Comparison

    @cached_property
    def distances(self) -> Floats:
        """Two players who share no state count as far apart as the furthest pair."""
        values = unlikeness(self.comparison)
        filled = np.nan_to_num(values, nan=float(np.nanmax(values, initial=0)))
        np.fill_diagonal(filled, 0)
        return np.asarray(filled)

    @cached_property
    def distances_to_others(self) -> Floats:
        """The distances with an infinite diagonal, so that nobody is their own nearest."""
        return self.distances + np.diag(np.full(len(self.distances), np.inf))

    @cached_property
    def is_different(self) -> Flags:
        return np.asarray(self._p_adjusted < SIGNIFICANCE_LEVEL)

    @cached_property
    def is_alike(self) -> Flags:
        """Tested, and not significantly different. An untested pair is neither alike nor different."""
        return np.asarray(self._p_adjusted >= SIGNIFICANCE_LEVEL)

    @property
    def _p_adjusted(self) -> Floats:
        return np.asarray(np.fmin(self.comparison.p_adjusted, self.comparison.p_adjusted.T))

    @cached_property
    def order(self) -> Ints:
        """The players in the order of the leaves of an average-linkage dendrogram, shape (players,)."""
        count = len(self.distances)
        if count < 3:
            return np.arange(count)
        tree = linkage(
            squareform(self.distances), "average", optimal_ordering=count <= MOST_OPTIMALLY_ORDERED
        )
        return np.asarray(leaves_list(tree))

    @cached_property
    def coordinates(self) -> Floats:
        """Classical multidimensional scaling (Torgerson, 1952), shape (players, 2).

        These are the two leading eigenvectors of the doubly centred matrix -(d - c)^2 / 2, each scaled by the
        root of its eigenvalue. Sampling noise adds about the same to every distance d, so c, which is 90% of the
        smallest distance, is taken off first.
        """
        offset = 0.0
        if len(self.distances) > 2:
            offset = 0.9 * squareform(self.distances).min(initial=np.inf)
        reduced = np.maximum(self.distances - offset, 0)
        leading = widest_directions(-(reduced**2) / 2, 2)
        return np.pad(leading, [(0, 0), (0, 1)])[:, :2]  # one player has only one eigenvector

    def rank_correlation(self) -> float | None:
        """Return Spearman's correlation between the distances on the map and the true ones, if both vary."""
        true, drawn = squareform(self.distances), pdist(self.coordinates)
        if len(true) > 1 and np.ptp(true) and np.ptp(drawn):
            return float(spearmanr(true, drawn).statistic)
        return None

    def check_triangles(self) -> TriangleCheck:
        """Count the triples in which d(a, c) > d(a, b) + d(b, c), among at most `MOST_IN_TRIANGLES` players."""
        kept = np.unique(np.linspace(0, len(self.distances) - 1, MOST_IN_TRIANGLES).round().astype(int))
        distances = self.distances[np.ix_(kept, kept)]
        failed = 0
        for to_middle in distances:
            detours = to_middle[:, None] + to_middle
            failed += int((distances > (1 + 1e-9) * detours).sum()) // 2
        count = len(kept)
        return TriangleCheck(failed, checked=count * (count - 1) * (count - 2) // 6)

    def check_transitivity(self) -> TransitivityCheck:
        """Of the cases where A is like B, B is like C, and A and C were tested, count those where they differ."""
        links = self.is_alike.astype(np.float32)
        cases = np.triu(links @ links, 1) * (self.is_different | self.is_alike)
        failures = cases * self.is_different
        example = []
        if failures.any():
            first, last = np.argwhere(failures)[0]
            middle = np.argmax(self.is_alike[first] & self.is_alike[last])
            example = [self.comparison.players[player] for player in (first, middle, last)]
        return TransitivityCheck(int(failures.sum()), int(cases.sum()), example)
