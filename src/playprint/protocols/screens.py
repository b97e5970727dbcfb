"""Which of Gymnasium's spaces are pictures, and how their axes are laid out."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from playprint.recordings.frames import Shape
from playprint.support.arrays import Array

LEAST_SIDE = 16
_CHANNELS = (1, 3, 4)


@dataclass(frozen=True)
class Screen:
    """`stacked` counts the frames in one observation, which come oldest first, as from `FrameStackObservation`."""

    frame_shape: Shape
    stacked: int = 1
    has_channels_first: bool = False

    @classmethod
    def of(cls, space: spaces.Space[Any]) -> "Screen | None":
        if space.dtype != np.uint8 or not space.shape:
            return None
        match space.shape:
            case (height, width) if min(height, width) >= LEAST_SIDE:
                return cls((height, width, 1))
            case (height, width, channels) if min(height, width) >= LEAST_SIDE and channels in _CHANNELS:
                return cls((height, width, channels))
        # A board's planes have such shapes too, but not the range of pixels.
        if not (isinstance(space, spaces.Box) and space.high.flat[0] == 255):
            return None
        match space.shape:
            case (3, height, width) if min(height, width) >= LEAST_SIDE:
                return cls((height, width, 3), has_channels_first=True)
            case (stacked, height, width) if min(height, width) >= LEAST_SIDE and stacked <= LEAST_SIDE:
                return cls((height, width, 1), stacked)
            case (stacked, height, width, channels) if (
                min(height, width) >= LEAST_SIDE and channels in _CHANNELS
            ):
                return cls((height, width, channels), stacked)
            case (stacked, channels, height, width) if (
                min(height, width) >= LEAST_SIDE and channels in _CHANNELS
            ):
                return cls((height, width, channels), stacked, has_channels_first=True)
        return None

    def frames(self, observations: Array) -> Array:
        """Return the latest frame of each observation, shape (steps, height, width, channels).

        The earlier ones belong to earlier steps, and whatever needs a stack makes it again.
        """
        height, width, channels = self.frame_shape
        steps = len(observations)
        if self.has_channels_first:
            stacks = np.moveaxis(observations.reshape(steps, self.stacked, channels, height, width), 2, 4)
        else:
            stacks = observations.reshape(steps, self.stacked, height, width, channels)
        return stacks[:, -1].astype(np.uint8, order="C")
