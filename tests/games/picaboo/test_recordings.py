import json

import numpy as np
import pytest
from helpers import FIXTURES, written

import playprint
from playprint.games.picaboo.personas import PERSONAS
from playprint.protocols.picaboo import CHOICES, PAPER_COLUMNS


def table(path):
    return (
        playprint.read(path)
        .to_table()
        .to_pandas()
        .sort_values(["player", "episode", "step"], ignore_index=True)
    )


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    path = tmp_path_factory.mktemp("picaboo") / "known.parquet"
    playprint.record("picaboo", steps=4000, out=path)
    return path


def test_every_persona_is_recorded_in_shuffled_seats(known):
    summary = playprint.inspect(known)
    assert (summary.players, summary.player_steps, summary.step_seconds) == (
        sorted(PERSONAS),
        [4000] * 8,
        0.05,
    )
    assert (table(known).groupby("player").seat.nunique() > 1).all()


def test_personas_are_told_apart_on_other_matches(known, tmp_path):
    playprint.record("picaboo", steps=2000, seed=1, out=tmp_path / "other.parquet")
    matches = playprint.identify(known, tmp_path / "other.parquet", window=1000).matches
    assert np.mean([match.player == match.unknown for match in matches]) > 0.9


def test_the_poser_and_the_taunter_differ_in_when_and_not_how_often(known):
    play = table(known)
    taunts = play[play.act_taunt.diff() == 1].groupby("player")
    assert taunts.size()["poser"] == pytest.approx(taunts.size()["taunter"], rel=0.2)
    assert (taunts.obs_visible.mean()["poser"], taunts.obs_visible.mean()["taunter"]) == (1, 0)


@pytest.mark.parametrize("observe", ["fair", "paper", "pixels"])
def test_one_players_rows_rebuild_any_kind_of_observation(tmp_path, observe):
    options = {"player": "hunter", "steps": 150, "seed": 3}
    playprint.record("picaboo", out=tmp_path / "kept.csv", observe="paper", **options)
    playprint.record("picaboo", out=tmp_path / "direct.parquet", observe=observe, **options)
    playprint.convert(tmp_path / "kept.csv", out=tmp_path / "rebuilt.parquet", observe=observe)
    direct, rebuilt = (
        table(tmp_path / f"{name}.parquet").filter(like="obs_") for name in ("direct", "rebuilt")
    )
    assert direct.equals(rebuilt)


def test_a_stored_match_under_rules_of_version_1_replays_exactly(tmp_path):
    playprint.convert(FIXTURES / "picaboo-1.parquet", out=tmp_path / "again.parquet", observe="fair")
    stored = table(FIXTURES / "picaboo-1.parquet")
    assert stored.reward.sum() > 0
    assert table(tmp_path / "again.parquet").filter(like="obs_").equals(stored.filter(like="obs_"))


def test_the_papers_match_file_is_written_and_read(tmp_path):
    playprint.convert(FIXTURES / "picaboo-1.parquet", out=tmp_path / "paper.parquet", observe="paper")
    playprint.convert(FIXTURES / "picaboo-1.parquet", out=tmp_path / "match.picaboo.json")
    frame = json.loads((tmp_path / "match.picaboo.json").read_text())[0]
    assert {"player", "targets", "isVisible", "lastObstacleX", "horizontalMovement", "taunt"} < frame.keys()
    columns = ["player", "episode", *PAPER_COLUMNS, *CHOICES]
    assert (
        table(tmp_path / "match.picaboo.json")[columns] == table(tmp_path / "paper.parquet")[columns]
    ).all(axis=None)


@pytest.mark.parametrize(
    "body",
    [
        {"velocity": {"x": 3, "y": 4, "z": 0}, "position": {"y": 2, "x": 1, "z": 0}},
        {"position": [1, 2], "velocity": [3, 4]},
        {"x": 1, "y": 2, "velocityX": 3, "velocityY": 4},
        {"x": 1, "y": 2, "vx": 3, "vy": 4},
    ],
)
def test_match_files_from_other_hands(tmp_path, body):
    frame = {"player": body, "targets": [body] * 3, "isVisible": True, "lastObstacleX": 5, "lastObstacleY": 6}
    frame |= {"horizontalMovement": 2, "verticalMovement": 1, "flash": 0, "taunt": 1}
    step = table(written(tmp_path, "ann.json", json.dumps([frame]))).iloc[0]
    assert step[["player", *PAPER_COLUMNS, *CHOICES]].tolist() == [
        "ann",
        *[1, 2, 3, 4] * 4,
        5,
        6,
        True,
        2,
        1,
        0,
        1,
    ]
    with pytest.raises(playprint.PlayprintError, match=r"record 2.*targets is not a list of three"):
        playprint.read(written(tmp_path, "bad.json", json.dumps([frame, frame | {"targets": []}])))


def test_other_play_cannot_be_replayed(tmp_path):
    with pytest.raises(playprint.PlayprintError, match="not a Pic-a-boo match"):
        playprint.convert({"act_key": ["up"]}, out=tmp_path / "a.picaboo.json")
