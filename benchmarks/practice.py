"""Whether clones that have practised do as well as their players, and still pass for them.

Each figure is the mean over the seeds, with their range. Develop with --dev, which cuts the kitchen's task from the
known play alone and takes other seeds. Report without it. `pilots` needs `pip install box2d pygame-ce`.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pilots as lander
import platformer as courses
from harness import WORK, command, over_seeds, print_table, remembered
from kitchen_task import KitchenTask

import playprint

METHODS = ["practised", "no practice", "paper"]
PRACTICE_STEPS = {"kitchen": 6_000_000, "personas": 2_000_000, "pilots": 800_000, "platformer": 1_000_000}
COURSES = f"{courses.__file__}:Platformer"
MINUTE = 1200  # of Pic-a-boo, in ticks
NEWCOMER_STEPS = 800  # two minutes of the kitchen
NEWCOMER_PAIRS = 4


def cloned(method, play, out, game, practice_steps, seed):
    """Return the clones of a file of play, and the minutes that they took."""
    options = {
        "practised": ["--game", game, "--practice-steps", practice_steps],
        "paper": ["--method", "paper"],
    }.get(method, [])
    run = command("clone", play, "--out", out, "--force", "--seed", seed, *options)
    return playprint.Clones.load(out), run.seconds / 60


def kitchen_judge(task):
    path = WORK / f"kitchen-judge-{task.learned_steps}.model"
    return playprint.Model.load(path) if path.exists() else playprint.fit(task.later, out=path)


def kitchen(method, seed, dev):
    task = KitchenTask.load(dev)
    with tempfile.TemporaryDirectory() as folder:
        task.known.to_parquet(known := Path(folder, "known.parquet"))
        out = WORK / f"kitchen-{task.learned_steps}-{method}-{seed}"
        clones, minutes = cloned(method, known, out, task.game, PRACTICE_STEPS["kitchen"], seed)
        played = task.play(clones, seed, Path(folder))
    figures = task.skill(played) | task.manner(played, kitchen_judge(task))
    return figures | {"NLL": playprint.score(clones, task.held_out).mean.nll, "minutes": minutes}


def kitchen_people(dev):
    task = KitchenTask.load(dev)
    return task.manner(task.known, kitchen_judge(task))


def newcomers(seed, dev):
    """Some pairs are left out, and then added from the first steps of their rounds."""
    task = KitchenTask.load(dev)
    pairs = task.steps.groupby("match").player.agg(lambda names: tuple(sorted(set(names)))).unique()
    names = np.concatenate(np.random.default_rng(seed).choice(pairs, NEWCOMER_PAIRS, replace=False))
    is_new = task.known.player.isin(names)
    new = task.known[is_new]
    brief = new[new.step < NEWCOMER_STEPS // new.groupby("player").episode.transform("nunique")]
    held_out = task.held_out[task.held_out.player.isin(names)]
    figures = {}
    with tempfile.TemporaryDirectory() as folder:
        playprint.clone(task.known[~is_new], out=folder, seed=seed)
        added = playprint.clone(brief, out=folder, add=True, seed=seed)
        each_alone = {name: playprint.clone(own, seed=seed) for name, own in brief.groupby("player")}
        for kind, of_player in ("added", dict.fromkeys(names, added)), ("alone", each_alone):
            played = task.play(of_player, seed, Path(tempfile.mkdtemp(dir=folder)))
            scores = [
                playprint.score(of_player[name], own).mean.nll for name, own in held_out.groupby("player")
            ]
            identified = task.manner(played, kitchen_judge(task))["identified"]
            figures[kind] = {
                "NLL": np.mean(scores),
                "soups": task.skill(played)["soups"],
                "identified": identified,
            }
    return figures


def verified(game, part, method, seed, known, other, steps):
    """Clone a game's scripted players from the `known` play, and verify the clones against the `other`."""
    with tempfile.TemporaryDirectory() as folder:
        clones, minutes = cloned(method, known, folder, game, PRACTICE_STEPS[part], seed)
    verdicts = playprint.verify(clones, other, game=game, steps=steps, seed=seed + 2).players
    episodes = (
        pd.read_parquet(known).groupby(["player", "episode"])[["reward", "terminated", "truncated"]].sum()
    )
    recorded_returns = episodes.query("terminated + truncated > 0").reward.groupby("player").mean()
    players = {
        name: {side: outcome["return"] for side, outcome in one.outcome.items()}
        | {
            "recorded": recorded_returns[name],
            "identified": one.identified_as == name,
            "passes": one.manner == "passes",
        }
        for name, one in verdicts.items()
    }
    return {"players": players, "minutes": minutes}


