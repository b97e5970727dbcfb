"""The algorithms behind `segment`."""

import itertools

import numpy as np

from playprint.insights.change_points import best_path


def test_the_best_path_is_the_best_of_all():
    random = np.random.default_rng(0)
    for scores, costs in ((random.normal(size=(6, 3)), 2 * random.random(6)) for _ in range(10)):
        paths = np.array(list(itertools.product(range(3), repeat=6)))
        totals = scores[range(6), paths].sum(axis=1) - (np.diff(paths) != 0) @ costs[1:]
        assert best_path(scores, costs).tolist() == paths[totals.argmax()].tolist()
