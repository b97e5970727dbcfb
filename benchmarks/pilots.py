"""Scripted pilots for Gymnasium's LunarLander, with buttons and with continuous throttles."""

import gymnasium
import numpy as np

NOTHING, LEFT, MAIN, RIGHT = range(4)


class Pilot:
    """It leans towards the pad and sinks at a speed of its own. Now and then its hand slips for a few steps."""

    def __init__(self, sinking, lean, slips=0.0):
        self.sinking, self.lean, self.slips = sinking, lean, slips

    def reset(self, seed):
        self.random = np.random.default_rng(seed)
        self.slip, self.slip_steps = NOTHING, 0

    def demands(self, observations):
        """Return how much more lift is wanted, and how much turning to the left."""
        x, y, vx, vy, angle, spin, *legs = (observations[f"obs_{index}"][0] for index in range(8))
        if any(legs):
            return -vy - 0.1, 0
        wanted_angle = np.clip(self.lean * (x + 2 * vx), -0.4, 0.4)
        return self.sinking * (0.6 * abs(x) - y) - 0.03 - vy, wanted_angle - angle - 1.5 * spin

    def act(self, observations, masks=None):
        if self.random.random() < self.slips:
            self.slip, self.slip_steps = self.random.integers(4), self.random.integers(1, 5)
        lift, turn = self.demands(observations)
        if self.slip_steps:
            self.slip_steps -= 1
            key = self.slip
        elif lift > max(abs(turn), 0.08):
            key = MAIN
        elif abs(turn) > 0.1:
            key = LEFT if turn > 0 else RIGHT
        else:
            key = NOTHING
        return {"act_0": np.array([key])}


class ThrottlePilot(Pilot):
    def act(self, observations, masks=None):
        lift, turn = self.demands(observations)
        main, side = np.clip(np.array([10 * lift - 0.8, -8 * turn]) + self.random.normal(0, 0.2, 2), -1, 1)
        return {"act_0": np.array([main]), "act_1": np.array([side])}


def with_buttons():
    env = gymnasium.make("LunarLander-v3")
    env.scripted_players = {
        "steady": Pilot(sinking=0.7, lean=0.5),
        "hasty": Pilot(sinking=1.0, lean=0.7),
        "timid": Pilot(sinking=0.4, lean=0.4),
        "sloppy": Pilot(sinking=0.6, lean=0.5, slips=0.1),
    }
    return env


def with_throttles():
    env = gymnasium.make("LunarLander-v3", continuous=True)
    env.scripted_players = {"continuous": ThrottlePilot(sinking=1.0, lean=0.5)}
    return env
