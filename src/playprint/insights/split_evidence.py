"""Whether a split of one player's blocks into two sides shows two styles.

The split was chosen to look good, so its evidence is -log p less the nats that it takes to say which split it is.
That is Bonferroni's correction, with more weight on the splits that have few changes.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.special import fdtrc, gammaln

from playprint.insights.block_similarity import Similarity, cosines
from playprint.support.arrays import Flags, Floats, Ints, changes, first_rows, group_numbers, run_numbers

# The least evidence, in nats.
LEAST_IN_A_LONE_VISIT = 1.25  # several visits have three tests, among which the false alarms are shared
LEAST_WITHIN_VISITS = 2.5
LEAST_BETWEEN_VISITS = 3.5
LEAST_AMONG_SITTINGS = 1.5
LEAST_WITHOUT_MOODS = 3.0

FEWEST_STRETCHES = 6
LARGEST_MOOD = 0.6  # as a `Similarity.effect`
DIMENSIONS = 4  # that the noise is taken to have. Most has more, and so a lighter tail.
CARRY_OVER_INFLATION = 3
FEWEST_FREE_PAIRS = 8  # counting each both ways
CENTRING_ROUNDS = 12
MOST_CENTRED_EXACTLY = 60


@dataclass(frozen=True)
class Contrast:
    """A kernel two-sample test (Gretton et al., 2012) that compares items only with others of their group.

    Attributes:
        kernel, are_apart: Shape (items, items). Only the pairs that are apart are used.
        group: Numbered from 0, shape (items,).
        follows: The items that go on from the one before, and so may share its noise. Shape (items,).
    """

    kernel: Floats
    are_apart: Flags
    group: Ints
    follows: Flags

    @cached_property
    def centred(self) -> Floats:
        return self._centre(self.kernel)

    def surprise(self, side: Ints, inflation: float = 0, freedom_each: float = DIMENSIONS) -> float:
        """Return -log p of the regression of the centred kernel on c c', where c is the side less its group's mean.

        Args:
            inflation: Of the standard error, as a share, beside what the residuals' autocorrelation shows.
            freedom_each: The degrees of freedom that each item gives to the estimate of the noise.
        """
        contrast = side - (self._means @ side)[self.group]
        pattern = np.outer(contrast, contrast) * self.are_apart
        if len(side) <= MOST_CENTRED_EXACTLY:
            pattern = self._centre(pattern)
        weight = (pattern**2).sum()
        if weight < 1e-3:
            return 0.0
        slope = (self.centred * pattern).sum() / weight
        residuals = self.centred - slope * pattern
        later = np.flatnonzero(self.follows)
        autocorrelation = max(
            (residuals[later] * residuals[later - 1]).sum() / ((residuals**2).sum() + 1e-12), 0
        )
        error = (
            np.sqrt(2 * self._noise(residuals**2, pattern**2))
            / weight
            * (1 + 2 * autocorrelation + inflation)
        )
        free_items = len(side) - self._means.shape[0]
        ratio = 1 + max(slope, 0) / error * np.sqrt(2 / DIMENSIONS)
        return float(-np.log(max(fdtrc(DIMENSIONS, freedom_each * free_items, ratio), 1e-300)))

    def _noise(self, squares: Floats, weights: Floats) -> float:
        """Return the weighted sum of the pairs' variances.

        Items of one group meet the same situations, so their pairs vary more, and have a variance of their own.
        """
        is_together, free = self.group == self.group[:, None], np.bincount(self.group) - 1
        pairs = np.bincount(self.group, (is_together & self.are_apart).sum(axis=1))
        free_pairs = np.maximum(pairs - 2 * (free + 1), 0).sum(), free.sum() ** 2 - free @ free
        if sum(free_pairs) < FEWEST_FREE_PAIRS:
            return np.inf
        total, overall = 1e-12, squares.sum() / (sum(free_pairs) - 2)
        for kind, freedom in zip((is_together, ~is_together), free_pairs, strict=True):
            variance = squares[kind].sum() / (freedom - 2) if freedom >= FEWEST_FREE_PAIRS else overall
            total += weights[kind].sum() * variance
        return total

    @cached_property
    def _means(self) -> csr_array:
        shares = 1 / np.bincount(self.group)[self.group]
        return csr_array((shares, (self.group, np.arange(len(shares)))))

    def _centre(self, matrix: Floats) -> Floats:
        """U-centring (Székely and Rizzo, 2014) within groups and without neighbours, by alternating projections."""
        centred = matrix.astype(float) * self.are_apart
        for _ in range(CENTRING_ROUNDS):
            centred -= (self._means @ centred)[self.group]
            centred -= (self._means @ centred.T)[self.group].T
            centred *= self.are_apart
        return np.asarray(centred)


class SplitTest:
    """Tests splits of some blocks with one kernel. A `side` is 0 or 1 for each block.

    The `allowance` is the share of the usual false alarms that these blocks may have.
    """

    def __init__(self, similarity: Similarity, kernel: Floats, allowance: float) -> None:
        self.similarity, self.kernel, self.allowance = similarity, kernel, allowance
        self.opens_visit = changes(similarity.visit)
        self.within_levels, self.within_visits = (
            Contrast(kernel, similarity.are_apart, group_numbers(group), ~self.opens_visit)
            for group in (similarity.level, similarity.visit)
        )
        self.inflation = CARRY_OVER_INFLATION * max(float(similarity.carry_over.mean()), 0)

    def evidence(self, side: Ints) -> float:
        """That the sides differ at all on the same levels, in nats."""
        return (
            self.within_levels.surprise(side, self.inflation)
            - sum(self._costs(side))
            + float(np.log(self.allowance))
        )

    def holds(self, side: Ints) -> bool:
        """A change within a visit needs only to be real. Between visits, it must also be more than a mood."""
        within, between = self._costs(side)
        if self.opens_visit.sum() == 1:
            return self.evidence(side) > LEAST_IN_A_LONE_VISIT
        inside = self.within_visits.surprise(side, self.inflation) - within + np.log(self.allowance)
        if within and inside > LEAST_WITHIN_VISITS:
            return True
        return self.evidence(side) > LEAST_BETWEEN_VISITS and (
            self._surprise_among_sittings(side) - within - between > LEAST_AMONG_SITTINGS
            or self._surprise_without_moods(side) - within - between > LEAST_WITHOUT_MOODS
            or self.similarity.effect(side) > LARGEST_MOOD
        )

    def _surprise_among_sittings(self, side: Ints) -> float:
        """Whether the styles recur. With each stretch of one side in one sitting as an item, moods are noise."""
        similarity = self.similarity
        stretch = run_numbers(similarity.sitting, similarity.level, side)
        first, members = first_rows(stretch), np.eye(stretch[-1] + 1)[stretch]
        sitting, level = similarity.sitting[first], group_numbers(similarity.level[first])
        if len(first) - level.max() < FEWEST_STRETCHES:
            return 0.0
        kernel = cosines(members.T @ self.kernel @ members)
        contrast = Contrast(kernel, sitting != sitting[:, None], level, np.zeros(len(first), bool))
        return contrast.surprise(side[first], freedom_each=1)

    def _surprise_without_moods(self, side: Ints) -> float:
        """Whether the sides differ in what they choose where, in the view that shows it best."""
        surprises = [contrast.surprise(side, self.inflation) for contrast in self._without_moods]
        return float(max(surprises) - np.log(len(surprises))) if surprises else 0.0

    @cached_property
    def _without_moods(self) -> list[Contrast]:
        grams = self.similarity.grams_without_moods
        return [replace(self.within_levels, kernel=cosines(gram)) for gram in grams]

    def _costs(self, side: Ints) -> tuple[float, float]:
        """Return the nats that it takes to say where the side changes: within visits, and between them."""
        switches, is_border = np.diff(side) != 0, self.opens_visit[1:]
        inside, between = switches[~is_border], switches[is_border]
        if_few = (
            _log_choices(between) + np.log1p(min(between.sum(), (~between).sum())) + np.log(2) * between.any()
        )
        return _log_choices(inside) + np.log(2) * inside.sum(), min(if_few, np.log(2) * len(between))


def _log_choices(is_chosen: Flags) -> float:
    """The logarithm of the binomial coefficient."""
    count, chosen = len(is_chosen), is_chosen.sum()
    return float(gammaln(count + 1) - gammaln(chosen + 1) - gammaln(count - chosen + 1))
