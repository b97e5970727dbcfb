"""Twenty scripted stand-ins for the 2021 paper's agents: four families of small policies, by five seeds.

They do not try to win. They are made to be hard to tell apart: all hold their actions equally long, and use each about
equally often. They differ in which action they prefer in which state.
"""

import zlib
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from playprint.games.atari.emulator import Emulator
from playprint.recordings.player import Columns
from playprint.support.arrays import Array, Floats

JOYSTICK = "act_joystick"

# Where in memory each game keeps the positions of the player and of a few other things.
# Most are from Anand et al. (2019).
POSITION_ADDRESSES = {
    "asterix": (41, 39, 43, 46),
    "breakout": (72, 99, 101),
    "ms_pacman": (10, 16, 9, 15),
    "pong": (51, 49, 54, 50),
    "qbert": (43, 67),
    "seaquest": (70, 97, 102),
    "space_invaders": (28, 26, 9),
}
CHANGE_RATE = 0.4  # the chance of a new action on each step
MOST_CANDIDATES = 3  # actions to choose among at each change
LOGIT_SCALE = 4.0  # the standard deviation of each action's preference
# Each use of an action lowers its logit, and so does each time that it follows one of the last few actions.
# This evens out an agent's frequencies and its sequences.
ACTION_PENALTY = 0.2
SEQUENCE_PENALTY = 2.0
HISTORY = 3
_LAGS = np.arange(HISTORY)
_SAMPLED_STEPS = 2000

# From features, shape (states, features), to a preference for each action, shape (states, actions).
Preference = Callable[[Floats], Floats]


def _linear(random: np.random.Generator, sample: Floats, actions: int) -> Preference:
    weights = random.normal(size=(sample.shape[1], actions))
    return lambda features: features @ weights


def _network(random: np.random.Generator, sample: Floats, actions: int) -> Preference:
    """One hidden layer of 16 units."""
    hidden_weights = random.normal(0, 2, (sample.shape[1], 16))
    bias = random.normal(size=16)
    output_weights = random.normal(size=(16, actions))
    return lambda features: np.tanh(features @ hidden_weights + bias) @ output_weights


def _zones(random: np.random.Generator, sample: Floats, actions: int) -> Preference:
    """A table by the nearest of ten states."""
    centres = random.choice(sample, 10)
    table = random.normal(size=(10, actions))
    return lambda features: table[((features[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)]


def _rules(random: np.random.Generator, sample: Floats, actions: int) -> Preference:
    """A table by whether each of four features is above a threshold."""
    tested = np.resize(random.permutation(sample.shape[1]), 4)
    thresholds = random.uniform(-0.6, 0.6, 4)
    table = random.normal(size=(16, actions))
    return lambda features: table[(features[:, tested] > thresholds) @ 2 ** np.arange(4)]


_FAMILIES = {"linear": _linear, "network": _network, "rules": _rules, "zones": _zones}
AGENTS = tuple(f"{family}-{seed}" for family in _FAMILIES for seed in range(1, 6))


class ScriptedAgent:
    """At each change, it samples from a softmax over a few random actions other than its current one.

    logit[a] = LOGIT_SCALE * z[a] - sum_lag penalty[lag, recent[lag], a], where z is its preference in this state,
    standardised for each action over random play.
    """

    def __init__(self, rom: str, name: str) -> None:
        self.addresses = list(POSITION_ADDRESSES[rom])
        random_play = _random_play(rom)
        self.ranks = random_play.ranks
        self.actions = random_play.actions
        random = np.random.default_rng(zlib.crc32(f"{rom} {name}".encode()))
        sample = self._features(random_play.ram)
        self.preference = _FAMILIES[name.partition("-")[0]](random, sample, self.actions)
        preferences = self.preference(sample)
        self.centre = preferences.mean(axis=0)
        self.scale = LOGIT_SCALE / preferences.std(axis=0)
        # This outlasts episodes. Some are too short for it to build up in.
        self.penalty = np.zeros((HISTORY, self.actions, self.actions))
        self.reset(0)

    def reset(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.recent = self.random.integers(self.actions, size=HISTORY)  # the latest first

    def act(self, observations: Columns, masks: Columns | None = None) -> Columns:
        if self.random.random() < CHANGE_RATE:
            self._change_action(observations["obs_ram"])
        return {JOYSTICK: self.recent[:1]}

    def _change_action(self, ram: Array) -> None:
        preferences = (self.preference(self._features(ram))[0] - self.centre) * self.scale
        logits = preferences - self.penalty[_LAGS, self.recent].sum(axis=0)
        offsets = 1 + self.random.permutation(self.actions - 1)[: min(MOST_CANDIDATES, self.actions // 2)]
        candidates = (self.recent[0] + offsets) % self.actions
        gumbel_noise = self.random.gumbel(size=len(candidates))
        chosen = candidates[(logits[candidates] + gumbel_noise).argmax()]
        self.penalty[0, :, chosen] += ACTION_PENALTY * self.actions
        self.penalty[_LAGS, self.recent, chosen] += SEQUENCE_PENALTY
        self.recent = np.append(chosen, self.recent[:-1])

    def _features(self, ram: Array) -> Floats:
        """Return the rank of each position, shape (steps, addresses)."""
        return np.asarray(self.ranks[np.arange(len(self.addresses)), ram[:, self.addresses]])


class RandomAgent:
    def __init__(self, actions: int) -> None:
        self.actions = actions

    def reset(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)

    def act(self, observations: Columns, masks: Columns | None = None) -> Columns:
        return {JOYSTICK: self.random.integers(self.actions, size=1)}


class _RandomPlay(NamedTuple):
    ram: Array  # shape (steps, 128)
    ranks: (
        Floats  # the mid-rank, from -1 to 1, of each byte at each position's address; shape (addresses, 256)
    )
    actions: int


@cache
def _random_play(rom: str) -> _RandomPlay:
    emulator = Emulator(rom, 0)
    random = np.random.default_rng(0)
    memories = []
    for step in range(_SAMPLED_STEPS):
        if step % 3 == 0:
            action = int(random.integers(len(emulator.actions)))
        memories.append(emulator.ram())
        _, terminated, truncated = emulator.step(action)
        if terminated or truncated:
            emulator.reset()
    ram = np.array(memories)
    counts = np.array([np.bincount(ram[:, address], minlength=256) for address in POSITION_ADDRESSES[rom]])
    shares = counts / len(ram)
    return _RandomPlay(ram, 2 * shares.cumsum(axis=1) - shares - 1, len(emulator.actions))
