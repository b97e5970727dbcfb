"""`diversity`, on scripted players whose number of styles is known."""

import numpy as np
import pytest
from helpers import scripted

import playprint
from playprint import PlayprintError


def crowd(seed, leanings, steps=120):
    return scripted(seed, 8, steps, **{f"p{number}": leaning for number, leaning in enumerate(leanings)})


def test_diversity_counts_styles_in_any_order():
    model = playprint.fit(crowd(9, [-0.45, 0, 0.45]))
    results = [
        playprint.diversity(crowd(0, leanings, 600), model=model)
        for leanings in ([0.45] * 3, [0.45, 0.45, -0.45, -0.45], [-0.45, 0, 0.45])
    ]
    assert [one.effective for one in results] == pytest.approx([1, 2, 3], abs=0.25)
    assert all(
        one.interval[0] <= one.effective <= one.interval[1] and one.scale == model.similarity_scale
        for one in results
    )
    turned = crowd(0, [-0.45, 0, 0.45], 600).replace({"player": {"p0": "z"}})
    assert playprint.diversity(turned, model=model).effective == pytest.approx(results[2].effective, rel=1e-4)


def test_the_papers_count_of_distinct_episodes():
    """In one state, gaps of 0 and the root of 2. D is then 0.94 for a left and 1.41 for the right: 1, 0.22 and 0.37."""
    play = {"episode": np.repeat(range(4), 5), "act_key": np.repeat(["left", "left", "right", "left"], 5)}
    assert [playprint.diversity(play, threshold=threshold).distinct for threshold in (0.3, 0.4)] == [1, 2]


def test_an_unknown_unit_is_refused():
    with pytest.raises(PlayprintError, match="--by"):
        playprint.diversity(scripted(ann=0.3, bob=0), by="level")


def test_too_many_episodes_are_refused():
    with pytest.raises(PlayprintError, match="limit is 3,000"):
        playprint.diversity({"episode": list(range(3001)), "act_key": [0] * 3001})


def test_levels_are_not_styles():
    play = crowd(0, [0.4, -0.4], 600)
    assert playprint.diversity(play).effective == pytest.approx(2, abs=0.25)
    assert playprint.diversity(play.assign(level=play.player)).effective == 1


def test_pairs_that_cannot_be_told_widen_the_interval():
    play = scripted(0, 3, 600, a=0.4, b=-0.4)
    result = playprint.diversity(play.assign(level=play.episode))
    assert (result.interval[0] < 2 < result.interval[1], "share no level" in " ".join(result.notes)) == (
        True,
        True,
    )
    assert playprint.diversity(scripted(0, 2, 10, a=0.3, b=-0.3, c=0), by="player").interval[1] > 2.5
