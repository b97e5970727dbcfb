"""Frames in recordings."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

import playprint

FRAMES = np.random.default_rng(0).integers(256, size=(3, 32, 40, 3), dtype=np.uint8)


def png(frame):
    file = io.BytesIO()
    Image.fromarray(frame).save(file, "PNG")
    return file.getvalue()


def stored(play, folder):
    playprint.convert(play, out=folder / "play.parquet")
    return [
        cell and np.load(io.BytesIO(cell)).tolist()
        for cell in pq.read_table(folder / "play.parquet")["obs_frames"].to_pylist()
    ]


@pytest.mark.parametrize(
    "cells",
    [
        FRAMES,
        list(FRAMES),
        FRAMES.tolist(),
        FRAMES.transpose(0, 3, 1, 2),
        [png(frame) for frame in FRAMES],
        pa.FixedShapeTensorArray.from_numpy_ndarray(FRAMES),
        pa.array(map(png, FRAMES), pa.binary_view()),
        [{"bytes": png(frame), "path": "a.png"} for frame in FRAMES],
    ],
    ids=["array", "arrays", "lists", "channels first", "png", "tensors", "views", "structs"],
)
def test_frames_in_any_form_are_stored_without_loss(cells, tmp_path):
    assert stored({"obs_frames": cells, "act_key": list("abc")}, tmp_path) == FRAMES.tolist()
    assert playprint.inspect(tmp_path).observations == {"obs_frames": "frames of 32 x 40 x 3"}


def test_a_data_frame_with_a_gap_and_rows_out_of_order(tmp_path):
    play = pd.DataFrame(
        {"step": [2, 1, 0], "obs_frames": [FRAMES[0], np.nan, FRAMES[2]], "act_key": list("abc")}
    )
    assert stored(play, tmp_path) == [FRAMES[2].tolist(), None, FRAMES[0].tolist()]
    for states in "exact", "downsample":
        assert playprint.compare(tmp_path, states=states).states_in_use == 3


def test_a_small_grid_is_a_vector():
    assert playprint.inspect({"obs_map": np.zeros((2, 3, 3), int), "act_key": [0, 1]}).observations == {
        "obs_map": "vector of 9"
    }


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (png(FRAMES[0, :16]), r"\(16, 40, 3\), but earlier"),
        (b"junk", "format is unknown"),
        (png(FRAMES[0])[:99], "truncated"),
        (png(np.zeros((1, 5000), np.uint8)), "4096"),
    ],
    ids=["size", "junk", "cut short", "too large"],
)
def test_a_bad_frame_is_named(second, message):
    with pytest.raises(playprint.PlayprintError, match=f"row 2, column obs_frames.*{message}"):
        playprint.compare({"obs_frames": [png(FRAMES[0]), second], "act_key": [0, 1]}, states="exact")


@pytest.mark.parametrize(
    "cells",
    [
        FRAMES / 255,
        (FRAMES / 255).tolist(),
        np.stack([FRAMES] * 4, 1),
        [png(frame[..., 0] * np.uint16(200)) for frame in FRAMES],
    ],
    ids=["floats", "lists of floats", "stacks", "16 bits"],
)
def test_pictures_that_are_not_single_frames_of_bytes_are_refused(cells):
    with pytest.raises(playprint.PlayprintError, match=r"row 1, column obs_frames.*uint8"):
        playprint.inspect({"obs_frames": cells, "act_key": list("abc")})


def test_flattened_frames_get_a_note():
    notes = playprint.inspect({"obs_frames": FRAMES.reshape(3, -1).tolist(), "act_key": list("abc")}).notes
    assert "If it is a picture" in notes[0]


def test_tensors_in_parquet(tmp_path):
    columns = {"obs_frames": FRAMES, "obs_small": np.ones((3, 2, 2))}
    tensors = {name: pa.FixedShapeTensorArray.from_numpy_ndarray(cells) for name, cells in columns.items()}
    pq.write_table(pa.table(tensors | {"act_key": list("abc")}), tmp_path / "theirs.parquet")
    assert stored(tmp_path / "theirs.parquet", tmp_path) == FRAMES.tolist()


def test_every_file_must_hold_frames_where_one_does():
    with pytest.raises(playprint.PlayprintError, match=r"table 2, column obs_frames: it holds no frames"):
        playprint.inspect(
            {"obs_frames": FRAMES[:1], "act_key": [0]}, {"obs_frames": ["a.png"], "act_key": [0]}
        )


def test_frames_can_be_left_out_of_a_text_file(tmp_path):
    playprint.convert({"obs_frames": FRAMES, "act_key": list("abc")}, out=tmp_path / "play.parquet")
    playprint.convert(tmp_path / "play.parquet", out=tmp_path / "play.csv", observations="none")
    assert list(pd.read_csv(tmp_path / "play.csv")) == ["player", "episode", "step", "act_key"]


def test_frames_are_not_dropped_from_a_text_file(tmp_path):
    with pytest.raises(playprint.PlayprintError, match="only Parquet"):
        playprint.convert({"obs_frames": FRAMES, "act_key": list("abc")}, out=tmp_path / "play.csv")
