"""How often each clone must ignore the routes that it has found, to do only as well as its player."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import isotonic_regression

from playprint.support.arrays import Floats

RUNGS = (0.0, 0.25, 0.5, 0.75, 1.0)
PRIOR_LEVELS = 1  # what the mean of all the players is worth, beside a player's own levels


def lapses_for(excess: Floats, players: Sequence[str]) -> dict[str, float]:
    """Return the least share of lapses at which each player's clone earns no more than they did.

    Args:
        excess: A clone's mean return less its player's, shape (RUNGS, levels, players). It is NaN where not tried.
    """
    counts = (~np.isnan(excess)).sum(axis=1)
    if not counts.any(axis=1).all():
        return {}
    totals = np.nansum(excess, axis=1)
    of_all = totals.sum(axis=1, keepdims=True) / counts.sum(axis=1, keepdims=True)
    curves = (totals + PRIOR_LEVELS * of_all) / (counts + PRIOR_LEVELS)
    if of_all.max() < 0 and of_all.argmax():  # the routes do harm
        return dict.fromkeys(players, RUNGS[of_all.argmax()])
    shortfalls = (isotonic_regression(-curve).x for curve in curves.T)
    return {name: float(np.interp(0, own, RUNGS)) for name, own in zip(players, shortfalls, strict=True)}
