"""Separation and its verdicts, on scripted players whose truth is known."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import scripted
from null_players import GAMES, Game
from scipy.stats import f, false_discovery_control

import playprint
from playprint.insights.separation import separator
from playprint.insights.separation.verdicts import Estimates, Separations, Verdicts


def compared(play, **options):
    return playprint.compare(play, resamples=0, **options)


def above(matrix):
    return matrix[np.triu_indices(len(matrix), 1)]


def test_the_unit_by_hand():
    """Where all press left half the time, 60% against 40% is a relative gap of 0.4. Rare pairs' damping is a third."""
    result = compared(scripted(steps=5000, a=0.1, b=-0.1), states="exact")
    assert result.separation[0, 1] == pytest.approx(0.4**2 / 1.5, rel=0.1)
    assert result.separation_low[0, 1] < 0.4**2 / 1.5 < result.separation_high[0, 1]


def test_the_amount_of_play_moves_the_papers_distance_and_not_separation():
    little = scripted(0, 4, 40, **{f"little {n}": 0.15 for n in range(20)})
    much = scripted(1, 8, 600, twin=0.15, other=-0.15)
    result = compared(pd.concat([little, much]), states="exact")
    other, twin = result.players.index("other"), result.players.index("twin")
    assert result.separation[:20, twin].mean() == pytest.approx(0, abs=0.015)
    assert result.separation[:20, other].mean() == pytest.approx(result.separation[twin, other], rel=0.15)
    assert result.distance[:20, twin].mean() > 0.2 * result.distance[twin, other]


def test_the_mix_of_levels_does_not_move_it():
    def plays(seed, player, hills, caves, leaning):
        hill, cave = (
            scripted(seed, hills, 900, **{player: leaning}),
            scripted(seed + 1, caves, 900, **{player: 0}),
        )
        return pd.concat([hill.assign(level="hill"), cave.assign(level="cave", episode=cave.episode + hills)])

    play = [plays(0, "a", 16, 3, 0.3), plays(2, "b", 3, 16, 0.3), plays(4, "c", 8, 8, -0.3)]
    result = compared(pd.concat(play))
    assert above(result.verdict).tolist() == ["alike", "different", "different"]
    assert result.separation[0, 2] == pytest.approx(result.separation[1, 2], rel=0.15)


def test_players_who_share_no_level_are_undecided():
    play = scripted(a=0.3, b=-0.3)
    result = compared(play.assign(level=play.player))
    assert (result.verdict[0, 1], json.loads(result.to_json())["separation"][0][1]) == ("undecided", None)
    assert "on a level that both played" in " ".join(result.notes)


def test_twins_on_different_levels_of_many_find_each_other():
    play = scripted(0, 20, 150, a=0.25, b=0, c=-0.25, d=0.45)
    halves = play.assign(level=play.episode, player=play.player + (play.episode % 2).astype(str))
    result = compared(halves, nearest=1)
    assert all(
        own[0].player[0] == name[0] and own[0].verdict != "different" for name, own in result.nearest.items()
    )


def test_a_slight_leaning_that_is_the_same_on_every_level_is_found():
    random, episodes = np.random.default_rng(0), []
    for level, shares in enumerate(random.dirichlet(np.ones(3), 30)):
        for player, weight in {"a": 1, "b": 1, "c": 1.5}.items():
            weights = shares * [weight, 1, 1]
            columns = {
                "obs_x": level + random.random(140),
                "act_key": random.choice(3, 140, p=weights / weights.sum()),
            }
            episodes.append(pd.DataFrame(columns).assign(player=player, level=level, episode=level))
    result = compared(pd.concat(episodes))
    assert (above(result.verdict) == "different").tolist() == [False, True, True]
    assert (above(result.separation_low) <= above(result.separation)).all()


@pytest.mark.parametrize("episodes", [1, 2, 3, 4, 5])
def test_more_play_never_hides_a_difference(episodes):
    result = playprint.compare(scripted(0, episodes, 400, a=0.3, b=0.3, c=0.3, opposite=-0.3))
    for found in result.verdict == "different", result.p_adjusted < 0.05:
        assert found[3, :3].all()


def test_twins_are_undecided_until_they_have_played_about_as_much_as_is_asked():
    little = compared(scripted(steps=30, a=0.3, b=0.3))
    assert little.verdict[0, 1] == "undecided"
    assert compared(scripted(steps=int(60 * little.more_play[0, 1]), a=0.3, b=0.3)).verdict[0, 1] == "alike"


