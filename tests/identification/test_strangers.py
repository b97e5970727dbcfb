"""`stranger_probability`, on players whose policies are drawn at random."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import gammaln

import playprint
from playprint.identification.evidence.counts import StateCounts, population_shares
from playprint.identification.evidence.fit import fit_statistics
from playprint.identification.strangers.features import columns_of_view, view_features

PLACES, KEYS, STEPS = 6, np.array(list("wasd")), 200
STRANGERS = range(100, 130)


def play(players, days, episodes, style=0.7, mood=0.0):
    """A player's policy is `style` from everyone's, and each day's is `mood` from the player's."""
    shape, tables = (PLACES, len(KEYS)), []
    for player in players:
        own = np.random.default_rng(0).normal(size=shape)
        own += style * np.random.default_rng(1 + player).normal(size=shape)
        for day in days:
            random, step = np.random.default_rng([player, day, 1]), np.arange(episodes * STEPS)
            logits, place = own + mood * random.normal(size=shape), random.integers(PLACES, size=len(step))
            key = (logits[place] + random.gumbel(size=(len(step), len(KEYS)))).argmax(axis=1)
            key = key[np.maximum.accumulate(np.where(random.random(len(step)) < 0.3, 0, step))]
            names = {"player": player, "session": day, "episode": day * episodes + step // STEPS}
            tables.append(pd.DataFrame(names | {"obs_place": place, "act_key": KEYS[key]}))
    return pd.concat(tables)


def stranger_probabilities(model, unknown, window=None):
    matches = playprint.identify(model, unknown, window=window).matches
    return np.array([match.stranger_probability for match in matches])


def brier_score(of_known, of_strangers):
    return (np.mean(of_known**2) + np.mean((1 - of_strangers) ** 2)) / 2


@pytest.fixture(scope="module")
def eight():
    return playprint.fit(play(range(8), [0], 8))


def test_few_strangers_pass_as_known_and_none_surely(eight):
    given = stranger_probabilities(eight, play(STRANGERS, [1], 3))
    assert np.mean(given < 0.5) < 0.2
    assert given.min() > 0.1
    assert np.mean(stranger_probabilities(eight, play(range(8), [1], 9), 600) > 0.5) < 0.2


def test_short_runs_are_given_the_share_of_strangers_that_they_hold(eight):
    of_known = stranger_probabilities(eight, play(range(8), [1], 15), 100)
    of_strangers = stranger_probabilities(eight, play(STRANGERS, [1], 4), 100)
    given, is_stranger = np.append(of_known, of_strangers), np.repeat([0, 1], len(of_known))
    for third in np.array_split(np.argsort(given), 3):
        assert given[third].mean() == pytest.approx(is_stranger[third].mean(), abs=0.12)
    assert brier_score(of_known, of_strangers) < 0.22


def test_runs_far_longer_than_any_known_episode_are_judged_soundly():
    model = playprint.fit(play(range(20), [0], 4))
    of_known, of_strangers = (
        stranger_probabilities(model, play(who, [1], 15)) for who in (range(20), STRANGERS)
    )
    assert brier_score(of_known, of_strangers) < 0.12


@pytest.mark.parametrize(("days", "episodes", "most_brier"), [([0], 8, 0.2), (range(4), 2, 0.15)])
def test_known_players_are_not_sure_strangers_on_a_later_day(days, episodes, most_brier):
    model = playprint.fit(play(range(14), days, episodes, mood=0.35))
    of_known, of_strangers = (
        stranger_probabilities(model, play(who, [9], 10, mood=0.35)) for who in (range(14), STRANGERS)
    )
    assert of_known.max() < 0.95
    assert brier_score(of_known, of_strangers) < most_brier


def test_a_new_level_does_not_make_strangers_of_players_who_are_known_on_only_one():
    known, moon = play(range(6), [0], 4).assign(level="earth"), play(range(6), [1], 3).assign(level="moon")
    moon["act_key"] = moon.act_key.where(moon.obs_place > 1, "w")
    assert stranger_probabilities(known, moon).mean() < 0.75


def test_among_identical_players_the_prior_stands():
    given = stranger_probabilities(play(range(6), [0], 6, style=0), play(STRANGERS, [1], 3, style=0))
    assert given == pytest.approx(0.5, abs=0.2)


def test_fit_statistics_match_their_formulas():
    random, states, codes = np.random.default_rng(0), 5, 3

    def counted(lengths):
        steps = np.arange(sum(lengths))
        state, code = random.integers(states, size=(len(steps), 1)), random.integers(codes, size=len(steps))
        counts = StateCounts.of_steps(steps, np.array(lengths), state, code, states, codes)
        return counts, counts.matrix.toarray().reshape(-1, states, codes)

    (known, own), (runs, seen) = counted([3, 80, 200]), counted([10, 5000])
    population = population_shares(known, 1)

    def gain_of_stranger(concentration):
        prior = concentration * population
        by_code = gammaln(prior + seen) - gammaln(prior) - seen * np.log(population)
        by_state = gammaln(concentration) - gammaln(concentration + seen.sum(axis=2))
        return (by_code.sum(axis=(1, 2)) + by_state.sum(axis=1))[:, None]

    shares = (own + 10 * population) / (own.sum(axis=2, keepdims=True) + 10)
    gain = np.einsum("rsc,psc->rp", seen, np.log(shares / population)) - gain_of_stranger(20)
    expected = np.einsum("rsc,psd->rp", seen, shares * np.log(shares / population))
    right = np.dstack(np.broadcast_arrays(gain_of_stranger(3), gain, gain - expected))
    assert fit_statistics(known, runs, 1, 3.0) == pytest.approx(right, abs=1e-3)


def test_a_views_features_are_found_among_those_of_all_the_views():
    random, kinds, steps = np.random.default_rng(0), np.array([1, 3, 2]), np.array([64, 900])
    ratios, fits = ([random.normal(size=(2, 4, size)) for size in sizes] for sizes in (kinds, [3] * 3))
    together = view_features(np.dstack(ratios), np.dstack(fits), steps)
    for view, (ratio, fit) in enumerate(zip(ratios, fits, strict=True)):
        assert together[:, :, columns_of_view(view, kinds)] == pytest.approx(view_features(ratio, fit, steps))
