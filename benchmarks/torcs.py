"""Repeat the 2021 paper's TORCS experiment (tables 1, 2, 5 and 8), and try `identify` on the same play.

It takes about an hour on two cores. Finished steps are kept in benchmarks/work, so it resumes where it stopped.
"""

from functools import cache

import numpy as np
import pyarrow.compute as pc
from harness import WORK, command, over_seeds, print_table, remembered
from saved_encoders import load_encoder, save_encoder
from torcs_play import (
    STEPS,
    STYLE,
    Coded,
    accuracies,
    by_separation,
    pooled,
    recorded,
    separate_distances,
    separate_runs,
)

import playprint
from playprint.comparison.encoder import Encoder
from playprint.comparison.settings import StateSettings
from playprint.games.torcs.setup import ROBOTS
from playprint.recordings.batch import Batch
from playprint.recordings.splits import runs
from playprint.states.hsd.design import Training
from playprint.style.frechet import frechet_distances

ROWS = "25 styles", "5 speeds", "5 noise levels"
SEEDS = 0, 1, 2

# The published accuracies. In tables 2, 5 and 8 each pair is for 5 speeds and for 5 noise levels.
TABLE_1 = {
    "One state": ("", 79.4, 38.28),
    "Pixel": (4, 20, 20),
    "LRD": (4, 20, 20),
    "HSD": (69.73, 91.2, 81.33),
    "Continuous": ("", 27.6, 23.2),
}
TABLES_2_AND_8 = {
    "2^0": {2: (79.4, 38.28), 4: (79.4, 38.28)},
    "2^4": {2: (70.93, 52.8), 4: (68.53, 53.07)},
    "2^8": {2: (68.93, 63.87), 4: (72.8, 61.73)},
    "2^16": {1: (89.33, 74.13), 2: (89.73, 78.27), 4: (90.13, 84.53)},
    "2^20": {1: (89.6, 72.67), 2: (91.2, 81.33), 4: (90.27, 85.07)},
    "2^24": {1: (91.47, 73.6), 2: (89.6, 78.67), 4: (86.67, 82.4)},
    "2^32": {2: (84.53, 74.53), 4: (88.8, 81.33)},
    "2^64": {2: (66.4, 55.73), 4: (43.87, 41.33)},
    "exact": {2: (20, 20), 4: (20, 20)},
    "vqvae": {2: (20, 20), 4: (20, 20)},
}
TABLE_5_UNIFORM = {2: (76, 65.2), 4: (83.47, 74.4)}


def encoder(states, seed):
    """`states` is a kind of state, or a code space of HSD."""
    path = WORK / f"torcs-{states}-{seed}.encoder"
    if not path.exists():
        print(f"Fitting {path.name}", flush=True)
        kind, space = (
            ("none", None) if states == "2^0" else ("hsd", states) if "^" in states else (states, None)
        )
        settings = StateSettings(kind, 0, seed, space, Training())
        save_encoder(path, Encoder.fit(playprint.read(recorded("training")), settings))
    return load_encoder(path)


@cache
def coded(states, seed, role):
    recording, fitted = playprint.read(recorded(role)), encoder(states, seed)
    codes = [
        fitted.encode(batch, all_scales=False)[batch.fresh]
        for batch in recording.batches(fitted.fields, fitted.lookback)
    ]
    return Coded.of(
        recording, Batch.join(list(recording.batches(fitted.actions.fields))), np.concatenate(codes)
    )


def scores(states, seed=0, threshold=2, weighting="expected"):
    def work():
        known, unknown = coded(states, seed, "known"), coded(states, seed, "unknown")
        options = {"threshold": threshold, "weighting": weighting}
        return {
            "separate": separate_runs(known, unknown, **options),
            "pooled": pooled(unknown, **options),
            "states": len(np.unique(known.states)),
        }

    return remembered(f"torcs {states} {seed} {threshold} {weighting}", work)


def separation(states, seed=0):
    def work():
        return by_separation(coded(states, seed, "known"), coded(states, seed, "unknown"))

    return remembered(f"torcs separation {states} {seed}", work)


def smallest_pool(states, seed=0):
    return remembered(
        f"torcs pool {states} {seed}", lambda: pooled(coded(states, seed, "unknown"), 2 * STEPS)
    )


def continuous(seed):
    fitted = encoder("2^20", seed)
    known, unknown = (playprint.read(recorded(role)) for role in ("known", "unknown"))
    targets, candidates = (
        fitted.gaussians(play, runs(play.episodes, STEPS).cut) for play in (unknown, known)
    )
    return accuracies(
        frechet_distances(targets, candidates).reshape(STYLE.size, -1, STYLE.size).swapaxes(0, 1)
    )


