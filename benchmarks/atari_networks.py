"""Trained networks that play Atari games: baby-a3c's, which see the screen, and small ones that read the memory.

Each has `features`, which looks at an emulator, and a last layer `head`, which turns those into an action's logits.
"""

from functools import partial

import gymnasium
import numpy as np
import torch
from harness import WORK
from PIL import Image
from safetensors.torch import load_file, save
from torch import nn

from playprint.games.atari.emulator import Emulator, rom_named
from playprint.support.files import written_atomically

BABY_A3C_GAMES = "Breakout", "Pong", "SpaceInvaders"
BABY_A3C_CHECKPOINTS = "model.40.tar", "model.80.tar"
TRAINING_SEEDS = 1, 2
TRAINING_STEPS, RANDOM_STEPS = 600_000, 5000
MEMORY_INPUTS, WIDTH = 128 * (8 + 1), 128
MOST_NO_OPS = 30


class ScreenNetwork(nn.Module):
    """Runs a checkpoint of greydanus/baby-a3c: four convolutions and a GRU, on 80 x 80 grey pixels."""

    def __init__(self, checkpoint):
        super().__init__()
        weights = torch.load(checkpoint, weights_only=True)
        self.convolutions = nn.ModuleList(nn.Conv2d(channels, 32, 3, 2, 1) for channels in (1, 32, 32, 32))
        self.gru = nn.GRUCell(800, 256)
        self.head = nn.Linear(256, len(weights["actor_linear.bias"]))
        stored_as = {f"conv{number}": layer for number, layer in enumerate(self.convolutions, 1)}
        for name, layer in (stored_as | {"gru": self.gru, "actor_linear": self.head}).items():
            layer.load_state_dict({part: weights[f"{name}.{part}"] for part in layer.state_dict()})

    def features(self, emulator, earlier):
        grey = emulator.ale.getScreenRGB()[35:195] @ np.ones(3, np.float32)
        # It was trained through SciPy's imresize, which stretches a picture's contrast first.
        stretched = np.rint((grey - grey.min()) * (255 / max(np.ptp(grey), 1))).astype(np.uint8)
        small = Image.fromarray(stretched).resize((80, 80), Image.Resampling.BILINEAR)
        signal = torch.tensor(np.asarray(small))[None] / 255
        for convolution in self.convolutions:
            signal = nn.functional.elu(convolution(signal))
        return self.gru(signal.flatten(), earlier)


class MemoryNetwork(nn.Module):
    """Two layers on the console's memory."""

    def __init__(self, actions):
        super().__init__()
        self.register_buffer("usual", torch.zeros(MEMORY_INPUTS))
        self.body = nn.Sequential(
            nn.Linear(MEMORY_INPUTS, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU()
        )
        self.head = nn.Linear(WIDTH, actions)

    def features(self, emulator, earlier):
        return self.body(torch.from_numpy(memory_inputs(emulator)) - self.usual)


def memory_inputs(emulator):
    """A byte may hold flags or a position, so it is given both as bits and as an amount."""
    memory = emulator.ram()
    return np.concatenate([np.unpackbits(memory), memory / 64], dtype=np.float32)


def usual_inputs(game):
    """Their mean in random play. Most never change, and unless they are centred they swamp the rest."""
    emulator, random, total = Emulator(rom_named(game), 0), np.random.default_rng(0), 0
    start_game(emulator, random)
    for _ in range(RANDOM_STEPS):
        if any(emulator.step(random.integers(len(emulator.actions)))[1:]):
            start_game(emulator, random)
        total += memory_inputs(emulator)
    return total / RANDOM_STEPS


def start_game(emulator, random):
    """Begin with a random number of no-ops, so that no two games need be in step."""
    emulator.reset()
    for _ in range(random.integers(1, MOST_NO_OPS + 1)):
        emulator.step(0)


class TrainingGame(gymnasium.Env):
    """As is usual in training, every reward counts as 1, and an episode is one life."""

    def __init__(self, game, seed, usual):
        self.emulator, self.random = Emulator(rom_named(game), seed), np.random.default_rng(seed)
        self.usual = usual
        self.observation_space = gymnasium.spaces.Box(-4, 4, (MEMORY_INPUTS,))
        self.action_space = gymnasium.spaces.Discrete(len(self.emulator.actions))
        self.is_over = True

    def reset(self, *, seed=None, options=None):
        if self.is_over:
            start_game(self.emulator, self.random)
        return memory_inputs(self.emulator) - self.usual, {}

    def step(self, action):
        lives = self.emulator.ale.lives()
        reward, terminated, truncated = self.emulator.step(action)
        self.is_over = terminated or truncated
        has_died = terminated or self.emulator.ale.lives() < lives
        return memory_inputs(self.emulator) - self.usual, float(np.sign(reward)), has_died, truncated, {}


def trained_by_ppo(game, seed):
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import DummyVecEnv

    usual = usual_inputs(game)
    copies = DummyVecEnv([partial(TrainingGame, game, 100 * seed + copy, usual) for copy in range(16)])
    learner = PPO(
        "MlpPolicy",
        copies,
        learning_rate=lambda left: 1e-3 * left,
        n_steps=64,
        batch_size=256,
        n_epochs=3,
        gamma=0.98,
        gae_lambda=0.9,
        ent_coef=0.005,
        policy_kwargs={"net_arch": [WIDTH, WIDTH], "activation_fn": nn.ReLU},
        seed=seed,
        device="cpu",
    ).learn(TRAINING_STEPS)
    network = MemoryNetwork(int(copies.action_space.n))
    network.usual.copy_(torch.from_numpy(usual))
    network.body.load_state_dict(learner.policy.mlp_extractor.policy_net.state_dict())
    network.head.load_state_dict(learner.policy.action_net.state_dict())
    return network


def memory_network(game, seed):
    path = WORK / f"ppo-{game}-{seed}.safetensors"
    if not path.exists():
        print(f"Training a network for {game}, from seed {seed}", flush=True)
        weights = save(trained_by_ppo(game, seed).state_dict())
        with written_atomically(path) as file:
            file.write(weights)
    weights = load_file(path)
    network = MemoryNetwork(len(weights["head.bias"]))
    network.load_state_dict(weights)
    return network


def networks_for(game, baby_a3c):
    """Return the game's two networks. `baby_a3c` is the folder of that project."""
    if game in BABY_A3C_GAMES:
        return [ScreenNetwork(baby_a3c / f"{game.lower()}-v4" / name) for name in BABY_A3C_CHECKPOINTS]
    return [memory_network(game, seed) for seed in TRAINING_SEEDS]
