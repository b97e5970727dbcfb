"""Identify the people in the four tasks on human play, and tell them from strangers.

Develop with --dev, whose tasks are cut from the known play alone. Report without it.
"""

import argparse
import runpy
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from harness import accuracy, command, print_table, require_data
from sklearn.metrics import roc_auc_score
from sklearn.utils.class_weight import compute_sample_weight

import playprint

BASELINES = {
    "Action counts alone": {"states": "none"},
    "2021 distance": {"measure": "distance"},
    "2024 similarity": {"measure": "similarity"},
}
PARTS = ["identification", "strangers"]
STRANGER_FOLDS = 3
SHORT_RUN = 64
LATER_RUNS = 16  # of each player
CALIBRATION_BINS = 5


def identification(folder):
    known, unknown = folder / "known.parquet", folder / "unknown.parquet"
    answers = read_answers(folder)
    ours = command("identify", known, unknown)
    matches = ours.result["matches"]
    truth = answers[[match["unknown"] for match in matches]].to_numpy()
    cells = {"Players, runs": f"{len(ours.result['players'])}, {len(matches)}"}
    for name, options in BASELINES.items():
        cells[name] = accuracy(
            truth, [m.player for m in playprint.identify(known, unknown, **options).matches]
        )

    guesses = np.array([match["player"] for match in matches])
    sure = np.array([match["probability"] >= 0.9 for match in matches])
    given = [
        next(one["probability"] for one in match["candidates"] if one["player"] == player)
        for match, player in zip(matches, truth, strict=True)
    ]
    return cells | {
        "**`identify`**": f"**{accuracy(truth, guesses)}**",
        "Log-loss (of guessing)": f"{-np.mean(np.log(given)):.2f} ({np.log(len(ours.result['players'])):.2f})",
        "Right, of those given 0.9 or more": f"{np.sum(guesses[sure] == truth[sure])} of {sure.sum()}",
        "Time, memory": f"{ours.seconds:.0f} s, {ours.gigabytes:.1f} GB",
    }


def strangers(known, runs_by_length):
    """Leave each third of the players out of the known play in turn.

    The baseline is 1 minus the leading player's probability.

    Args:
        runs_by_length: For each row's title: the unknown play, the window, and who played under each name.
    """
    players = np.random.default_rng(0).permutation(sorted(known.player.unique()))
    trials = defaultdict(list)
    for left_out in np.array_split(players, STRANGER_FOLDS):
        model = playprint.fit(known[~known.player.isin(left_out)])
        for title, (unknown, window, answers) in runs_by_length.items():
            matches = playprint.identify(model, unknown, window=window).matches
            trials[title].append(
                pd.DataFrame(
                    {
                        "is_stranger": [answers[match.unknown] in left_out for match in matches],
                        "ours": [match.stranger_probability for match in matches],
                        "baseline": [1 - match.probability for match in matches],
                    }
                )
            )
    return {
        f"{title}: {name}": f"{measure(folds, 'ours'):.2f} ({measure(folds, 'baseline'):.2f})"
        for title, folds in trials.items()
        for name, measure in (("AUC", auc), ("Brier score", brier), ("calibration error", calibration_error))
    }


def auc(folds, method):
    return np.mean([roc_auc_score(fold.is_stranger, fold[method]) for fold in folds])


def balanced(folds, method):
    """Strangers weigh as much as known players, as the default --stranger-prior has it."""
    trials = pd.concat(folds)
    weight = compute_sample_weight("balanced", trials.is_stranger) / len(trials)
    return trials.is_stranger.to_numpy(), trials[method].to_numpy(), weight


def brier(folds, method):
    is_stranger, given, weight = balanced(folds, method)
    return weight @ (given - is_stranger) ** 2


def calibration_error(folds, method):
    """The mean gap between the probability given and the share of strangers, in equally wide bins."""
    is_stranger, given, weight = balanced(folds, method)
    bins = np.digitize(given, np.arange(1, CALIBRATION_BINS) / CALIBRATION_BINS)
    return np.abs(np.bincount(bins, weight * (given - is_stranger))).sum()


def strangers_in_task(folder):
    known, unknown, held_out = (
        pd.read_parquet(folder / f"{part}.parquet") for part in ("known", "unknown", "heldout")
    )
    answers = read_answers(folder)
    return strangers(
        known,
        {
            "Short runs": (unknown, SHORT_RUN, answers),
            "The task's runs": (unknown, None, answers),
            "Long runs": under_own_names(held_out[held_out.player.isin(known.player)], None),
        },
    )


def strangers_on_later_days(play, run_length):
    """Know each player from their first session, or from the first half of them. Judge the second half."""
    number = play.groupby("player").session.rank(method="dense")
    is_later = number > np.maximum(number.groupby(play.player).transform("max") // 2, 1)
    later = play[is_later]
    runs = {
        "Short runs": under_own_names(later.groupby("player").head(LATER_RUNS * run_length), SHORT_RUN),
        "The task's runs": under_own_names(later.groupby("player").head(LATER_RUNS * run_length), run_length),
        "Long runs": under_own_names(later, None),
    }
    return {
        "later days": strangers(play[~is_later], runs),
        "known from one day": strangers(play[number == 1], runs),
    }


def under_own_names(play, window):
    unlabelled = play.drop(columns=["session", "is_human"], errors="ignore")
    return unlabelled, window, {str(player): player for player in play.player.unique()}


def read_answers(folder):
    return pd.read_csv(folder / "answers.csv", dtype=str).set_index("unknown").player


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--only", choices=PARTS)
    arguments = parser.parse_args()
    parts = [arguments.only] if arguments.only else PARTS
    tasks = runpy.run_path(require_data("tasks.py"))
    identified, judged = {}, {}
    with tempfile.TemporaryDirectory() as out:
        for task, (table, *_, run_length) in tasks["TASKS"].items():
            tasks["build"](task, Path(out), arguments.dev)
            folder = Path(out, task)
            whole = pd.read_parquet(
                folder / "known.parquet" if arguments.dev else require_data("data", f"{table}.parquet")
            )
            if "identification" in parts:
                identified[task] = identification(folder)
            if "strangers" in parts:
                judged[task] = strangers_in_task(folder)
                if "session" in whole:
                    later = strangers_on_later_days(whole, run_length)
                    judged |= {f"{task}, {title}": cells for title, cells in later.items()}
    for columns in filter(None, (identified, judged)):
        print_table(columns)
