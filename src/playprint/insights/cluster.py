"""Types of player: Ward's clusters of style embeddings, kept if they beat a uniform null and survive resampling."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform

from playprint.insights.embeddings import (
    MOST_PIECES,
    StyleEmbedder,
    noise_gram,
    style_coordinates,
    unbiased_gram,
    widest_directions,
)
from playprint.insights.results import Clustering, PlayerType
from playprint.support import progress
from playprint.support.arrays import Floats, Ints, offsets
from playprint.support.errors import PlayprintError

MOST_PLAYERS = MOST_PIECES // 2
LEAST_PLAYERS_TO_SPLIT = 4
MOST_CLUSTERS_PER_SPLIT = 8
MOST_PLAYERS_PER_TEST = 300
LEAST_SILHOUETTE = 0.35
NULL_SAMPLES = 100
MOST_EXCEEDANCES = 1  # null samples whose silhouette is as good
RESAMPLES = 20
RESAMPLED_SHARE = 0.8  # of the players
LEAST_STABILITY = 0.7
EVERYONE = "everyone"


class _Cluster(NamedTuple):
    members: Ints
    stability: float  # the least along the splits that led to it


def require_few_enough(players: int) -> None:
    if players > MOST_PLAYERS:
        raise PlayprintError(
            f"There are {players:,} players, and the limit is {MOST_PLAYERS:,}. Cluster a sample of them."
        )


def find_types(embedder: StyleEmbedder, seed: int) -> Clustering:
    """Cluster the players. Types are numbered from the largest, and a single cluster is no type."""
    recording = embedder.recording
    names = recording.players
    piece_gram = embedder.piece_gram(offsets(recording.episodes.player_steps)[:-1])
    splitter = _ClusterSplitter(piece_gram, np.random.default_rng(seed))
    leaves = splitter.leaves(_Cluster(np.arange(len(names)), 1.0))
    clusters = sorted(
        progress.tracked("Finding types", leaves, len(names), lambda one: len(one.members)),
        key=lambda one: (-len(one.members), one.members[0]),
    )
    types = []
    if len(clusters) > 1:
        types = [
            PlayerType(
                name=f"type {number}",
                players=[names[one] for one in members],
                typical=names[_nearest_to_centroid(splitter.gram, members)],
                stability=stability,
            )
            for number, (members, stability) in enumerate(clusters, 1)
        ]
    # A single player has only one coordinate.
    points = np.pad(widest_directions(splitter.gram, 2), [(0, 0), (0, 1)])
    return Clustering(
        types=types,
        groups=dict.fromkeys(names, EVERYONE) | {name: one.name for one in types for name in one.players},
        places={name: (float(x), float(y)) for name, (x, y, *_) in zip(names, points, strict=True)},
        notes=list(recording.notes),
    )


def _nearest_to_centroid(gram: Floats, members: Ints) -> int:
    """Up to a constant, member i's squared distance from the centroid is gram[i, i] - 2 mean_j gram[i, j]."""
    own = gram[np.ix_(members, members)]
    return int(members[np.argmin(own.diagonal() - 2 * own.mean(axis=1))])


