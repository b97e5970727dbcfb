"""Blends of players, and lobbies of new ones."""

import numpy as np
import pandas as pd
import pytest
from engines import manifest_of
from helpers import scripted
from small_games import Lights

import playprint
from playprint import PlayprintError
from playprint.clones.blends import parse_blend


@pytest.fixture(scope="module")
def clones():
    return playprint.clone(scripted(ann=0.4, bob=-0.4, cy=0), train_steps=200)


def lefts(bot):
    """Return how often it goes left in the places where ann does."""
    bot.reset(0)
    return np.mean([bot.act({"obs_place": np.ones(500, int)})["act_key"] == "left" for _ in range(4)])


def test_a_blend_moves_steadily_from_one_player_to_the_other(clones):
    shares = [lefts(clones.player({"ann": share, "bob": 1 - share})) for share in np.linspace(0, 1, 5)]
    assert (shares[0], shares[-1]) == (lefts(clones.player("bob")), lefts(clones.player("ann")))
    assert (np.diff(shares) > 0.05).all()
    assert lefts(clones.player({"ann": 3, "bob": 1})) == shares[3]


def test_a_lobby_is_of_new_players_who_all_differ(clones, tmp_path):
    lobby = clones.lobby(4, seed=1)
    assert lobby == clones.lobby(4, seed=1) != clones.lobby(4, seed=2)
    assert all(sum(blend.values()) == pytest.approx(1) and max(blend.values()) <= 0.85 for blend in lobby)
    assert np.diff(sorted(lefts(clones.player(blend)) for blend in lobby)).min() > 0.04
    files = playprint.export(clones, target="csharp", out=tmp_path, lobby=4, seed=1).files
    assert list(files) == ["bot 1", "bot 2", "bot 3", "bot 4"]
    assert manifest_of(tmp_path / "bot_4.cs")["blend"] == pytest.approx(lobby[3])


def test_a_blend_is_exported_and_recorded_as_text_or_as_a_dict(clones, tmp_path):
    for folder, blend in ("text", "ann=7, bob=3"), ("dict", {"ann": 0.7, "bob": 0.3}):
        playprint.export(clones, target="gdscript", out=tmp_path / folder, player=blend)
    assert len({path.read_text() for path in tmp_path.glob("*/ann_70_bob_30.gd")}) == 1

    playprint.record(Lights, steps=200, out=tmp_path / "people.parquet")
    namers = playprint.clone(tmp_path / "people.parquet", train_steps=20, out=tmp_path / "clones")
    players = f"{tmp_path / 'clones'}:ann=1+bob=1", {"ann 50% + bob 50%": namers.player({"ann": 1, "bob": 1})}
    for number, player in enumerate(players):
        playprint.record(Lights, player=player, steps=50, out=tmp_path / f"{number}.parquet")
    pd.testing.assert_frame_equal(*(pd.read_parquet(tmp_path / f"{number}.parquet") for number in range(2)))


def test_text_that_is_no_blend():
    assert parse_blend("a+b=2+c d=.5") == {"a+b": 2, "c d": 0.5}
    assert [parse_blend(text) for text in ("ann", "ann=", "ann=1+bob", "ann=1.2.3", "")] == [None] * 5


@pytest.mark.parametrize(
    ("blend", "message"),
    [
        ({"an": 1}, "Did you mean 'ann'"),
        ({"ann": -1, "bob": 2}, "0 or more"),
        ({}, "over 0"),
        ({"ann": "x"}, "'x'"),
    ],
)
def test_a_bad_blend_is_refused(clones, blend, message):
    with pytest.raises(PlayprintError, match=message):
        clones.player(blend)


def test_the_papers_clones_are_not_blended():
    clones = playprint.clone(scripted(ann=0.4, bob=-0.4), method="paper", train_steps=1)
    with pytest.raises(PlayprintError, match="styled"):
        clones.player({"ann": 1, "bob": 1})
