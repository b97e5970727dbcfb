"""The rules, as a function from state to state. All in whole numbers, so a match replays exactly anywhere.

A state has shape (matches, SEATS, FIELDS), and actions have shape (matches, SEATS, 4). y points up.
"""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from playprint.games.picaboo.rooms import DEFAULT_ROOM, WIDTH, Room
from playprint.support.arrays import Flags, Ints
from playprint.support.compiled import inlined, kernel

# Raise it when play changes, and keep the old rules for stored matches.
VERSION = 2
ONE_ROOM_VERSION = 1  # the same rules, but always in the default room

SEATS = 4
TICKS_PER_SECOND = 20
USUAL_SECONDS = 120
RADIUS = 24
SPEED, DIAGONAL_SPEED = 14, 10
FLASH_REACH = 250  # the cone is 60 degrees wide
COOLDOWN_TICKS, FLASH_TICKS, DAZZLE_TICKS, TAUNT_TICKS = 60, 6, 40, 14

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


def start(line_ups: Sequence[int], seconds: int = USUAL_SECONDS, room: Room = DEFAULT_ROOM) -> Ints:
    """Each line-up, from 0 to 23, says who starts in which place. Everyone knows where the others start."""
    state = np.zeros((len(line_ups), SEATS, FIELDS), dtype=np.int64)
    places = room.starts[np.array([LINE_UPS[line_up] for line_up in line_ups])]
    state[..., [X, Y]] = state[..., [SEEN_X, SEEN_Y]] = places
    state[..., FACING_X] = np.where(places[..., 0] <= WIDTH // 2, 1, -1)
    state[..., TICKS_LEFT] = seconds * TICKS_PER_SECOND
    return state


def step(state: Ints, actions: Ints, room: Room = DEFAULT_ROOM) -> Ints:
    """Return the next state. Matches that are over stay as they are."""
    following = state.copy()
    actions = np.ascontiguousarray(actions, dtype=np.int64)
    _advance(following, actions, room.floor, room.obstacles, room.lamps, room.lamp_reach)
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


def lit_by_lamps(points: Ints, room: Room = DEFAULT_ROOM) -> Flags:
    return _lit_by_lamps(points, room.obstacles, room.lamps, room.lamp_reach)


@kernel
def _lit_by_lamps(points: Ints, obstacles: Ints, lamps: Ints, lamp_reach: int) -> Flags:
    lit = np.empty(len(points), dtype=np.bool_)
    for point in range(len(points)):
        lit[point] = _in_lamplight(points[point, 0], points[point, 1], obstacles, lamps, lamp_reach)
    return lit


@kernel
def lit_by_flash(player: Ints, points: Ints, obstacles: Ints) -> Flags:
    lit = np.empty(len(points), dtype=np.bool_)
    for point in range(len(points)):
        lit[point] = _in_cone(player, points[point, 0], points[point, 1], obstacles)
    return lit


@kernel
def _advance(state: Ints, actions: Ints, floor: Ints, obstacles: Ints, lamps: Ints, lamp_reach: int) -> None:
    wanted = np.empty((SEATS, 2), dtype=np.int64)
    for match in range(len(state)):
        players = state[match]
        if players[0, TICKS_LEFT]:
            _steer(players, actions[match], wanted)
            _move(players, wanted, floor, obstacles)
            _flash_and_taunt(players, actions[match], obstacles)
            _watch(players, obstacles, lamps, lamp_reach)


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
def _move(players: Ints, wanted: Ints, floor: Ints, obstacles: Ints) -> None:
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
        _slide(players[seat], max(-SPEED, min(SPEED, dx)), max(-SPEED, min(SPEED, dy)), floor, obstacles)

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
def _slide(player: Ints, dx: int, dy: int, floor: Ints, obstacles: Ints) -> None:
    """Set the velocity to as much of (dx, dy) as walls and obstacles allow, one direction after the other."""
    x, y = player[X], player[Y]
    new_x = max(floor[0] + RADIUS, min(floor[2] - RADIUS, x + dx))
    new_y = max(floor[1] + RADIUS, min(floor[3] - RADIUS, y + dy))
    if _is_near_any(obstacles, x, y):
        for box in range(len(obstacles)):
            if _is_inside(obstacles, box, new_x, y):
                new_x = obstacles[box, 0] - RADIUS if dx > 0 else obstacles[box, 2] + RADIUS
        for box in range(len(obstacles)):
            if _is_inside(obstacles, box, new_x, new_y):
                new_y = obstacles[box, 1] - RADIUS if dy > 0 else obstacles[box, 3] + RADIUS
    player[VELOCITY_X], player[VELOCITY_Y] = new_x - x, new_y - y
    if new_x != x + dx or new_y != y + dy:
        player[BUMP_X], player[BUMP_Y] = new_x, new_y


@inlined
def _is_near_any(obstacles: Ints, x: int, y: int) -> bool:
    """Whether one tick's move could reach an obstacle. It seldom can, and asking without branches is quicker."""
    reach, is_near = RADIUS + SPEED, False
    for box in range(len(obstacles)):
        gap_x = max(obstacles[box, 0] - x, x - obstacles[box, 2])
        gap_y = max(obstacles[box, 1] - y, y - obstacles[box, 3])
        is_near |= max(gap_x, gap_y) < reach
    return is_near


@inlined
def _is_inside(obstacles: Ints, box: int, x: int, y: int) -> bool:
    is_level = obstacles[box, 1] - RADIUS < y < obstacles[box, 3] + RADIUS
    return bool(is_level and obstacles[box, 0] - RADIUS < x < obstacles[box, 2] + RADIUS)


@inlined
def _flash_and_taunt(players: Ints, actions: Ints, obstacles: Ints) -> None:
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
                if other != seat and _in_cone(player, players[other, X], players[other, Y], obstacles):
                    player[PHOTOS] |= 1 << other
                    caught |= 1 << other
    for seat in range(SEATS):
        if caught >> seat & 1:
            players[seat, DAZZLED] = DAZZLE_TICKS


@inlined
def _watch(players: Ints, obstacles: Ints, lamps: Ints, lamp_reach: int) -> None:
    ticks_left = players[0, TICKS_LEFT] - 1
    for seat in range(SEATS):
        player = players[seat]
        is_flashing = player[COOLDOWN] > COOLDOWN_TICKS - FLASH_TICKS
        is_showing = is_flashing or player[TAUNTING] > 0
        player[VISIBLE] = is_showing or _in_lamplight(player[X], player[Y], obstacles, lamps, lamp_reach)
        player[SEEN_AGO] += 1
        if player[VISIBLE]:
            player[SEEN_X], player[SEEN_Y], player[SEEN_AGO] = player[X], player[Y], 0
        if player[PHOTOS] | 1 << seat == _EVERYONE:
            ticks_left = 0
    for seat in range(SEATS):
        players[seat, TICKS_LEFT] = ticks_left


@inlined
def _in_lamplight(x: int, y: int, obstacles: Ints, lamps: Ints, lamp_reach: int) -> bool:
    for lamp in range(len(lamps)):
        lamp_x, lamp_y = lamps[lamp, 0], lamps[lamp, 1]
        is_near = (x - lamp_x) ** 2 + (y - lamp_y) ** 2 <= lamp_reach**2
        if is_near and _has_clear_line(lamp_x, lamp_y, x, y, obstacles):
            return True
    return False


@inlined
def _in_cone(player: Ints, x: int, y: int, obstacles: Ints) -> bool:
    dx, dy = x - player[X], y - player[Y]
    ahead, squared = dx * player[FACING_X] + dy * player[FACING_Y], dx**2 + dy**2
    # The square of the cosine of 30 degrees is 3/4.
    is_aimed = ahead > 0 and 4 * ahead**2 >= 3 * squared * (player[FACING_X] ** 2 + player[FACING_Y] ** 2)
    return bool(
        is_aimed and squared <= FLASH_REACH**2 and _has_clear_line(player[X], player[Y], x, y, obstacles)
    )


@inlined
def _has_clear_line(x0: int, y0: int, x1: int, y1: int, obstacles: Ints) -> bool:
    """A segment misses a box if they are apart along x, along y, or across the segment."""
    for box in range(len(obstacles)):
        left, bottom, right, top = obstacles[box, 0], obstacles[box, 1], obstacles[box, 2], obstacles[box, 3]
        if max(x0, x1) > left and min(x0, x1) < right and max(y0, y1) > bottom and min(y0, y1) < top:
            across = (x1 - x0) * (bottom + top - 2 * y0) - (y1 - y0) * (left + right - 2 * x0)
            if abs(across) < abs(x1 - x0) * (top - bottom) + abs(y1 - y0) * (right - left):
                return False
    return True
