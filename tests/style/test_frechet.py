"""The Fréchet distance between Gaussians."""

import numpy as np
import pytest
from scipy.linalg import sqrtm

from playprint.style.frechet import frechet_distances, gaussians

RANDOM = np.random.default_rng(0)


def test_the_frechet_distance_against_its_formula():
    a, b = RANDOM.normal(size=(40, 5)), RANDOM.normal(1, 2, size=(30, 5))
    first, second = np.cov(a.T), np.cov(b.T)
    expected = (
        np.sum((a.mean(0) - b.mean(0)) ** 2) + np.trace(first + second - 2 * sqrtm(first @ second)).real
    )
    pieces = [(np.zeros(3, int), a[:3]), (np.repeat([0, 1], [37, 30]), np.vstack([a[3:], b]))]
    assert frechet_distances(gaussians(pieces))[0, 1] == pytest.approx(expected)
