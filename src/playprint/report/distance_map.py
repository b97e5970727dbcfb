"""A matrix of separations as an order, as a map, and as a test of transitivity."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr

from playprint.comparison.results import ALIKE, DIFFERENT, UNDECIDED, Comparison
from playprint.insights.separation.coordinates import filled, widest_directions
from playprint.insights.separation.ranking import is_vague, ranking_values
from playprint.support.arrays import Flags, Floats, Ints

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
    def separation(self) -> Floats:
        """It is NaN for an undecided pair whose estimate is mostly luck, unless all are such."""
        result = self.comparison
        vague = is_vague(result.separation, result.separation_high)
        is_hidden = (vague | vague.T) & (result.verdict == UNDECIDED)
        is_all = is_hidden[np.triu_indices(len(vague), 1)].all()
        return np.where(is_hidden & ~is_all, np.nan, result.separation)

    @cached_property
    def distances(self) -> Floats:
        """The roots of the separations, which are squared distances."""
        return np.sqrt(np.maximum(filled(self.separation), 0))

    @cached_property
    def nearest(self) -> Ints:
        """Each player's nearest other."""
        result = self.comparison
        ranking = ranking_values(result.separation, result.separation_low, result.separation_high)
        apart = np.nan_to_num(ranking, nan=np.finfo(float).max)
        np.fill_diagonal(apart, np.inf)
        return np.asarray(apart.argmin(axis=1))

    @cached_property
    def is_different(self) -> Flags:
        return np.asarray(self.comparison.verdict == DIFFERENT)

    @cached_property
    def is_alike(self) -> Flags:
        """Nobody counts as alike with themselves."""
        return np.asarray((self.comparison.verdict == ALIKE) & ~np.eye(len(self.is_different), dtype=bool))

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
        """Classical multidimensional scaling, shape (players, 2)."""
        return widest_directions(filled(self.separation), 2)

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
        """Of the cases where A is like B, B is like C, and A and C are decided, count those where they differ."""
        links = self.is_alike.astype(np.float32)
        cases = np.triu(links @ links, 1) * (self.is_different | self.is_alike)
        failures = cases * self.is_different
        example = []
        if failures.any():
            first, last = np.argwhere(failures)[0]
            middle = np.argmax(self.is_alike[first] & self.is_alike[last])
            example = [self.comparison.players[player] for player in (first, middle, last)]
        return TransitivityCheck(int(failures.sum()), int(cases.sum()), example)
