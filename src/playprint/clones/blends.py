"""Blends of players: each known player's share in a new one."""

import math
import re
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import TypeAlias

import numpy as np

from playprint.support.arrays import Floats
from playprint.support.errors import PlayprintError, require_choice

Blend: TypeAlias = Mapping[str, float]

MOST_IN_A_LOBBY = 1000
PARENTS = 3
CANDIDATES_PER_SEAT, LEAST_CANDIDATES = 4, 200
CONCENTRATION = 1.0  # of the Dirichlet distribution of shares
LARGEST_SHARE = 0.85  # so that a newcomer is no mere copy
_SHARE = re.compile(r"\s*(.+?)\s*=\s*([\d.]+)\s*(?:[+,]|$)")


def normalised(blend: Blend, players: Sequence[str]) -> dict[str, float]:
    """Return the shares that are over 0, which add up to 1."""
    for name, share in blend.items():
        require_choice("player", name, players)
        if not (isinstance(share, Real) and 0 <= share < math.inf):
            raise PlayprintError(f"{name}'s share in a blend cannot be {share!r}. Give a number, 0 or more.")
    if not (total := sum(blend.values())):
        raise PlayprintError("A blend needs a player whose share is over 0, as in ann=0.7+bob=0.3.")
    return {name: float(share / total) for name, share in blend.items() if share}


def parse_blend(text: str) -> dict[str, float] | None:
    """Read "ann=0.7+bob=0.3", or the same with commas. Return None for any other text."""
    if not text or _SHARE.sub("", text):
        return None
    blend: dict[str, float] = {}
    for name, share in _SHARE.findall(text):
        try:
            blend[name] = blend.get(name, 0) + float(share)
        except ValueError:
            return None
    return blend


def name_of_blend(blend: Blend) -> str:
    return " + ".join(f"{name} {share:.0%}" for name, share in blend.items())


def draw_lobby(players: Sequence[str], styles: Floats, count: int, seed: int) -> list[dict[str, float]]:
    """Draw many blends of a few players. Then take, each time, the one whose style is furthest from those taken."""
    if not 1 <= count <= MOST_IN_A_LOBBY:
        raise PlayprintError(f"--lobby cannot be {count}. Give 1 to {MOST_IN_A_LOBBY:,} bots.")
    if len(players) < 2:
        raise PlayprintError("New players are drawn from among several known ones. Clone two at least.")
    random, size = np.random.default_rng(seed), min(PARENTS, len(players))
    candidates = max(CANDIDATES_PER_SEAT * count, LEAST_CANDIDATES)
    parents = np.array([random.choice(len(players), size, replace=False) for _ in range(candidates)])
    least = (1 - LARGEST_SHARE) / (size - 1)
    shares = least + (1 - size * least) * random.dirichlet(np.full(size, CONCENTRATION), candidates)
    blended = np.einsum("cp,cps->cs", shares, styles[parents])

    taken, nearest = [0], np.full(candidates, np.inf)
    while len(taken) < count:
        nearest = np.minimum(nearest, np.linalg.norm(blended - blended[taken[-1]], axis=1))
        taken.append(int(nearest.argmax()))
    return [
        {players[parents[one, place]]: float(shares[one, place]) for place in np.argsort(-shares[one])}
        for one in taken
    ]
