"""Each name's nearest others. In a crowd, only those in nearby clusters are looked at (an inverted file index)."""

import numpy as np

from playprint.insights.link.pieces import normalise
from playprint.support.arrays import Floats, Ints, rows_by_group

NEIGHBOURS = 12
MOST_SEARCHED = 1500  # for one name, about
DIMENSIONS = 64  # in which the clusters are found


def nearest_names(vectors: Floats, seed: int) -> tuple[Ints, Floats]:
    """Return each row's neighbours and its inner products with them, nearest first: both (names, NEIGHBOURS).

    Where there are too few, the product is minus infinity.
    """
    count = min(NEIGHBOURS, len(vectors) - 1)
    names, products = np.zeros((len(vectors), count), np.int64), np.full((len(vectors), count), -np.inf)
    for members, seekers in _clusters(vectors, seed):
        found = np.where(seekers[:, None] == members, -np.inf, vectors[seekers] @ vectors[members].T)
        both = np.hstack([products[seekers], found])
        order = np.argsort(-both, axis=1, kind="stable")[:, :count]
        products[seekers] = np.take_along_axis(both, order, axis=1)
        names[seekers] = np.take_along_axis(
            np.hstack([names[seekers], np.tile(members, (len(seekers), 1))]), order, 1
        )
    return names, products


def _clusters(vectors: Floats, seed: int) -> list[tuple[Ints, Ints]]:
    """Return each cluster's members, and the names that look in it."""
    if len(vectors) <= MOST_SEARCHED:
        return [(np.arange(len(vectors)),) * 2]
    from sklearn.cluster import KMeans
    from sklearn.utils.extmath import randomized_svd

    left, sizes, _ = randomized_svd(vectors, DIMENSIONS, n_iter=2, random_state=seed % 2**32)
    clusters = int(2 * np.sqrt(len(vectors)))
    distances = KMeans(clusters, n_init=1, random_state=seed % 2**32).fit_transform(normalise(left * sizes))
    looked_in = np.argsort(distances, axis=1)[:, : -(-clusters * MOST_SEARCHED // len(vectors))]
    return [
        (members, np.flatnonzero((looked_in == cluster).any(axis=1)))
        for cluster, members in rows_by_group(looked_in[:, 0])
    ]
