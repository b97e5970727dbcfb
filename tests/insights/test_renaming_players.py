"""Reading players as groups, and writing them under pseudonyms."""

import pandas as pd
import pytest
from helpers import scripted, written

import playprint
from playprint import PlayprintError


def test_groups_keep_every_step(tmp_path):
    play = scripted(episodes=2, ann=0.3, bob=0, cyd=-0.3)
    table = playprint.read(play, groups={"ann": "z", "cyd": "z"}).to_table().to_pandas()
    assert table.groupby("episode").player.first().to_dict() == {
        f"{name}/{n}": group for name, group in [("ann", "z"), ("bob", "bob"), ("cyd", "z")] for n in (0, 1)
    }
    assert table.sort_values(["episode", "step"]).act_key.tolist() == play.act_key.tolist()
    for groups, message in (
        ({"dan": "z"}, "none of its players"),
        (written(tmp_path, "a.json", "[1]"), "cannot be read"),
    ):
        with pytest.raises(PlayprintError, match=message):
            playprint.read(play, groups=groups)


def test_pseudonyms(tmp_path):
    play = scripted(episodes=2, ann=0.3, bob=0).assign(
        email="ann@example.org", session="ann's", time=range(480)
    )
    play["episode"] = play.player + play.episode.astype(str)
    names = [
        playprint.convert(play, out=tmp_path / f"{n}.csv", pseudonymise=True, key=key).players
        for n, key in enumerate(["k", "k", None])
    ]
    assert names[0] == names[1] != names[2]
    assert not any(word in (tmp_path / "2.csv").read_text() for word in ("ann", "bob", "time"))
    assert pd.read_csv(tmp_path / "2.csv").act_key.tolist() == play.act_key.tolist()
