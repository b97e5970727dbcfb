"""Logs of events and videos, turned into steps."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from helpers import written
from hypothesis import given
from hypothesis import strategies as st
from makers import filmed

import playprint
from playprint import PlayprintError

KEYS = {
    "right": ("horizontal", 1),
    "left": ("horizontal", 2),
    "up": ("vertical", 1),
    "down": ("vertical", 2),
    "flash": ("flash", 1),
    "taunt": ("taunt", 1),
}


def steps(log, **options):
    table = playprint.read(log, **options).to_table().to_pandas()
    return table.sort_values(["player", "episode", "step"], ignore_index=True)


def as_events(play, with_state=True):
    """Each key changes a little after its tick begins, as it would under a person's hand."""
    rows, random = [], np.random.default_rng(0)
    for (player, episode), own in play.groupby(["player", "episode"]):
        keys = {"player": player, "episode": episode}
        if with_state:
            rows.append(own.filter(like="obs_").assign(time=own.step / 20, event="state", **keys))
        for key, (action, value) in KEYS.items():
            is_down = own[f"act_{action}"] == value
            turns = own[is_down != is_down.shift(fill_value=False)]
            moments = turns.step / 20 + random.uniform(0, 0.04, len(turns))
            events = np.where(is_down[turns.index], "press", "release")
            rows.append(pd.DataFrame({"time": moments, "event": events, "key": key, "value": value, **keys}))
    return pd.concat(rows).sort_values(["player", "episode", "time"], kind="stable").round({"time": 3})


def test_picaboo_as_events_has_the_same_steps_and_the_same_players(tmp_path):
    for seed, name in enumerate(["known", "new"]):
        playprint.record("picaboo", steps=1500, seed=seed, out=tmp_path / f"{name}.parquet")
    play = steps(tmp_path / "new.parquet")
    log = as_events(play)
    log["key"] = log.key.map({key: action for key, (action, _) in KEYS.items()})
    log.to_csv(tmp_path / "log.csv", index=False)
    columns = list(play.filter(regex="^(player|episode|step|obs_.*|act_.*)$"))
    again = steps(tmp_path / "log.csv", tick=0.05, event_column="event")
    pd.testing.assert_frame_equal(again[columns], play[columns], check_dtype=False)
    matches = playprint.identify(
        tmp_path / "known.parquet", tmp_path / "log.csv", tick=0.05, event_column="event"
    ).matches
    assert [match.player for match in matches] == [match.unknown for match in matches]


