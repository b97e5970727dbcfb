"""States that need no learning: equal observations are one state."""

import msgspec
import numpy as np
import pyarrow as pa

from playprint.features.actions import ActionCoder
from playprint.recordings.batch import Batch
from playprint.recordings.frames import STACK
from playprint.recordings.values import content_hashes, joined
from playprint.support.arrays import Array, Hashes

DOWNSAMPLED_SIDE = 8
SHADES = 16


class ExactStates(msgspec.Struct, frozen=True):
    """A hash of the named observations, so that separate files and runs agree. With none, one state.

    Frames count in stacks, as in the paper's Pixel, and `downsampled` ones as in its LRD.
    """

    fields: tuple[str, ...]
    actions: ActionCoder
    history: int
    downsampled: bool = False

    @property
    def number_fields(self) -> tuple[str, ...]:
        return ()

    def encode(self, batch: Batch) -> Hashes:
        """Return shape (steps, 1)."""
        parts = []
        for name in self.fields:
            if not batch.fields[name].shape:
                parts.append(batch.hashes(name))
            else:
                frames = _downsampled(batch.frames(name)) if self.downsampled else batch.hashes(name)
                parts += list(frames[batch.stacks(STACK).T])
        return with_history(batch, joined(parts, len(batch)), self.actions, self.history)[:, None]


def with_history(batch: Batch, now: Hashes, actions: ActionCoder, history: int) -> Hashes:
    """Return states that also hold that many earlier steps' states and actions."""
    if not history:
        return now
    # No value of an axis comes twice, so the past keeps only which third of its range it was in.
    thirds = np.minimum(actions.axis_ranks(batch) * 3, 2).astype(np.uint64)
    step = joined([now, actions.choices(batch), *thirds.T], len(batch))
    return joined([now, *(batch.earlier(step, lag, 0) for lag in range(1, history + 1))], len(batch))


def _downsampled(frames: Array) -> Hashes:
    """Bilinear, as the authors' OpenCV does it: each new pixel comes from the four old ones around its centre."""
    for axis in 1, 2:
        side = frames.shape[axis]
        centres = np.clip((np.arange(DOWNSAMPLED_SIDE) + 0.5) * side / DOWNSAMPLED_SIDE - 0.5, 0, side - 1)
        before, after = (frames.take(pick(centres).astype(int), axis) for pick in (np.floor, np.ceil))
        share = (centres % 1).reshape(-1, *[1] * (3 - axis))
        frames = (1 - share) * before + share * after
    shades = np.rint(frames).astype(np.uint8) // (256 // SHADES)
    return content_hashes(pa.array([frame.tobytes() for frame in shades], pa.large_binary()))
