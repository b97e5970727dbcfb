"""Whether the dial for skill earns the share that it says and keeps the manner, and whether blends lie between.

Develop with --dev, which cuts the kitchen's task from the known play alone and takes other seeds. Report without it.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import practice
from harness import WORK, over_seeds, print_table, remembered
from kitchen_task import KitchenTask

import playprint

TUNINGS = {
    "Skill 1": {},
    "Skill 0.25": {"skill": 0.25},
    "Skill 0.5": {"skill": 0.5},
    "Skill 1.25": {"skill": 1.25},
    "Temperature 2": {"temperature": 2},
}
PAIRS = ("hunter", "coward"), ("lurker", "taunter"), ("sniper", "masher")
SHARES = 0, 0.25, 0.5, 0.75, 1
BLEND_MINUTES = 15


def kitchen(seed, dev):
    """The clones are those of benchmarks/practice.py. Both cooks have the same tuning."""
    task = KitchenTask.load(dev)
    remembered(f"practice kitchen {('practised', seed, dev)}", practice.kitchen, "practised", seed, dev)
    clones = playprint.Clones.load(WORK / f"kitchen-{task.learned_steps}-practised-{seed}")
    figures, soups = {}, {}
    for title, tuning in TUNINGS.items():
        with tempfile.TemporaryDirectory() as folder:
            played = task.play(clones, seed + 1, Path(folder), **tuning)
        soups[title] = played.groupby("player").reward.sum()
        own, usual = soups[title], soups["Skill 1"]
        figures[title] = {
            "Soups, over those at skill 1": own.sum() / usual.sum(),
            "Identified, of 34": task.manner(played, practice.kitchen_judge(task))["identified"],
        }
        if "skill" in tuning:
            figures[title]["One clone's mean error"] = (own / usual - tuning["skill"]).abs().mean()
    return figures


def blends(seed):
    """Blends of two personas' practised clones play, and are set against other play of the two personas."""
    known, other = (
        practice.recorded("personas", "picaboo", 10 * practice.MINUTE, one) for one in (seed, seed + 1)
    )
    clones = playprint.clone(
        known, game="picaboo", practice_steps=practice.PRACTICE_STEPS["personas"], seed=seed
    )
    people, figures = playprint.read(other).to_table().to_pandas(), {}
    for first, second in PAIRS:
        bots = {str(share): clones.player({first: 1 - share, second: share}) for share in SHARES}
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder, "blends.parquet")
            playprint.record(
                "picaboo", player=bots, steps=BLEND_MINUTES * practice.MINUTE, seed=seed + 2, out=out
            )
            played = playprint.read(out).to_table().to_pandas()
        result = playprint.compare(played, people[people.player.isin([first, second])], resamples=0)
        photos = played.groupby("player").reward.mean() * practice.MINUTE
        for name in first, second:
            own = result.separation[result.players.index(name)]
            figures[f"{first} to {second}: separation from {name}"] = [
                own[result.players.index(one)] for one in bots
            ]
        figures[f"{first} to {second}: photos a minute"] = [photos[one] for one in bots]
    return {row: list(map(float, values)) for row, values in figures.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=["kitchen", "blends"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--dev", action="store_true")
    arguments = parser.parse_args()
    WORK.mkdir(exist_ok=True)
    seeds = [(100 if arguments.dev else 200) + 10 * number for number in range(arguments.seeds)]
    if "kitchen" in arguments.parts:
        runs = [
            remembered(f"skill kitchen {seed} {arguments.dev}", kitchen, seed, arguments.dev)
            for seed in seeds
        ]
        print_table(
            {
                title: {row: over_seeds([run[title][row] for run in runs]) for row in runs[0][title]}
                for title in TUNINGS
            }
        )
    if "blends" in arguments.parts:
        runs = [remembered(f"skill blends {seed}", blends, seed) for seed in seeds]
        means = {row: np.mean([run[row] for run in runs], axis=0) for row in runs[0]}
        columns = {
            f"{share:.0%}": {row: f"{own[place]:.2f}" for row, own in means.items()}
            for place, share in enumerate(SHARES)
        }
        print_table(columns, "The second's share")
