"""Separations and their verdicts in words."""

import math

from playprint.comparison.results import Separation
from playprint.report.sections import Row

MOST_TIMES_THE_PLAY = 100


def figure(separation: float | None) -> str:
    return "-" if separation is None or math.isnan(separation) else f"{separation:z.3f}"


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
    return f"{pair.verdict}: needs {times}x the play"


def table_fields(pair: Separation) -> Row:
    low, high = pair.interval or (None, None)
    return {
        "separation": pair.separation,
        "separation_low": low,
        "separation_high": high,
        "verdict": pair.verdict,
        "more_play": pair.more_play,
    }
