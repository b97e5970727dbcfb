"""Steps of practice a second, beside Stable-Baselines3's PPO on the same game and with layers as wide, on all cores.

It needs `pip install box2d pygame-ce stable-baselines3`. Playprint's time includes its two trials, its cloning loss
and its discriminator, which the peer does without.
"""

import tempfile
import time
from pathlib import Path

import pilots
import platformer
from gymnasium.wrappers import FlattenObservation
from harness import print_table
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

import playprint
from playprint.clones.methods.styled.network import WIDTH

STEPS, PEER_SECONDS = 800_000, 12
# The last two learn from each step once and in batches as large as Playprint's, which is as fast as it goes.
LARGE_BATCHES = {"batch_size": 1024, "n_epochs": 1}
PEERS = {
    "PPO's defaults, 16 copies": (16, DummyVecEnv, {"n_steps": 512}),
    "One epoch in large batches, 128 copies": (128, DummyVecEnv, LARGE_BATCHES | {"n_steps": 64}),
    "The same, 4 copies in processes": (4, SubprocVecEnv, LARGE_BATCHES | {"n_steps": 2048}),
}


def playprint_rate(game):
    with tempfile.TemporaryDirectory() as folder:
        playprint.record(game, steps=4000, out=(play := Path(folder, "play.parquet")))
        playprint.clone(play, train_steps=400, game=game, practice_steps=1)  # compiles
        started = time.perf_counter()
        playprint.clone(play, train_steps=400, game=game, practice_steps=STEPS)
        return STEPS / (time.perf_counter() - started)


def peer_rate(game, copies, vectorised, options):
    games = make_vec_env(game, copies, wrapper_class=FlattenObservation, vec_env_cls=vectorised)
    peer = PPO("MlpPolicy", games, policy_kwargs={"net_arch": [WIDTH, WIDTH]}, **options)
    started = time.perf_counter()
    while (seconds := time.perf_counter() - started) < PEER_SECONDS:
        peer.learn(1, reset_num_timesteps=False)
    games.close()
    return peer.num_timesteps / seconds


def cells(game):
    own = playprint_rate(game)
    rates = {name: peer_rate(game, *settings) for name, settings in PEERS.items()}
    return {"Playprint": f"{own:,.0f}"} | {
        name: f"{rate:,.0f}: {own / rate:.1f} times" for name, rate in rates.items()
    }


if __name__ == "__main__":
    print_table({"LunarLander": cells(pilots.with_buttons), "Platformer": cells(platformer.Platformer)})
