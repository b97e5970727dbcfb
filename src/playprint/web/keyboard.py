"""A person at a keyboard or a gamepad, as a player."""

import numpy as np

from playprint.protocols.picaboo import CHOICES
from playprint.recordings.player import Columns

RIGHT, LEFT, UP, DOWN, FLASH, TAUNT = (1 << bit for bit in range(6))
ALL_KEYS = 2**6 - 1


class Keyboard:
    def __init__(self) -> None:
        self.reset(0)

    def reset(self, seed: int) -> None:
        self.held = self.tapped = 0

    def set_keys(self, held: int) -> None:
        """A key counts on the next tick even if it is let go before then."""
        self.tapped |= held & ~self.held
        self.held = held

    def act(self, observations: Columns, masks: Columns | None = None) -> Columns:
        keys = self.held | self.tapped
        chosen = [
            self._direction(RIGHT, LEFT),
            self._direction(UP, DOWN),
            bool(keys & FLASH),
            bool(keys & TAUNT),
        ]
        self.tapped = 0
        return dict(zip(CHOICES, np.array(chosen)[:, None], strict=True))

    def _direction(self, first: int, second: int) -> int:
        """Opposite keys cancel, but a fresh press beats a held one."""
        keys = self.tapped if self.tapped & (first | second) else self.held
        return (bool(keys & first) - bool(keys & second)) % 3
