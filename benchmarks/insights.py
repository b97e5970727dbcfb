"""Whether `explain`, `segment`, `cluster` and `detect` find what was planted, and nothing else.

Develop with --dev, which cuts its tasks from the known play alone and takes other seeds. Report without it.
"""

import argparse
import runpy
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from harness import print_table, remembered, require_data
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, roc_auc_score

import playprint
from playprint.games.picaboo.personas import PERSONAS, Persona

TRIALS = 40
FAMILIES, MEMBERS, VARIATION = ("coward", "hunter", "lurker", "wall-hugger"), 6, 0.25
VARIED = "reaction", "hold", "chases_within", "flashes_within", "rests", "flees_within", "mistakes"


@cache
def task(name, dev):
    with tempfile.TemporaryDirectory() as out:
        runpy.run_path(require_data("tasks.py"))["build"](name, Path(out), dev)
        return [pd.read_parquet(Path(out, name, f"{part}.parquet")) for part in ("known", "heldout")]


def picaboo(player, steps, seed):
    with tempfile.TemporaryDirectory() as out:
        playprint.record("picaboo", player=player, steps=steps, seed=seed, out=Path(out, "play.parquet"))
        return pd.read_parquet(Path(out, "play.parquet"))


def explain(dev):
    """The habit is to taunt half the time when lit in the room's left part. The persona never taunts otherwise."""
    random, found, silent = np.random.default_rng(dev), [], []
    first, second = (picaboo("all", 5 * 3000, 10 * dev + seed) for seed in (1, 2))
    for name, part in ((name, part) for name in PERSONAS for part in range(TRIALS // len(PERSONAS))):
        one, other = (
            play[play.player == name].iloc[3000 * part :][:3000].assign(player=side)
            for play, side in ((first, "a"), (second, "b"))
        )
        silent.append(not playprint.explain(one, other, player="a").habits)
        is_there = (one.obs_visible == 1) & (one.obs_x < one.obs_x.median())
        planted = one.assign(act_taunt=one.act_taunt | (is_there & (random.random(len(one)) < 0.5)))
        top = playprint.explain(planted, other, player="a").habits[:1]
        told = " ".join(top[0].situation) if top and top[0].action == "act_taunt" else ""
        found.append("visible is 1" in told and "x is at most" in told)
    sensing = task("sensing", dev)[0]
    halves = sensing.assign(player=pd.factorize(sensing.episode)[0] % 2)
    people = [not playprint.explain(own, player="0").habits for _, own in halves.groupby(sensing.player)]
    shares = {
        "The planted habit is on top": found,
        "Two samples of a persona yield none": silent,
        "Nor do halves of a person (sensing)": people,
    }
    return {row: f"{sum(own)} of {len(own)}" for row, own in shares.items()}


def segment(dev):
    known, heldout = task("overcooked-same-level", dev)
    model, random = playprint.fit(known), np.random.default_rng(0)
    episodes = [own for _, own in heldout.groupby(["player", "episode"]) if len(own) >= 100]
    plain = pd.concat(own.assign(player=f"plain {n}") for n, own in enumerate(episodes))
    spliced = []
    for n, own in enumerate(episodes):
        others = [
            one
            for one in episodes
            if one.level.iloc[0] == own.level.iloc[0] and one.player.iloc[0] != own.player.iloc[0]
        ]
        both = pd.concat([own, others[random.integers(len(others))]])
        spliced.append(
            both.assign(
                truth=both.player, player=f"spliced {n}", episode="1", session="1", step=range(len(both))
            )
        )
    right = {name: np.zeros(len(own), bool) for name, own in ((own.player.iloc[0], own) for own in spliced)}
    truth = {own.player.iloc[0]: own.truth.to_numpy() for own in spliced}
    for one in playprint.segment(spliced := pd.concat(spliced), known=model).segments:
        right[one.player][one.start : one.end] = truth[one.player][one.start : one.end] == one.style
    unsplit = [
        np.mean(truth[one.unknown] == one.player) for one in playprint.identify(model, spliced).matches
    ]

    def split(play, **options):
        return (
            f"{np.mean([len(mix) > 1 for mix in playprint.segment(play, **options).mix.values()]):.0%} of "
            f"{len(episodes)}"
        )

    return {
        "Steps given to the right player": f"{np.concatenate(list(right.values())).mean():.1%}",
        "The same by `identify`, with no splitting": f"{np.mean(unsplit):.1%}",
        "Unspliced episodes that are split": split(plain, known=model),
        "With nobody known: spliced episodes that are split": split(spliced),
        "With nobody known: unspliced ones": split(plain),
    }


def varied(family, random):
    persona, own = Persona(family), PERSONAS[family]
    values = {name: getattr(own, name) * random.uniform(1 - VARIATION, 1 + VARIATION) for name in VARIED}
    persona.temperament = replace(
        own, **{name: value if name == "mistakes" else round(value) for name, value in values.items()}
    )
    return persona


def cluster(dev):
    indices, baselines, counts, alone = [], [], [], []
    for seed in range(10 * dev, 10 * dev + 3):
        random = np.random.default_rng(seed)
        play = picaboo(
            {f"{family} {n}": varied(family, random) for family in FAMILIES for n in range(MEMBERS)},
            3600,
            seed,
        )
        result = playprint.cluster(play)
        truth = [name.split()[0] for name in result.groups]
        shares = (
            pd.get_dummies(play.filter(like="act_").astype(str))
            .groupby(play.player)
            .mean()
            .loc[list(result.groups)]
        )
        indices.append(adjusted_rand_score(truth, list(result.groups.values())))
        baselines.append(
            adjusted_rand_score(truth, KMeans(len(FAMILIES), n_init=10, random_state=0).fit_predict(shares))
        )
        counts.append(len(result.types))
        alone += [
            not playprint.cluster(play[play.player.str.startswith(family)]).types for family in FAMILIES
        ]
    return {
        "Adjusted Rand index": ", ".join(f"{index:.2f}" for index in indices),
        "The same for k-means on action counts, told that there are four": ", ".join(
            f"{index:.2f}" for index in baselines
        ),
        "Types found": ", ".join(map(str, counts)),
        "One family alone has no stable types": f"{sum(alone)} of {len(alone)}",
    }


def greedy_bots(people, hosts):
    """The population's memoryless clone, taking the likeliest action on what the hosts saw."""
    clone = playprint.clone(
        people.assign(player="all", episode=people.player + people.episode.astype(str)),
        method="paper",
        train_steps=3000,
    )
    seen = {name: hosts[name].to_numpy() for name in hosts.filter(regex="^obs_")}
    return hosts.assign(**clone.player("all", temperature=0).act(seen))


def planted_bots(name, dev):
    """Each third of the people is held out in turn. The bots act on those people's observations, and change nothing."""
    known, heldout = task(name, dev)
    play = (
        known
        if dev
        else pd.concat([known, heldout]).sort_values(["player", "episode", "step"], ignore_index=True)
    )
    actions, scores, ratios = list(play.filter(regex="^act_")), [], []
    for third in range(3):
        is_held = play.player.isin(sorted(play.player.unique())[third::3])
        people, hosts = play[~is_held], play[is_held]
        drawn = people[actions].sample(len(hosts), replace=True, random_state=third)
        kinds = {
            "person": hosts,
            "random": hosts.assign(**{one: drawn[one].to_numpy() for one in actions}),
            "greedy": greedy_bots(people, hosts),
        }
        suspects = pd.concat(own.assign(player=f"{kind} " + own.player) for kind, own in kinds.items())
        rates = (
            pd.get_dummies((suspects[actions] != 0 if name == "sensing" else suspects[actions]).astype(str))
            .groupby(suspects.player.to_numpy())
            .mean()
        )
        counted = np.linalg.norm(rates - rates.filter(like="random", axis=0).mean(), axis=1)
        for suspect, one in playprint.detect(people, suspects).suspects.items():
            scores.append(
                (
                    suspect.split()[0],
                    one.score,
                    counted[rates.index.get_loc(suspect)],
                    one.p_value,
                    one.human_likeness.ratio,
                )
            )
            ratios.append(one.human_likeness.random)
    table = pd.DataFrame(scores, columns=["kind", "score", "counts", "p", "likeness"])
    cells = {}
    for kind in "random", "greedy":
        own = table[table.kind.isin([kind, "person"])]
        cells[f"AUC, {kind} bots (action counts alone)"] = "{:.2f} ({:.2f})".format(
            *(roc_auc_score(own.kind == kind, own[one]) for one in ("score", "counts"))
        )
    likeness, people = table.groupby("kind").likeness.mean(), table[table.kind == "person"]
    return cells | {
        "Held-out people with p of 0.1 or less": f"{(people.p <= 0.1).sum()} of {len(people)}",
        "Human-likeness: people, random, greedy": ", ".join(f"{likeness[kind]:.2f}" for kind in kinds),
    }


def pluribus():
    play = pd.read_parquet(require_data("data", "poker.parquet"))
    judged = {
        name: playprint.detect(play[play.is_human & (play.player != name)], own).suspects[name]
        for name, own in play.groupby("player")
    }
    (name,) = play.player[~play.is_human].unique()
    own = judged[name]
    place, likeness = 1 + sum(one.score > own.score for one in judged.values()), own.human_likeness
    low, high = likeness.interval
    return {
        "Its place among all, by score": f"{place} of {len(judged)}",
        "Score, p (and the smallest)": f"{own.score:.2f}, {own.p_value:.2f} ({own.smallest_p:.2f})",
        "Human-likeness (random play)": f"{likeness.ratio:.2f}, {low:.2f}-{high:.2f} ({likeness.random:.2f})",
        "Reasons": " ".join(own.reasons),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=["explain", "segment", "cluster", "detect", "pluribus"])
    parser.add_argument("--dev", action="store_true")
    arguments = parser.parse_args()

    def once(work, *settings):
        return remembered(f"insights {work.__name__} {settings}", work, *settings)

    for part in arguments.parts:
        if part == "detect":
            print_table(
                {
                    name: once(planted_bots, name, arguments.dev)
                    for name in ("overcooked-same-level", "sensing")
                }
            )
        elif part == "pluribus":
            print_table({"Pluribus": once(pluribus)})
        else:
            print_table({f"`{part}`": once(globals()[part], arguments.dev)})
