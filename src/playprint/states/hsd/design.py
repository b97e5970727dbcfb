"""The shape of a network, and how long and where to train it."""

import re
from pathlib import Path

import msgspec

from playprint.support.errors import PlayprintError, require_at_least

BLOCK = 4  # the first convolution's stride
LONGEST_SIDE = 128
USUAL_CODE_SPACE = "2^20"
MOST_LEVELS, MOST_CODES, MOST_CELLS = 8, 1024, 500


class Level(msgspec.Struct, frozen=True):
    """`cells` cells, each holding one of `codes` codes: the paper's B and K."""

    codes: int
    cells: int


class Design(msgspec.Struct, frozen=True):
    inputs: tuple[int, ...]  # height, width and channels of a frame once shrunk; or the length of a vector
    levels: tuple[Level, ...]  # above the base, from the bottom up
    choices: int  # of the discrete policy head, or 0
    axes: int

    @property
    def sees_frames(self) -> bool:
        return len(self.inputs) == 3


class Training(msgspec.Struct, frozen=True):
    """Training ends with whichever budget runs out first. With neither, it takes the usual number of steps."""

    steps: int | None = None
    minutes: float | None = None
    device: str = "auto"
    checkpoint: Path | None = None

    def __post_init__(self) -> None:
        require_at_least("train-steps", self.steps, 1)
        if self.minutes is not None and not 0 < self.minutes < float("inf"):
            raise PlayprintError(f"--train-minutes cannot be {self.minutes}. Give more than 0.")
        if not re.fullmatch(r"auto|cpu|mps|cuda(:[1-9]?[0-9])?", self.device):
            raise PlayprintError(
                f"--device cannot be {self.device!r}. Choose from auto, cpu, cuda, cuda:N, mps."
            )


def parse_code_space(text: str) -> tuple[Level, ...]:
    found = [
        re.fullmatch(r"\s*([0-9]{1,6})\s*(?:\^|\*\*)\s*([0-9]{1,6})\s*", part)
        for part in str(text).split(",")
    ]
    levels = tuple(Level(int(match[1]), int(match[2])) for match in found if match)
    fits = all(2 <= level.codes <= MOST_CODES and 1 <= level.cells <= MOST_CELLS for level in levels)
    if not (fits and len(found) == len(levels) <= MOST_LEVELS):
        raise PlayprintError(
            f"--code-space cannot be {text!r}. Give K^B for each of up to {MOST_LEVELS} levels, like 2^20 or "
            f"4^32,2^16, with K from 2 to {MOST_CODES} and B from 1 to {MOST_CELLS}."
        )
    return levels


def shrunk_shape(shape: tuple[int, int, int]) -> tuple[int, int, int]:
    """Return the shape at which the network sees such frames: not too large, and in whole blocks."""
    scale = min(1, LONGEST_SIDE / max(shape[:2]))
    height, width = (max(1, round(side * scale / BLOCK)) * BLOCK for side in shape[:2])
    return height, width, shape[2]
