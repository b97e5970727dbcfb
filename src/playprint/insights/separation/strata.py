"""Unbiased squared distances between the items of one stratum: one level, or all the levels together.

No piece is multiplied by itself, so sampling noise adds nothing on average. This is the two-sample U-statistic of
Chen and Qin (2010).
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from playprint.insights.separation.noise import NoiseShape, noise_shape
from playprint.insights.separation.pieces import effective_number
from playprint.insights.separation.vectors import Vectors
from playprint.support.arrays import Floats, Ints, first_rows, group_numbers, rows_by_group, sums_by

AMPLE_STEPS = 256  # on a level, past which more play there adds no weight
LEAST_NOISE_SHARE = 0.25
LEAST_LENDERS = 3
POOLED_FREEDOM = 10
LEAST_NOISE_PER_STEP = 0.1


class Distances(NamedTuple):
    """Between some items and others. All but the first have shape (rows, columns)."""

    by_aspect: Floats  # (aspects, rows, columns)
    weight: Floats  # 0 where the two cannot be compared
    noise: Floats  # what sampling added to the plain squared distance
    freedom: Floats  # of that estimate, in pieces
    concentration: Floats  # of the noise: 1 if it has one direction, and 1/k if it has k equal ones


class _Level(NamedTuple):
    """Those who played a level, with the part that it has of each one's mean."""

    places: Ints
    parts: Vectors
    shares: Floats


