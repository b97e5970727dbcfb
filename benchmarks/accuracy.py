"""Identify the people in the four tasks on human play, and test which of their differences are real.

Develop with --dev, whose tasks are cut from the known play alone. Report without it.
"""

import argparse
import runpy
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import accuracy, command, print_table, require_data
from sklearn.metrics import roc_auc_score

import playprint

BASELINES = {
    "Action counts alone": {"states": "none"},
    "2021 distance": {"measure": "distance"},
    "2024 similarity": {"measure": "similarity"},
}
STRANGER_FOLDS = 3
HALVINGS = 5


def identification(folder):
    known, unknown = folder / "known.parquet", folder / "unknown.parquet"
    answers = pd.read_csv(folder / "answers.csv", dtype=str).set_index("unknown").player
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
        "Strangers told from known players, AUC": f"{stranger_auc(known, unknown, answers):.2f}",
        "Time, memory": f"{ours.seconds:.0f} s, {ours.gigabytes:.1f} GB",
    }


def stranger_auc(known, unknown, answers):
    """Leave each third of the players out of the known play in turn."""
    play = pd.read_parquet(known)
    players = np.random.default_rng(0).permutation(sorted(play.player.unique()))
    areas = []
    for left_out in np.array_split(players, STRANGER_FOLDS):
        matches = playprint.identify(play[~play.player.isin(left_out)], unknown).matches
        is_stranger = [answers[match.unknown] in left_out for match in matches]
        areas.append(roc_auc_score(is_stranger, [match.stranger_probability for match in matches]))
    return np.mean(areas)


def significance(play):
    """Compare random halves of each person's sessions or episodes, and then all pairs of people."""
    model = playprint.fit(play)
    unit = "session" if "session" in play else "episode"
    random = np.random.default_rng(0)
    own = []
    for _, steps in play.groupby("player"):
        parts = steps[unit].unique()
        for _ in range(HALVINGS if len(parts) > 1 else 0):
            first = steps[unit].isin(random.permutation(parts)[: len(parts) // 2])
            own.append(playprint.compare(steps.assign(player=first), model=model).p_value[0, 1])
    pairs = playprint.compare(play, model=model, resamples=499)
    above = np.triu_indices(len(pairs.players), 1)
    return {
        "Halves of one person, p < 0.05": share_significant(np.array(own)),
        "Different people, p < 0.05": share_significant(pairs.p_value[above]),
        "The same, adjusted": share_significant(pairs.p_adjusted[above]),
        "Permuted": ", ".join(sorted({kind for kind in pairs.permuted[above] if kind})),
    }


def share_significant(p_values):
    tested = p_values[~np.isnan(p_values)]
    untested = f" ({len(p_values) - len(tested)} not testable)" if len(tested) < len(p_values) else ""
    return (f"{np.mean(tested < 0.05):.0%} of {len(tested)}" if len(tested) else "none tested") + untested


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--only", choices=["identification", "significance"])
    arguments = parser.parse_args()
    tasks = runpy.run_path(require_data("tasks.py"))
    identified, tested = {}, {}
    with tempfile.TemporaryDirectory() as out:
        for task, (table, *_) in tasks["TASKS"].items():
            tasks["build"](task, Path(out), arguments.dev)
            if arguments.only != "significance":
                identified[task] = identification(Path(out, task))
            if arguments.only != "identification" and table not in tested:
                whole = (
                    Path(out, task, "known.parquet")
                    if arguments.dev
                    else require_data("data", f"{table}.parquet")
                )
                tested[table] = significance(pd.read_parquet(whole))
    for columns in filter(None, (identified, tested)):
        print_table(columns)
