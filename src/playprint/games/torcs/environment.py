"""TORCS as a Gymnasium environment."""

from collections.abc import Sequence
from typing import Any, cast

import gymnasium
import numpy as np
from gymnasium import spaces

from playprint.games.torcs import setup
from playprint.games.torcs.process import SENSORS, Race
from playprint.support.arrays import Array
from playprint.support.errors import PlayprintError, require_choice

STEP_SECONDS = 0.2
OBSERVATIONS = ("frames", "sensors")
LARGEST_SIDE = 1024
_SHIFT_UP_AT = (50, 100, 140, 180, 220)  # km/h

Observation = dict[str, Array]


class TorcsEnv(gymnasium.Env[Observation, Array]):
    """One car, alone on a track, from a standing start. A step is 0.2 seconds.

    Observations:
        frames: The view from the bumper, as (height, width, 3) bytes, with no instruments.
        sensors: The angle to the road (radians), the position across it (-1 right edge, 1 left), forward and
            sideways speed (km/h), rpm, gear, and the distance round the lap (m).

    The action is steering (-1 right, 1 left) and throttle (1 full, -1 full brake). Gears are automatic.
    The reward is the metres gained along the road. An episode ends if the car turns round, or TORCS takes it
    out of the race. The seed picks the place on the starting straight.

    Args:
        robot: One of TORCS's own robots to drive instead. Actions are then ignored, and `info["controls"]`
            holds what the robot chose on seeing this observation.
    """

    metadata = {"render_modes": []}  # noqa: RUF012

    def __init__(
        self,
        *,
        observe: Sequence[str] = OBSERVATIONS,
        track: str = setup.DEFAULT_TRACK,
        screen: tuple[int, int] = (64, 64),
        robot: str | None = None,
        render_mode: None = None,
    ) -> None:
        observe = [observe] if isinstance(observe, str) else observe
        for kind in observe:
            require_choice("observe", kind, OBSERVATIONS)
        if robot is not None:
            require_choice("player", robot, setup.ROBOTS)
        if not all(16 <= side <= LARGEST_SIDE for side in screen):
            raise PlayprintError(f"The screen cannot be {screen}. Give sides of 16 to {LARGEST_SIDE} pixels.")
        setup.require_installed(draws="frames" in observe)
        setup.track_category(track)
        limit = float(np.finfo(np.float32).max)
        boxes: dict[str, spaces.Space[Array]] = {
            "frames": spaces.Box(0, 255, (*screen, 3), np.uint8),
            "sensors": spaces.Box(-limit, limit, (len(SENSORS),)),
        }
        self._observed = {kind: boxes[kind] for kind in observe}
        self.observation_space = cast(spaces.Space[Observation], spaces.Dict(dict(self._observed)))
        self.action_space = spaces.Box(-1, 1, (2,))
        self._track, self._robot, self._screen = track, robot, screen if "frames" in observe else None
        self._race: Race | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self.close()
        start = round(self.np_random.uniform(10, 60), 2)
        self._race = Race(setup.RaceSettings(self._track, self._robot, self._screen, start))
        if not (received := self._race.receive()):
            raise self._race.failure("did not start the race")
        self._report, self._frame = received
        return self._seen()

    def step(self, action: Array) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if self._race is None:
            raise gymnasium.error.ResetNeeded("Call reset before step.")
        if np.shape(action) != (2,) or not np.isfinite(action).all():
            raise PlayprintError(f"{action!r} is not an action. Give two numbers: steering and throttle.")
        steer, throttle = np.clip(action, -1, 1)
        self._race.send(steer, throttle, 1 + int(np.searchsorted(_SHIFT_UP_AT, self._report["speed"])))
        if received := self._race.receive():
            self._report, self._frame = received
        along_road = float(np.cos(self._report["angle"]))
        observation, info = self._seen()
        metres = float(self._report["speed"]) / 3.6 * along_road * STEP_SECONDS
        return observation, metres, not received or along_road < 0, False, info

    def close(self) -> None:
        if self._race:
            self._race.close()
            self._race = None

    def _seen(self) -> tuple[Observation, dict[str, Any]]:
        seen = {"frames": self._frame, "sensors": np.array([self._report[name] for name in SENSORS])}
        info: dict[str, Any] = {"lap": int(self._report["lap"])}
        if self._robot:
            info["controls"] = np.clip([self._report["steer"], self._report["throttle"]], -1, 1)
        return {kind: np.array(seen[kind]) for kind in self._observed}, info
