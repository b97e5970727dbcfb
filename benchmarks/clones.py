"""How well clones foretell people's held-out play, and whether clones that play on their own pass for their player.

Develop with --dev, which cuts its tasks from the known play alone and takes other seeds. Report without it.
"""

import argparse
import runpy
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from harness import command, print_table, remembered, require_data

import playprint

METHODS = ["styled", "paper"]
MINUTE = 1200  # of Pic-a-boo, in ticks
WINDOW, TORCS_STEPS, TORCS_WINDOW = 1000, 2048, 256


def people(task, method, dev):
    with tempfile.TemporaryDirectory() as out:
        runpy.run_path(require_data("tasks.py"))["build"](task, Path(out), dev)
        clones = Path(out, method)
        cloning = command("clone", Path(out, task, "known.parquet"), "--out", clones, "--method", method)
        scores = playprint.score(clones, Path(out, task, "heldout.parquet"))
    own = sum(score.best_clone == name for name, score in scores.players.items())
    cells = {
        f"`{method}`": marks(scores.mean),
        f"`{method}`: own clone is best": f"{own} of {len(scores.players)}",
        f"`{method}`: time, memory": f"{cloning.seconds:.0f} s, {cloning.gigabytes:.1f} GB",
    }
    if method == "styled":
        cells |= {kind.replace("_", " ").capitalize(): marks(one) for kind, one in scores.baselines.items()}
    return cells


def marks(one):
    return f"{one.nll:.3f} / {one.macro_f1:.3f}"


def personas(method, observe, seed):
    """The judge, and the rates that the clones are held to, come from another 20 minutes of each persona."""
    with tempfile.TemporaryDirectory() as out:
        taught, other, played = (Path(out, f"{name}.parquet") for name in ("taught", "other", "played"))
        playprint.record("picaboo", steps=10 * MINUTE, observe=observe, seed=seed, out=taught)
        playprint.record("picaboo", steps=20 * MINUTE, observe=observe, seed=seed + 1, out=other)
        clones = playprint.clone(taught, method=method)
        verdicts = playprint.verify(
            clones, other, game="picaboo", steps=20 * MINUTE, out=played, seed=seed + 2
        ).players
        cells = identified(verdicts, other, played, WINDOW)
        # Photos count towards the reward only if they are of a new opponent.
        rates = {
            "Flashes": lambda one: presses(one, "act_flash"),
            "Taunts": lambda one: presses(one, "act_taunt"),
            "Input changes": lambda one: one.change_rate,
            "Photos": lambda one: one.reward,
        }
        for name, rate in rates.items():
            ratios = np.array(
                [rate(one.clone) / rate(one.player) for one in verdicts.values() if rate(one.player)]
            )
            is_met = ratios >= 0.7 if name == "Photos" else abs(ratios - 1) <= 0.2
            cells[name] = (
                f"{ratios.mean():.2f} ({ratios.min():.2f}-{ratios.max():.2f}), {is_met.sum()} of {len(ratios)}"
            )
        stray = [
            presses(one.clone, "act_taunt")
            for one in verdicts.values()
            if not presses(one.player, "act_taunt")
        ]
        stuck = np.mean([(one.clone.stuck, one.player.stuck) for one in verdicts.values()], axis=0)
        return cells | {
            "Taunts a minute where the persona has none": f"{MINUTE * np.mean(stray):.2f}",
            "Stuck (personas)": "{:.0%} ({:.0%})".format(*stuck),
        }


def presses(conduct, button):
    habit = conduct.actions[button]
    return habit.rates["1"] / habit.holds["1"] if "1" in habit.rates else 0


def identified(verdicts, known, played, window):
    right = [one for name, one in verdicts.items() if one.identified_as == name]
    windows = playprint.identify(known, played, window=window).matches
    distances = np.array(
        [(one.distance, one.own_distance, one.others_distance) for one in verdicts.values()], float
    )
    return {
        "Identified": f"{len(right)} of {len(verdicts)}",
        "And no stranger": str(sum(one.stranger_probability < 0.5 for one in right)),
        f"Windows of {window:,} steps identified": f"{np.mean([one.player == one.unknown for one in windows]):.0%}",
        "Distance: clone, own, others": "{:.2f}, {:.2f}, {:.2f}".format(*np.nanmean(distances, axis=0)),
    }


def drivers(method, seed):
    with tempfile.TemporaryDirectory() as out:
        taught, other, played = (Path(out, f"{name}.parquet") for name in ("taught", "other", "played"))
        for offset, path in enumerate([taught, other]):
            playprint.record("torcs", observe="sensors", steps=TORCS_STEPS, seed=seed + offset, out=path)
        clones = playprint.clone(taught, method=method)
        verdicts = playprint.verify(clones, other, game="torcs", out=played, seed=seed + 2).players
        laps = pd.read_parquet(played).groupby("player").lap.max()
        speed = np.mean([one.clone.reward / one.player.reward for one in verdicts.values()])
        return identified(verdicts, other, played, TORCS_WINDOW) | {
            "Finished a lap": f"{(laps > 1).sum()} of {len(laps)}",
            "Metres, as a share of the driver's": f"{speed:.2f}",
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=["people", "personas", "drivers"])
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--dev", action="store_true")
    arguments = parser.parse_args()
    seed = 100 if arguments.dev else 200

    def once(work, *settings):
        return remembered(f"clones {work.__name__} {settings}", work, *settings)

    if "people" in arguments.parts:
        tasks = runpy.run_path(require_data("tasks.py"))["TASKS"]
        columns = {task: {} for task in tasks}
        for task, method in product(tasks, arguments.methods):
            columns[task] |= once(people, task, method, arguments.dev)
        print_table(columns, "NLL / macro-F1")
    if "personas" in arguments.parts:
        settings = ("styled", "fair"), ("paper", "fair"), ("paper", "paper")
        print_table(
            {
                "`{}` on `{}`".format(*one): once(personas, *one, seed)
                for one in settings
                if one[0] in arguments.methods
            }
        )
    if "drivers" in arguments.parts:
        print_table({f"`{method}`": once(drivers, method, seed) for method in arguments.methods})
