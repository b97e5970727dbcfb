"""Screen frames as a network's input: the downsampled frame, and its difference from the previous one."""

import math
from dataclasses import dataclass

import numpy as np

from playprint.recordings.frames import Shape
from playprint.support.arrays import Array, Floats

SIDE_MULTIPLE = 16  # the sides of a downsampled frame are padded to a multiple of this
_MIN_STD = 4  # in levels of 255


@dataclass(frozen=True)
class FrameEncoder:
    """Makes *frame pairs*, which are compact enough to keep, and from those the *images* that a network takes.

    Both have the shape (steps, *image_shape). A frame pair is bytes: the downsampled frame, with the previous
    one in grey as one more channel.
    """

    column: str
    shape: Shape  # of a recorded frame: (height, width, channels)
    factor: int  # the side of the squares of pixels that are averaged
    mean_frame: Floats  # downsampled
    std: float  # of all the pixels about `mean_frame`

    @classmethod
    def fit(cls, column: str, frames: Array, longest_side: int) -> "FrameEncoder":
        height, width, channels = frames.shape[1:]
        factor = math.ceil(max(height, width) / longest_side)
        small = _downsampled(frames, factor)
        mean_frame = small.mean(axis=0, dtype=np.float32)
        std = max(float((small - mean_frame).std()), _MIN_STD)
        return cls(column, (height, width, channels), factor, mean_frame, std)

    @property
    def image_shape(self) -> Shape:
        height, width, channels = self.mean_frame.shape
        return height, width, channels + 1

    def downsample(self, frames: Array) -> Array:
        return _downsampled(frames, self.factor)

    @staticmethod
    def frame_pairs(current: Array, previous: Array) -> Array:
        """Both have been downsampled."""
        return np.concatenate([current, _grey(previous).astype(np.uint8)], axis=-1)

    def images(self, frame_pairs: Array) -> Floats:
        """Return the channels of (frame - mean_frame) / std, and then (grey - previous grey) / std."""
        current = frame_pairs[..., :-1].astype(np.float32)
        motion = _grey(current) - frame_pairs[..., -1:]
        return np.asarray(np.concatenate([current - self.mean_frame, motion], axis=-1) / self.std)


def _grey(frames: Array) -> Floats:
    channels = frames.shape[-1]
    return np.asarray(np.floor((frames @ np.ones((channels, 1), np.float32) + 0.5) / channels))


def _downsampled(frames: Array, factor: int) -> Array:
    """Average squares of pixels, after padding the frames with black."""
    margins = [(0, -side % (factor * SIDE_MULTIPLE)) for side in frames.shape[1:3]]
    padded = np.pad(frames, [(0, 0), *margins, (0, 0)])
    rows = np.add.reduce([padded[:, start::factor] for start in range(factor)], dtype=np.uint32)
    sums = np.add.reduce([rows[:, :, start::factor] for start in range(factor)])
    return np.asarray(sums // factor**2, dtype=np.uint8)