@dataclass(frozen=True)
class Stratum:
    """Every array has an entry for each of `items`.

    Attributes:
        own_products: The mean product of two of an item's pieces, shape (aspects, items).
        levels: Whose products with themselves are left out, where levels are compared with one another.
    """

    items: Ints
    means: Vectors
    own_products: Floats
    weight: Floats
    noise: Floats
    freedom: Floats
    shape: NoiseShape
    steps: Floats
    levels: list[_Level]

    @classmethod
    def of_level(cls, vectors: Vectors, item: Ints, steps: Ints) -> "Stratum":
        """The arguments have an entry for each cell."""
        items, place = np.unique(item, return_inverse=True)
        totals = sums_by(place, steps)
        share = steps / totals[place]
        means = vectors.summed(place, share)
        squares = means.squares()
        same_piece = np.array([sums_by(place, own * share**2) for own in vectors.squares()])
        coverage = 1 - sums_by(place, share**2)
        own_products = (squares - same_piece) / np.maximum(coverage, 1e-9)
        return cls(
            items,
            means,
            own_products,
            np.where(coverage > 1e-9, np.minimum(totals / AMPLE_STEPS, 1), 0),
            (squares - own_products).sum(axis=0),
            effective_number(place, steps) - 1,
            noise_shape(vectors.values, place),
            totals,
            [],
        )

    @classmethod
    def across_levels(cls, vectors: Vectors, item: Ints, piece: Ints, level: Ints, steps: Ints) -> "Stratum":
        """Only products between different levels count, once each level's own mean is taken off."""
        visit, piece = group_numbers(item, level), group_numbers(item, piece)
        visit_item, visit_level = item[first_rows(visit)], level[first_rows(visit)]
        piece_item = item[first_rows(piece)]
        share = steps / np.maximum(sums_by(visit, steps), AMPLE_STEPS)[visit]
        for _, rows in rows_by_group(level):
            if item[rows[0]] != item[rows[-1]]:
                vectors.values[rows] -= (share[rows] / share[rows].sum()) @ vectors.values[rows]
        share /= sums_by(item, share)[item]

        means, visits, pieces = (vectors.summed(group, share) for group in (item, visit, piece))
        visit_share, piece_share = sums_by(visit, share), sums_by(piece, share)

        def left_out(of_visits: Floats, of_pieces: Floats, of_cells: Floats) -> Floats:
            """Sum each item's products on one level or in one piece, by inclusion and exclusion."""
            both = sums_by(item, of_cells)
            return sums_by(visit_item, of_visits) + sums_by(piece_item, of_pieces) - both

        squares = means.squares()
        by_aspect = zip(visits.squares(), pieces.squares(), vectors.squares() * share**2, strict=True)
        coverage = 1 - left_out(visit_share**2, piece_share**2, share**2)
        own_products = (squares - [left_out(*own) for own in by_aspect]) / np.maximum(coverage, 1e-9)
        levels = [
            _Level(visit_item[rows], visits.with_values(visits.values[rows]), visit_share[rows])
            for _, rows in rows_by_group(visit_level)
            if len(rows) > 1
        ]
        return cls(
            np.unique(item),
            means,
            own_products,
            (coverage > 1e-9).astype(float),
            (squares - own_products).sum(axis=0),
            # Two players who share their levels have one difference on each, and not two.
            coverage / np.maximum(1 - coverage, 1e-9) / 2,
            noise_shape(
                vectors.summed(piece, share / piece_share[piece]).values, piece_item, share_levels=True
            ),
            sums_by(item, steps),
            levels,
        )

    def with_moods(self, coarseness: Ints) -> "Stratum":
        """Pieces of one episode or session share its mood. An item with only one is as unsure as the others' moods say.

        Args:
            coarseness: Of each item's pieces: the higher, the more of its moods they span.
        """
        is_lender = (coarseness == coarseness.max()) & (self.weight > 0)
        if is_lender.sum() < LEAST_LENDERS:
            return self
        borrowed = np.mean((self.noise * self.steps)[is_lender]) / self.steps
        unseen = np.where(is_lender, 0, np.maximum(borrowed - np.maximum(self.noise, 0), 0))
        noise = self.noise + unseen
        # The unseen part stays in the distances, so it must count as a whole standard error.
        concentration = self.shape.concentration + (unseen / np.maximum(noise, 1e-12)) ** 2 / 2
        return replace(self, noise=noise, shape=NoiseShape(concentration, self.shape.skew))

    @cached_property
    def _moderated_noise(self) -> Floats:
        """A few pieces may agree by luck, so a low estimate is shrunk towards all the items' (Smyth, 2004)."""
        own = np.maximum(self.noise, 0)
        pooled = np.average(own * self.steps, weights=self.weight + 1e-9) / self.steps
        trust = self.freedom / (self.freedom + POOLED_FREEDOM * self.shape.concentration)
        return np.asarray(
            np.maximum(own, trust * own + (1 - trust) * pooled) + LEAST_NOISE_PER_STEP / self.steps
        )

    def between(self, rows: Ints, columns: Ints) -> Distances:
        """`rows` and `columns` are sorted places in `items`."""
        products = self.means.products(rows, columns)
        all_products, coverage = products.sum(axis=0), np.ones(products.shape[1:], np.float32)
        for level in self.levels:
            first, second = (np.flatnonzero(np.isin(level.places, side)) for side in (rows, columns))
            among = np.ix_(
                np.searchsorted(rows, level.places[first]), np.searchsorted(columns, level.places[second])
            )
            products[:, among[0], among[1]] -= level.parts.products(first, second)
            coverage[among] -= np.outer(level.shares[first], level.shares[second])
        products /= np.maximum(coverage, 1e-9)

        def of_both(values: Floats) -> Floats:
            values = values.astype(np.float32)
            return np.asarray(values[..., rows, None] + values[..., None, columns])

        noise = self._moderated_noise
        apart = of_both(noise)
        paired = apart - 2 * (all_products - products.sum(axis=0))
        return Distances(
            by_aspect=of_both(self.own_products) - 2 * products,
            weight=np.outer(self.weight[rows], self.weight[columns]).astype(np.float32) * (coverage > 1e-4),
            noise=np.maximum(paired, LEAST_NOISE_SHARE * apart),
            freedom=apart**2 / of_both(noise**2 / np.maximum(self.freedom, 1e-3)),
            concentration=of_both(noise * self.shape.concentration) / apart,
        )
