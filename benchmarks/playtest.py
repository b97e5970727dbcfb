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
CLONE_STEPS = {"platformer": 600_000, "kitchen": 3_000_000}
PLAYTEST_STEPS = {"platformer": 1_200_000, "kitchen": 7_500_000}


def forecasts(part, known, game, levels, seed):
    """Return the playtest of practised clones, and that of clones that have no practice at all."""
    practised = playprint.clone(known, game=game, practice_steps=CLONE_STEPS[part], seed=seed)
    kinds = {
        "`playtest`": (practised, PLAYTEST_STEPS[part]),
        "No practice": (playprint.clone(known, seed=seed), 0),
    }
    return {
        title: playprint.playtest(clones, known, game=game, levels=levels, practice_steps=steps, seed=seed)
        for title, (clones, steps) in kinds.items()
    }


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
    levels = courses.LEVELS[::-1] if dev else courses.LEVELS
    known_levels, unseen = levels[:KNOWN_COURSES], levels[KNOWN_COURSES:]
    known = pd.read_parquet(practice.runs_of_each_course(TRIES, seed))
    known = known[known.level.isin(known_levels)]
    truth = pd.DataFrame(
        {level: remembered(f"true successes {level}", true_successes, level) for level in unseen}
    )
    results = forecasts("platformer", known, practice.COURSES, unseen, seed)
    tables = {
        title: pd.DataFrame(
            {
                level: {name: one["success"] for name, one in own["players"].items()}
                for level, own in result.levels.items()
            }
        )
        for title, result in results.items()
    }
    usual = known.groupby(["player", "level", "episode"]).reward.sum().groupby("player").mean()
    tables["Known levels' mean"] = pd.DataFrame(dict.fromkeys(unseen, usual))
    figures = {}
    for title, table in tables.items():
        figures[title] = {
            "Mean error of a level's success rate": (table.mean() - truth.mean()).abs().mean(),
            "Mean error of a runner's on a level": (table - truth).abs().mean(axis=None),
        }
        if result := results.get(title):
            intervals = [(result.levels[level]["success_interval"], truth[level].mean()) for level in unseen]
            figures[title] |= {
                "Rank correlation of the levels": spearmanr(table.mean(), truth.mean()).statistic,
                "Levels within their interval": np.mean(
                    [low <= true <= high for (low, high), true in intervals]
                ),
                "The error that it reports": result.checks["success"].error,
            }
    return {title: {row: float(value) for row, value in own.items()} for title, own in figures.items()}


def kitchen(level, seed, dev):
    """A pair is known by its first seat's player. Soups are those of a round as long as the usual one."""
    task = KitchenTask.load(dev)
    known, firsts = task.steps[task.steps.level != level], task.steps[task.steps.seat == 0]
    soups = (
        firsts.groupby(["player", "level"]).reward.mean().unstack() * known.groupby("episode").size().median()
    )
    truth, others = soups.pop(level).dropna(), soups
    by_pair = {
        title: pd.Series({name: one["return"] for name, one in result.levels[level]["players"].items()})
        for title, result in forecasts("kitchen", known, task.game, [level], seed).items()
    }
    by_pair["Known levels' mean"] = others.mean().mean() + (others - others.mean()).mean(axis=1)
    return {
        title: f"{own[truth.index].mean() / truth.mean():.2f}; {spearmanr(own[truth.index], truth).statistic:.2f}"
        for title, own in by_pair.items()
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=CLONE_STEPS)
    parser.add_argument("--dev", action="store_true")
    arguments = parser.parse_args()
    WORK.mkdir(exist_ok=True)
    seed = 100 if arguments.dev else 200
    if "platformer" in arguments.parts:
        columns = remembered(f"playtest platformer {seed}", platformer, seed, arguments.dev)
        print_table(
            {title: {row: f"{value:.2f}" for row, value in own.items()} for title, own in columns.items()}
        )
    if "kitchen" in arguments.parts:
        levels = sorted(KitchenTask.load(arguments.dev).steps.level.unique())
        print_table(
            {
                level: remembered(f"playtest kitchen {level} {seed}", kitchen, level, seed, arguments.dev)
                for level in levels
            },
            "Forecast over the people's soups; rank correlation of pairs",
        )