class _ClusterSplitter:
    """Splits players recursively, so that one distant type cannot hide the gaps between the others."""

    def __init__(self, piece_gram: Floats, random: np.random.Generator) -> None:
        self.piece_gram = piece_gram  # (players, pieces, players, pieces)
        self.gram = unbiased_gram(piece_gram)
        self.noise = noise_gram(piece_gram)
        self.random = random

    def leaves(self, cluster: _Cluster) -> Iterator[_Cluster]:
        """Yield the parts of the cluster that cannot be split further."""
        members = cluster.members
        among = np.ix_(members, members)
        points = style_coordinates(self.gram[among], self.noise[among])
        if len(members) >= LEAST_PLAYERS_TO_SPLIT and points.size and self._beats_uniform_null(points):
            _, labels = _best_split(points)
            stabilities = self._stabilities(members, labels, points.shape[1])
            if np.average(stabilities, weights=np.bincount(labels)) >= LEAST_STABILITY:
                for label, own in enumerate(stabilities):
                    part = _Cluster(members[labels == label], min(cluster.stability, float(own)))
                    yield from self.leaves(part)
                return
        yield cluster

    def _beats_uniform_null(self, points: Floats) -> bool:
        """Test the best silhouette against uniform samples with the same spread along each principal axis.

        Any elongated cloud splits stably in the middle, so stability alone would not do. The null is like that of
        the gap statistic (Tibshirani et al., 2001).

        Args:
            points: Principal coordinates, shape (players, components).
        """
        points = self.random.permutation(points)[:MOST_PLAYERS_PER_TEST]
        observed, _ = _best_split(points)
        if observed < LEAST_SILHOUETTE:
            return False
        exceedances = 0
        for _ in range(NULL_SAMPLES):
            uniform = self.random.random(points.shape)
            by_chance, _ = _best_split(uniform / uniform.std(axis=0) * points.std(axis=0))
            if by_chance >= observed:
                exceedances += 1
            if exceedances > MOST_EXCEEDANCES:
                return False
        return True

    def _stabilities(self, members: Ints, labels: Ints, components: int) -> Floats:
        """Return each cluster's stability (Hennig, 2007), shape (clusters,).

        Some of the players are clustered again, on some of their play. A cluster A scores its best Jaccard index,
        |A and B| / |A or B|, among the new clusters B. The mean is over the resamples that hold any of A.

        Args:
            members, labels: The players and their clusters, shape (members,).
        """
        clusters = labels.max() + 1
        size = min(max(round(RESAMPLED_SHARE * len(members)), clusters), MOST_PLAYERS_PER_TEST)
        best_jaccards = []
        for _ in range(RESAMPLES):
            kept = self.random.choice(len(members), size, replace=False)
            points = widest_directions(self._resampled_gram(members[kept]), components)
            new_labels = fcluster(linkage(points, "ward"), clusters, "maxclust") - 1
            both = np.bincount(labels[kept] * clusters + new_labels, minlength=clusters**2)
            both = both.reshape(clusters, clusters)
            either = both.sum(axis=0) + both.sum(axis=1, keepdims=True) - both
            jaccard = both / np.maximum(either, 1)
            best_jaccards.append(np.ma.masked_array(jaccard.max(axis=1), mask=~both.any(axis=1)))
        return np.asarray(np.ma.stack(best_jaccards).mean(axis=0).filled(0))

    def _resampled_gram(self, players: Ints) -> Floats:
        """Return `unbiased_gram` from a random three quarters of each player's pieces, shape (players, players)."""
        everyone, pieces = self.piece_gram.shape[:2]
        chosen = self.random.random((len(players), pieces)).argsort(axis=1)[:, : max(pieces * 3 // 4, 2)]
        rows = (players[:, None] * pieces + chosen).ravel()
        flat = self.piece_gram.reshape(everyone * pieces, -1)[np.ix_(rows, rows)]
        return unbiased_gram(flat.reshape(*chosen.shape, *chosen.shape))


def _best_split(points: Floats) -> tuple[float, Ints]:
    """Cut Ward's (1963) dendrogram into the number of clusters that has the best mean silhouette.

    Args:
        points: Shape (players, components).

    Returns:
        That silhouette, and each player's cluster, shape (players,).
    """
    condensed = pdist(points)
    tree, distances = linkage(condensed, "ward"), squareform(condensed)
    best_silhouette, best_labels = -1.0, np.zeros(len(points), np.int64)
    for clusters in range(2, min(MOST_CLUSTERS_PER_SPLIT, len(points) // 2) + 1):
        labels = fcluster(tree, clusters, "maxclust") - 1
        if labels.max() == 0:
            continue
        silhouette = _mean_silhouette(distances, labels)
        if silhouette > best_silhouette:
            best_silhouette, best_labels = silhouette, labels
    return best_silhouette, best_labels


def _mean_silhouette(distances: Floats, labels: Ints) -> float:
    """Return the mean of (b - a) / max(a, b) over the points (Rousseeuw, 1987). A point that is alone has 0.

    a is a point's mean distance to the rest of its cluster, and b that to the nearest other cluster. This equals
    scikit-learn's `silhouette_score`, which is too slow for the hundreds of calls that each split takes.

    Args:
        distances: Shape (points, points).
        labels: Numbered from 0, with two clusters at least, shape (points,).
    """
    rows, sizes = np.arange(len(labels)), np.bincount(labels)
    totals = distances @ np.eye(len(sizes))[labels]
    within = totals[rows, labels] / np.maximum(sizes[labels] - 1, 1)
    totals[rows, labels] = np.inf
    nearest = (totals / sizes).min(axis=1)
    silhouettes = (nearest - within) / np.maximum(np.maximum(nearest, within), 1e-12)
    return float(np.mean(np.where(sizes[labels] > 1, silhouettes, 0)))
