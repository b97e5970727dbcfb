"""Separations as points, by classical scaling (Gower, 1966). A separation is a squared distance."""

import numpy as np

from playprint.support.arrays import Floats

NOISE_MARGIN = 1.5  # a component is kept if its eigenvalue is this many times the largest of noise


def filled(separation: Floats) -> Floats:
    """Pairs that cannot be compared count as usual ones."""
    defined = separation[~np.isnan(separation) & ~np.eye(len(separation), dtype=bool)]
    whole = np.nan_to_num(separation.astype(float), nan=float(np.median(defined)) if len(defined) else 0.0)
    np.fill_diagonal(whole, 0)
    return np.asarray((whole + whole.T) / 2)


def widest_directions(separation: Floats, count: int) -> Floats:
    """Return the first `count` principal coordinates, shape (items, count)."""
    eigenvalues, eigenvectors = np.linalg.eigh(_gram(separation))
    points = (eigenvectors * np.sqrt(np.maximum(eigenvalues, 0)))[:, ::-1][:, :count]
    return np.pad(points, [(0, 0), (0, count - points.shape[1])])


def style_coordinates(separation: Floats, error: Floats, random: np.random.Generator) -> Floats:
    """Return the principal coordinates that stand out from noise, shape (items, components). There may be none.

    As in parallel analysis (Horn, 1965), eigenvalues are held against those of noise with these standard errors.
    True distances give no negative eigenvalue, so the most negative one is a second measure of the noise.
    """
    noise = np.triu(random.normal(size=error.shape) * error, 1)
    eigenvalues = np.linalg.eigvalsh(_gram(separation))
    noise_level = max(-eigenvalues[0], np.abs(np.linalg.eigvalsh(_gram(noise + noise.T))).max(), 1e-9)
    return widest_directions(separation, int((eigenvalues > NOISE_MARGIN * noise_level).sum()))


def _gram(separation: Floats) -> Floats:
    means = separation.mean(axis=0)
    return np.asarray((means + means[:, None] - separation - means.mean()) / 2)
