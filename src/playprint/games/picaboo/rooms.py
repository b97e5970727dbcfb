"""The rooms, which are Pic-a-boo's levels.

Every room lies in the middle of the same screen, so a place, a distance and a pixel mean the same in all.
Stored matches name their room and are replayed in it. So a released room never changes: add another.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from playprint.support.arrays import Ints
from playprint.support.errors import require_choice

WIDTH, HEIGHT = 1600, 900  # of the screen

Box = tuple[int, int, int, int]  # left, bottom, right, top
Place = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Room:
    """One room, as the arrays that the rules take.

    Attributes:
        floor: The box inside the walls.
        obstacles: A box in each row. They stop light as well as players.
        lamps, starts: A place in each row.
    """

    name: str
    description: str
    floor: Ints
    obstacles: Ints
    lamps: Ints
    lamp_reach: int
    starts: Ints


def _room(
    name: str,
    description: str,
    *,
    size: tuple[int, int] = (WIDTH, HEIGHT),
    obstacles: Sequence[Box] = (),
    lamps: Sequence[Place],
    lamp_reach: int = 150,
    starts: Sequence[Place] = ((90, 810), (1510, 810), (90, 90), (1510, 90)),
) -> Room:
    left, bottom = (WIDTH - size[0]) // 2, (HEIGHT - size[1]) // 2
    return Room(
        name,
        description,
        floor=np.array([left, bottom, WIDTH - left, HEIGHT - bottom], np.int64),
        obstacles=np.array(obstacles, np.int64).reshape(-1, 4),
        lamps=np.array(lamps, np.int64),
        lamp_reach=lamp_reach,
        starts=np.array(starts, np.int64),
    )


DEFAULT_ROOM = _room(
    "lounge",
    "five lamps, and furniture to hide behind",
    obstacles=[
        (250, 600, 450, 660),
        (1150, 240, 1350, 300),
        (330, 190, 400, 360),
        (1200, 540, 1270, 710),
        (620, 400, 690, 500),
        (910, 400, 980, 500),
        (720, 700, 880, 750),
        (720, 150, 880, 200),
    ],
    lamps=[(800, 450), (170, 450), (1430, 450), (540, 740), (1060, 160)],
)
_OTHER_ROOMS = (
    _room(
        "pantry",
        "tiny, with one lamp",
        size=(700, 500),
        obstacles=[(770, 600, 830, 700), (770, 200, 830, 300)],
        lamps=[(800, 450)],
        lamp_reach=170,
        starts=[(510, 640), (1090, 640), (510, 260), (1090, 260)],
    ),
    _room(
        "corridor",
        "long and narrow, with three lamps",
        size=(1600, 420),
        obstacles=[(520, 420, 580, 480), (1020, 420, 1080, 480)],
        lamps=[(300, 450), (800, 450), (1300, 450)],
        starts=[(90, 590), (1510, 590), (90, 310), (1510, 310)],
    ),
    _room(
        "ballroom",
        "bright and bare",
        lamps=[(x, y) for x in (300, 800, 1300) for y in (230, 670)],
        lamp_reach=220,
    ),
    _room(
        "storeroom",
        "rows of shelves, with lamps in the aisles",
        obstacles=[(x, y, x + 60, y + 240) for x in (270, 520, 770, 1020, 1270) for y in (130, 530)],
        lamps=[(425, 650), (675, 250), (925, 650), (1175, 250)],
        lamp_reach=120,
    ),
    _room(
        "attic",
        "middling, with a chimney and two lamps",
        size=(1200, 700),
        obstacles=[(700, 350, 900, 550)],
        lamps=[(450, 450), (1150, 450)],
        starts=[(800, 730), (1330, 450), (270, 450), (800, 170)],
    ),
    _room(
        "cellar",
        "dark, but for two weak lamps in the corners",
        obstacles=[(x, y, x + 80, y + 80) for x in (360, 760, 1160) for y in (240, 580)],
        lamps=[(200, 700), (1400, 200)],
        lamp_reach=80,
    ),
)
ROOMS = {room.name: room for room in (DEFAULT_ROOM, *_OTHER_ROOMS)}


def room_named(level: str | None) -> Room:
    if level is None:
        return DEFAULT_ROOM
    require_choice("level", level, ROOMS)
    return ROOMS[level]
