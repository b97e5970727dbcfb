"""Episodes that no column names, and cells that hold several values."""

import json

import h5py
import numpy as np
import pandas as pd
import pytest
from helpers import written

import playprint
from playprint import PlayprintError

RANDOM = np.random.default_rng(0)


def lengths(play, **options):
    return playprint.read(play, **options).to_table().to_pandas().groupby("episode").size().tolist()


def saved(tmp_path, **arrays):
    np.savez(tmp_path / "a.npz", **arrays)
    return tmp_path / "a.npz"


@pytest.mark.parametrize("clock", ["time", "step"])
def test_a_clock_that_starts_over_begins_an_episode(clock):
    moments = np.concatenate([np.arange(count) for count in (40, 25, 30)])
    play = {clock: moments + (clock == "time") * RANDOM.uniform(0, 0.2, 95), "act_key": np.arange(95) % 3}
    assert lengths(play) == [40, 25, 30]
    assert "over 2 times" in playprint.read(play).notes[0]


def test_rows_that_are_only_out_of_order_are_one_episode():
    play = pd.DataFrame({"time": np.arange(90) / 10, "act_key": RANDOM.integers(3, size=90)})
    late = play.iloc[[*range(40), 41, 40, *range(42, 90)]]
    blocks = pd.concat([play[50:], play[:50]])
    for rows in (
        play.sample(frac=1, random_state=0),
        play[::-1],
        play.sort_values("act_key", kind="stable"),
        late,
        blocks,
    ):
        assert playprint.read(rows).to_table()["act_key"].to_pylist() == play.act_key.tolist()


def test_play_may_run_past_midnight():
    play = {"time": ["23:59:58", "23:59:59", "00:00:00", "00:00:01"], "act_key": [0, 1, 2, 3]}
    assert playprint.read(play).to_table()["act_key"].to_pylist() == [0, 1, 2, 3]


@pytest.mark.parametrize("flag", ["terminated", "Truncated", "done"])
def test_a_flag_ends_an_episode_of_its_own_player(tmp_path, flag):
    play = pd.DataFrame({"player": ["ann", "bob"] * 8, "act_key": 1, flag: np.isin(range(16), [4, 11])})
    assert sorted(playprint.inspect(written(tmp_path, "a.csv", play.to_csv())).player_episodes) == [2, 2]
    assert lengths(play[play.player == "ann"]) == [3, 5]


def test_one_column_may_be_both_the_level_and_the_episode():
    found = playprint.inspect(
        {"map": ["a", "a", "b"], "act_key": [1, 2, 3]}, level_column="map", episode_column="map"
    )
    assert (found.levels, found.episodes) == (["a", "b"], 2)


def test_a_unit_that_is_given_is_never_overruled():
    seconds = {
        "time": 50_000 + np.repeat(np.arange(30) / 10, 2) + np.tile([0, 1e-4], 30),
        "act_key": [0, 1] * 30,
    }
    assert playprint.read(seconds, time_unit="s", tick=0.1).steps == 30
    assert "taken to be in days" in playprint.read(seconds).notes[0]
    unix = {"time": 1_700_000_000_000 + 50 * np.arange(9), "act_key": [0] * 9}
    assert playprint.inspect(unix).step_seconds == pytest.approx(0.05, rel=1e-3)
    assert playprint.inspect(unix, time_unit="s").step_seconds == 50


def test_arrays_with_an_axis_of_episodes_or_of_games(tmp_path):
    walks = RANDOM.normal(size=(4, 30, 3)).cumsum(axis=1)
    actions = RANDOM.integers(3, size=(4, 30))
    expected = playprint.read(
        saved(tmp_path, obs=walks, actions=actions[..., None], rewards=actions)
    ).to_table()
    assert expected["act_0"].to_pylist() == actions.ravel().tolist()
    assert (
        playprint.read(
            saved(tmp_path, obs=walks.swapaxes(0, 1), actions=actions.T, rewards=actions.T)
        ).to_table()
        == expected
    )
    assert lengths(saved(tmp_path, obs=walks, actions=actions, lengths=[30, 2, 9, 5])) == [30, 2, 9, 5]
    assert lengths(saved(tmp_path, obs=walks, actions=actions, rewards=np.zeros(4))) == [4]


