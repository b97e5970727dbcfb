"""`cluster`, on scripted players whose types are known."""

import numpy as np
import pandas as pd
import pytest
from helpers import scripted
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import silhouette_score

import playprint
from playprint import PlayprintError
from playprint.insights.cluster import _mean_silhouette


def crowd(seed, leanings, steps=120):
    return scripted(seed, 8, steps, **{f"p{number}": leaning for number, leaning in enumerate(leanings)})


def test_types_are_found_and_cloned(tmp_path):
    play = crowd(0, np.repeat([-0.4, 0, 0.4], 6) + np.tile(np.linspace(-0.03, 0.03, 6), 3))
    result = playprint.cluster(play, out=tmp_path / "types.json")
    assert [one.players for one in result.types] == [
        [f"p{first + n}" for n in range(6)] for first in (0, 6, 12)
    ]
    assert all(one.stability > 0.9 and one.typical in one.players for one in result.types)
    clones = playprint.clone(play, groups=tmp_path / "types.json", train_steps=100)
    assert clones.players == ("type 1", "type 2", "type 3")
    assert [one.best_clone for one in playprint.score(clones, play, groups=result).players.values()] == list(
        clones.players
    )


@pytest.mark.parametrize(
    "leanings",
    [np.zeros(16), np.linspace(-0.4, 0.4, 16), [0.4, -0.4], [0]],
    ids=["alike", "a range", "two", "one"],
)
def test_no_types_where_there_are_no_gaps(leanings):
    result = playprint.cluster(crowd(0, leanings))
    assert (result.types, set(result.groups.values())) == ([], {"everyone"})


def test_an_unknown_kind_of_report_is_refused():
    with pytest.raises(PlayprintError, match="End the name with"):
        playprint.cluster(scripted(ann=0.3, bob=0), report="a.txt")


def test_the_silhouette_is_scikit_learns():
    distances = squareform(pdist(np.random.default_rng(0).random((10, 3))))
    labels = np.array([0, 0, 0, 1, 1, 1, 1, 2, 2, 3])
    expected = silhouette_score(distances, labels, metric="precomputed")
    assert _mean_silhouette(distances, labels) == pytest.approx(expected)


def test_one_odd_player_is_no_type():
    result = playprint.cluster(crowd(0, [-0.45, *np.full(7, 0.2)], 300))
    assert (result.types, set(result.groups.values())) == ([], {"everyone"})
    assert "of no type: p0" in result.notes[-1]


def test_types_never_part_players_whom_compare_cannot_tell_apart():
    play = crowd(0, np.repeat([-0.035, 0.035], 20), 200)
    verdict = playprint.compare(play, resamples=0).verdict
    assert np.mean(verdict[:20, 20:] == "different") < 0.5
    assert not playprint.cluster(play).types


def test_a_player_who_quit_early_does_not_hide_the_types():
    leanings = {f"p{number}": 0.15 * (-1) ** number for number in range(10)}
    result = playprint.cluster(pd.concat([scripted(0, 8, 300, **leanings), scripted(1, 1, 20, brief=0)]))
    assert ([len(one.players) for one in result.types], result.groups["brief"]) == ([5, 5], "too little play")
