"""A studio's worth of generated players: fit a model on a folder of Parquet files, and identify 1,000 runs.

It also runs on a tenth of the steps, and times the commands that must feel instant.
"""

import argparse
import subprocess
import sys
import time

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from harness import WORK, accuracy, command, print_table, remembered

PLAYERS_PER_FILE, EPISODE, RUNS, RUN_STEPS = 100, 500, 1000, 500
ACTIONS, TILES = ["wait", "left", "right", "jump", "fire", "use"], ["road", "grass", "water", "ice"]


def played(players, episodes, seed):
    """Each has small likings of their own by tile and by danger, and their own urge to repeat an action."""
    own = np.array([np.random.default_rng([0, player]).normal(size=37) for player in players]).repeat(
        episodes, axis=0
    )
    common, random = np.random.default_rng(1).normal(size=(6, 6)), np.random.default_rng([seed, *players])
    likings, lanes = common + 0.4 * own[:, :36].reshape(-1, 6, 6), np.arange(len(own))
    tile = random.integers(4, size=(len(own), EPISODE // 5)).repeat(5, axis=1)
    distance, health = random.random((2, len(own), EPISODE), np.float32)
    urges = (
        likings[lanes[:, None], tile]
        + likings[lanes[:, None], 4 + (distance < 0.4)]
        + random.gumbel(size=(*tile.shape, 6))
    )
    chosen = np.zeros(tile.shape, np.int8)
    for step in range(EPISODE):
        urges[lanes, step, chosen[:, step - 1]] += 1 + 0.3 * own[:, 36]
        chosen[:, step] = urges[:, step].argmax(axis=1)
    return pa.table(
        {
            "player": pa.array([f"p{player}" for player in players]).take(lanes.repeat(EPISODE) // episodes),
            "episode": (lanes % episodes).repeat(EPISODE),
            "obs_tile": pa.array(TILES).take(tile.ravel()),
            "obs_distance": distance.ravel().round(2),
            "obs_health": health.ravel().round(2),
            "act_key": pa.array(ACTIONS).take(chosen.ravel()),
        }
    )


def measured(players, steps):
    folder, unknown = WORK / f"scale-{players}-{steps}", WORK / f"scale-{players}-unknown.parquet"
    folder.mkdir(parents=True, exist_ok=True)
    for first in range(0, players, PLAYERS_PER_FILE):
        pq.write_table(
            played(range(first, first + PLAYERS_PER_FILE), steps // EPISODE, 1), folder / f"{first}.parquet"
        )
    pq.write_table(played(range(0, players, max(players // RUNS, 1)), RUN_STEPS // EPISODE, 2), unknown)
    cells = {}
    for name, options in ("", []), (", action counts alone", ["--states", "none"]):
        model = folder.with_suffix(".model")
        fitting = command("fit", folder, "--out", model, "--force", *options)
        naming = command("identify", model, unknown)
        cells[f"Accuracy{name}"] = accuracy(
            *zip(*((one["unknown"], one["player"]) for one in naming.result["matches"]), strict=True)
        )
        if not options:
            cells |= {
                verb: f"{one.seconds:.0f} s, {one.gigabytes:.2f} GB"
                for verb, one in (("`fit`", fitting), ("`identify`", naming))
            }
            cells["The model"] = f"{model.stat().st_size / 2**20:.0f} MB"
    return cells


def instant():
    played([0, 1], 10, 1).to_pandas().to_csv(path := WORK / "small.csv", index=False)

    def seconds(*words):
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "playprint", *words], capture_output=True, check=True)
        return time.perf_counter() - started

    calls = {"`--help`": ["--help"], "`compare` on a CSV of 10,000 steps": ["compare", path]}
    return {name: f"{min(seconds(*words) for _ in range(4)):.2f} s" for name, words in calls.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=10_000)
    parser.add_argument("--steps", type=int, nargs="+", default=[500, 5000], help="Of each player.")
    arguments = parser.parse_args()
    players = arguments.players
    print_table(
        {
            f"{players * steps:,} steps": remembered(f"scale {players} {steps}", measured, players, steps)
            for steps in arguments.steps
        }
    )
    print_table({"Warm": instant()})
