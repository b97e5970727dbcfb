"""Run every command that claims something on scripted players who are all one policy, and count its false alarms.

A claim takes a game and a seed, and returns whether each of its statements was a false alarm.
"""

import argparse
from dataclasses import replace

import numpy as np
from harness import print_table, remembered
from null_players import GAMES

import playprint
from playprint.insights.profiles.outcomes import find_outcomes
from playprint.insights.profiles.traits import Traits

SURE = 0.9  # a probability that claims to know who played
PEOPLE = 24  # so that `detect` can give a p under 0.05


def compare(game, seed):
    """One false pair among all of them is an alarm."""
    return [(playprint.compare(game.play(seed), resamples=0, seed=seed).verdict == "different").any()]


def p_adjusted(game, seed):
    return [(playprint.compare(game.play(seed), seed=seed).p_adjusted < 0.05).any()]


def cluster(game, seed):
    return [bool(playprint.cluster(game.play(seed), seed=seed).types)]


def diversity(game, seed):
    return [playprint.diversity(game.play(seed), by="player", seed=seed).interval[0] > 1]


def explain(game, seed):
    return [bool(playprint.explain(game.play(seed), player="p0", seed=seed).habits)]


def profiles(game, seed):
    """Any player is said to be recognised by something."""
    return [Traits.of([playprint.read(game.play(seed))], seed).stands_out.any()]


def outcomes(game, seed):
    """Rewards follow the first action and the level, alike for everyone."""
    play = game.play(seed)
    action = play.filter(like="act_").iloc[:, 0]
    earned = action.to_numpy(float) if game.axes else (action == action.iloc[0]).to_numpy(float)
    ease = play.level.str.removeprefix("level ").astype(int) % 3 if game.levels else 0
    return [claims_on_outcomes(playprint.read(play.assign(reward=earned + ease)), seed)]


def claims_on_outcomes(recording, seed):
    found = find_outcomes(recording, Traits.of([recording], seed), np.ones(len(recording.players), bool))
    verdicts = {found.trend}
    for own in found.players.values():
        verdicts |= {own.verdict, own.trend, *(one.verdict for one in own.levels.values())}
    return bool(found.associations or verdicts & {"better", "worse"})


def segment(game, seed):
    return [len(mix) > 1 for mix in playprint.segment(game.play(seed), seed=seed).mix.values()]


def identify(game, seed):
    """It is sure who played, or calls a known player a stranger at those odds."""
    matches = playprint.identify(game.play(seed), game.play(seed + 10_000), seed=seed).matches
    return [max(match.probability, match.stranger_probability) >= SURE for match in matches]


def detect(game, seed):
    people = replace(game, players=PEOPLE).play(seed)
    suspects = replace(game, players=PEOPLE).play(seed, first_player=PEOPLE)
    return [one.p_value < 0.05 for one in playprint.detect(people, suspects, seed=seed).suspects.values()]


def verify(game, seed):
    """The clones' play is more of the one policy. The clones themselves only lend their names.

    No clone is called a stranger or mistaken unless it is also different from its player.
    """
    clones = playprint.clone(game.play(seed + 20_000), method="paper", train_steps=1)
    result = playprint.verify(clones, game.play(seed), played=game.play(seed + 10_000), seed=seed)
    return [one.to_player.verdict == "different" for one in result.players.values()]


# Each claim's trials, which are fewer for those that make a statement about every player.
TRIALS = {
    compare: 60,
    p_adjusted: 20,
    cluster: 10,
    diversity: 10,
    explain: 20,
    profiles: 20,
    outcomes: 20,
    segment: 5,
    identify: 5,
    detect: 6,
    verify: 3,
}


def alarms(claim, game, trials, first_seed=0):
    if game.players == 2:
        trials *= 2
    return [bool(one) for seed in range(first_seed, first_seed + trials) for one in claim(game, seed)]


if __name__ == "__main__":
    claims = {claim.__name__: claim for claim in TRIALS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=claims, default=list(claims))
    parser.add_argument("--dev", action="store_true", help="Take other seeds.")
    arguments = parser.parse_args()
    columns = {}
    for name in arguments.only:
        claim, first_seed = claims[name], 1000 * arguments.dev
        found = {
            title: remembered(
                f"null {name} {title} {first_seed}", alarms, claim, game, TRIALS[claim], first_seed
            )
            for title, game in GAMES.items()
        }
        columns[f"`{name}`"] = {title: f"{100 * np.mean(own):.0f}" for title, own in found.items()} | {
            "**All**": f"**{100 * np.mean(np.concatenate(list(found.values()))):.1f}**",
            "Fewest statements in a cell": min(map(len, found.values())),
        }
    print_table(columns, "False alarms, in %")