def recorded(name, game, steps, seed):
    path = WORK / f"{name}-{steps}-{seed}.parquet"
    if not path.exists():
        playprint.record(game, steps=steps, seed=seed, out=path)
    return path


def runs_of_each_course(tries, seed, levels=courses.LEVELS):
    """As in a playtest, everyone tries every course, and only a few times."""
    path = WORK / f"{levels[0]}-{len(levels)}-{tries}-{seed}.parquet"
    if not path.exists():
        parts = []
        for number, level in enumerate(levels):
            steps = tries * courses.TIME_LIMIT
            with tempfile.TemporaryDirectory() as folder:
                out = Path(folder, "course.parquet")
                playprint.record(COURSES, level=level, steps=steps, seed=100 * seed + number, out=out)
                part = pd.read_parquet(out)
            parts.append(part[(part.step == 0).groupby(part.player).cumsum() <= tries])
        pd.concat(parts).to_parquet(path, index=False)
    return path


def personas(method, seed):
    """The return is the photos of new opponents."""
    known, other = (
        recorded("personas", "picaboo", *one) for one in [(10 * MINUTE, seed), (40 * MINUTE, seed + 1)]
    )
    return verified("picaboo", "personas", method, seed, known, other, 30 * MINUTE)


def pilots(method, seed):
    runs = []
    for controls in "with_buttons", "with_throttles":
        game = f"{lander.__file__}:{controls}"
        known, other = (recorded(controls, game, *one) for one in [(12_000, seed), (30_000, seed + 1)])
        runs.append(verified(game, "pilots", method, seed, known, other, 20_000))
    return {"players": runs[0]["players"] | runs[1]["players"], "minutes": runs[0]["minutes"]}


def platformer(method, seed):
    known, other = runs_of_each_course(2, seed), runs_of_each_course(6, seed + 1)
    return verified(COURSES, "platformer", method, seed, known, other, 20_000)


def summary_of_players(runs, tolerance):
    """Each player's cell is their clone's return over theirs."""
    players = pd.concat(pd.DataFrame.from_dict(run["players"], "index") for run in runs)

    def by_seed(values):
        return pd.DataFrame({name: own.to_numpy() for name, own in values.groupby(level=0)})

    ratios, of_recorded = by_seed(players.clone / players.player), by_seed(players.clone / players.recorded)
    return {name: over_seeds(ratios[name]) for name in ratios} | {
        "All": over_seeds(ratios.mean(axis=1)),
        f"Within {tolerance:.0%}": over_seeds((abs(ratios - 1) <= tolerance).sum(axis=1), 1),
        "The same, of the play that they learned from": over_seeds(
            (abs(of_recorded - 1) <= tolerance).sum(axis=1), 1
        ),
        "Identified": over_seeds(by_seed(players.identified).sum(axis=1), 1),
        "Pass for their player": over_seeds(by_seed(players.passes).sum(axis=1), 1),
        "Minutes": over_seeds([run["minutes"] for run in runs], 1),
    }


def summary(runs):
    return {key: over_seeds([run[key] for run in runs], 3 if key == "NLL" else 2) for key in runs[0]}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=[*PRACTICE_STEPS, "newcomers"])
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--dev", action="store_true")
    arguments = parser.parse_args()
    WORK.mkdir(exist_ok=True)
    seeds = [(100 if arguments.dev else 200) + 10 * number for number in range(arguments.seeds)]

    def once(work, *settings):
        return remembered(f"practice {work.__name__} {settings}", work, *settings)

    if "kitchen" in arguments.parts:
        columns = {
            method: summary([once(kitchen, method, seed, arguments.dev) for seed in seeds])
            for method in arguments.methods
        }
        print_table(columns | {"people": once(kitchen_people, arguments.dev)}, "Kitchen")
    if "newcomers" in arguments.parts:
        runs = [once(newcomers, seed, arguments.dev) for seed in seeds]
        print_table({kind: summary([run[kind] for run in runs]) for kind in runs[0]}, "Newcomers")
    for work, tolerance in (personas, 0.2), (pilots, 0.15), (platformer, 0.15):
        if work.__name__ in arguments.parts:
            columns = {
                method: summary_of_players([once(work, method, seed) for seed in seeds], tolerance)
                for method in arguments.methods
            }
            print_table(columns, work.__name__.capitalize())
