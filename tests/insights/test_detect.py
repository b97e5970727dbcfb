"""`detect`, on scripted people and bots."""

import numpy as np
import pytest
from helpers import scripted

import playprint
from playprint import PlayprintError


def crowd(seed, leanings, steps=120):
    return scripted(seed, 8, steps, **{f"p{number}": leaning for number, leaning in enumerate(leanings)})


def test_bots_rank_above_people():
    people = crowd(0, np.linspace(0.2, 0.35, 20))
    result = playprint.detect(people, scripted(1, person=0.27, aimless=0, perfect=0.5))
    assert list(result.suspects)[-1] == "person"
    person, aimless, perfect = (result.suspects[name] for name in ("person", "aimless", "perfect"))
    assert (aimless.rank, perfect.rank, aimless.p_value, aimless.smallest_p, aimless.steps) == (
        1,
        1,
        1 / 21,
        1 / 21,
        512,
    )
    assert person.p_value > 0.2
    assert "more surprising" in " ".join(aimless.reasons)
    assert "place is" in aimless.habits[0].text
    low, high = person.human_likeness.interval
    assert low < 1 < high < aimless.human_likeness.interval[0]
    assert aimless.human_likeness.ratio == pytest.approx(aimless.human_likeness.random, rel=0.25)
    assert playprint.detect(people, scripted(1, person=0.27)).suspects["person"].score == pytest.approx(
        person.score
    )


def test_too_few_people_are_refused():
    play = scripted(ann=0.3, bob=0)
    with pytest.raises(PlayprintError, match="3 people needed"):
        playprint.detect(play, play)


def test_a_suspect_who_ties_with_everyone_is_not_unusual():
    people, suspect = (
        play.assign(obs_place=0, act_key="left") for play in (crowd(0, [0] * 25, 20), scripted(new=0))
    )
    found = playprint.detect(people, suspect).suspects["new"]
    assert (found.p_value, found.rank) == (1, 26)


def test_a_suspect_who_is_alike_with_a_person_does_not_rank_first():
    people = crowd(0, [0.3] * 9 + [-0.3], steps=600)
    found = playprint.detect(people, scripted(1, 8, 600, twin=-0.3, other=0)).suspects
    assert (found["twin"].nearest, found["twin"].to_nearest.verdict) == ("p9", "alike")
    assert found["twin"].rank > 1
    assert found["other"].to_nearest.verdict == "different"
