"""Videos as phones and variable-rate recorders write them."""

import av
import numpy as np
import pytest
from helpers import written
from makers import filmed

import playprint
from playprint.recordings.frames import to_frames


def read_with_log(video):
    play = playprint.read(video, written(video.parent, "ann.csv", "time,event\n.2,+w\n.6,-w"), tick=0.1)
    cells = play.to_table()["obs_frames"].combine_chunks()
    return to_frames(cells, play.schema.screens[0].shape), " ".join(play.notes)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_video_is_read_as_it_is_shown(tmp_path, rotation, mirrored):
    picture = np.zeros((32, 64, 3), np.uint8)
    picture[:16, :16] = 255
    frames, _ = read_with_log(
        filmed(tmp_path / "ann.mp4", [picture] * 10, 10, rotation=rotation, mirrored=mirrored)
    )
    shown = np.rot90(picture, rotation // 90)
    np.testing.assert_array_equal(frames[0] > 128, (shown[:, ::-1] if mirrored else shown) > 128)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".mov"])
def test_a_last_frame_that_is_held_is_no_cut(tmp_path, suffix):
    greys = [np.full((32, 32, 3), 20 * number, np.uint8) for number in range(10)]
    frames, notes = read_with_log(filmed(tmp_path / f"ann{suffix}", greys, 10, held=41))
    assert "cut short" not in notes
    # The last frame comes at 0.9 s and stays for 4.1 s.
    assert (frames.mean(axis=(1, 2, 3)) / 20).round().tolist() == [*range(9), *[9] * 41]


def test_sound_that_outlasts_the_picture_is_no_cut(tmp_path):
    with av.open(tmp_path / "ann.mkv", "w") as container:
        picture, sound = (
            container.add_stream("libx264", 10),
            container.add_stream("pcm_s16le", 8000, layout="mono"),
        )
        picture.height = picture.width = 32
        for _ in range(10):
            container.mux(
                picture.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8), "rgb24"))
            )
        container.mux(picture.encode())
        for second in range(5):
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.int16), "s16", "mono")
            silence.sample_rate, silence.pts = 8000, 8000 * second
            container.mux(sound.encode(silence))
    assert "cut short" not in read_with_log(tmp_path / "ann.mkv")[1]
