"""Whether separation finds a person's other play, ignores how much play there is, and sees a slight leaning.

Develop with --dev, which takes the known play of the tasks alone, and other seeds. Report without it.
"""

import argparse
import runpy
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import over_seeds, print_table, remembered, require_data
from scipy.stats import spearmanr

import playprint

SPLITS = 5
TASKS = {"Poker": "poker", "Sensing": "sensing"}


def people(task, dev):
    if not dev:
        return pd.read_parquet(require_data("data", f"{task}.parquet"))
    with tempfile.TemporaryDirectory() as out:
        runpy.run_path(require_data("tasks.py"))["build"](task, Path(out), False)
        return pd.read_parquet(Path(out, task, "known.parquet"))


def dealt(play, seed):
    """Deal each person's sessions or episodes into a small part, of 15 to 50%, and a large one."""
    random, unit, parts = np.random.default_rng(seed), "session" if "session" in play else "episode", []
    for name, own in play.groupby("player"):
        units = random.permutation(own[unit].unique())
        small = units[: max(1, round(len(units) * random.uniform(0.15, 0.5)))]
        parts.append(own.assign(player=np.where(own[unit].isin(small), f"{name} a", f"{name} b")))
    return pd.concat(parts)


def twins(task, dev, seed):
    play = dealt(people(task, dev), seed)
    result = playprint.compare(play, resamples=0)
    person = np.array([name[:-2] for name in result.players])
    is_other = ~np.eye(len(person), dtype=bool)
    is_twin = (person[:, None] == person) & is_other
    scarcity = 1 / play.player.value_counts()[result.players].to_numpy()
    figures = {}
    for measure in "separation", "distance":
        values = getattr(result, measure)
        nearest = np.nanargmin(np.where(is_other, values, np.nan), axis=1)
        figures[f"A part's nearest is its twin, in %: `{measure}`"] = 100 * np.mean(person[nearest] == person)
        apart = is_other & ~is_twin
        correlation = spearmanr(values[apart], np.add.outer(scarcity, scarcity)[apart], nan_policy="omit")
        figures[f"Rank correlation with 1/n₁ + 1/n₂: `{measure}`"] = correlation.statistic
    for verdict in "different", "alike":
        figures[f"Twins called {verdict}, in %"] = 100 * np.mean(result.verdict[is_twin] == verdict)
        figures[f"Other parts called {verdict}, in %"] = 100 * np.mean(result.verdict[apart] == verdict)
    return figures | {
        "Mean separation of twins": np.mean(result.separation[is_twin]),
        "Mean separation of other parts": np.mean(result.separation[apart]),
    }


def slight_leaning(seed):
    """Eight scripted players play 30 levels once each. Each gives one key a tenth more weight than the last."""
    random, episodes = np.random.default_rng(seed), []
    shares, lengths = random.dirichlet(np.ones(3), 30), random.integers(30, 250, 30)
    for player, level in np.ndindex(8, 30):
        steps = int(lengths[level] * random.uniform(0.5, 1.5))
        weights = shares[level] * [1 + player / 10, 1, 1]
        columns = {
            "obs_x": level + random.random(steps),
            "act_key": random.choice(3, steps, p=weights / weights.sum()),
        }
        episodes.append(pd.DataFrame(columns).assign(player=f"p{player}", level=f"L{level}", episode=level))
    result = playprint.compare(pd.concat(episodes))
    return [int(found.sum()) // 2 for found in (result.verdict == "different", result.p_adjusted < 0.05)]


def verdicts(task):
    result = playprint.compare(require_data("data", f"{task}.parquet"), resamples=0)
    own = result.verdict[np.triu_indices(len(result.players), 1)]
    return ", ".join(str(np.sum(own == one)) for one in ("different", "alike", "undecided"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dev", action="store_true")
    dev = parser.parse_args().dev
    seeds = range(100 * dev, 100 * dev + SPLITS)
    columns = {}
    for title, task in TASKS.items():
        splits = [remembered(f"twins {task} {dev} {seed}", twins, task, dev, seed) for seed in seeds]
        columns[title] = {
            row: over_seeds([one[row] for one in splits], 0 if "%" in row else 2) for row in splits[0]
        }
    print_table(columns)
    found = np.array([remembered(f"slight leaning {seed}", slight_leaning, seed) for seed in seeds])
    rows = {"By the verdict": found[:, 0], "By the distance's `p_adjusted`": found[:, 1]}
    print_table(
        {"Slight leanings: pairs found, of 28": {row: over_seeds(own, 1) for row, own in rows.items()}}
    )
    if not dev:
        tasks = "overcooked", "sensing", "poker"
        print_table({task: {"Different, alike, undecided": verdicts(task)} for task in tasks})
