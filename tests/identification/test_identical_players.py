"""Among players who all follow one policy, no probability may be far from chance."""

import numpy as np
import pandas as pd
import pytest

import playprint

PLAYERS = 6


def mashers(seed, steps=900):
    random, rows = np.random.default_rng(seed), np.arange(PLAYERS * steps)
    seen = {f"obs_{number}": random.random(len(rows)) for number in range(20)}
    pressed = {f"act_{number}": (random.random(len(rows)) < 0.1).astype(int) for number in range(3)}
    return pd.DataFrame({"player": rows // steps, "episode": rows % steps // 225} | seen | pressed)


def mean_probability(known, unknown, window=None):
    return np.mean([match.probability for match in playprint.identify(known, unknown, window=window).matches])


def test_the_trees_of_presses_do_not_see_the_runs_that_they_are_judged_on():
    assert mean_probability(mashers(0), mashers(1), window=300) < 0.25


def one_policy(seed, episodes, steps, hold=0.3, mood=0.0):
    """Each player has their own number of `episodes`. A `mood` moves the policy for one episode."""
    random, tables = np.random.default_rng(seed), []
    for player, count in enumerate(np.broadcast_to(episodes, PLAYERS)):
        for episode in range(count):
            logits = np.eye(4) + mood * random.normal(size=(4, 4))
            place = random.integers(4, size=steps)
            key = (logits[place] + random.gumbel(size=(steps, 4))).argmax(axis=1)
            key = key[np.maximum.accumulate(np.where(random.random(steps) < hold, 0, np.arange(steps)))]
            seen = {"obs_place": place, "obs_noise": random.random(steps)}
            names = {"player": player, "episode": episode}
            tables.append(pd.DataFrame(names | seen | {"act_key": np.array(list("wasd"))[key]}))
    return pd.concat(tables)


@pytest.mark.parametrize(
    "kind",
    [
        {"episodes": [1, 2, 3, 6, 12, 24], "steps": 200},
        {"episodes": 2, "steps": 300},
        {"episodes": 1, "steps": 900, "hold": 0.97},
        {"episodes": 5, "steps": 200, "mood": 0.5},
    ],
    ids=["unequal play", "few episodes", "long holds", "moods"],
)
def test_whole_runs_are_given_about_chance(kind):
    assert mean_probability(one_policy(0, **kind), one_policy(1, **kind)) < 0.25
