"""Odd but real recordings, input past the limits, and what Windows needs."""

import json
import platform

import numpy as np
import pytest
from helpers import scripted, written

import playprint
from playprint import PlayprintError

PLAY = scripted(episodes=2, steps=60, ann=0.3, bob=-0.3, cyd=0)
ODD = {
    "one step": PLAY[:1],
    "a step each": PLAY.groupby("player").head(1),
    "one player": PLAY[PLAY.player == "ann"],
    "a constant action": PLAY.assign(act_key="left"),
    "a constant observation": PLAY.assign(obs_place=1),
    "no observations": PLAY.drop(columns="obs_place"),
    "NaN and infinity": PLAY.assign(
        obs_x=np.resize([np.nan, np.inf, -np.inf, 1, 2], 360),
        obs_y=np.nan,
        act_tilt=np.resize([np.nan, 0.5, 0.1, *range(40)], 360),
    ),
}


@pytest.mark.parametrize("play", ODD.values(), ids=ODD)
def test_every_command_copes(play, tmp_path):
    players = list(play.player.unique())
    compared = playprint.compare(play, report=tmp_path / "a.html")
    named = playprint.identify(play, play.assign(act_key="never seen"))
    assert compared.players == [match.unknown for match in named.matches] == players
    assert all(0 <= match.stranger_probability <= 1 for match in named.matches)
    for known in None, play:
        assert sum(one.end - one.start for one in playprint.segment(play, known=known).segments) == len(play)
    assert list(playprint.cluster(play).groups) == players
    assert playprint.diversity(play).effective >= 1
    if len(play) == len(PLAY):
        assert playprint.detect(play, play[:1], report=tmp_path / "b.html").suspects["ann"].steps == 1
        assert playprint.explain(play, player="ann", report=tmp_path / "c.html").player == "ann"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "\n".join([",".join(f"act_{n}" for n in range(20_001))] * 2), "over 20,000 columns"),
        ("a.json", json.dumps([{f"act_{n}": 1} for n in range(20_001)]), "over 20,000 columns"),
        ("a.json", json.dumps([{f"act_{n % 19_000}": 1} for n in range(20_000)]), "over 200,000,000 cells"),
        ("a.json", json.dumps([{"act_a": 1, "obs_a": [0] * 100_001}] * 2), "may have 100,000 values"),
        ("a.json", '{"act":' * 40 + "1" + "}" * 40, "more than 32 deep"),
        ("a.json", "[" * 100_000, "too deeply nested"),
    ],
    ids=["wide", "many keys", "sparse", "long vector", "deep", "very deep"],
)
def test_limits(tmp_path, name, text, message):
    with pytest.raises(PlayprintError, match=message):
        playprint.read(written(tmp_path, name, text))


def test_a_huge_text_file_is_refused_unread(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(2**30 + 1)
    with pytest.raises(PlayprintError, match="up to 1 GB"):
        playprint.read(tmp_path / "a.csv")


def test_globs_are_expanded_unless_a_file_has_that_name(tmp_path):
    for name in "ann.csv", "bob.csv", "[ab].csv", "a.csv":
        written(tmp_path, name, "act_key\nleft\n")
    assert playprint.read(tmp_path / "???.csv").players == ("ann", "bob")
    assert playprint.read(tmp_path / "[ab].csv").players == ("[ab]",)
    with pytest.raises(PlayprintError, match="no such file"):
        playprint.read(tmp_path / "*.tsv")


def test_names_that_windows_keeps_are_refused_there(tmp_path, monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    with pytest.raises(PlayprintError, match="device"):
        playprint.convert(PLAY, out=tmp_path / "Aux.csv")
    assert playprint.convert(PLAY, out=tmp_path / "auxiliary.csv").steps == 360


def test_a_word_is_one_label_however_it_is_typed():
    typed = ["left", "LEFT", "Left.", "\uff4c\uff45\uff46\uff54", "left", "a", "A"]
    play = playprint.read({"act_key": typed, "obs_board": ["rnbQK", "rnbqk"] * 3 + [None]})
    assert play.to_table()["act_key"].to_pylist() == ["left"] * 5 + ["a", "A"]
    assert len(set(play.to_table()["obs_board"].to_pylist())) == 3
    assert "'LEFT' is read as 'left'" in play.notes[0]
    shouted = PLAY.assign(act_key=PLAY.act_key.str.upper())
    assert playprint.identify(PLAY, shouted).matches == playprint.identify(PLAY, PLAY).matches


def test_a_spreadsheets_day_numbers_are_days():
    days = {"time": 45688.5 + np.arange(5) * 0.25 / 86_400, "act_key": [0] * 5}
    assert playprint.inspect(days).step_seconds == pytest.approx(0.25, rel=1e-4)
    assert playprint.inspect(days | {"time": 45688.5 + np.arange(5) * 0.25}).step_seconds == 0.25
    scraps = {"episode": [1, 1, 2, 2, 3], "time": 45688.5 + np.array([0, 1, 0, 1, 90_000]) / 86_400}
    assert playprint.inspect(days | scraps).step_seconds == pytest.approx(1, rel=1e-4)
