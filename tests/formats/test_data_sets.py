"""Arrays, `.npz`, Minari, and folders laid out like the 2021 paper's. Those folders are stand-ins."""

import io
import sys

import numpy as np
import pytest
from helpers import written
from makers import by_minari
from PIL import Image

import playprint
from playprint import PlayprintError, Recording

ENDS = np.arange(6) == 3


def frames_of(table, column="obs_frames"):
    return np.array([np.load(io.BytesIO(cell)) for cell in table[column].to_pylist()])


def test_from_arrays():
    seen = np.arange(14.0).reshape(7, 2)
    play = Recording.from_arrays(
        seen, [0, 1, 1, 0, 2, 1], player="ann", terminated=ENDS, masks=np.ones((6, 3), bool), step_seconds=0.1
    )
    seen[:] = 0
    table = play.to_table().to_pydict()
    assert (table["obs_1"], table["act_0"], table["episode"]) == (
        [1, 3, 5, 7, 9, 11],
        [0, 1, 1, 0, 2, 1],
        list("111122"),
    )
    assert (play.players, play.schema.step_seconds) == (("ann",), 0.1)

    screens = np.full((2, 3, 32, 40), 0.5)
    named = Recording.from_arrays(
        {"screen": screens, "tile": ["a", "b"]}, [{"key": "up"}, {"key": "down"}], player=["ann", "bob"]
    )
    assert playprint.inspect(named).observations == {
        "obs_tile": "label",
        "obs_screen": "frames of 32 x 40 x 3",
    }
    assert (frames_of(named.to_table(), "obs_screen") == 128).all()
    for arguments, message in [
        ((seen[:3], ENDS), "3 rows, but act has 6"),
        (([[1], [1, 2]], [0, 1]), "no array"),
        ((-screens, [0, 1]), "not their values"),
        ((None, []), "empty"),
    ]:
        with pytest.raises(PlayprintError, match=message):
            Recording.from_arrays(*arguments)


def test_npz(tmp_path):
    np.savez(
        tmp_path / "ann.npz",
        observations=np.eye(6),
        actions=ENDS * 1,
        dones=ENDS,
        infos=np.array([{}] * 6),
        version=3,
        mean=[1, 2],
    )
    summary = playprint.inspect(tmp_path)
    assert (summary.players, summary.episodes, len(summary.observations)) == (["ann"], 2, 6)
    assert [
        "mean was not read" in summary.notes[0],
        "infos was not read, as it is pickled" in summary.notes[1],
    ] == [True] * 2

    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    np.savez(tmp_path / "trap.npz", actions=np.array([Trap()]))
    (tmp_path / "cut.npz").write_bytes((tmp_path / "ann.npz").read_bytes()[:-30])
    written(tmp_path, "text.npz", "act_key\nup")
    written(tmp_path, "empty.npz", "")
    for name, message in (
        ("trap", "unpickled"),
        ("cut", "not a readable"),
        ("text", "not a readable"),
        ("empty", "empty"),
    ):
        with pytest.raises(PlayprintError, match=message):
            playprint.read(tmp_path / f"{name}.npz")
    assert not (tmp_path / "sprung").exists()


def test_the_papers_atari_and_rgsk_folders(tmp_path):
    for name in (
        "Pong/DQN/1/a",
        "Pong/DQN/2/run/a",
        "Pong/DQN/2/rerun/a",
        "Pong/DQN/1/demo_video/a",
        "rgsk/road/0/a",
        "rgsk/drift/1/a",
    ):
        (tmp_path / name).parent.mkdir(parents=True)
        actions = np.arange(18.0).reshape(6, 3) % 3 if "rgsk" in name else np.arange(6)[:, None]
        np.savez(
            tmp_path / name,
            visual_obs=np.full((6, 84, 84, 1), 0.2, "float32"),
            actions=actions,
            rewards=np.ones(6),
            done=np.arange(6) == 5,
        )
    atari, rgsk = playprint.read(tmp_path / "Pong"), playprint.inspect(tmp_path / "rgsk")
    assert (atari.players, len(atari.episodes)) == (("DQN/1", "DQN/2"), 3)
    assert (frames_of(atari.to_table()) == 51).all()
    assert (rgsk.players, [action.discrete for action in rgsk.actions]) == (["drift/1", "road/0"], [True] * 3)


