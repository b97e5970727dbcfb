"""Scripted players. They know the room, see only the `fair` observations, react late, hold keys, and err."""

import math
import random
from collections import deque
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from playprint.games.picaboo.observations import FAIR_COLUMNS
from playprint.games.picaboo.rooms import DEFAULT_ROOM, Room
from playprint.games.picaboo.rules import RADIUS
from playprint.protocols.picaboo import CHOICES
from playprint.recordings.player import Columns

Point = tuple[float, float]


@dataclass(frozen=True)
class Temperament:
    """Times are in ticks."""

    haunt: Literal["trail", "lamps", "walls", "anywhere"]  # where it goes with nobody to chase
    reaction: int
    hold: int  # how long it keeps to a direction, on average
    chases_within: float
    flashes_within: float
    rests: int = 0  # on reaching a place
    flees_within: float = 0
    diagonals: bool = True
    mistakes: float = 0.04  # of its choices of direction
    wild_flashes: float = 0.0  # for each tick
    press: int = 2  # how long it holds a button
    taunts_every: int = 0
    taunts_in_light: bool = False


_TAUNTER = Temperament("anywhere", reaction=5, hold=6, chases_within=400, flashes_within=190, taunts_every=70)
PERSONAS = {
    "coward": Temperament(
        "anywhere", reaction=4, hold=4, chases_within=260, flashes_within=200, rests=25, flees_within=420
    ),
    "hunter": Temperament("trail", reaction=4, hold=3, chases_within=2000, flashes_within=170),
    "lurker": Temperament(
        "lamps", reaction=5, hold=5, chases_within=300, flashes_within=210, rests=110, press=3
    ),
    "masher": Temperament(
        "anywhere",
        reaction=8,
        hold=3,
        chases_within=500,
        flashes_within=330,
        mistakes=0.3,
        wild_flashes=0.03,
        press=1,
    ),
    # These two taunt equally often, and differ only in when.
    "poser": replace(_TAUNTER, taunts_in_light=True),
    "taunter": _TAUNTER,
    "sniper": Temperament(
        "trail",
        reaction=3,
        hold=7,
        chases_within=600,
        flashes_within=245,
        rests=30,
        diagonals=False,
        mistakes=0.01,
        press=4,
    ),
    "wall-hugger": Temperament("walls", reaction=6, hold=8, chases_within=280, flashes_within=200, press=3),
}

_FRESH = 12  # ticks for which a sighting is worth acting on
_NEAR = 50
_PATIENCE = 160


class _Rival(NamedTuple):
    x: float
    y: float
    ago: float
    photographed: float


class Persona:
    def __init__(self, name: str, room: Room = DEFAULT_ROOM) -> None:
        self.temperament, self.room = PERSONAS[name], room
        self.reset(0)

    def reset(self, seed: int) -> None:
        self.seed = seed
        self.minds: list[Mind] = []

    def act(self, observations: Columns, masks: Columns | None = None) -> Columns:
        rows = np.array([observations[name] for name in FAIR_COLUMNS]).T.tolist()
        self.minds = self.minds or [
            Mind(self.temperament, f"{self.seed} {row}", self.room) for row in range(len(rows))
        ]
        chosen = np.array([mind.choose(row) for mind, row in zip(self.minds, rows, strict=True)])
        return dict(zip(CHOICES, chosen.T, strict=True))