def test_verdicts_intervals_and_aspects_agree():
    result = compared(scripted(steps=600, a=0, b=0, c=0.035, d=0.1, e=0.4))
    verdict, low, high = above(result.verdict), above(result.separation_low), above(result.separation_high)
    assert set(verdict) == {"different", "alike", "undecided"}
    assert ((verdict == "different") == (low > 0)).all()
    assert ((verdict == "alike") == (low <= 0) & (high < result.margin)).all()
    assert ((verdict == "undecided") == (above(result.more_play) >= 1)).all()
    np.testing.assert_allclose(sum(result.aspects.values()), result.separation, atol=1e-5)
    assert max(result.aspects, key=lambda name: result.aspects[name][0, 4]) == "choices"


def test_a_difference_in_holding_is_not_one_in_choices():
    play = pd.concat(Game(players=1, hold=hold, buttons=2).play(0, n) for n, hold in enumerate([0.3, 0.9]))
    aspects = {name: own[0, 1] for name, own in compared(play).aspects.items()}
    assert aspects["holds"] + aspects["timing"] > aspects["choices"]


def test_intervals_cover_the_truth():
    results = [compared(scripted(seed, a=0.1, b=-0.1), states="exact") for seed in range(30)]
    assert (
        np.mean([one.separation_low[0, 1] < 0.4**2 / 1.5 < one.separation_high[0, 1] for one in results])
        >= 0.9
    )


def test_the_verdicts_are_benjamini_and_hochbergs():
    values = np.random.default_rng(0).exponential(2, 300)
    estimates = Estimates({"choices": values}, np.ones(300), np.full(300, 50.0), skew=0.5)
    found = Verdicts.of(Separations(estimates, estimates), np.ones(300, bool)).is_different
    p_values = np.minimum(2 * f.sf(1 + values * np.sqrt(2 / 4 + 2 / 50), 4, 50), 1)
    assert 0 < found.sum() < (p_values < 0.05).sum()
    assert (found == (false_discovery_control(p_values) < 0.05)).all()


@pytest.mark.parametrize("pairs_at_once", [separator.PAIRS_AT_ONCE, 10])
def test_the_nearest_are_those_of_the_matrix(monkeypatch, pairs_at_once):
    play = scripted(steps=400, a=0.3, b=0.3, c=0, d=-0.3, e=-0.45)
    whole = compared(play)
    monkeypatch.setattr(separator, "PAIRS_AT_ONCE", pairs_at_once)
    for row, neighbours in enumerate(compared(play, nearest=9).nearest.values()):
        columns = [whole.players.index(one.player) for one in neighbours]
        assert columns == [one for one in np.argsort(whole.separation[row]) if one != row]
        assert [one.verdict for one in neighbours] == whole.verdict[row, columns].tolist()
        np.testing.assert_allclose([one.value for one in neighbours], whole.distance[row, columns])


def test_a_sketch_keeps_separations(monkeypatch):
    play = scripted(steps=400, a=0.3, b=0.3, c=-0.3)
    whole = compared(play)
    monkeypatch.setattr(separator, "MOST_VALUES", 0)
    sketched = compared(play)
    assert (sketched.separation != whole.separation).any()
    np.testing.assert_allclose(sketched.separation, whole.separation, rtol=0.15, atol=0.005)


def test_one_episode_among_moody_players_is_not_told_from_them():
    regulars, visitors = (Game(mood=0.5, players=6, episodes=count, steps=300) for count in (8, 1))
    plays = (pd.concat([regulars.play(seed), visitors.play(seed, first_player=6)]) for seed in range(4))
    assert np.mean([above(compared(play).verdict) == "different" for play in plays]) < 0.05


def test_blocks_outlast_the_holds():
    result = playprint.compare(GAMES["Long holds, one episode"].play(0))
    assert not (result.verdict == "different").any()
    assert not (result.p_adjusted < 0.05).any()
    short = compared(Game(hold=0.99, episodes=1, steps=300).play(0))
    assert set(above(short.verdict)) == {"undecided"}
    assert "how long actions are held" in " ".join(short.notes)


def test_someone_who_hardly_played_is_nobodys_nearest():
    regulars = scripted(0, 8, 300, a=0.3, b=0.22, c=-0.22, d=-0.3)
    play = pd.concat([regulars, scripted(1, 2, 12, **{f"brief {number}": 0 for number in range(6)})])
    whole = compared(play)
    assert whole.players[np.argsort(whole.separation[0])[0]].startswith("brief")
    nearest = compared(play, nearest=1).nearest
    assert [nearest[name][0].player for name in "abcd"] == list("badc")


def test_with_no_level_in_common_the_nearest_are_by_the_papers_measure():
    play = scripted(a=0.3, b=0.25, c=-0.3)
    result = compared(play.assign(level=play.player), nearest=1, states="exact")
    assert (result.nearest["a"][0].player, result.nearest["a"][0].verdict) == ("b", "undecided")
    assert "by the papers' measure" in " ".join(result.notes)
