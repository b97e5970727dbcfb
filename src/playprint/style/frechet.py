"""The paper's Continuous baseline: the Fréchet distance between Gaussians fitted to two sets of latents."""

from collections.abc import Iterable

import numpy as np

from playprint.support import progress
from playprint.support.arrays import Floats, Ints

Gaussian = tuple[Floats, Floats]  # a mean, and a factor U of the covariance UᵀU


def gaussians(pieces: Iterable[tuple[Ints, Floats]]) -> list[Gaussian]:
    """Fit one to each owner's latents, by a QR factorisation that is updated piece by piece.

    Args:
        pieces: Each has the owner of each row, shape (rows,), and the latents, shape (rows, size).
    """
    factors: dict[int, Floats] = {}
    for owner, latents in pieces:
        for one in np.unique(owner).tolist():
            rows = np.pad(latents[owner == one].astype(np.float64), [(0, 0), (1, 0)], constant_values=1)
            factors[one] = np.asarray(np.linalg.qr(np.vstack([factors.get(one, rows[:0]), rows]), mode="r"))
    # After a column of ones, R's first row holds the mean and the others factor the scatter.
    return [
        (factor[0, 1:] / factor[0, 0], factor[1:, 1:] / np.sqrt(max(factor[0, 0] ** 2 - 1, 1)))
        for _, factor in sorted(factors.items())
    ]


def frechet_distance(first: Gaussian, second: Gaussian) -> float:
    """Return |m₁ - m₂|² + tr(C₁ + C₂ - 2 (C₁C₂)^½) (Dowson and Landau, 1982).

    With C₁ = UᵀU and C₂ = VᵀV, the last trace is the sum of the singular values of UVᵀ.
    """
    (first_mean, u), (second_mean, v) = first, second
    shared = np.linalg.svdvals(u @ v.T).sum() if len(u) and len(v) else 0
    return max(float(np.sum((first_mean - second_mean) ** 2) + np.sum(u**2) + np.sum(v**2) - 2 * shared), 0.0)


def frechet_distances(queries: list[Gaussian], candidates: list[Gaussian] | None = None) -> Floats:
    """Return shape (queries, candidates). Without candidates, the queries are compared with each other."""
    others = candidates or queries
    distances = np.zeros((len(queries), len(others)))
    pairs = np.argwhere(np.ones_like(distances) if candidates else np.tri(len(queries), k=-1))
    for row, column in progress.tracked("Comparing", pairs, len(pairs)):
        distances[row, column] = frechet_distance(queries[row], others[column])
    return distances if candidates else distances + distances.T
