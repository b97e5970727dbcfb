"""Atari agents that are made from trained networks, and recordings of their play."""

from itertools import chain

import numpy as np
import pyarrow as pa
import torch
from atari_networks import ScreenNetwork, start_game

import playprint
from playprint.games.atari.agents import JOYSTICK
from playprint.games.atari.emulator import Emulator, rom_named
from playprint.games.rollout import outcome_columns, rollout
from playprint.games.seeds import derived_seed

SCREEN_NOISE = 0.5  # of the last layer's standard deviation
KEPT_CHOICES = 0.6  # about what that noise leaves to baby-a3c's networks
EPSILON = 0.01  # as in the paper's recordings


class Agent:
    """A network with its own fixed noise on the last layer. It takes the likeliest action, but for one step in 100."""

    def __init__(self, network, name, noise):
        self.network, self.name = network, name
        weight = network.head.weight.detach()
        drawn = np.random.default_rng(derived_seed(0, name)).standard_normal(weight.shape, np.float32)
        self.weight = weight + noise * weight.std() * torch.from_numpy(drawn)
        self.features = None

    def forget(self):
        self.features = None

    @torch.inference_mode()
    def act(self, emulator, random):
        self.features = self.network.features(emulator, self.features)
        if random.random() < EPSILON:
            return random.integers(len(emulator.actions))
        return int(self.choices(self.features))

    def choices(self, features):
        return (features @ self.weight.T + self.network.head.bias).argmax(-1)


class RandomPlay:
    name = "random"

    def forget(self):
        pass

    def act(self, emulator, random):
        return random.integers(len(emulator.actions))


def agents_of(game, networks, numbers):
    """Make an agent of each network for each number. They are named a-1, a-2 and so on, and b-1."""
    noises = [noise_for(game, network) for network in networks]
    return [
        Agent(network, f"{letter}-{number}", noise)
        for letter, network, noise in zip("ab", networks, noises, strict=True)
        for number in numbers
    ]


@torch.inference_mode()
def noise_for(game, network, steps=2000):
    """The small networks are surer of their choices, so they get the noise that changes as many of them."""
    if isinstance(network, ScreenNetwork):
        return SCREEN_NOISE
    plain, seen = Agent(network, "plain", 0), []
    console = Console(game, plain, 0)
    console.reset(0)
    for _ in range(steps):
        has_ended = any(console.emulator.step(plain.act(console.emulator, console.random))[1:])
        seen.append(plain.features)
        if has_ended:
            console.reset(0)
    features = torch.stack(seen)

    def kept(noise):
        trials = torch.stack([Agent(network, f"trial-{n}", noise).choices(features) for n in range(30)])
        return (trials == plain.choices(features)).float().mean()

    return min(np.arange(0.25, 5, 0.25), key=lambda noise: abs(kept(noise) - KEPT_CHOICES))


class Console:
    """One agent at one game, as `rollout` wants it."""

    def __init__(self, game, agent, seed):
        seed = derived_seed(seed, agent.name)
        self.agent, self.emulator = agent, Emulator(rom_named(game), seed)
        self.random = np.random.default_rng(seed)

    def reset(self, episode):
        start_game(self.emulator, self.random)
        self.agent.forget()

    def step(self):
        frame, action = self.emulator.frame(), self.agent.act(self.emulator, self.random)
        row = {"obs_frames": frame[None], JOYSTICK: np.array([action])}
        return row | outcome_columns(*self.emulator.step(action))

    def score(self):
        """Play one whole game."""
        self.reset(0)
        total, ends = 0, ()
        while not any(ends):
            reward, *ends = self.emulator.step(self.agent.act(self.emulator, self.random))
            total += reward
        return total


def record(game, agents, steps, seeds, path):
    """Record one run by each agent for each seed. A run begins a game, and another if that one ends."""
    print(f"Recording {path.name}", flush=True)
    runs = (
        rollout(Console(game, agent, seed), agent.name, steps, seed) for agent in agents for seed in seeds
    )
    playprint.convert(pa.concat_tables(chain.from_iterable(runs)), out=path, discrete=JOYSTICK)
