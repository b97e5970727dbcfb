"""TORCS from a keyboard, and 24 scripted drivers who stand in for the 2021 paper's people in the racing game RGSK."""

from dataclasses import dataclass

import numpy as np

from playprint.recordings.player import Columns
from playprint.support.arrays import Array, Floats

KEYS = ("act_steer", "act_power", "act_drive")
STRAIGHT, LEFT, RIGHT = COAST, CRUISE, FULL = NEUTRAL, FORWARD, BRAKE = range(3)

_STEERING = (0, 0.12, -0.12)
_THROTTLE = (0.1, 0.45, 1)
_BRAKING = (0.1, 0.25, 0.6)


def controls_of(keys: Floats) -> Floats:
    """Return steering and throttle. Power says how hard to drive forward, or to brake."""
    steer, power, drive = keys.astype(int)
    return np.array([_STEERING[steer], (0, _THROTTLE[power], -_BRAKING[power])[drive]])


@dataclass(frozen=True)
class DrivingStyle:
    burst_chance: float = 0  # on each step of a straight
    burst_steps: int = 0
    straight_line: float = 0  # across the road: 1 is its left edge, and -1 its right
    corner_line: float = 0  # 1 is the inner edge, and -1 the outer
    corner_speed: float = 70  # km/h
    corner_brake: int | None = COAST  # the power to brake with; or None, to slide round on the throttle


# As in the paper, three drivers lean each way. They differ from each other in degree.
DRIVERS = {
    "nitro": [
        DrivingStyle(chance, steps)
        for chance, steps in [(0.08, 3), (0.04, 8), (0.2, 2), (0, 0), (0.03, 2), (0.015, 5)]
    ],
    "surface": [DrivingStyle(straight_line=place) for place in (0, 0.45, -0.45, 1.1, -1.1, -0.85)],
    "position": [DrivingStyle(corner_line=place) for place in (0.75, 0.5, 0.25, -0.25, -0.5, -0.75)],
    "corner": [
        DrivingStyle(corner_speed=speed, corner_brake=brake)
        for speed, brake in [(50, COAST), (60, CRUISE), (55, FULL), (65, None), (80, None), (95, None)]
    ],
}
STYLES = {f"{kind}-{n}": style for kind, own in DRIVERS.items() for n, style in enumerate(own, 1)}

_TOP_SPEED = 85
_SLIP = 0.04  # the chance that a key is let go by mistake
_IN_A_CORNER = 0.012  # the mean of the last few steering angles


class KeyboardDriver:
    """It has no map. It takes itself to be in a corner while it has been steering to one side."""

    def __init__(self, style: DrivingStyle) -> None:
        self.style = style
        self.reset(0)

    def reset(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.bend, self.burst, self.line = 0.0, 0, 0.0

    def act(self, observations: Columns, masks: Columns | None = None) -> Columns:
        style = self.style
        angle, place, speed = (
            float(observations[f"obs_{name}"][0]) for name in ("angle", "track_position", "speed")
        )
        side = np.sign(self.bend) * (abs(self.bend) > _IN_A_CORNER)
        self.line += 0.15 * (style.straight_line + side * style.corner_line - self.line)
        wanted = (
            0.9 * angle - 0.15 * np.clip(place - self.line, -1, 1) + self.bend + self.random.normal(0, 0.012)
        )
        steer = LEFT if wanted > _STEERING[LEFT] / 2 else RIGHT if wanted < _STEERING[RIGHT] / 2 else STRAIGHT
        self.bend += 0.1 * (_STEERING[steer] - self.bend)
        if (
            not (side or self.burst)
            and speed < 1.3 * _TOP_SPEED
            and self.random.random() < style.burst_chance
        ):
            self.burst = style.burst_steps
        keys = steer, *self._pedals(speed + self.random.normal(0, 2), bool(side))
        chosen: dict[str, Array] = {name: np.array([key]) for name, key in zip(KEYS, keys, strict=True)}
        return chosen

    def _pedals(self, speed: float, is_cornering: bool) -> tuple[int, int]:
        style = self.style
        if self.burst:
            self.burst -= 1
            return FULL, FORWARD
        excess = speed - (style.corner_speed if is_cornering else _TOP_SPEED)
        if excess > 5 and is_cornering and style.corner_brake is not None:
            return style.corner_brake, BRAKE
        if excess > 5 or self.random.random() < _SLIP:
            return COAST, NEUTRAL
        return (CRUISE if excess < 0 else COAST), FORWARD