def test_the_imitation_librarys_episodes_each_have_a_last_observation(tmp_path):
    seen = np.array([0, 1, 2, 99, 3, 4, 99])
    path = saved(tmp_path, obs=seen, acts=np.arange(5), indices=[3], terminal=[False, True])
    table = playprint.read(path).to_table()
    assert (table["obs_0"].to_pylist(), lengths(path)) == ([0, 1, 2, 3, 4], [3, 2])
    assert table["terminated"].to_pylist() == [False] * 4 + [True]


def test_no_array_is_dropped_unmentioned(tmp_path):
    frames = np.zeros((5, 32, 32, 3), np.uint8)
    found = playprint.inspect(
        saved(tmp_path, image=frames, wrist=frames, next_image=frames, action=np.arange(5))
    )
    assert list(found.observations) == ["obs_frames", "obs_wrist"]
    assert "next_image was not read" in found.notes[0]


def test_hdf5_with_flags_or_a_group_for_each_episode(tmp_path):
    with h5py.File(tmp_path / "flat.hdf5", "w") as file:
        file.update(observations=np.zeros((7, 2)), actions=np.arange(7), timeouts=np.arange(7) == 2)
    with h5py.File(tmp_path / "groups.h5", "w") as file:
        for number, steps in enumerate([4, 2]):
            file.update({f"data/demo_{number}/{name}": np.arange(steps) for name in ("actions", "obs/arm")})
    assert (lengths(tmp_path / "flat.hdf5"), lengths(tmp_path / "groups.h5")) == ([3, 4], [4, 2])
    assert list(playprint.inspect(tmp_path / "groups.h5").observations) == ["obs_arm"]


@pytest.mark.parametrize(
    "episode",
    [
        lambda steps: [[[0.5, 1]] * (steps + 1), [[1]] * steps],
        lambda steps: {
            "observations": [[0.5, 1]] * (steps + 1),
            "actions": [1] * steps,
            "rewards": [0] * steps,
        },
        lambda steps: {"player": "ann", "steps": [{"act_key": 1}] * steps},
        lambda steps: [{"act_key": 1}] * steps,
    ],
    ids=["Godot RL Agents", "columns", "steps in an object", "lists of steps"],
)
def test_json_with_a_record_for_each_episode(tmp_path, episode):
    assert lengths(written(tmp_path, "a.json", json.dumps([episode(3), episode(5)]))) == [3, 5]


def test_lerobot_needs_no_options(tmp_path):
    written(tmp_path, "arm/meta/info.json", '{"fps": 10}')
    written(tmp_path, "arm/meta/tasks.jsonl", '{"task": "lift"}')
    (chunk := tmp_path / "arm/data/chunk-000").mkdir(parents=True)
    vectors = {name: RANDOM.normal(size=(7, 2)).tolist() for name in ("action", "observation.state")}
    keys = {"episode_index": [0] * 3 + [1] * 4, "frame_index": [0, 1, 2, 0, 1, 2, 3]}
    pd.DataFrame(vectors | keys).to_parquet(chunk / "file-000.parquet")
    found = playprint.inspect(tmp_path)
    assert (found.players, found.episodes, len(found.actions), found.notes) == (["arm"], 2, 2, [])


@pytest.mark.parametrize(
    "cell", ["(0.5, -2.0)", "(0,5, -2,0)", "Vector2(0.5, -2)", "X=0.500 Y=-2.000", "[0.5 -2. ]"]
)
def test_a_printed_vector_is_one(tmp_path, cell):
    for play in written(tmp_path, "a.csv", f'act_stick\n"{cell}"\n'), {"act_stick": [cell]}:
        assert playprint.read(play).to_table()["act_stick"].to_pylist() == [[0.5, -2]]


def test_a_few_tuples_of_whole_numbers_stay_labels():
    assert playprint.inspect({"act_move": ["(0, 1)", "(1, 0)"]}).actions[0].name == "act_move"


