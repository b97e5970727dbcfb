"""A matrix of distances as an order, as a map, and as a test of transitivity."""

from dataclasses import dataclass
from functools import cached_property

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


@dataclass(frozen=True)
class DistanceMap:
    comparison: Comparison

    @cached_property
    def apart(self) -> Floats:
        """Two players who share no state count as far apart as any."""
        values = unlikeness(self.comparison)
        filled = np.nan_to_num(values, nan=float(np.nanmax(values, initial=0)))
        np.fill_diagonal(filled, 0)
        return np.asarray(filled)

    @cached_property
    def differ(self) -> Flags:
        return np.asarray(
            np.fmin(self.comparison.p_adjusted, self.comparison.p_adjusted.T) < SIGNIFICANCE_LEVEL
        )

    @cached_property
    def alike(self) -> Flags:
        """Tested, and within noise."""
        return np.asarray(
            np.fmin(self.comparison.p_adjusted, self.comparison.p_adjusted.T) >= SIGNIFICANCE_LEVEL
        )

    @cached_property
    def order(self) -> Ints:
        if len(self.apart) < 3:
            return np.arange(len(self.apart))
        return np.asarray(
            leaves_list(linkage(squareform(self.apart), "average", optimal_ordering=len(self.apart) <= 200))
        )

    @cached_property
    def places(self) -> Floats:
        """Classical scaling. Noise adds about the same to every distance, so that much is taken off."""
        floor = 0.9 * squareform(self.apart).min(initial=np.inf) if len(self.apart) > 2 else 0
        return np.pad(widest_directions(-(np.maximum(self.apart - floor, 0) ** 2) / 2, 2), [(0, 0), (0, 1)])[
            :, :2
        ]

    def faithfulness(self) -> float | None:
        """The rank correlation between distances on the map and true ones."""
        true, drawn = squareform(self.apart), pdist(self.places)
        return (
            float(spearmanr(true, drawn).statistic)
            if len(true) > 1 and np.ptp(true) and np.ptp(drawn)
            else None
        )

    def failed_triangles(self) -> tuple[int, int]:
        """Return how many have one side longer than the other two together, and how many were checked."""
        kept = np.unique(np.linspace(0, len(self.apart) - 1, MOST_IN_TRIANGLES).round().astype(int))
        apart, count = self.apart[np.ix_(kept, kept)], len(kept)
        failed = sum(int((apart > (1 + 1e-9) * (via[:, None] + via)).sum()) for via in apart) // 2
        return failed, count * (count - 1) * (count - 2) // 6

    def chains(self) -> tuple[int, int, list[str]]:
        """Of the cases where A is like B and B like C, return how many have A differ from C, all of them, and one."""
        links = self.alike.astype(np.float32)
        between = np.triu(links @ links, 1) * (self.differ | self.alike)
        example = []
        for first, last in np.argwhere(between * self.differ)[:1]:
            middle = np.argmax(self.alike[first] & self.alike[last])
            example = [self.comparison.players[one] for one in (first, middle, last)]
        return int((between * self.differ).sum()), int(between.sum()), example
