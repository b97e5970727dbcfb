"""Types of player: groups that stand further apart than in a cloud with no gaps, and come back when resampled."""

from collections.abc import Iterator

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform

from playprint.insights.embeddings import (
    MOST_PIECES,
    StyleEmbedder,
    chance_products,
    coordinates,
    mean_products,
    widest_directions,
)
from playprint.insights.results import Clustering, PlayerType
from playprint.support import progress
from playprint.support.arrays import Floats, Ints, offsets
from playprint.support.errors import PlayprintError

MOST_PLAYERS = MOST_PIECES // 2
MOST_AT_ONCE = 8  # groups in one split
CLOUDS, MOST_BETTER_CLOUDS, MOST_IN_A_CLOUD = 100, 1, 300
RESAMPLES, RESAMPLED_SHARE = 20, 0.8
LEAST_SILHOUETTE, LEAST_STABILITY = 0.35, 0.7
EVERYONE = "everyone"


def require_few_enough(players: int) -> None:
    if players > MOST_PLAYERS:
        raise PlayprintError(
            f"There are {players:,} players, and the limit is {MOST_PLAYERS:,}. Cluster a sample of them."
        )


def find_types(embedder: StyleEmbedder, seed: int) -> Clustering:
    recording = embedder.recording
    names, everyone = recording.players, np.arange(len(recording.players))
    splitter = _Splitter(
        embedder.products(offsets(recording.episodes.player_steps)[:-1]), np.random.default_rng(seed)
    )
    found = sorted(
        progress.tracked(
            "Finding types", splitter.groups(everyone, 1.0), len(names), lambda one: len(one[0])
        ),
        key=lambda one: (-len(one[0]), one[0][0]),
    )
    types = []
    for number, (members, stability) in enumerate(found if len(found) > 1 else [], 1):
        means = splitter.means[np.ix_(members, members)]
        typical = members[np.argmin(means.diagonal() - 2 * means.mean(axis=1))]
        types.append(
            PlayerType(
                name=f"type {number}",
                players=[names[one] for one in members],
                typical=names[typical],
                stability=stability,
            )
        )
    places = np.pad(widest_directions(splitter.means, 2), [(0, 0), (0, 1)])
    return Clustering(
        types=types,
        groups=dict.fromkeys(names, EVERYONE) | {name: one.name for one in types for name in one.players},
        places={name: (float(x), float(y)) for name, (x, y, *_) in zip(names, places, strict=True)},
        notes=list(recording.notes),
    )


class _Splitter:
    def __init__(self, products: Floats, random: np.random.Generator) -> None:
        self.products, self.random = products, random
        self.means, self.chance = mean_products(products), chance_products(products)

    def places(self, members: Ints) -> Floats:
        return coordinates(self.means[np.ix_(members, members)], self.chance[np.ix_(members, members)])

    def groups(self, members: Ints, stability: float) -> Iterator[tuple[Ints, float]]:
        """Split, and then split each part, so that one distant type cannot hide the gaps between the others."""
        places = self.places(members)
        if len(members) >= 4 and places.size and self._has_gaps(places):
            labels = _best_split(places)[1]
            stabilities = self._stabilities(members, labels, places.shape[1])
            if np.average(stabilities, weights=np.bincount(labels)) >= LEAST_STABILITY:
                for label, own in enumerate(stabilities):
                    yield from self.groups(members[labels == label], min(stability, float(own)))
                return
        yield members, stability

    def _has_gaps(self, places: Floats) -> bool:
        """Any long cloud splits stably in the middle. So a split must beat those of even clouds of the same shape."""
        places = self.random.permutation(places)[:MOST_IN_A_CLOUD]
        silhouette, better = _best_split(places)[0], 0
        for _ in range(CLOUDS * (silhouette >= LEAST_SILHOUETTE)):
            cloud = self.random.random(places.shape)
            better += _best_split(cloud / cloud.std(axis=0) * places.std(axis=0))[0] >= silhouette
            if better > MOST_BETTER_CLOUDS:
                return False
        return silhouette >= LEAST_SILHOUETTE

    def _stabilities(self, members: Ints, labels: Ints, dimensions: int) -> Floats:
        """Hennig's (2007): each group's best Jaccard index among those found in part of the players and their play."""
        pieces, count, indices = self.products.shape[1], labels.max() + 1, []
        for _ in range(RESAMPLES):
            size = min(max(round(RESAMPLED_SHARE * len(members)), count), MOST_IN_A_CLOUD)
            kept = self.random.choice(len(members), size, replace=False)
            some = self.random.random((size, pieces)).argsort(axis=1)[:, : max(pieces * 3 // 4, 2)]
            rows = (members[kept, None] * pieces + some).ravel()
            products = self.products.reshape(len(self.products) * pieces, -1)[np.ix_(rows, rows)]
            means = mean_products(products.reshape(*some.shape, *some.shape))
            places = widest_directions(means, dimensions)
            again = fcluster(linkage(places, "ward"), count, "maxclust") - 1
            shared = np.bincount(labels[kept] * count + again, minlength=count**2).reshape(count, count)
            either = shared.sum(axis=0) + shared.sum(axis=1, keepdims=True) - shared
            indices.append(
                np.ma.masked_array((shared / np.maximum(either, 1)).max(axis=1), ~shared.any(axis=1))
            )
        return np.asarray(np.ma.stack(indices).mean(axis=0).filled(0))


def _best_split(places: Floats) -> tuple[float, Ints]:
    """Return the best mean silhouette among Ward's splits, and that split."""
    distances = pdist(places)
    tree, apart, rows = linkage(distances, "ward"), squareform(distances), np.arange(len(places))
    best = -1.0, 0 * rows
    for count in range(2, min(MOST_AT_ONCE, len(places) // 2) + 1):
        labels = fcluster(tree, count, "maxclust") - 1
        sizes = np.bincount(labels)
        if len(sizes) < 2:
            continue
        totals = apart @ np.eye(len(sizes))[labels]
        within = totals[rows, labels] / np.maximum(sizes[labels] - 1, 1)
        totals[rows, labels] = np.inf
        nearest = (totals / sizes).min(axis=1)
        silhouette = float(
            np.mean((sizes[labels] > 1) * (nearest - within) / np.maximum(np.maximum(nearest, within), 1e-12))
        )
        best = max(best, (silhouette, labels), key=lambda one: one[0])
    return best