class Mind:
    """One persona in one match."""

    def __init__(self, temperament: Temperament, seed: str, room: Room) -> None:
        self.room = room
        self.own, self.random = temperament, random.Random(seed)
        self.sightings: deque[list[_Rival]] = deque(maxlen=temperament.reaction + 1)
        self.tick = self.keys_until = self.rest_until = self.goal_until = self.flash_until = (
            self.taunt_until
        ) = 0
        self.taunt_due = self.random.uniform(0, temperament.taunts_every)
        self.heading = (0, 0)
        self.place: Point = (0, 0)
        self.goal: Point | None = None

    def choose(self, seen: list[float]) -> tuple[int, int, bool, bool]:
        x, y, facing_x, facing_y, visible, cooldown, dazzled, *others = seen
        self.sightings.append(
            [_Rival(x + others[n], y + others[n + 1], *others[n + 2 : n + 4]) for n in (0, 4, 8)]
        )
        rivals = self.sightings[0]
        is_stuck = self.heading != (0, 0) and math.dist(self.place, (x, y)) < 1
        self.tick, self.place = self.tick + 1, (x, y)
        wanted = [rival for rival in rivals if not rival.photographed]
        prey = next((rival for rival in wanted if rival.ago <= _FRESH), None)

        if is_stuck and self.random.random() < 0.4:
            self._step_aside()
        elif self.tick >= self.keys_until:
            self._hold(
                self._direction(prey, wanted, rivals, is_armed=cooldown < 10 and not dazzled), self.own.hold
            )
        may_flash = not cooldown and not dazzled and self.tick >= self.flash_until
        if (
            may_flash and prey and self._is_aimed(prey, facing_x, facing_y)
        ) or self.random.random() < self.own.wild_flashes:
            self.flash_until = self.tick + self._press()
        if self.own.taunts_every and self.tick >= self.taunt_due:
            self._consider_taunting(bool(visible))
        return (
            self.heading[0] % 3,
            self.heading[1] % 3,
            self.tick < self.flash_until,
            self.tick < self.taunt_until,
        )

    def _direction(
        self, prey: _Rival | None, wanted: list[_Rival], rivals: list[_Rival], is_armed: bool
    ) -> tuple[int, int]:
        if self.random.random() < self.own.mistakes:
            return self.random.randint(-1, 1), self.random.randint(-1, 1)
        if prey and is_armed and self._away(prey) < self.own.chases_within:
            return self._towards((prey.x, prey.y))
        for rival in rivals:
            if rival.ago <= _FRESH and self._away(rival) < self.own.flees_within:
                return self._towards((2 * self.place[0] - rival.x, 2 * self.place[1] - rival.y))
        if self.goal and math.dist(self.place, self.goal) < _NEAR + 5 * self.own.hold:
            self.goal, self.rest_until = None, self.tick + int(self.own.rests * self.random.uniform(0.5, 1.5))
        if self.tick < self.rest_until:
            return 0, 0
        if self.goal is None or self.tick > self.goal_until:
            self.goal, self.goal_until = self._next_goal(wanted), self.tick + _PATIENCE
        return self._towards(self.goal)

    def _next_goal(self, wanted: list[_Rival]) -> Point:
        if self.own.haunt == "trail" and (
            far := [rival for rival in wanted if self._away(rival) > 3 * _NEAR]
        ):
            return min(far, key=lambda rival: rival.ago)[:2]
        left, bottom, right, top = self._floor_within(RADIUS)
        if self.own.haunt == "lamps":
            (x, y), angle = self.random.choice(self.room.lamps.tolist()), self.random.uniform(0, math.tau)
            beyond_light = 1.3 * self.room.lamp_reach
            x, y = x + beyond_light * math.cos(angle), y + beyond_light * math.sin(angle)
            return min(max(x, left), right), min(max(y, bottom), top)
        if self.own.haunt == "walls":
            corners = [(left, bottom), (right, bottom), (right, top), (left, top)]
            nearest = min(range(4), key=lambda corner: math.dist(self.place, corners[corner]))
            return corners[(nearest + 1) % 4]
        left, bottom, right, top = self._floor_within(100)
        return self.random.uniform(left, right), self.random.uniform(bottom, top)

    def _floor_within(self, margin: int) -> tuple[int, int, int, int]:
        left, bottom, right, top = self.room.floor.tolist()
        return left + margin, bottom + margin, right - margin, top - margin

    def _towards(self, point: Point) -> tuple[int, int]:
        dx, dy = point[0] - self.place[0], point[1] - self.place[1]
        least = max(abs(dx), abs(dy), 1) * (math.tan(math.pi / 8) if self.own.diagonals else 1)
        return (dx >= least) - (dx <= -least), (dy >= least) - (dy <= -least)

    def _step_aside(self) -> None:
        side = self.random.choice((-1, 1))
        self._hold((-side * self.heading[1], side * self.heading[0]), 10)

    def _hold(self, heading: tuple[int, int], ticks: int) -> None:
        self.heading, self.keys_until = (
            heading,
            self.tick + max(1, round(ticks * self.random.uniform(0.5, 1.5))),
        )

    def _is_aimed(self, prey: _Rival, facing_x: float, facing_y: float) -> bool:
        ahead = (prey.x - self.place[0]) * facing_x + (prey.y - self.place[1]) * facing_y
        away = self._away(prey)
        return away < self.own.flashes_within and ahead > 0.85 * away * math.hypot(facing_x, facing_y)

    def _consider_taunting(self, is_lit: bool) -> None:
        """A taunt that has to wait for its moment does not put off the next, so the rate stays the same."""
        if is_lit == self.own.taunts_in_light and self.tick > self.taunt_until + 15:
            self.taunt_until = self.tick + self._press()
            self.taunt_due += self.own.taunts_every * self.random.uniform(0.5, 1.5)

    def _press(self) -> int:
        return self.own.press + (self.random.random() < 0.3)

    def _away(self, rival: _Rival) -> float:
        return math.dist(self.place, (rival.x, rival.y))
