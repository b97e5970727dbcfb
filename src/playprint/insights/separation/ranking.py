"""Who is nearest. The estimate for a player with hardly any play is mostly luck, and must not win by that."""

import numpy as np

from playprint.support.arrays import Flags, Floats

VAGUE_WIDTH = 4  # times the lower quartile of one player's intervals
_UNTESTED = 1e6


def is_vague(separation: Floats, high: Floats) -> Flags:
    """Mark the pairs that have no interval, or a far wider one than is usual in their row."""
    width = np.nan_to_num(high - np.maximum(separation, 0), nan=np.inf)
    ordered = np.sort(np.where(width > 0, width, np.inf), axis=1)
    quartile = np.take_along_axis(ordered, np.isfinite(ordered).sum(axis=1, keepdims=True) // 4, axis=1)
    return np.asarray(np.isinf(width) | (width > VAGUE_WIDTH * quartile))


def ranking_values(separation: Floats, low: Floats, high: Floats) -> Floats:
    """Return what to sort each row by: the separation or, for a vague pair that may be 0, its interval's upper end."""
    cautious = np.where(np.isnan(high), separation + _UNTESTED, high)
    return np.where(is_vague(separation, high) & ~(low > 0), cautious, separation)