SPELLINGS = {
    "verb and key": "time,event,key\n0,state,\n.1,press,W\n.21,press,jump\n.23,release,jump\n.4,release,w\n",
    "browser": "time;event;code\n0;start;\n0,1;keydown;w\n0,15;keydown;w\n"
    "0,21;keydown;Jump\n0,23;keyup;Jump\n0,4;keyup;w\n",
    "action column": "Log 7\n\nTime,Event,act_key\n0,frame,\n"
    ".1,KeyDown,w\n.21,KeyDown,jump\n.23,KeyUp,jump\n.4,KeyUp,w\n",
    "verb last": "time,event\n0,start\n.1,w_down\n.21,JumpPressed\n.23,JumpReleased\n.4,w_up\n",
    "verb first": "time,event\n0,start\n.1,press:w\n.21,press jump\n.23,release jump\n.4,release:w\n",
    "signs": "time,event\n0,start\n.1,+w\n.21,+jump\n.23,-jump\n.4,-w\n",
    "values": "time,event,value\n0,w,0\n.1,w,1\n.21,jump,1\n.23,jump,0\n.4,w,0\n",
    "words as values": "time,event,state\n0,w,up\n.1,w,down\n.21,jump,Down\n.23,jump,UP\n.4,w,up\n",
    "a tap": "time,event,key\n0,state,\n.1,down,w\n.21,tap,jump\n.4,up,w\n",
    "flags": "time,event,act_w,act_jump\n0,state,,\n.1,press,1,\n.21,press,,1\n.23,release,,1\n.4,release,1,\n",
    "milliseconds": "time_ms,event\n5000,start\n5100,w_down\n5210,jump_down\n5230,jump_up\n5400,w_up\n",
    "dates, shuffled": "timestamp,event\n2025-01-31 23:59:59.9,w_down\n2025-01-31 23:59:59.8,start\n"
    "2025-02-01 00:00:00.01,jump_down\n2025-02-01 00:00:00.2,w_up\n2025-02-01 00:00:00.03,jump_up\n",
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_every_spelling_of_a_log_gives_the_same_steps(tmp_path, text):
    read = steps(written(tmp_path, "ann.csv", text), tick=0.1, event_column="event")
    assert read.filter(like="act_").to_dict("list") == {"act_w": [0, 1, 1, 1, 0], "act_jump": [0, 0, 1, 0, 0]}


def test_a_step_sees_only_earlier_state_and_sums_its_rewards(tmp_path):
    rows = [
        {"time": 0, "event": "state", "obs": {"x": 1}},
        {"time": 0.05, "event": "state", "obs": {"x": 2, "hp": 9}, "reward": 1},
        {"time": 0.06, "event": "axis", "key": "steer", "value": -0.25, "reward": 2},
        {"time": 0.2, "event": "sample", "key": "fuel", "value": 0.5},
        {"time": 0.21, "event": "state", "obs": {"x": 3}},
        {"time": 0.3, "event": "death"},
    ]
    read = steps(written(tmp_path, "ann.jsonl", "\n".join(map(json.dumps, rows))), tick=0.1).fillna(-1)
    assert read[["obs_x", "obs_hp", "obs_fuel", "act_steer", "reward"]].T.values.tolist() == [
        [1, 2, 2, 3],
        [-1, 9, 9, 9],
        [-1, -1, 0.5, 0.5],
        [-0.25] * 4,
        [3, 0, 0, 0],
    ]


@given(
    st.lists(st.tuples(st.integers(1, 250), st.sampled_from("ab"), st.booleans()), min_size=1, max_size=40)
)
def test_against_a_keyboard_played_one_event_at_a_time(events):
    waits, keys, presses = zip(*[(0, "a", False), (0, "b", False), *events], strict=True)
    moments = np.cumsum(waits)
    log = {"time": moments / 1000, "event": np.where(presses, "press", "release"), "key": list(keys)}
    expected, held = [], set()
    for step in range(moments[-1] // 100 + 1):
        fresh = set()
        for row in np.flatnonzero(moments // 100 == step):
            fresh |= {keys[row]} - held if presses[row] else set()
            held = held | {keys[row]} if presses[row] else held - {keys[row]}
        expected.append([key in held | fresh for key in "ab"])
    assert steps(log, tick=0.1)[["act_a", "act_b"]].values.tolist() == expected


def test_gaps_split_episodes_unless_a_key_is_down(tmp_path):
    log = written(
        tmp_path, "ann.csv", "time,event\n0,+w\n20,-w\n21,+w\n22,-w\n40,+w\n41,-w\n42,+w\n900,-w\n901,+w\n"
    )
    assert steps(log, tick=1).groupby("episode").act_w.agg(list).to_dict() == {
        "ann/1": [1] * 20 + [0, 1, 0],
        "ann/2": [1, 0, 1],
        "ann/3": [0, 1],
    }
    assert playprint.inspect(log, tick=1, gap=1000).episodes == 1


def test_bare_events_are_taps_and_an_unused_key_was_not_pressed(tmp_path):
    written(tmp_path, "ann.csv", "time,event\n0,left\n2,up\n3,down\n")
    written(tmp_path, "bob.csv", "time,event\n0,left\n1,jump\n")
    read = steps(tmp_path, tick=1)
    assert read[["act_left", "act_up", "act_down", "act_jump"]].T.values.tolist() == [
        [1, 0, 0, 0, 1, 0],
        [0, 0, 1, 0, 0, 0],
        [0, 0, 0, 1, 0, 0],
        [0, 0, 0, 0, 0, 1],
    ]
    mixed = written(tmp_path, "cy.csv", "time,event\n0,w_down\n1,w_up\n1,died\n2,jump\n")
    assert "died, jump are not used" in playprint.inspect(mixed, tick=1).notes[0]
    assert steps(mixed, tick=1, actions="w,jump").act_jump.tolist() == [0, 0, 1]


def test_uneven_timing_is_noted_and_not_cloned():
    random = np.random.default_rng(0)
    keys = random.choice(["a", "b"], 200)
    uneven = {"time": random.exponential(0.3, 200).cumsum(), "act_key": keys}
    assert "unevenly timed" in playprint.inspect(uneven).notes[0]
    with pytest.raises(PlayprintError, match="--tick"):
        playprint.clone(uneven)
    assert playprint.inspect(uneven, tick=0).steps == 200
    assert playprint.clone(uneven, tick=0.1, train_steps=1).schema.step_seconds == 0.1
    wavering = np.append(random.uniform(0.012, 0.022, 199), 5)
    for moments in random.permutation(wavering).cumsum(), np.arange(200) // 20:
        assert not playprint.inspect({"time": moments, "act_key": keys}).notes
    events = {"time": uneven["time"], "event": ["press", "release"] * 100, "key": ["w"] * 200}
    with pytest.raises(PlayprintError, match="--tick"):
        playprint.clone(events, event_column="event")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("time,event\n0,+w\n1,-w", {"tick": 1e-12}, "too many"),
        ("time,event\n0,+w\n1,-w", {"tick": -1}, "--tick cannot be"),
        ("time,event\n0,+w\n50,-w\n100,+w\n180,-w", {"tick": 0.05}, "--time-unit"),
        ("time,event\n0,+w\n,-w", {"tick": 1}, "row 3, column time"),
        ("when,event\n0,+w", {"tick": 1}, "--time-column"),
        ("time,kind\n0,+w", {"tick": 1, "event_column": "kinds"}, "Did you mean 'kind'"),
        ("time,event,what\n0,press,w\n1,release,w", {"tick": 1}, "--key-column"),
        ("time,event\n0,+w", {}, "give --event-column and --tick"),
    ],
)
def test_what_cannot_be_made_into_steps(tmp_path, text, options, message):
    with pytest.raises(PlayprintError, match=message):
        playprint.read(written(tmp_path, "ann.csv", text), **options)


def pictures(read):
    return np.array([np.load(io.BytesIO(cell)) for cell in read.obs_frames])


def test_picaboo_as_video_and_keys_has_the_same_steps_and_the_same_players(tmp_path):
    for seed, name in enumerate(["known", "new"]):
        playprint.record(
            "picaboo",
            player="masher,sniper,taunter",
            steps=500,
            observe="pixels",
            seed=seed,
            out=tmp_path / f"{name}.parquet",
        )
    play = steps(tmp_path / "new.parquet")
    play = play[play.episode == play.groupby("player").episode.transform("first")]
    log = as_events(play, with_state=False)
    log["key"] = log.key.map({key: action for key, (action, _) in KEYS.items()})
    (tmp_path / "films").mkdir()
    for name, own in play.groupby("player"):
        filmed(tmp_path / "films" / f"{name}.mp4", pictures(own))
        log[log.player == name].drop(columns="player").to_csv(tmp_path / "films" / f"{name}.csv", index=False)
    again = steps(tmp_path / "films")
    columns = ["player", "step", *play.filter(like="act_")]
    assert again[columns].values.tolist() == play[columns].values.tolist()
    before, after = (pictures(read).astype(float) for read in (play, again))
    changes = [np.diff(frames, axis=0).ravel()[::7] for frames in (before, after)]
    assert np.corrcoef(*changes)[0, 1] > 0.8
    matches = playprint.identify(tmp_path / "known.parquet", tmp_path / "films", train_steps=20).matches
    assert [match.player for match in matches] == ["masher", "sniper", "taunter"]


GREYS = [np.full((360, 640, 3), 20 * number, np.uint8) for number in range(10)]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("time,event\n.2,+w\n.6,-w", {}),
        ("time,event\n70,+w\n70.1,-w\n100.2,+w\n100.6,-w", {"video_start": "100"}),
        ("time,event\n7,video_start\n7.2,+w\n7.6,-w", {}),
        (
            "time,event\n2025-03-01 10:00:00.2,+w\n2025-03-01 10:00:00.6,-w",
            {"video_start": "2025-03-01T10:00:00"},
        ),
    ],
)
def test_a_video_is_aligned_by_time_even_where_it_dropped_frames(tmp_path, text, options):
    video = filmed(
        tmp_path / "screen.mkv", [GREYS[n] for n in (0, 1, 2, 3, 7, 8, 9)], 10, stamps=[0, 1, 2, 3, 7, 8, 9]
    )
    read = steps([video, written(tmp_path, "ann.csv", text)], tick=0.2, **options)
    assert pictures(read).shape == (5, 72, 128, 3)
    assert (pictures(read).mean(axis=(1, 2, 3)) / 20).round().tolist() == [0, 2, 3, 3, 8]
    assert (read.player[0], read.act_w.tolist()) == ("ann", [0, 1, 1, 0, 0])


def test_videos_that_cannot_be_used(tmp_path):
    noise = np.random.default_rng(0).integers(255, size=(200, 64, 64, 3), dtype=np.uint8)
    log = written(tmp_path, "ann.csv", "time,event\n.2,+w\n.6,-w")
    for suffix in ".mkv", ".mp4":
        video = filmed(tmp_path / f"ann{suffix}", noise)
        video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    cut = playprint.read(tmp_path / "ann.mkv", log)
    assert "cut short" in cut.notes[0]
    assert 60 < len(cut.to_table()) < 120
    playlist = written(tmp_path, "list.mp4", "ffconcat version 1.0\nfile ann.mkv\n")
    late = written(tmp_path, "late.csv", "time,event\n500,+w\n501,-w")
    for paths, message in [
        ((tmp_path / "ann.mp4", log), "not a readable video"),
        ((playlist, log), "not a readable video"),
        ((written(tmp_path, "empty.mp4", ""), log), "not a readable video"),
        ((tmp_path / "ann.mkv",), "needs one log"),
        ((tmp_path / "ann.mkv", late), "--video-start"),
    ]:
        with pytest.raises(PlayprintError, match=message):
            playprint.read(*paths)
