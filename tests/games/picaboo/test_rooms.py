import hashlib
import zlib

import numpy as np
import pandas as pd
import pytest
from helpers import FIXTURES

import playprint
from playprint.games.game import GameOptions
from playprint.games.picaboo.rooms import ROOMS
from playprint.games.registry import open_simulator
from playprint.verbs.clone import _plan_practice


def table(play):
    rows = playprint.read(play).to_table().to_pandas()
    return rows.sort_values(["player", "episode", "step"], ignore_index=True)


def recorded(folder, level, **options):
    path = folder / f"{level}.parquet"
    playprint.record("picaboo", level=level, out=path, **options)
    return table(path)


def is_in_pantry(rows):
    return rows.obs_x.between(450, 1150).all() and rows.obs_y.between(200, 700).all()


@pytest.fixture(scope="module")
def by_level(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rooms")
    return {level: recorded(folder, level, steps=1200) for level in (None, "lounge", "pantry", "cellar")}


def test_rooms_differ_in_photos_but_not_in_columns(by_level):
    pantry, lounge, cellar = (by_level[level] for level in ("pantry", "lounge", "cellar"))
    assert pantry.reward.mean() > 1.5 * lounge.reward.mean() > 1.5**2 * cellar.reward.mean()
    assert pantry.dtypes.equals(lounge.dtypes)
    assert set(pantry.level) == {"pantry"}
    assert is_in_pantry(pantry)


def test_with_no_level_the_rows_are_those_from_before_there_were_rooms(by_level):
    unnamed = by_level[None]
    assert hashlib.sha256(unnamed.to_csv(lineterminator="\n").encode()).hexdigest()[:16] == "b5c6c5b7110557d9"
    assert by_level["lounge"].drop(columns=["level", "episode"]).equals(unnamed.drop(columns="episode"))


def test_only_other_rooms_are_stored_under_rules_that_the_first_release_refuses(by_level):
    versions = {level: set(rows.rules) for level, rows in by_level.items()}
    assert versions == {None: {1}, "lounge": {1}, "pantry": {2}, "cellar": {2}}


def test_no_room_in_which_matches_were_stored_has_changed():
    def checksum(room):
        parts = room.floor, room.obstacles, room.lamps, room.lamp_reach, room.starts
        return zlib.crc32(repr([np.asarray(part).tolist() for part in parts]).encode())

    assert {name: checksum(room) for name, room in ROOMS.items()} == {
        "lounge": 1373610101,
        "pantry": 1695576187,
        "corridor": 4233858106,
        "ballroom": 1791270871,
        "storeroom": 438187286,
        "attic": 2674398740,
        "cellar": 1359695505,
    }


def test_stored_matches_replay_in_their_own_rooms_beside_those_of_version_1(tmp_path):
    files = [FIXTURES / "picaboo-1.parquet", FIXTURES / "picaboo-2.parquet"]
    playprint.convert(*files, out=tmp_path / "together.csv")
    playprint.convert(tmp_path / "together.csv", out=tmp_path / "again.parquet", observe="fair")
    playprint.convert(*files, out=tmp_path / "match.picaboo.json")
    stored, paper = table(files), table(tmp_path / "match.picaboo.json")
    assert stored.level.nunique() == 7
    assert (table(tmp_path / "again.parquet").filter(like="obs_") == stored.filter(like="obs_")).all(
        axis=None
    )
    assert (paper.obs_self_x == stored.obs_x).all()
    assert paper.level.equals(stored.level)


def test_a_level_on_a_match_of_version_1_is_only_a_label(tmp_path):
    stored = table(FIXTURES / "picaboo-1.parquet")
    playprint.convert(stored.assign(level="pantry"), out=tmp_path / "again.parquet", observe="fair")
    assert table(tmp_path / "again.parquet").filter(like="obs_").equals(stored.filter(like="obs_"))


def test_a_match_whose_room_is_lost_or_unknown_is_not_replayed(by_level, tmp_path):
    pantry = by_level["pantry"]
    for rows, problem in (pantry.drop(columns="level"), "no `level`"), (pantry.assign(level="den"), "'den'"):
        with pytest.raises(playprint.PlayprintError, match=problem):
            playprint.convert(rows, out=tmp_path / "again.parquet", observe="paper")


def test_pixels_show_the_room_and_are_rebuilt_in_it(tmp_path):
    direct = recorded(tmp_path, "pantry", player="masher", steps=40, observe="pixels")
    playprint.convert(tmp_path / "pantry.parquet", out=tmp_path / "again.parquet", observe="pixels")
    assert table(tmp_path / "again.parquet").obs_frames.equals(direct.obs_frames)
    screens = {room: playprint.PicabooEnv(observe="pixels", level=room).reset()[0]["red"] for room in ROOMS}
    assert len({screen.tobytes() for screen in screens.values()}) == len(ROOMS)
    assert (screens["pantry"][1:, :35] == (45, 45, 70)).all()


def test_an_environment_stays_in_its_room():
    matches, left = playprint.PicabooMatches(2, level="pantry"), np.tile([2, 0, 0, 0], (2, 4, 1))
    assert min(matches.step(left)[0][..., 0].min() for _ in range(2420)) == 450 + 24


def test_an_unknown_room_is_refused_with_the_list_of_rooms(tmp_path):
    options = GameOptions([], "celar", None, 0, None, None, None)
    for attempt in (
        lambda: playprint.record("picaboo", level="celar", out=tmp_path / "play.parquet"),
        lambda: playprint.PicabooEnv(level="celar"),
        lambda: open_simulator("picaboo", options),
    ):
        with pytest.raises(playprint.PlayprintError, match=", ".join(ROOMS) + ". Did you mean 'cellar'"):
            attempt()


@pytest.mark.parametrize(
    ("levels", "practised"),
    [
        (("pantry", "lounge"), {"pantry": "pantry", "lounge": "lounge"}),
        (("pantry", ""), {"pantry": "pantry", "": "lounge"}),
        (("monday", "tuesday"), {None: "lounge"}),
    ],
)
def test_clones_practise_in_the_rooms_that_were_played(by_level, levels, practised):
    parts = [by_level[level if level in ROOMS else None].assign(level=level) for level in levels]
    people = playprint.read(pd.concat(parts).query("player == 'hunter' and step < 100"))
    plan = _plan_practice("picaboo", people, None, 0)
    assert {
        one.level: plan.simulator.copy(one.level).env.room.name for one in plan.schedule.rounds
    } == practised


def test_verify_plays_each_players_rooms_or_the_one_asked_for(by_level, picaboo_clones, tmp_path):
    pantry, unnamed = (by_level[level].query("player in ('hunter', 'sniper')") for level in ("pantry", None))
    people = pd.concat([pantry.query("player == 'hunter'"), unnamed.assign(level="monday")])

    def verified(level):
        out = tmp_path / f"{level}.parquet"
        result = playprint.verify(picaboo_clones, people, game="picaboo", steps=400, level=level, out=out)
        return table(out), " ".join(result.notes)

    played, _ = verified(None)
    steps = played.groupby(["player", "level"]).size().to_dict()
    assert steps == {("hunter", ""): 200, ("hunter", "pantry"): 200, ("sniper", ""): 400}
    assert is_in_pantry(played[played.level == "pantry"])
    played, notes = verified("pantry")
    assert is_in_pantry(played)
    assert "no play of sniper in the pantry" in notes
