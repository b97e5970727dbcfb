"""Files of other people's formats, written by their own libraries."""

import warnings
from fractions import Fraction

import av
import minari
import numpy as np
from gymnasium import spaces
from minari.data_collector import EpisodeBuffer


def filmed(path, frames, rate=20, codec="libx264", stamps=None, rotation=0, mirrored=False, held=1):
    """`rotation` is in degrees, anticlockwise. The last frame stays for `held` ticks."""
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, rate, options={"crf": "10"})
        stream.height, stream.width, stream.pix_fmt = *frames[0].shape[:2], "yuv420p"
        if rotation or mirrored:
            stream.set_display_rotation(rotation, hflip=mirrored)
        stamps, packets = stamps or range(len(frames)), []
        for stamp, picture in zip(stamps, frames, strict=True):
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.pts, frame.time_base = stamp, Fraction(1, rate)
            packets += stream.encode(frame)
        for packet in [*packets, *stream.encode()]:
            if held > 1 and packet.pts * packet.time_base == Fraction(stamps[-1], rate):
                packet.duration = int(Fraction(held, rate) / packet.time_base)
            container.mux(packet)
    return path


def by_minari(root, monkeypatch, storage, jpeg=True):
    """Return the data set's folder, and its episodes."""
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(root))
    seen = spaces.Dict(
        place=spaces.Box(-np.inf, np.inf, (2,)),
        pair=spaces.Tuple([spaces.Discrete(4), spaces.MultiBinary(2)]),
        mission=spaces.Text(9),
        screen=spaces.Box(0, 255, (32, 32, 3), np.uint8),
    )
    random, episodes = np.random.default_rng(0), []
    for steps in range(2, 14):
        observations = {
            "place": random.normal(size=(steps + 1, 2)).astype(np.float32),
            "pair": (
                random.integers(4, size=steps + 1),
                random.integers(2, size=(steps + 1, 2), dtype=np.int8),
            ),
            "mission": ["go"] * (steps + 1),
            "screen": np.ones((steps + 1, 32, 32, 3), np.uint8)
            * np.arange(steps + 1, dtype=np.uint8)[:, None, None, None]
            * 10,
        }
        outcomes = {
            "rewards": np.arange(steps) + 1.0,
            "terminations": np.arange(steps) == steps - 1,
            "truncations": np.zeros(steps, bool),
        }
        infos = {"action_mask": np.ones((steps + 1, 5), np.int8)}
        episodes.append(
            EpisodeBuffer(
                observations=observations, actions=random.integers(1, 4, size=steps), infos=infos, **outcomes
            )
        )
    with warnings.catch_warnings(action="ignore"):
        made = minari.create_dataset_from_buffers(
            "lab/maze-v0",
            episodes,
            observation_space=seen,
            action_space=spaces.Discrete(5),
            data_format=storage,
            jpeg_encoding=jpeg,
        )
    return made, episodes
