"""A game of precise jumps, with death, and a reward only for finishing. Its runners are scripted.

A runner's timing is off by a normal error, so each wins some share of the levels and no more.
"""

import gymnasium
import numpy as np
from gymnasium import spaces

LEVELS = [f"course-{number}" for number in range(30)]
TRAILS = [f"trail-{number}" for number in range(30)]  # these differ far more than the courses
ACTIONS = ["wait", "run", "jump"]
LENGTH, TIME_LIMIT = 60, 400
TOP_SPEED, JUMP_SPEED, GRAVITY = 0.4, 0.5, 0.1
REACH = TOP_SPEED * 2 * JUMP_SPEED / GRAVITY
SIGHT = 10


class Runner:
    def __init__(self, error, rests, hops):
        self.error, self.rests, self.hops = error, rests, hops

    def reset(self, seed):
        self.random = np.random.default_rng(seed)
        self.resting, self.mistiming = 0, None

    def act(self, observations, masks=None):
        gap, width, height = (observations[f"obs_{name}"][0] for name in ("gap", "width", "height"))
        return {"act_0": np.array([self._choose(gap, width, height)])}

    def _choose(self, gap, width, height):
        if height > 0:
            self.mistiming = None
            return "run"
        if self.mistiming is None:
            self.mistiming = self.random.normal(0, self.error)
        if gap > 4 and self.random.random() < self.rests:
            self.resting = self.random.integers(3, 12)
        if self.resting:
            self.resting -= 1
            return "wait"
        is_at_take_off = gap < (REACH - width + TOP_SPEED) / 2 + self.mistiming
        return "jump" if is_at_take_off or (gap > 7 and self.random.random() < self.hops) else "run"


class Platformer(gymnasium.Env):
    observation_space = spaces.Dict(
        {
            name: spaces.Box(-np.inf, np.inf, ())
            for name in ("progress", "height", "speed", "rise", "gap", "width")
        }
    )
    action_space = spaces.Discrete(len(ACTIONS))

    def __init__(self, level=LEVELS[0]):
        random = np.random.default_rng([*LEVELS, *TRAILS].index(level))
        starts = np.arange(8, LENGTH - 4, 9) + random.uniform(-1, 1, 6)
        self.pits = list(zip(starts, random.uniform(2.2, 3.2, 6), strict=True))
        if level in TRAILS:
            wider = random.uniform(-0.8, 0.7)
            self.pits = [(start, width + wider) for start, width in self.pits[: random.integers(3, 7)]]
        self.scripted_players = {
            "ace": Runner(0.15, 0.01, 0),
            "careful": Runner(0.3, 0.1, 0),
            "bouncy": Runner(0.35, 0.01, 0.3),
            "novice": Runner(0.55, 0.05, 0.05),
        }

    def get_action_meanings(self):
        return ACTIONS

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.x, self.height, self.speed, self.rise, self.steps = self.np_random.random(), 0.0, 0.0, 0.0, 0
        return self._observation(), {}

    def step(self, action):
        self.steps += 1
        self.speed = 0.6 * self.speed + 0.4 * TOP_SPEED * (ACTIONS[action] != "wait")
        if ACTIONS[action] == "jump" and not self.height:
            self.rise = JUMP_SPEED
        self.x += self.speed
        self.height = max(round(self.height + self.rise, 6), 0)
        self.rise = self.rise - GRAVITY if self.height else 0
        has_fallen = not self.height and any(0 < self.x - start < width for start, width in self.pits)
        has_won = self.x >= LENGTH
        return self._observation(), float(has_won), has_won or has_fallen, self.steps == TIME_LIMIT, {}

    def _observation(self):
        ahead = ((start - self.x, width) for start, width in self.pits if start + width > self.x)
        gap, width = next(ahead, (SIGHT, 0))
        own = {"progress": self.x, "height": self.height, "speed": self.speed, "rise": self.rise}
        return own | {"gap": min(gap, SIGHT), "width": width}
