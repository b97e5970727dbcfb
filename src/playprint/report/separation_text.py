"""Separations and their verdicts in words."""

import math

from playprint.comparison.results import Separation
from playprint.report.sections import Row

MOST_TIMES_THE_PLAY = 100
MOST_DECIMALS = 6


def figure(separation: float | None) -> str:
    """A value just over 0 may be a sure difference, so it keeps a digit."""
    if separation is None or math.isnan(separation):
        return "-"
    decimals = min(math.ceil(-math.log10(separation)), MOST_DECIMALS) if 0 < separation < 0.001 else 3
    return f"{separation:z.{decimals}f}"


def with_interval(pair: Separation) -> str:
    if pair.interval is None:
        return figure(pair.separation)
    low, high = pair.interval
    return f"{figure(pair.separation)} ({figure(low)} to {figure(high)})"


def with_more_play(pair: Separation) -> str:
    """Return the verdict, and what would settle an undecided one."""
    if pair.more_play is None:
        return pair.verdict
    if pair.more_play > MOST_TIMES_THE_PLAY:
        return f"{pair.verdict}: needs far more play"
    times = f"{pair.more_play:.1f}" if pair.more_play < 3 else f"{pair.more_play:.0f}"
    return f"{pair.verdict}: needs about {times}x the play"


def table_fields(pair: Separation) -> Row:
    low, high = pair.interval or (None, None)
    return {
        "separation": pair.separation,
        "separation_low": low,
        "separation_high": high,
        "verdict": pair.verdict,
        "more_play": pair.more_play,
    }
