"""Decision trees as plain arrays. scikit-learn grows most of them; nothing of it is stored or needed later."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from playprint.recordings.values import joined
from playprint.support.arrays import Array, Ints, offsets
from playprint.support.compiled import kernel

ROWS_PER_TREE = 30_000


class Forest(msgspec.Struct, frozen=True):
    """Trees whose leaves are numbered in one sequence.

    Each row of `nodes` is (feature, threshold, left, right), and values up to the threshold go left.
    A negative child or root is the leaf ~child.
    """

    roots: Ints
    nodes: Ints
    leaves: int

    def __post_init__(self) -> None:
        # The kernel trusts these, and a forest may come from a stranger's file.
        links = np.concatenate([self.roots, self.nodes[:, 2], self.nodes[:, 3]])
        children = self.nodes[:, 2:]
        leads_on = (children < 0) | (children > np.arange(len(self.nodes))[:, None])
        in_range = (links < len(self.nodes)).all() and (~links < self.leaves).all()
        if not (in_range and leads_on.all() and (self.nodes[:, 0] >= 0).all()):
            raise ValueError("a tree is malformed")

    @classmethod
    def of(cls, trees: Sequence[Any]) -> "Forest":
        """Copy fitted scikit-learn trees."""
        roots, nodes, leaves, splits = [], [], 0, 0
        for tree in (estimator.tree_ for estimator in trees):
            is_leaf = tree.children_left < 0
            link = np.where(is_leaf, ~(leaves + offsets(is_leaf)[:-1]), splits + offsets(~is_leaf)[:-1])
            rows = [
                tree.feature,
                np.floor(tree.threshold),
                link[tree.children_left],
                link[tree.children_right],
            ]
            roots.append(link[0])
            nodes.append(np.column_stack(rows)[~is_leaf])
            leaves, splits = leaves + int(is_leaf.sum()), splits + int((~is_leaf).sum())
        return cls(np.array(roots, dtype=np.int32), np.concatenate(nodes).astype(np.int32), leaves)

    @classmethod
    def stumps(cls, trees: int = 1) -> "Forest":
        """Return trees of one leaf each."""
        return cls(~np.arange(trees, dtype=np.int32), np.empty((0, 4), dtype=np.int32), trees)

    def apply(self, features: Array) -> Ints:
        """Return the leaf of each row of a uint8 matrix in each tree, shape (steps, trees)."""
        if self.nodes[:, 0].max(initial=-1) >= features.shape[1]:
            raise ValueError("the trees were grown on other features")
        return _descend(self.roots, self.nodes, np.ascontiguousarray(features))


def content_order(features: Array, target: Array, depth: Ints) -> Ints:
    """Return a shuffled order of the rows that does not depend on the order they came in.

    Trees grown in this order are the same whatever the players and episodes are called.
    """
    padded = np.pad(features, [(0, 0), (0, -features.shape[1] % 8)])
    words = np.ascontiguousarray(padded).view(np.uint64).T
    answers = np.asarray(target, dtype=np.float64).reshape(len(features), -1).view(np.uint64).T
    return np.argsort(joined([*words, *answers, depth.astype(np.uint64)], len(features)))


def random_forest(features: Array, target: Ints, depth: Ints, sizes: Sequence[int], seed: int) -> Forest:
    """Grow extremely randomised trees (Geurts, Ernst and Wehenkel, 2006) that predict `target`.

    Args:
        features: Bytes, shape (steps, features).
        target: Shape (steps,). Steps where it is -1 are passed over.
        depth: Each step's place in its episode, which only orders the rows.
        sizes: The most leaves of each tree.
    """
    from sklearn.tree import ExtraTreeClassifier

    order = content_order(features, target, depth)
    order = order[target[order] >= 0]
    if not features.shape[1] or not len(order):
        return Forest.stumps()
    random = np.random.default_rng(seed)
    trees = []
    for size in sizes:
        rows = order[random.choice(len(order), min(ROWS_PER_TREE, len(order)), replace=False)]
        tree = ExtraTreeClassifier(
            criterion="entropy",
            max_leaf_nodes=size,
            max_features=int(np.clip(features.shape[1] // 4, min(2, features.shape[1]), 16)),
            min_samples_leaf=10,
            random_state=random.integers(2**31),
        )
        # Rare codes share a class here. That only steers the splits; counts keep them apart.
        classes = np.minimum(target[rows], min(32, len(rows) // 2 - 1))
        trees.append(tree.fit(features[rows], classes))
    return Forest.of(trees)


@kernel
def _descend(roots: Ints, nodes: Ints, features: Array) -> Ints:
    leaves = np.empty((len(features), len(roots)), dtype=np.int32)
    for step in range(len(features)):
        for tree in range(len(roots)):
            node = roots[tree]
            while node >= 0:
                node = nodes[node, 2 + (features[step, nodes[node, 0]] > nodes[node, 1])]
            leaves[step, tree] = ~node
    return leaves
