"""Generalised advantage estimation (Schulman et al., 2016), over episodes whose steps are interleaved."""

import numpy as np

from playprint.support.arrays import Flags, Floats, Ints
from playprint.support.compiled import kernel

LEAST_SPREAD = 0.4  # a share of all the levels' together; less than that is mostly noise


def advantages(
    reward: Floats,
    value: Floats,
    following: Ints,
    is_complete: Flags,
    is_final: Flags,
    discount: float,
    decay: float,
) -> Floats:
    """Return A[t] = reward[t] + discount * V[t + 1] - V[t] + discount * decay * A[t + 1].

    After a step that `is_final`, V is 0. Where an episode was only cut, the last step's own value stands in for the
    next. A step that is not complete has an advantage of 0. All the arrays have the shape (steps,).

    Args:
        following: The row of the episode's next step, which is a later one, or -1.
    """
    next_value = np.where(following >= 0, value[following], value) * ~is_final
    result = np.asarray((reward + discount * next_value - value) * is_complete, dtype=np.float32)
    _accumulate(result, following, discount * decay)
    return result


def standardised(advantage: Floats, level: Ints) -> Floats:
    """Scale each level's by their own spread, so that a level where rewards are rare is learned as fast."""
    centred = advantage - advantage.mean()
    spread = np.sqrt(np.bincount(level, centred**2) / np.maximum(np.bincount(level), 1))
    return np.asarray(centred / (np.maximum(spread, LEAST_SPREAD * centred.std())[level] + 1e-3))


@kernel
def _accumulate(errors: Floats, following: Ints, factor: float) -> None:
    for row in range(len(errors) - 1, -1, -1):
        if following[row] >= 0:
            errors[row] += factor * errors[following[row]]
