"""What a run's fit to one known player is judged by."""

import numpy as np

from playprint.identification.calibration import log_length
from playprint.identification.evidence.fit import FIT_STATISTICS
from playprint.support.arrays import Floats, Ints

OVERALL = 5  # how many `overall_features` there are
RATIO_LENGTH_POWER = 0.25
FIT_LENGTH_POWERS = np.array([0.7, 0.5, 0.5])  # how each of a view's fit statistics grows with a run's length


def overall_features(scores: Floats, chi_squared: Floats, familiar: Floats, steps: Ints) -> Floats:
    """Return shape (runs, players, 5)."""
    columns = np.ones(1), 3 * np.arcsinh(scores / 3), -chi_squared, familiar, log_length(steps)[:, None]
    return np.dstack(np.broadcast_arrays(*columns))


def view_features(log_ratios: Floats, fit: Floats, steps: Ints) -> Floats:
    """Return shape (runs, players, 2 * (kinds + 3 * views)), with tails drawn in, so that no one view decides.

    Each comes twice, the second time only where it is negative: a mismatch may say more than a match does.
    """
    length = np.exp(log_length(steps))[:, None, None]
    powers = np.resize(FIT_LENGTH_POWERS, fit.shape[2])
    scaled = log_ratios / length**RATIO_LENGTH_POWER, fit / length**powers / 3
    features = np.arcsinh(np.concatenate(scaled, axis=2, dtype=np.float32))
    return np.dstack([features, np.minimum(features, 0)])


def view_feature_count(kinds: Ints) -> int:
    """`kinds` is how many kinds of evidence each view has."""
    return 2 * int(kinds.sum() + FIT_STATISTICS * len(kinds))


def columns_of_view(view: int, kinds: Ints) -> Ints:
    """Return where one view's own `view_features` are among those of all the views at once."""
    ratios = kinds[:view].sum() + np.arange(kinds[view])
    fit = kinds.sum() + FIT_STATISTICS * view + np.arange(FIT_STATISTICS)
    half = view_feature_count(kinds) // 2
    return np.concatenate([ratios, fit, half + ratios, half + fit])
