"""Whether a difference is real, on scripted players whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from helpers import scripted

import playprint
from playprint.comparison import pairs


def p_values(play, **options):
    result = playprint.compare(play, states="exact", resamples=199, **options)
    return result.p_value[np.triu_indices(len(result.players), 1)]


@pytest.mark.parametrize("measure", ["distance", "similarity", "bhattacharyya"])
def test_a_real_difference_is_found_and_twins_are_not(measure):
    result = playprint.compare(scripted(a=0.2, b=0.2, c=-0.2), measure=measure)
    assert result.p_adjusted[0, 2] < 0.01 < result.p_value[0, 1]
    assert result.permuted[0, 2] == "episodes"


def test_noise_is_what_twins_are_apart():
    result = playprint.compare(scripted(**dict.fromkeys("abcdefghijkl", 0.2)), states="exact")
    apart = ~np.eye(12, dtype=bool)
    assert result.noise[apart].mean() == pytest.approx(result.distance[apart].mean(), rel=0.2)


@pytest.mark.parametrize(("episodes", "steps"), [(8, 100), (3, 400)])
def test_moods_of_episodes_are_not_taken_for_style(episodes, steps):
    random = np.random.default_rng(0)
    moods = [
        scripted(
            seed=[player, episode], episodes=1, steps=steps, **{f"p{player}": random.uniform(-0.3, 0.3)}
        ).assign(episode=episode)
        for player in range(30)
        for episode in range(episodes)
    ]
    assert np.mean(p_values(pd.concat(moods)) < 0.05) < 0.11


def test_sessions_are_kept_whole():
    play = scripted(episodes=24, a=0.2, b=-0.2)
    result = playprint.compare(play.assign(session=play.episode // 3))
    assert result.permuted[0, 1] == "sessions"
    assert "whole sessions" in result.notes[0]


def test_one_long_episode_each_is_cut_into_blocks():
    result = playprint.compare(scripted(episodes=1, steps=1500, a=0.2, b=-0.2))
    assert result.p_value[0, 1] < 0.01
    assert "blocks of steps" in result.notes[0]


def test_a_different_mix_of_levels_is_not_a_different_style():
    def plays(player, seed, hills, caves):
        hill, cave = scripted(seed, hills, **{player: 0.3}), scripted(seed + 1, caves, **{player: -0.3})
        return pd.concat([hill.assign(level="hill"), cave.assign(level="cave")])

    play = pd.concat([plays("a", 0, hills=16, caves=3), plays("b", 2, hills=3, caves=16)])
    assert p_values(play) > 0.05
    assert p_values(play.assign(episode=play.level + play.episode.astype(str)).drop(columns="level")) < 0.05


def test_too_little_play_is_said_instead_of_a_p_value():
    result = playprint.compare(scripted(episodes=1, steps=60, a=0.4, b=-0.4))
    assert np.isnan(result.p_value[0, 1])
    assert "too little play" in result.notes[0]


def test_the_adjustment_is_benjamini_and_hochbergs():
    result = playprint.compare(scripted(a=0, b=0.03, c=0.06, d=0.2), states="exact")
    above = np.triu_indices(4, 1)
    order = np.argsort(result.p_value[above])
    scaled = result.p_value[above][order] * 6 / np.arange(1, 7)
    np.testing.assert_allclose(result.p_adjusted[above][order], [scaled[rank:].min() for rank in range(6)])


def test_with_many_pairs_the_closest_are_tested_and_that_is_said(monkeypatch):
    monkeypatch.setattr(pairs, "MOST_TESTED_PAIRS", 2)
    result = playprint.compare(scripted(a=0.3, b=0.3, c=-0.3, d=-0.3), states="exact")
    assert np.argwhere(np.triu(result.p_value > 0)).tolist() == [[0, 1], [2, 3]]
    assert "only the 2 closest of 6 pairs" in result.notes[0]


def test_the_seed_fixes_the_result():
    play = scripted(a=0, b=0.03)
    assert p_values(play, seed=1) == p_values(play, seed=1) != p_values(play, seed=2)
