"""The screen, small, for players that learn from pixels."""

from functools import cache

import numpy as np

from playprint.games.picaboo import rules
from playprint.games.picaboo.rooms import HEIGHT, WIDTH, Room
from playprint.games.picaboo.rules import SEATS, X, Y
from playprint.support.arrays import Array, Flags, Ints

SHAPE = (72, 128, 3)
_COLOURS = np.array([(255, 90, 95), (70, 160, 255), (70, 215, 130), (255, 205, 60)], dtype=np.uint8)
_DARK, _LAMPLIT, _FURNITURE, _FLASH = (10, 10, 20), (110, 90, 55), (45, 45, 70), (235, 235, 255)
_BAR = 20  # pixels

_ROW, _COLUMN = np.indices(SHAPE[:2]).reshape(2, -1) + 0.5
_POINTS = np.column_stack([_COLUMN * WIDTH / SHAPE[1], HEIGHT * (1 - _ROW / SHAPE[0])]).astype(np.int64)
_POINTS_X, _POINTS_Y = _POINTS.T.astype(np.int32)


def pictures(state: Ints, room: Room) -> Array:
    """Return shape (matches, SEATS, *SHAPE). Each seat sees itself in red, and its own bar first."""
    screens = np.empty((len(state), SEATS, len(_POINTS), 3), dtype=np.uint8)
    screens[:] = _backdrop(room)
    for players, screen in zip(state, screens, strict=True):
        for player in players[players[:, rules.COOLDOWN] > rules.COOLDOWN_TICKS - rules.FLASH_TICKS]:
            screen[:, rules.lit_by_flash(player, _POINTS, room.obstacles) & _on_floor(room)] = _FLASH
        for seat in np.flatnonzero(players[:, rules.VISIBLE]):
            squared = (int(players[seat, X]) - _POINTS_X) ** 2 + (int(players[seat, Y]) - _POINTS_Y) ** 2
            screen[:, np.flatnonzero(squared <= rules.RADIUS**2)] = _COLOURS[
                (seat - np.arange(SEATS)) % SEATS, None
            ]
        for viewer in range(SEATS):
            _draw_bars(screen[viewer], players.tolist(), viewer)
    return screens.reshape(len(state), SEATS, *SHAPE)


def _draw_bars(pixels: Array, players: list[list[int]], viewer: int) -> None:
    """Along the top row: each player's cool-down, white while dazzled, and a dot for each photo."""
    for place in range(SEATS):
        player, left = players[(viewer + place) % SEATS], place * SHAPE[1] // SEATS
        length = _BAR - _BAR * player[rules.COOLDOWN] // (rules.COOLDOWN_TICKS + 1)
        pixels[left : left + length] = _FLASH if player[rules.DAZZLED] else _COLOURS[place]
        for other in range(SEATS):
            if player[rules.PHOTOS] >> (viewer + other) % SEATS & 1:
                pixels[left + _BAR + 2 + 2 * other] = _COLOURS[other]


@cache
def _backdrop(room: Room) -> Array:
    """Walls look like furniture, as they stop a player just the same."""
    pixels = np.where(rules.lit_by_lamps(_POINTS, room)[:, None], _LAMPLIT, _DARK).astype(np.uint8)
    for box in room.obstacles:
        pixels[_within(box)] = _FURNITURE
    pixels[~_on_floor(room)] = _FURNITURE
    return pixels


@cache
def _on_floor(room: Room) -> Flags:
    return _within(room.floor)


def _within(box: Ints) -> Flags:
    return np.asarray(((box[:2] <= _POINTS) & (box[2:] > _POINTS)).all(axis=1))
