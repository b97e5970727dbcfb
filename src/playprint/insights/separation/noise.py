"""The shape of sampling noise, which decides how far an estimate may stray.

With C for the covariance of an item's pieces, the *concentration* is tr(C^2) / tr(C)^2, and the *skew* is
tr(C^3) / tr(C^2)^1.5. Noise that is spread over k equal directions has 1 / k and 1 / sqrt(k). Both are estimated
from *contrasts*: differences of two of an item's pieces, in which its style cancels.
"""

from typing import NamedTuple

import numpy as np

from playprint.support.arrays import Flags, Floats, Ints, first_rows

MOST_CONTRASTS = 200
# These count as so many products of two of an item's own contrasts.
PRODUCTS_BETWEEN_ITEMS, POOLED_PRODUCTS = 24, 12
LEAST_SKEW, MOST_SKEW = 0.2, 0.8


class NoiseShape(NamedTuple):
    concentration: Floats  # of each item
    skew: float


def noise_shape(pieces: Floats, item: Ints, share_levels: bool = False) -> NoiseShape:
    """`pieces` has shape (pieces, columns), and is sorted by `item`.

    Args:
        share_levels: Whether different items' pieces of one number may hold the same levels, whose mean ties them.
    """
    number = np.arange(len(item)) - first_rows(item)[item]
    seconds = np.flatnonzero(number > 0)[:MOST_CONTRASTS]
    contrasts = pieces[seconds] - pieces[seconds - 1]
    owner, gram = item[seconds], (contrasts @ contrasts.T).astype(float)
    usual = np.bincount(owner, gram.diagonal())[owner] / np.bincount(owner)[owner]
    gram /= np.sqrt(np.outer(usual, usual)) + 1e-30
    place = number[seconds] if share_levels else seconds
    are_independent = np.abs(place[:, None] - place) > 1
    return NoiseShape(
        _concentrations(gram, are_independent, owner, int(item[-1]) + 1), _skew(gram, are_independent)
    )


def _concentrations(gram: Floats, are_independent: Flags, owner: Ints, items: int) -> Floats:
    """For contrasts c and d, it is E (c . d)^2 / E |c|^2 |d|^2. An item has few, so it borrows from all."""
    terms = gram**2, np.outer(gram.diagonal(), gram.diagonal())

    def sums(is_wanted: Flags) -> Floats:
        return np.array([np.bincount(owner, (term * is_wanted).sum(axis=1), items) for term in terms]) / 2

    is_same_item = owner[:, None] == owner
    own, between = sums(are_independent & is_same_item), sums(are_independent & ~is_same_item).sum(axis=1)
    between *= PRODUCTS_BETWEEN_ITEMS / max(between[1], PRODUCTS_BETWEEN_ITEMS)
    squares, products = own.sum(axis=1) + between
    doubt = 1 / (1 + products) ** 2  # with few products to go by, assume the worst
    pooled = (squares + doubt) / (products + doubt)
    return np.asarray((own[0] + POOLED_PRODUCTS * pooled) / (own[1] + POOLED_PRODUCTS))


def _skew(gram: Floats, are_independent: Flags) -> float:
    """It is E (c . d)(d . e)(e . c) / (E (c . d)^2)^1.5, to which two standard errors are added."""
    links, gram = are_independent.astype(float), gram * are_independent
    triangles = np.sum(links @ links * links)
    if not triangles or not gram.any():
        return MOST_SKEW
    skew = np.sum(gram @ gram * gram) / triangles / (np.sum(gram**2) / links.sum()) ** 1.5
    return float(np.clip(skew + 2 * np.sqrt(6 / triangles), LEAST_SKEW, MOST_SKEW))