def identified(known, *options):
    finished = command("identify", recorded(known), recorded("unknown"), "--window", 256, *options)
    matches, players = finished.result["matches"], finished.result["players"]
    scores = np.array(
        [[one["score"] for one in sorted(m["candidates"], key=lambda one: one["player"])] for m in matches]
    )
    by_trial = -scores.reshape(len(players), -1, len(players)).swapaxes(0, 1)
    cells = {row: f"{value:.1f}" for row, value in accuracies(by_trial).items()}
    return cells | {"Time, memory": f"{finished.seconds:.0f} s, {finished.gigabytes:.1f} GB"}


def consistency():
    """The mean distance between drivers of one noise level, for each gap in target speed."""
    apart = np.mean(
        [separate_distances(*(coded("2^20", seed, role) for role in ("known", "unknown"))) for seed in SEEDS],
        axis=(0, 1),
    )
    speed, noise = np.divmod(STYLE.ravel(), 5)
    gaps = np.where(noise[:, None] == noise, np.abs(speed[:, None] - speed), -1)
    return {f"{5 * gap} km/h": {"Distance": f"{apart[gaps == gap].mean():.4f}"} for gap in range(5)}


def robots():
    """Learn TORCS's own robots from their odd laps, and identify each of their even ones."""
    path = WORK / "torcs-robots.parquet"
    if not path.exists():
        playprint.record("torcs", player=list(ROBOTS), steps=2 * STEPS, out=path)
    play = playprint.read(path).to_table()
    play = play.filter(pc.field("lap") > 0).drop_columns(["episode"])
    play = play.append_column("episode", play["lap"])
    is_odd = pc.equal(pc.bit_wise_and(play["lap"], 1), 1)
    known, unknown = play.filter(is_odd), play.filter(pc.invert(is_odd))
    columns = {}
    for name, options in ("Default", {}), ("One state", {"states": "none"}):
        matches = playprint.identify(known, unknown, window=256, **options).matches
        columns[name] = {}
        for robot in sorted(ROBOTS):
            own = [match for match in matches if match.unknown == robot]
            taken = ", ".join(sorted({match.player for match in own}))
            columns[name][robot] = f"{taken} ({np.mean([match.probability for match in own]):.2f})"
    return columns


def table_1():
    def cells(results):
        if len(results) == 1:
            return {row: f"{results[0][row]:.1f}" for row in ROWS}
        return {row: over_seeds([result[row] for result in results], 1) for row in ROWS}

    lines = {}
    for name, states, seeds in [
        ("One state", "2^0", [0]),
        ("Pixel", "exact", [0]),
        ("LRD", "downsample", [0]),
        ("HSD", "2^20", SEEDS),
    ]:
        lines[f"{name}: the paper"] = dict(zip(ROWS, TABLE_1[name], strict=True))
        lines[f"{name}: pooled"] = cells([scores(states, seed)["pooled"] for seed in seeds])
        lines[f"{name}: the smallest pool"] = cells([smallest_pool(states, seed) for seed in seeds])
        lines[f"{name}: separate"] = cells([scores(states, seed)["separate"] for seed in seeds])
        lines[f"{name}: `separation`"] = cells([separation(states, seed) for seed in seeds])
    lines["Continuous: the paper"] = dict(zip(ROWS, TABLE_1["Continuous"], strict=True))
    lines["Continuous: separate"] = cells(
        [remembered(f"torcs continuous {seed}", continuous, seed) for seed in SEEDS]
    )
    return {row: {name: line[row] for name, line in lines.items()} for row in ROWS}


def tables_2_5_and_8():
    settings = [(states, "expected", published) for states, published in TABLES_2_AND_8.items()]
    columns = {"States in use": {}, **{row: {} for row in ROWS[1:]}, "`separation`": {}}
    for states, weighting, published in [*settings, ("2^20", "uniform", TABLE_5_UNIFORM)]:
        for threshold, papers in published.items():
            result = scores(states, threshold=threshold, weighting=weighting)
            label = f"{states}, t = {threshold}" + (", uniform" if weighting == "uniform" else "")
            columns["States in use"][label] = f"{result['states']:,}"
            columns["`separation`"][label] = ", ".join(f"{separation(states)[row]:.0f}" for row in ROWS[1:])
            for row, paper in zip(ROWS[1:], papers, strict=True):
                columns[row][label] = (
                    f"{result['separate'][row]:.0f} / {result['pooled'][row]:.0f} / {paper:.0f}"
                )
    return columns


if __name__ == "__main__":
    trials = {
        "`identify`": ("known",),
        "Other known play, another seed": ("training", "--seed", 1),
        "`--observations none`": ("known", "--observations", "none"),
        "`--states none`": ("known", "--states", "none"),
    }
    print_table(
        {name: remembered(f"torcs identify {name}", identified, *one) for name, one in trials.items()},
        "256 steps",
    )
    print_table(table_1(), "Table 1")
    print_table(remembered("torcs consistency", consistency), "Gap in target speed")
    print_table(remembered("torcs robots", robots), "Robot, and whom it was taken for")
    print_table(tables_2_5_and_8(), "Separate / pooled / paper")
