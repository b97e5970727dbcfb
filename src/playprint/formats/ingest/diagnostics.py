"""Notes on what would make a comparison of these files mislead."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from playprint.recordings.recording import LIKE_TICKS
from playprint.support.errors import listing


def on_confounding(kind: str, played: Iterable[tuple[str, object]]) -> list[str]:
    """Take each player with each level or build that they played. Players who share one can be compared fairly."""
    groups: dict[object, set[str]] = defaultdict(set)
    for player, place in played:
        groups[place].add(player)
    apart: list[set[str]] = []
    for group in groups.values():
        apart = [other for other in apart if not other & group] + [
            group.union(*(other for other in apart if other & group))
        ]
    if len(apart) < 2:
        return []
    names = "; ".join(sorted(listing(sorted(group), 3) for group in apart)[:4])
    if len(apart) > 4:
        names += "; ..."
    return [
        f"Player and {kind} cannot be told apart, as these groups have no {kind} in common: {names}. "
        f"Their differences may be the {kind}'s."
    ]


def on_durations(seconds: Mapping[str, float]) -> list[str]:
    ordered = sorted(seconds, key=seconds.__getitem__)
    if not ordered or seconds[ordered[-1]] <= LIKE_TICKS * seconds[ordered[0]]:
        return []
    first, last = (f"{seconds[name]:.3g} s in {name}" for name in (ordered[0], ordered[-1]))
    return [
        f"Step durations differ, from {first} to {last}, which will pass for style. "
        "Bring timed logs to one with --tick."
    ]


def on_uneven_timing(names: list[str]) -> list[str]:
    if not names:
        return []
    cause = "The rows of {} are unevenly timed, so holds and rates are distorted."
    return [
        f"{cause.format(listing(names, 3))} Make steps of them with --tick SECONDS, or take them as they are with "
        "--tick 0."
    ]
