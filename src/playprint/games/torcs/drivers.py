"""The 25 scripted drivers of the 2021 paper: five target speeds by five levels of noise."""

import numpy as np

from playprint.recordings.player import Columns
from playprint.support.arrays import Floats

SPEEDS = (60, 65, 70, 75, 80)
NOISE_LEVELS = (1, 2, 3, 4, 5)
STYLES = {f"speed{speed}-noise{noise}": (speed, noise) for speed in SPEEDS for noise in NOISE_LEVELS}

_NOISE_PER_LEVEL = np.array([[0.01], [0.005]])  # standard deviations of steering and throttle
_THROTTLE_STEP = 0.01
_FIRST_THROTTLE = 0.3
_MOST_THROTTLE = 0.5
_CRAWL = 10  # km/h


class Driver:
    """Steers for the middle of the road, and steps the throttle towards its target, as Gym-TORCS's driver does."""

    def __init__(self, speed: float, noise: int) -> None:
        self.speed, self.noise = speed, noise
        self.reset(0)

    def reset(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.throttle: Floats = np.array([_FIRST_THROTTLE])

    def act(self, observations: Columns, masks: Columns | None = None) -> Columns:
        speed = observations["obs_speed"]
        steer = 1.6 * observations["obs_angle"] - 0.25 * observations["obs_track_position"]
        stepped = self.throttle + np.where(speed < self.speed - 50 * steer, _THROTTLE_STEP, -_THROTTLE_STEP)
        self.throttle = np.clip(stepped, np.where(speed < _CRAWL, _FIRST_THROTTLE, 0), _MOST_THROTTLE)
        jitter = self.random.normal(0, self.noise * _NOISE_PER_LEVEL, (2, len(speed)))
        return {
            "act_steer": np.clip(steer + jitter[0], -1, 1),
            "act_throttle": np.clip(self.throttle + jitter[1], 0, 1),
        }
