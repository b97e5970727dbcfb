"""Whether `playtest` forecasts levels that nobody played, beside the known levels' mean and clones with no practice.

Develop with --dev, which takes other seeds and courses, and only the start of the kitchen's rounds. Report without it.
"""

import argparse

import numpy as np
import pandas as pd
import platformer as courses
import practice
from harness import WORK, print_table, remembered
from kitchen_task import KitchenTask
from scipy.stats import spearmanr

import playprint

KNOWN_COURSES, TRIES, TRUE_TRIES = 10, 6, 100
CLONE_STEPS = 600_000
PLAYTEST_STEPS = {"platformer": 1_200_000, "kitchen": 2_500_000}


def true_successes(level):
    """Return each runner's share of wins in many tries."""
    game, shares = courses.Platformer(level), {}
    for name, runner in game.scripted_players.items():
        wins = 0
        for seed in range(TRUE_TRIES):
            (seen, _), is_over = game.reset(seed=seed), False
            runner.reset(seed)
            while not is_over:
                (action,) = runner.act({f"obs_{key}": [value] for key, value in seen.items()})["act_0"]
                seen, reward, *endings, _ = game.step(courses.ACTIONS.index(action))
                wins, is_over = wins + reward, any(endings)
        shares[name] = wins / TRUE_TRIES
    return shares


def platformer(seed, dev):
    levels = courses.TRAILS[::-1] if dev else courses.TRAILS
    known_levels, unseen = levels[:KNOWN_COURSES], levels[KNOWN_COURSES:]
    known = pd.read_parquet(practice.runs_of_each_course(TRIES, seed, known_levels))
    truth = pd.DataFrame(
        {level: remembered(f"true successes {level}", true_successes, level) for level in unseen}
    )
    common = {"game": practice.COURSES, "seed": seed}
    clones = playprint.clone(known, practice_steps=CLONE_STEPS, **common)
    result = playprint.playtest(
        clones, known, levels=unseen, practice_steps=PLAYTEST_STEPS["platformer"], **common
    )

    forecasts = pd.DataFrame(result.levels)
    by_runner = pd.DataFrame(
        {level: pd.DataFrame(own).loc["success"] for level, own in forecasts.loc["players"].items()}
    )
    usual = known.groupby(["player", "level", "episode"]).reward.sum().groupby("player").mean()
    low, high = np.array(forecasts.loc["success_interval"].tolist()).T

    def against_truth(means):
        return {
            "Mean error of a level's success rate": np.abs(means - truth.mean()).mean(),
            "Rank correlation of the levels": spearmanr(means, truth.mean()).statistic,
        }

    runners = "Mean error of a runner's on a level"
    figures = {
        "`playtest`": against_truth(by_runner.mean())
        | {
            runners: (by_runner - truth).abs().mean(axis=None),
            "Levels within their interval": truth.mean().between(low, high).mean(),
            "The error that it reports": result.checks["success"].error,
        },
        "Clones with no practice": against_truth(forecasts.loc["unpractised"].str["success"].astype(float)),
        "Known levels' mean": {
            "Mean error of a level's success rate": (usual.mean() - truth.mean()).abs().mean(),
            runners: truth.sub(usual, axis=0).abs().mean(axis=None),
        },
    }
    return {title: {row: f"{value:.2f}" for row, value in own.items()} for title, own in figures.items()}


def kitchen(level, seed, dev):
    """A pair is known by its first seat's player. Soups are those of a round as long as the usual one."""
    task = KitchenTask.load(dev)
    known, firsts = task.steps[task.steps.level != level], task.steps[task.steps.seat == 0]
    usual_steps = known.groupby("episode").size().median()
    others = firsts.groupby(["player", "level"]).reward.mean().unstack() * usual_steps
    truth = others.pop(level).dropna()
    result = playprint.playtest(
        playprint.clone(known, seed=seed),
        known,
        game=task.game,
        levels=[level],
        practice_steps=PLAYTEST_STEPS["kitchen"],
        seed=seed,
    )
    forecast = result.levels[level]
    by_pair = pd.DataFrame(forecast["players"]).loc["return", truth.index].astype(float)
    by_other_levels = (others - others.mean()).mean(axis=1)[truth.index]
    figures = {
        "The people's soups": truth.mean(),
        "`playtest`, over the people's": forecast["return"] / truth.mean(),
        "Its clones, before calibration": forecast["clones"]["return"] / truth.mean(),
        "Clones with no practice": forecast["unpractised"]["return"] / truth.mean(),
        "Known levels' mean": others.mean().mean() / truth.mean(),
        "Rank correlation of pairs: `playtest`": spearmanr(by_pair, truth).statistic,
        "By their other levels": spearmanr(by_other_levels, truth, nan_policy="omit").statistic,
    }
    return {row: f"{value:.2f}" for row, value in figures.items()} | {
        "Said to be lost": "yes" * forecast["is_lost"]
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=PLAYTEST_STEPS)
    parser.add_argument("--dev", action="store_true")
    arguments = parser.parse_args()
    WORK.mkdir(exist_ok=True)
    seed = 100 if arguments.dev else 200
    if "platformer" in arguments.parts:
        print_table(remembered(f"playtest platformer {seed}", platformer, seed, arguments.dev))
    if "kitchen" in arguments.parts:
        levels = sorted(KitchenTask.load(arguments.dev).steps.level.unique())
        print_table(
            {
                level: remembered(f"playtest kitchen {level} {seed}", kitchen, level, seed, arguments.dev)
                for level in levels
            }
        )
