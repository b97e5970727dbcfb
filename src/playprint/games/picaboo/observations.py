"""What a seat gets to see. Places and distances are in the screen's units in every room, and times in ticks."""

from collections.abc import Iterable

import numpy as np

from playprint.games.picaboo import rules
from playprint.games.picaboo.picture import pictures
from playprint.games.picaboo.rooms import DEFAULT_ROOM, Room
from playprint.games.picaboo.rules import PHOTOS, SEATS, SEEN_AGO, SEEN_X, SEEN_Y, X, Y
from playprint.protocols.picaboo import PAPER_COLUMNS
from playprint.recordings.schema import Field
from playprint.support.arrays import Array, Floats, Ints
from playprint.support.compiled import kernel

KINDS = ("fair", "paper", "pixels")
LONGEST_AGO = 200

_OWN = {
    "x": X,
    "y": Y,
    "facing_x": rules.FACING_X,
    "facing_y": rules.FACING_Y,
    "visible": rules.VISIBLE,
    "cooldown": rules.COOLDOWN,
    "dazzled": rules.DAZZLED,
}
_OWN_FIELDS = np.array(list(_OWN.values()))
_OF_RIVAL = ("dx", "dy", "ago", "photographed")
FAIR_COLUMNS = (
    *(f"obs_{name}" for name in _OWN),
    *(f"obs_rival{n}_{part}" for n in (1, 2, 3) for part in _OF_RIVAL),
)
COLUMNS = {"fair": FAIR_COLUMNS, "paper": PAPER_COLUMNS, "pixels": ("obs_frames",)}
_IN_TURN = (np.arange(SEATS)[:, None] + np.arange(SEATS)) % SEATS


def kinds_with(fields: Iterable[Field]) -> list[str]:
    """Return the kinds of observation that hold any of these fields."""
    names = {field.name for field in fields}
    return [kind for kind, columns in COLUMNS.items() if names.intersection(columns)]


def observe(state: Ints, kind: str, room: Room = DEFAULT_ROOM) -> Array:
    """Return shape (matches, SEATS, ...)."""
    if kind == "pixels":
        return pictures(state, room)
    if kind == "paper":
        bodies = state[..., [X, Y, rules.VELOCITY_X, rules.VELOCITY_Y]][:, _IN_TURN].reshape(
            len(state), SEATS, -1
        )
        return np.concatenate(
            [bodies, state[..., [rules.BUMP_X, rules.BUMP_Y, rules.VISIBLE]]], 2, dtype=np.float32
        )
    seen = np.empty((len(state), SEATS, len(FAIR_COLUMNS)), dtype=np.float32)
    _fill_fair(state, seen)
    return seen


def as_columns(seen: Array, kind: str) -> dict[str, Array]:
    """Name the observations of several steps or seats."""
    return dict(zip(COLUMNS[kind], [seen] if kind == "pixels" else seen.T, strict=True))


@kernel
def _fill_fair(state: Ints, seen: Floats) -> None:
    """Rivals come in the order that matters: those not yet photographed first, and then the nearest first."""
    remoteness = np.empty(SEATS, dtype=np.int64)
    for match in range(len(state)):
        for seat in range(SEATS):
            own, row = state[match, seat], seen[match, seat]
            for place in range(len(_OWN_FIELDS)):
                row[place] = own[_OWN_FIELDS[place]]
            for other in range(SEATS):
                squared = (state[match, other, SEEN_X] - own[X]) ** 2 + (
                    state[match, other, SEEN_Y] - own[Y]
                ) ** 2
                remoteness[other] = (own[PHOTOS] >> other & 1) << 40 | squared << 2 | other
            for other in range(SEATS):
                if other != seat:
                    place, rival = len(_OWN_FIELDS), state[match, other]
                    for third in range(SEATS):
                        place += 4 * (third != seat and remoteness[third] < remoteness[other])
                    row[place], row[place + 1] = rival[SEEN_X] - own[X], rival[SEEN_Y] - own[Y]
                    row[place + 2], row[place + 3] = (
                        min(rival[SEEN_AGO], LONGEST_AGO),
                        own[PHOTOS] >> other & 1,
                    )
