"""Frames cut into blocks of 4 x 4 pixels, the form in which the network reads and redraws them.

The paper's first layer is an 8 x 8 convolution of stride 4. On blocks, that is a 2 x 2 convolution of stride 1
over many channels: the same sums, in a shape that processors run several times faster.
"""

import numpy as np
import torch
from torch.nn import functional

from playprint.states.hsd.design import BLOCK
from playprint.support.arrays import Array
from playprint.support.compiled import kernel

_MARGIN = BLOCK // 2  # the convolution's "same" padding


def block_shape(shape: tuple[int, ...]) -> tuple[int, int, int]:
    height, width, channels = shape
    return height // BLOCK + 1, width // BLOCK + 1, BLOCK * BLOCK * channels


def as_blocks(frames: Array, shape: tuple[int, ...]) -> Array:
    """Return bytes of shape (steps, *block_shape), shrinking the frames to `shape` first."""
    height, width, channels = shape
    if frames.shape[1:3] != (height, width):
        planes = torch.from_numpy(frames.copy()).permute(0, 3, 1, 2)
        frames = (
            functional.interpolate(planes, (height, width), mode="bilinear", antialias=True)
            .permute(0, 2, 3, 1)
            .numpy()
        )
    blocks = np.zeros((len(frames), *block_shape(shape)), dtype=np.uint8)
    # Margins and blocks are whole pairs of pixels, so bytes can move two at a time.
    pairs = np.ascontiguousarray(frames).reshape(len(frames), height, -1).view(np.uint16)
    _cut_up(pairs, blocks.view(np.uint16), channels)
    return blocks


@kernel
def _cut_up(frames: Array, blocks: Array, channels: int) -> None:
    strip = 2 * channels
    for step in range(len(frames)):
        for line in range(frames.shape[1]):
            row, start = (line + _MARGIN) // BLOCK, (line + _MARGIN) % BLOCK * strip
            column, place = 0, channels
            for pair in range(frames.shape[2]):
                blocks[step, row, np.uint64(column), np.uint64(start + place)] = frames[step, line, pair]
                place += 1
                if place == strip:
                    column, place = column + 1, 0
