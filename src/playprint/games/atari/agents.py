"""Twenty scripted stand-ins for the 2021 paper's agents: four families of small policies, by five seeds.

They do not try to win. They are made to be hard to tell apart: all hold their actions equally long, and use each about
equally often. They differ in which action they like in which situation.
"""

import zlib
from collections.abc import Callable
from functools import cache

import numpy as np

from playprint.games.atari.console import Console
from playprint.recordings.player import Columns
from playprint.support.arrays import Array, Floats

# Where each game keeps the places of the player and of a few other things. Most are from Anand et al. (2019).
PLACES = {
    "asterix": (41, 39, 43, 46),
    "breakout": (72, 99, 101),
    "ms_pacman": (10, 16, 9, 15),
    "pong": (51, 49, 54, 50),
    "qbert": (43, 67),
    "seaquest": (70, 97, 102),
    "space_invaders": (28, 26, 9),
}
CHANGE_RATE = 0.4
OFFERED = 3  # actions to choose among at each change, at most
SHARPNESS = 4.0
# An agent tires of each action that it uses, and of following each of its last few with that one.
# This evens out its frequencies and its sequences.
TIRING, TIRING_OF_SEQUENCES, REMEMBERED = 0.2, 2.0, 3
_LAGS = np.arange(REMEMBERED)
_SURVEYED_STEPS = 2000

Liking = Callable[[Floats], Floats]  # from situations to a number for each action


def _linear(random: np.random.Generator, situations: Floats, actions: int) -> Liking:
    weights = random.normal(size=(situations.shape[1], actions))
    return lambda seen: seen @ weights


def _network(random: np.random.Generator, situations: Floats, actions: int) -> Liking:
    first, bias = random.normal(0, 2, (situations.shape[1], 16)), random.normal(size=16)
    second = random.normal(size=(16, actions))
    return lambda seen: np.tanh(seen @ first + bias) @ second


def _zones(random: np.random.Generator, situations: Floats, actions: int) -> Liking:
    centres, table = random.choice(situations, 10), random.normal(size=(10, actions))
    return lambda seen: table[((seen[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)]


def _rules(random: np.random.Generator, situations: Floats, actions: int) -> Liking:
    asked, limits = np.resize(random.permutation(situations.shape[1]), 4), random.uniform(-0.6, 0.6, 4)
    table = random.normal(size=(16, actions))
    return lambda seen: table[(seen[:, asked] > limits) @ 2 ** np.arange(4)]


_FAMILIES = {"linear": _linear, "network": _network, "rules": _rules, "zones": _zones}
AGENTS = tuple(f"{family}-{seed}" for family in _FAMILIES for seed in range(1, 6))


class Agent:
    def __init__(self, rom: str, name: str) -> None:
        self.places = list(PLACES[rom])
        self.ranks, surveyed, self.actions = _survey(rom)
        random = np.random.default_rng(zlib.crc32(f"{rom} {name}".encode()))
        situations = self._situations(surveyed)
        self.liking = _FAMILIES[name.partition("-")[0]](random, situations, self.actions)
        liked = self.liking(situations)
        self.centre, self.scale = liked.mean(axis=0), SHARPNESS / liked.std(axis=0)
        # This outlasts episodes. Some are too short for it to build up in.
        self.tiredness = np.zeros((REMEMBERED, self.actions, self.actions))
        self.reset(0)

    def reset(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.latest = self.random.integers(self.actions, size=REMEMBERED)

    def act(self, observations: Columns, masks: Columns | None = None) -> Columns:
        if self.random.random() < CHANGE_RATE:
            liked = (self.liking(self._situations(observations["obs_ram"]))[0] - self.centre) * self.scale
            offered = (
                self.latest[0]
                + 1
                + self.random.permutation(self.actions - 1)[: min(OFFERED, self.actions // 2)]
            ) % self.actions
            urges = liked - self.tiredness[_LAGS, self.latest].sum(axis=0)
            chosen = offered[(urges[offered] + self.random.gumbel(size=len(offered))).argmax()]
            self.tiredness[0, :, chosen] += TIRING * self.actions
            self.tiredness[_LAGS, self.latest, chosen] += TIRING_OF_SEQUENCES
            self.latest = np.append(chosen, self.latest[:-1])
        return {"act_joystick": self.latest[:1]}

    def _situations(self, ram: Array) -> Floats:
        return np.asarray(self.ranks[np.arange(len(self.places)), ram[:, self.places]])


@cache
def _survey(rom: str) -> tuple[Floats, Array, int]:
    """Play at random. Return each value's rank in each place (-1 to 1), the memory seen, and the number of actions."""
    console, random, seen = Console(rom, 0), np.random.default_rng(0), []
    for step in range(_SURVEYED_STEPS):
        if step % 3 == 0:
            action = int(random.integers(len(console.actions)))
        seen.append(console.ram())
        if any(console.step(action)[1:]):
            console.reset()
    ram = np.array(seen)
    shares = np.array([np.bincount(ram[:, place], minlength=256) for place in PLACES[rom]]) / len(ram)
    return 2 * shares.cumsum(axis=1) - shares - 1, ram, len(console.actions)
