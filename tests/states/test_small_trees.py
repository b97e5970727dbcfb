import numpy as np
from sklearn.tree import DecisionTreeClassifier

from playprint.states.small_trees import LEAST_LEAF_STEPS, forest_by_group


def test_each_groups_tree_divides_steps_as_scikit_learns_does():
    random = np.random.default_rng(0)
    features, group = random.integers(256, size=(3000, 6), dtype=np.uint8), np.arange(3000) % 3 - 1
    cue = features[np.arange(3000), group + 1] > 100
    target = np.where(random.random(3000) < 0.1, -1, cue * (random.random(3000) < features[:, 5] / 255))
    target[(group == 0) & (target == 1) & (features[:, 4] > 200)] = 2
    leaves = forest_by_group(features, target, group, trees=5, leaves=3).apply(features)
    assert np.unique(leaves).tolist() == list(range(6))

    for one in 0, 1:
        rows = (group == one) & (target >= 0)
        tree = DecisionTreeClassifier(
            criterion="entropy", max_leaf_nodes=3, min_samples_leaf=LEAST_LEAF_STEPS
        )
        expected = tree.fit(features[rows], target[rows]).apply(features)
        assert min(len(set(zip(expected, own, strict=True))) for own in leaves.T) == 3
