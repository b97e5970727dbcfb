"""A mood makes some actions likelier for a while, in every situation alike. This takes it out of a view's counts."""

import numpy as np

from playprint.identification.evidence.counts import StateCounts
from playprint.support.arrays import Floats, Ints

FITTING_ROUNDS = 8
TINY = 1e-6


def residuals_without_moods(counts: StateCounts, visit: Ints) -> Floats:
    """Return what is left of each block's counts once each visit has a mood. Shape (blocks, states * codes).

    The odds of code c in state s on visit v are taken to be habit[s, c] * mood[v, c]. That is a log-linear model with
    no three-way interaction, which iterative proportional fitting solves. What it leaves is a change in what is
    chosen where. Rare pairs are damped as in `pearson_residuals`.

    Args:
        counts: With a row for each block.
        visit: Each block's, numbered from 0. Shape (blocks,).
    """
    by_block, by_visit = _dense(counts), _dense(counts.regrouped(visit, visit.max() + 1))
    fitted = np.ones_like(by_visit)
    for _ in range(FITTING_ROUNDS):
        for axis in 0, 1, 2:
            fitted *= by_visit.sum(axis, keepdims=True) / (fitted.sum(axis, keepdims=True) + TINY)
    shares = fitted / (fitted.sum(axis=2, keepdims=True) + TINY)
    residuals = by_block - by_block.sum(axis=2, keepdims=True) * shares[visit]
    everyone = by_visit.sum(axis=0)
    damping = 0.5 * everyone.sum() / max(np.count_nonzero(everyone), 1)
    return np.asarray(residuals / np.sqrt(everyone + damping + TINY) * np.sqrt(everyone.sum())).reshape(
        len(visit), -1
    )


def _dense(counts: StateCounts) -> Floats:
    return np.asarray(counts.matrix.toarray().reshape(counts.owners, -1, counts.codes), np.float32)
