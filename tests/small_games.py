"""Small games of every kind that a user may bring, with scripted players.

In most of them a light shows a colour, and a point is scored for naming it.
"""

from typing import ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv, ParallelEnv

COLOURS = ["red", "green", "blue"]
STEPS = 20
LEVELS = {"day": 1, "night": 2}  # what a point is worth


class Namer:
    """It knows the colour on this share of steps. Otherwise it says its favourite."""

    def __init__(self, accuracy, favourite):
        self.accuracy, self.favourite = accuracy, favourite

    def reset(self, seed):
        self.random = np.random.default_rng(seed)

    def act(self, observations, masks=None):
        knows = self.random.random() < self.accuracy
        return {"act_0": np.array([observations["obs_light"][0] if knows else self.favourite])}


def namers():
    return {"ann": Namer(0.55, "red"), "bob": Namer(0.55, "blue")}


class Lights(gymnasium.Env):
    observation_space = spaces.Dict({"light": spaces.Text(5), "clock": spaces.Box(0, 1, ())})
    action_space = spaces.Discrete(3)

    def __init__(self, level="day"):
        self.worth = LEVELS[level]
        self.scripted_players = namers()

    def get_action_meanings(self):
        return COLOURS

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps = 0
        return self.show(), {}

    def step(self, action):
        reward = self.worth * (action == self.light)
        self.steps += 1
        return self.show(), reward, False, self.steps == STEPS, {}

    def show(self):
        self.light = int(self.np_random.integers(3))
        return {"light": COLOURS[self.light], "clock": self.steps / STEPS}


class Tightrope(Lights):
    """One mistake is a fall, and only the far end has a reward."""

    LENGTH = 6

    def __init__(self):
        self.worth, self.scripted_players = 1, {"ann": Namer(0.8, "red")}

    def step(self, action):
        seen, is_right, *_ = super().step(action)
        has_won = bool(is_right) and self.steps == self.LENGTH
        return seen, float(has_won), has_won or not is_right, False, {"is_success": has_won}


class Dial(gymnasium.Env):
    """A button and an axis together. One button is barred on each step, and the reward is for a near aim."""

    observation_space = spaces.Box(-1, 1, (1,))
    action_space = spaces.Dict({"aim": spaces.Box(-2, 2, (1,)), "key": spaces.Discrete(3)})

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps = 0
        return self.show()

    def step(self, action):
        assert action["key"] != self.barred
        reward = float(abs(action["aim"][0] - self.target) < 0.2)
        self.steps += 1
        seen, info = self.show()
        return seen, reward, False, self.steps == STEPS, info

    def show(self):
        self.target, self.barred = self.np_random.uniform(-1, 1), self.np_random.integers(3)
        mask = {"aim": None, "key": (np.arange(3) != self.barred).astype(np.int8)}
        return np.array([self.target], np.float32), {"action_mask": mask}


class Windy(gymnasium.Env):
    """A walk on a line, by a player who leans a little towards the middle."""

    observation_space = spaces.Box(-np.inf, np.inf, (1,))
    action_space = spaces.Discrete(2)

    def __init__(self, wind=0.3):
        self.wind = wind
        self.scripted_players = {"ann": lambda seen: int(self.np_random.logistic() > 0.2 * seen[0])}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps, self.place = 0, np.zeros(1, np.float32)
        return self.place, {}

    def step(self, action):
        self.steps += 1
        self.place = self.place + 2 * action - 1 + np.float32(self.wind + self.np_random.normal(0, 0.5))
        return self.place, 0.0, False, self.steps == STEPS, {}


def vector():
    return gymnasium.vector.SyncVectorEnv([Lights] * 3)


class _Pair:
    metadata: ClassVar = {"name": "pair"}
    possible_agents: ClassVar = ["north", "south"]

    def __init__(self, level="day"):
        self.lights = {agent: Lights(level) for agent in self.possible_agents}
        self.scripted_players = namers()

    def observation_space(self, agent):
        return Lights.observation_space

    def action_space(self, agent):
        return Lights.action_space

    def get_action_meanings(self):
        return COLOURS

    def begin(self, seed):
        self.agents = list(self.possible_agents)
        return {
            agent: self.lights[agent].reset(seed=seed + seat)[0] for seat, agent in enumerate(self.agents)
        }


class Team(_Pair, ParallelEnv):
    """Both get the sum of their points."""

    def reset(self, seed=None, options=None):
        return self.begin(seed), {agent: {} for agent in self.agents}

    def step(self, actions):
        agents = self.agents
        seen, rewards, _, is_over, _ = zip(
            *(self.lights[one].step(actions[one]) for one in agents), strict=True
        )
        if is_over[0]:
            self.agents = []
        shared = (dict.fromkeys(agents, value) for value in (sum(rewards), False, is_over[0], {}))
        return dict(zip(agents, seen, strict=True)), *shared


class Rivals(_Pair, AECEnv):
    """They take turns, and a miss gives the point to the other."""

    def reset(self, seed=None, options=None):
        self.seen = self.begin(seed)
        self.agent_selection = self.agents[0]
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0), dict.fromkeys(self.agents, 0)
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in range(2))
        self.infos = {agent: {} for agent in self.agents}

    def observe(self, agent):
        return self.seen[agent]

    def step(self, action):
        agent = self.agent_selection
        if self.truncations[agent]:
            self._was_dead_step(action)
            return
        (other,) = set(self.agents) - {agent}
        self.seen[agent], point, _, is_over, _ = self.lights[agent].step(action)
        self.rewards = {agent: point, other: int(not point)}
        self.truncations = dict.fromkeys(self.agents, is_over and agent == "south")
        self.agent_selection = other