def test_an_object_in_a_cell_gives_its_fields():
    play = {"params": ['{"at": {"x": 2}, "key": "w"}', "{'at': {'x': 3}, 'key': 'a'}"]}
    table = playprint.read(play, actions="params_key", observations="params_at").to_table()
    assert (table["obs_params_at_x"].to_pylist(), table["act_params_key"].to_pylist()) == ([2, 3], ["w", "a"])


@pytest.mark.parametrize("held", [[[], [2, 0], [0, 2]], [[], ["2", "0"], ["0", "2"]]])
def test_lists_of_held_buttons(tmp_path, held):
    for play in {"act_keys": held}, written(tmp_path, "a.csv", pd.DataFrame({"act_keys": held}).to_csv()):
        assert playprint.read(play).to_table()["act_keys"].to_pylist() == [None, "0+2", "0+2"]


@pytest.mark.parametrize("cell", ["[(0, 1), 'use', (1, 0)]", "['a', 'b', 'a', 'a', 'b']", "[1, 2, 1, 1, 2]"])
def test_a_whole_episode_in_a_cell_is_never_one_step_in_silence(tmp_path, cell):
    path = written(tmp_path, "a.csv", f'act_moves\n"{cell}"\n')
    try:
        told = " ".join(playprint.read(path).notes)
    except PlayprintError as error:
        told = str(error)
    assert "unnest" in told
    assert playprint.read(path, query="SELECT unnest(act_moves) AS act_0 FROM log").steps in (3, 5)


def test_the_largest_number_is_an_empty_cell():
    play = pd.DataFrame(
        {"player": ["a", "b"] * 200, "act_x": RANDOM.normal(size=400), "obs_x": RANDOM.normal(size=400)}
    )
    compared = [
        playprint.compare(
            play.assign(obs_x=play.obs_x.mask(play.index % 7 == 0, nothing)), resamples=0
        ).separation
        for nothing in (np.inf, np.finfo(float).max, float(np.finfo(np.float32).max))
    ]
    assert np.array_equal(compared[0], compared[1])
    assert np.array_equal(compared[0], compared[2])


def test_vectors_of_two_builds_name_both_files(tmp_path):
    for name, width in ("old", 2), ("new", 3):
        written(
            tmp_path,
            f"{name}.jsonl",
            json.dumps({"act_key": 1, "obs_rays": [0.5] * width}) + "\n" * 2 + json.dumps({"act_key": 1}),
        )
    with pytest.raises(PlayprintError, match=r"new\.jsonl, but 2 in .*old\.jsonl.*read them apart"):
        playprint.read(tmp_path)


def test_an_episodes_other_lists_neither_hide_nor_replace_its_steps(tmp_path):
    nested = [{"steps": [{"act_key": 1}] * steps, "events": [{"died": 1}] * (steps % 2)} for steps in (3, 4)]
    columns = [{"actions": [1] * steps, "rewards": [0] * steps, "goal": [1, 2]} for steps in (3, 4)]
    for episodes in nested, columns:
        assert lengths(written(tmp_path, "a.json", json.dumps(episodes))) == [3, 4]
    with pytest.raises(PlayprintError, match="is not an object"):
        playprint.read(written(tmp_path, "a.json", json.dumps([{"steps": [{"act_key": 1}, None]}])))


def test_arrays_with_a_row_for_each_step_keep_it(tmp_path):
    assert lengths(
        saved(tmp_path, obs=np.zeros((50, 3)), actions=np.zeros((50, 2)), rewards=np.zeros((50, 2)))
    ) == [50]
    assert lengths(saved(tmp_path, obs=np.zeros((50, 4, 4)), actions=np.zeros((50, 4)))) == [50]


def test_columns_that_only_look_like_breaks():
    assert lengths({"match": [0, 1, 1, 0, 1, 0], "act_key": [1] * 6}) == [6]
    assert lengths({"done": [0, 0, 1, 1, 0, 0, 0, 1], "act_key": [1] * 8}) == [4, 4]
    assert lengths({"time": [0, 0.5, 1, 1.5] * 10, "act_key": [1] * 40}) == [4] * 10
