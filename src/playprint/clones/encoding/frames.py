"""What a clone sees of a screen: the frame made small, and what has moved since the one before."""

import msgspec
import numpy as np

from playprint.recordings.frames import Shape
from playprint.support.arrays import Array, Floats

TILE = 16  # the sides of a picture are multiples of this
_LEAST_SPREAD = 4  # in levels of 255


class FrameEncoder(msgspec.Struct, frozen=True):
    """A *glimpse* is the shrunken frame as bytes, with the frame before it in grey as one more channel."""

    column: str
    shape: Shape
    shrinkage: int
    backdrop: Floats  # the mean shrunken frame
    spread: float

    @classmethod
    def fit(cls, column: str, frames: Array, longest_side: int) -> "FrameEncoder":
        height, width, channels = frames.shape[1:]
        shrinkage = -(-max(height, width) // longest_side)
        small = _shrunk(frames, shrinkage)
        backdrop = small.mean(axis=0, dtype=np.float32)
        spread = max(float((small - backdrop).std()), _LEAST_SPREAD)
        return cls(column, (height, width, channels), shrinkage, backdrop, spread)

    def shrink(self, frames: Array) -> Array:
        return _shrunk(frames, self.shrinkage)

    @staticmethod
    def glimpses(now: Array, before: Array) -> Array:
        return np.concatenate([now, _grey(before).astype(np.uint8)], axis=-1)

    def pictures(self, glimpses: Array) -> Floats:
        now, before = glimpses[..., :-1].astype(np.float32), glimpses[..., -1:]
        return np.asarray(np.concatenate([now - self.backdrop, _grey(now) - before], axis=-1) / self.spread)


def _grey(frames: Array) -> Floats:
    channels = frames.shape[-1]
    return np.asarray(np.floor((frames @ np.ones((channels, 1), np.float32) + 0.5) / channels))


def _shrunk(frames: Array, factor: int) -> Array:
    """Average squares of pixels, after padding the frames with black to whole tiles."""
    margins = [(0, -side % (factor * TILE)) for side in frames.shape[1:3]]
    padded = np.pad(frames, [(0, 0), *margins, (0, 0)])
    rows = np.add.reduce([padded[:, start::factor] for start in range(factor)], dtype=np.uint32)
    sums = np.add.reduce([rows[:, :, start::factor] for start in range(factor)])
    return np.asarray(sums // factor**2, dtype=np.uint8)
