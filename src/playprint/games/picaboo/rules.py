"""The rules, as a function from state to state. All in whole numbers, so a match replays exactly anywhere.

A state has shape (matches, SEATS, FIELDS), and actions have shape (matches, SEATS, 4). y points up.
"""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from playprint.support.arrays import Flags, Ints
from playprint.support.compiled import inlined, kernel

VERSION = 1  # raise it when play changes, and keep the old rules for stored matches

SEATS = 4
TICKS_PER_SECOND = 20
USUAL_SECONDS = 120
WIDTH, HEIGHT, RADIUS = 1600, 900, 24
SPEED, DIAGONAL_SPEED = 14, 10
FLASH_REACH = 250  # the cone is 60 degrees wide
LAMP_REACH = 150
COOLDOWN_TICKS, FLASH_TICKS, DAZZLE_TICKS, TAUNT_TICKS = 60, 6, 40, 14

# Left, bottom, right, top. They stop light as well as players.
OBSTACLES = np.array(
    [
        (250, 600, 450, 660),
        (1150, 240, 1350, 300),
        (330, 190, 400, 360),
        (1200, 540, 1270, 710),
        (620, 400, 690, 500),
        (910, 400, 980, 500),
        (720, 700, 880, 750),
        (720, 150, 880, 200),
    ]
)
LAMPS = np.array([(800, 450), (170, 450), (1430, 450), (540, 740), (1060, 160)])
_STARTS = np.array([(90, 810), (1510, 810), (90, 90), (1510, 90)])
LINE_UPS = tuple(permutations(range(SEATS)))

(
    X,
    Y,
    VELOCITY_X,
    VELOCITY_Y,
    FACING_X,
    FACING_Y,
    COOLDOWN,
    DAZZLED,
    TAUNTING,
    PHOTOS,  # a bit for each seat photographed
    VISIBLE,
    SEEN_X,
    SEEN_Y,
    SEEN_AGO,
    BUMP_X,
    BUMP_Y,
    TICKS_LEFT,  # 0 once the match is over
) = range(17)
FIELDS = 17
HORIZONTAL, VERTICAL, FLASH, TAUNT = range(4)
_EVERYONE = 2**SEATS - 1