def test_the_papers_torcs_folders(tmp_path):
    for style in "Speed60N0", "Speed80N4":
        written(
            tmp_path / style,
            "demo_data/label/0/1.txt",
            "demo_data/img/a.jpg 60 0 0 0 1.5 -2\n\ndemo_data/img/a.jpg 61 0 0 0 0.5 0.25\n",
        )
        (tmp_path / style / "demo_data" / "img").mkdir()
        Image.new("RGB", (160, 120), (200, 200, 200)).save(tmp_path / style / "demo_data/img/a.jpg")
    table = playprint.read(tmp_path).to_table()
    assert table["player"].unique().to_pylist() == ["Speed60N0", "Speed80N4"]
    assert table.select(["act_steer", "act_throttle"]).slice(0, 2).to_pydict() == {
        "act_steer": [-1, 0.25],
        "act_throttle": [1, 0.5],
    }
    assert (frames_of(table) == np.full((4, 64, 64, 3), 200)).all()
    assert playprint.read(tmp_path / "Speed60N0").players == ("Speed60N0",)
    for line, message in (
        ("demo_data/img/a.jpg 61 0", "six numbers"),
        ("../Speed80N4/demo_data/img/a.jpg 0 0 0 0 0 0", "is not in"),
    ):
        with pytest.raises(PlayprintError, match=f"line 1.*{message}"):
            playprint.read(written(tmp_path / "Speed60N0", "demo_data/label/0/1.txt", line))


@pytest.mark.parametrize(
    ("storage", "jpeg"), [("hdf5", True), ("arrow", True), ("arrow", False), ("parquet", True)]
)
def test_minari(tmp_path, monkeypatch, storage, jpeg):
    made, episodes = by_minari(tmp_path, monkeypatch, storage, jpeg)
    play = playprint.read(tmp_path)
    table = play.to_table()
    assert (play.players, play.episodes.steps.tolist()) == (("maze-v0",), list(range(2, 14)))
    assert (play.schema.actions[0].choices, bool(play.notes), "mask_0" in table.column_names) == (
        5,
        jpeg,
        True,
    )
    for column, part in {
        "act_0": lambda one: one.actions,
        "reward": lambda one: one.rewards,
        "terminated": lambda one: one.terminations,
        "obs_place_1": lambda one: one.observations["place"][:-1, 1],
        "obs_pair_0": lambda one: one.observations["pair"][0][:-1],
        "obs_mission": lambda one: one.observations["mission"][:-1],
    }.items():
        assert table[column].to_pylist() == np.concatenate([part(one) for one in episodes]).tolist()
    assert frames_of(table, "obs_screen")[:, 0, 0, 0] == pytest.approx(10 * np.array(table["step"]), abs=1)
    made.storage.update_episode_metadata([{"tester": "ab"[n % 2]} for n in range(12)])
    assert playprint.read(tmp_path / "lab" / "maze-v0", player_column="tester").players == ("a", "b")


@pytest.mark.parametrize(
    ("storage", "file"), [("hdf5", "main_data.hdf5"), ("arrow", "3/part-0.arrow"), ("arrow", "metadata.json")]
)
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_minari_data_set_cut_short(tmp_path, monkeypatch, storage, file, kept):
    by_minari(tmp_path, monkeypatch, storage)
    path = tmp_path / "lab/maze-v0/data" / file
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(PlayprintError, match=r"not a whole Minari data set|empty"):
        playprint.read(tmp_path)


def test_a_missing_extra_gives_its_install_command(tmp_path, monkeypatch):
    by_minari(tmp_path, monkeypatch, "hdf5")
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(PlayprintError, match=r'pip install "playprint\[minari\]"'):
        playprint.read(tmp_path)
