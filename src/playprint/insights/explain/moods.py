"""Whether a difference is more than the moods of episodes or sessions would give."""

import numpy as np
from scipy.special import stdtr

from playprint.support.arrays import Flags, Floats, Ints, first_rows, group_numbers, sums_by

# The variance is never taken below that of independent steps, which is worth a little freedom.
ADDED_FREEDOM = 2


def p_beside_moods(values: Floats, is_own: Flags, player: Ints, sitting: Ints, direction: float) -> float:
    """Test one-sidedly that two sides' means differ, against how much each player varies between sittings.

    This is the t-test of a random-effects analysis of variance, in which each sitting has a mood of its own.

    Args:
        values, is_own, player, sitting: Of each step. A sitting is an episode or a session of its player.

    Returns:
        p, or 0 if nobody has two sittings, so that there is nothing to hold against the difference.
    """
    sitting = group_numbers(player, sitting)
    first, steps = first_rows(sitting), np.bincount(sitting)
    owner = group_numbers(player[first])
    freedom = len(steps) - (owner.max() + 1)
    if not freedom:
        return 0.0
    totals, owners_steps = sums_by(sitting, values), sums_by(owner, steps)
    deviations = totals / steps - (sums_by(owner, totals) / owners_steps)[owner]
    of_a_step, share = values.var(dtype=float), steps / owners_steps[owner]

    def of_a_mood(among: Flags) -> float:
        """By the method of moments: what the sittings' scatter has beyond that of independent steps."""
        excess = steps * deviations**2 - of_a_step * (1 - share)
        return float(max(excess[among].sum(), 0) / max((steps * (1 - share))[among].sum(), 1))

    variance = 0.0
    for side in is_own[first], ~is_own[first]:
        mood, own = max(of_a_mood(side), of_a_mood(np.ones_like(side))), steps[side]
        variance += of_a_step / own.sum() + mood * np.sum((own / own.sum()) ** 2)
    difference = values[is_own].mean(dtype=float) - values[~is_own].mean(dtype=float)
    return float(stdtr(freedom + ADDED_FREEDOM, -direction * difference / np.sqrt(variance + 1e-12)))
