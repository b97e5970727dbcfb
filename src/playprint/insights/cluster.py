"""Types of player: Ward's clusters by separation, kept if they beat a uniform null, the verdicts and resampling."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform

from playprint.insights.results import Clustering, PlayerType
from playprint.insights.separation.coordinates import filled, style_coordinates, widest_directions
from playprint.insights.separation.ranking import is_vague
from playprint.insights.separation.separator import Separator
from playprint.insights.separation.verdicts import Verdicts
from playprint.recordings.recording import Recording
from playprint.support import progress
from playprint.support.arrays import Flags, Floats, Ints
from playprint.support.errors import PlayprintError, listing

MOST_PLAYERS = 3000
LEAST_PLAYERS_TO_SPLIT = 4
MOST_CLUSTERS_PER_SPLIT = 8
MOST_PLAYERS_PER_TEST = 300
LEAST_SILHOUETTE = 0.35
NULL_SAMPLES = 100
MOST_EXCEEDANCES = 1  # null samples whose silhouette is as good
RESAMPLES = 20
RESAMPLED_SHARE = 0.8  # of the players
LEAST_STABILITY = 0.7
EVERYONE, UNTYPED = "everyone", "too little play"


class _Cluster(NamedTuple):
    members: Ints
    stability: float  # the least along the splits that led to it


def require_few_enough(players: int) -> None:
    if players > MOST_PLAYERS:
        raise PlayprintError(
            f"There are {players:,} players, and the limit is {MOST_PLAYERS:,}. Cluster a sample of them."
        )


def find_types(recording: Recording, separator: Separator, seed: int) -> Clustering:
    """Cluster the players. Types are numbered from the largest. Neither one cluster nor one player is a type."""
    names = recording.players
    verdicts = separator.among_all()
    splitter = _ClusterSplitter(verdicts, np.random.default_rng(seed))
    is_little_known = _is_little_known(verdicts)
    known = np.flatnonzero(~is_little_known)
    leaves = splitter.leaves(_Cluster(known, 1.0))
    clusters = sorted(
        progress.tracked("Finding types", leaves, len(known), lambda one: len(one.members)),
        key=lambda one: (-len(one.members), one.members[0]),
    )
    types = [
        PlayerType(
            name=f"type {number}",
            players=[names[one] for one in members],
            typical=names[members[splitter.separation[np.ix_(members, members)].sum(axis=1).argmin()]],
            stability=stability,
        )
        for number, (members, stability) in enumerate(clusters, 1)
        if len(members) > 1
    ]
    notes = [*recording.notes, *separator.notes()]
    if len(clusters) > 1 and (loners := [names[one.members[0]] for one in clusters[len(types) :]]):
        notes.append(f"Unlike everyone else, and so of no type: {listing(loners)}.")
    if little_known := [names[one] for one in np.flatnonzero(is_little_known)]:
        notes.append(f"With too little play to have a type: {listing(little_known)}.")
    groups = dict.fromkeys(names, EVERYONE)
    if len(types) > 1:
        groups = {name: f"only {name}" for name in names} | dict.fromkeys(little_known, UNTYPED)
        groups |= {name: one.name for one in types for name in one.players}
    points = widest_directions(
        filled(np.where(is_little_known[:, None] | is_little_known, np.nan, verdicts.value)), 2
    )
    return Clustering(
        types=types if len(types) > 1 else [],
        groups=groups,
        places={name: (float(x), float(y)) for name, (x, y) in zip(names, points, strict=True)},
        notes=notes,
    )


def _is_little_known(verdicts: Verdicts) -> Flags:
    """Mark those for whom many players have only a vague and undecided estimate. Their noise would hide any types."""
    is_compared = ~np.isnan(verdicts.value)
    is_unsure = is_vague(verdicts.value, verdicts.high) & is_compared & ~verdicts.is_different
    is_little_known = is_unsure.sum(axis=0) > is_compared.sum(axis=0) / 3
    return np.asarray(is_little_known & ~is_little_known.all())


class _ClusterSplitter:
    """Splits players recursively, so that one distant type cannot hide the gaps between the others."""

    def __init__(self, verdicts: Verdicts, random: np.random.Generator) -> None:
        self.verdicts, self.random = verdicts, random
        self.separation = filled(verdicts.value)
        self.error = filled(verdicts.separations.detailed.error)

    def leaves(self, cluster: _Cluster) -> Iterator[_Cluster]:
        """Yield the parts of the cluster that cannot be split further."""
        members = cluster.members
        among = np.ix_(members, members)
        points = style_coordinates(self.separation[among], self.error[among], self.random)
        if len(members) >= LEAST_PLAYERS_TO_SPLIT and points.size and self._beats_uniform_null(points):
            labels = self._borne_out(members, _best_split(points)[1])
            stabilities = self._stabilities(members, labels, points)
            if labels.any() and np.average(stabilities, weights=np.bincount(labels)) >= LEAST_STABILITY:
                for label, own in enumerate(stabilities):
                    part = _Cluster(members[labels == label], min(cluster.stability, float(own)))
                    yield from self.leaves(part)
                return
        yield cluster

    def _borne_out(self, members: Ints, labels: Ints) -> Ints:
        """Join any two clusters unless most pairs between them are different, and none is alike."""
        among, membership = np.ix_(members, members), np.eye(labels.max() + 1)[labels]
        different, alike = (
            membership.T @ own[among] @ membership
            for own in (self.verdicts.is_different, self.verdicts.is_alike)
        )
        sizes = membership.sum(axis=0)
        are_joined = (alike > 0) | (different <= np.outer(sizes, sizes) / 2)
        return np.asarray(connected_components(are_joined, directed=False)[1][labels])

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

    def _stabilities(self, members: Ints, labels: Ints, points: Floats) -> Floats:
        """Return each cluster's stability (Hennig, 2007), shape (clusters,).

        Some of the players are clustered again, each moved by as much as sampling could. A cluster A scores its best
        Jaccard index, |A and B| / |A or B|, among the new clusters B. The mean is over resamples that hold any of A.

        Args:
            members, labels: The players and their clusters, shape (members,).
        """
        clusters = labels.max() + 1
        size = min(max(round(RESAMPLED_SHARE * len(members)), clusters), MOST_PLAYERS_PER_TEST)
        # Along the noisiest direction, two points' errors give a separation D the variance growth * error * D.
        error = np.median(self.error[np.ix_(members, members)], axis=1, keepdims=True)
        deviation = np.sqrt(self.verdicts.separations.detailed.growth * error / 8)
        best_jaccards = []
        for _ in range(RESAMPLES):
            kept = self.random.choice(len(members), size, replace=False)
            moved = self.random.normal(points, deviation)[kept]
            new_labels = fcluster(linkage(moved, "ward"), clusters, "maxclust") - 1
            both = np.bincount(labels[kept] * clusters + new_labels, minlength=clusters**2)
            both = both.reshape(clusters, clusters)
            either = both.sum(axis=0) + both.sum(axis=1, keepdims=True) - both
            jaccard = both / np.maximum(either, 1)
            best_jaccards.append(np.ma.masked_array(jaccard.max(axis=1), mask=~both.any(axis=1)))
        return np.asarray(np.ma.stack(best_jaccards).mean(axis=0).filled(0))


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