def start(line_ups: Sequence[int], seconds: int = USUAL_SECONDS) -> Ints:
    """Each line-up, from 0 to 23, says who starts in which corner. Everyone knows where the others start."""
    state = np.zeros((len(line_ups), SEATS, FIELDS), dtype=np.int64)
    places = _STARTS[np.array([LINE_UPS[line_up] for line_up in line_ups])]
    state[..., [X, Y]] = state[..., [SEEN_X, SEEN_Y]] = places
    state[..., FACING_X] = np.sign(WIDTH // 2 - places[..., 0])
    state[..., TICKS_LEFT] = seconds * TICKS_PER_SECOND
    return state


def step(state: Ints, actions: Ints) -> Ints:
    """Return the next state. Matches that are over stay as they are."""
    following = state.copy()
    _advance(following, np.ascontiguousarray(actions, dtype=np.int64))
    return following


def is_over(state: Ints) -> Flags:
    return np.asarray(state[..., 0, TICKS_LEFT] == 0)


def photo_counts(state: Ints) -> Ints:
    return np.bitwise_count(state[..., PHOTOS]).astype(np.int64)


def winners(state: Ints) -> Flags:
    """Those with the most photos, if they have any. They may be several."""
    counts = photo_counts(state)
    return np.asarray(
        (counts == counts.max(axis=-1, keepdims=True)) & (counts > 0) & is_over(state)[..., None]
    )


@kernel
def lit_by_lamps(points: Ints) -> Flags:
    lit = np.empty(len(points), dtype=np.bool_)
    for point in range(len(points)):
        lit[point] = _in_lamplight(points[point, 0], points[point, 1])
    return lit


@kernel
def lit_by_flash(player: Ints, points: Ints) -> Flags:
    lit = np.empty(len(points), dtype=np.bool_)
    for point in range(len(points)):
        lit[point] = _in_cone(player, points[point, 0], points[point, 1])
    return lit


@kernel
def _advance(state: Ints, actions: Ints) -> None:
    wanted = np.empty((SEATS, 2), dtype=np.int64)
    for match in range(len(state)):
        players = state[match]
        if players[0, TICKS_LEFT]:
            _steer(players, actions[match], wanted)
            _move(players, wanted)
            _flash_and_taunt(players, actions[match])
            _watch(players)


@inlined
def _steer(players: Ints, actions: Ints, wanted: Ints) -> None:
    for seat in range(SEATS):
        across = (actions[seat, HORIZONTAL] == 1) - (actions[seat, HORIZONTAL] == 2)
        up = (actions[seat, VERTICAL] == 1) - (actions[seat, VERTICAL] == 2)
        speed = DIAGONAL_SPEED if across and up else SPEED
        wanted[seat, 0], wanted[seat, 1] = across * speed, up * speed
        if across or up:
            players[seat, FACING_X], players[seat, FACING_Y] = across, up


@inlined
def _move(players: Ints, wanted: Ints) -> None:
    """Everyone moves at once, so no seat has an edge."""
    for seat in range(SEATS):
        dx, dy, is_resisted = wanted[seat, 0], wanted[seat, 1], False
        for other in range(SEATS):
            if other == seat:
                continue
            apart_x, apart_y = players[seat, X] - players[other, X], players[seat, Y] - players[other, Y]
            if _touch(
                apart_x + wanted[seat, 0] - wanted[other, 0], apart_y + wanted[seat, 1] - wanted[other, 1]
            ):
                if wanted[seat, 0] * wanted[other, 0] + wanted[seat, 1] * wanted[other, 1] < 0:
                    is_resisted = True
                elif wanted[other, 0] * apart_x + wanted[other, 1] * apart_y > 0:
                    dx, dy = dx + wanted[other, 0], dy + wanted[other, 1]
        if is_resisted:
            dx = dy = 0
        _slide(players[seat], max(-SPEED, min(SPEED, dx)), max(-SPEED, min(SPEED, dy)))

    # Those who would still overlap, as against a wall, stay where they are. That may hold up others in turn.
    for _ in range(SEATS):
        held = 0
        for seat in range(SEATS):
            for other in range(seat):
                one, two = players[seat], players[other]
                if _touch(
                    one[X] + one[VELOCITY_X] - two[X] - two[VELOCITY_X],
                    one[Y] + one[VELOCITY_Y] - two[Y] - two[VELOCITY_Y],
                ):
                    held |= 1 << seat | 1 << other
        for seat in range(SEATS):
            if held >> seat & 1:
                players[seat, VELOCITY_X] = players[seat, VELOCITY_Y] = 0
    for seat in range(SEATS):
        players[seat, X] += players[seat, VELOCITY_X]
        players[seat, Y] += players[seat, VELOCITY_Y]


@inlined
def _touch(apart_x: int, apart_y: int) -> bool:
    return apart_x**2 + apart_y**2 < (2 * RADIUS) ** 2


@inlined
def _slide(player: Ints, dx: int, dy: int) -> None:
    """Set the velocity to as much of (dx, dy) as walls and obstacles allow, one direction after the other."""
    x, y = player[X], player[Y]
    new_x, new_y = max(RADIUS, min(WIDTH - RADIUS, x + dx)), max(RADIUS, min(HEIGHT - RADIUS, y + dy))
    for box in range(len(OBSTACLES)):
        if _is_inside(box, new_x, y):
            new_x = OBSTACLES[box, 0] - RADIUS if dx > 0 else OBSTACLES[box, 2] + RADIUS
    for box in range(len(OBSTACLES)):
        if _is_inside(box, new_x, new_y):
            new_y = OBSTACLES[box, 1] - RADIUS if dy > 0 else OBSTACLES[box, 3] + RADIUS
    player[VELOCITY_X], player[VELOCITY_Y] = new_x - x, new_y - y
    if new_x != x + dx or new_y != y + dy:
        player[BUMP_X], player[BUMP_Y] = new_x, new_y


@inlined
def _is_inside(box: int, x: int, y: int) -> bool:
    is_level = OBSTACLES[box, 1] - RADIUS < y < OBSTACLES[box, 3] + RADIUS
    return bool(is_level and OBSTACLES[box, 0] - RADIUS < x < OBSTACLES[box, 2] + RADIUS)


@inlined
def _flash_and_taunt(players: Ints, actions: Ints) -> None:
    """Two who flash each other in the same tick both get their photo."""
    caught = 0
    for seat in range(SEATS):
        player = players[seat]
        may_act = player[DAZZLED] == 0
        for timer in (COOLDOWN, DAZZLED, TAUNTING):
            player[timer] = max(player[timer] - 1, 0)
        if may_act and actions[seat, TAUNT]:
            player[TAUNTING] = TAUNT_TICKS
        if may_act and actions[seat, FLASH] and player[COOLDOWN] == 0:
            player[COOLDOWN] = COOLDOWN_TICKS
            for other in range(SEATS):
                if other != seat and _in_cone(player, players[other, X], players[other, Y]):
                    player[PHOTOS] |= 1 << other
                    caught |= 1 << other
    for seat in range(SEATS):
        if caught >> seat & 1:
            players[seat, DAZZLED] = DAZZLE_TICKS


@inlined
def _watch(players: Ints) -> None:
    ticks_left = players[0, TICKS_LEFT] - 1
    for seat in range(SEATS):
        player = players[seat]
        is_flashing = player[COOLDOWN] > COOLDOWN_TICKS - FLASH_TICKS
        player[VISIBLE] = is_flashing or player[TAUNTING] > 0 or _in_lamplight(player[X], player[Y])
        player[SEEN_AGO] += 1
        if player[VISIBLE]:
            player[SEEN_X], player[SEEN_Y], player[SEEN_AGO] = player[X], player[Y], 0
        if player[PHOTOS] | 1 << seat == _EVERYONE:
            ticks_left = 0
    for seat in range(SEATS):
        players[seat, TICKS_LEFT] = ticks_left


@inlined
def _in_lamplight(x: int, y: int) -> bool:
    for lamp in range(len(LAMPS)):
        lamp_x, lamp_y = LAMPS[lamp, 0], LAMPS[lamp, 1]
        if (x - lamp_x) ** 2 + (y - lamp_y) ** 2 <= LAMP_REACH**2 and _has_clear_line(lamp_x, lamp_y, x, y):
            return True
    return False


@inlined
def _in_cone(player: Ints, x: int, y: int) -> bool:
    dx, dy = x - player[X], y - player[Y]
    ahead, squared = dx * player[FACING_X] + dy * player[FACING_Y], dx**2 + dy**2
    # The square of the cosine of 30 degrees is 3/4.
    is_aimed = ahead > 0 and 4 * ahead**2 >= 3 * squared * (player[FACING_X] ** 2 + player[FACING_Y] ** 2)
    return bool(is_aimed and squared <= FLASH_REACH**2 and _has_clear_line(player[X], player[Y], x, y))


@inlined
def _has_clear_line(x0: int, y0: int, x1: int, y1: int) -> bool:
    """A segment misses a box if they are apart along x, along y, or across the segment."""
    for box in range(len(OBSTACLES)):
        left, bottom, right, top = OBSTACLES[box, 0], OBSTACLES[box, 1], OBSTACLES[box, 2], OBSTACLES[box, 3]
        if max(x0, x1) > left and min(x0, x1) < right and max(y0, y1) > bottom and min(y0, y1) < top:
            across = (x1 - x0) * (bottom + top - 2 * y0) - (y1 - y0) * (left + right - 2 * x0)
            if abs(across) < abs(x1 - x0) * (top - bottom) + abs(y1 - y0) * (right - left):
                return False
    return True
