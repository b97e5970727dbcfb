"""One console, seen as Dopamine's agents see it: 84 x 84 grey, every fourth frame, with sticky actions."""

from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from playprint.support.arrays import Array, Floats
from playprint.support.errors import PlayprintError, suggestion
from playprint.support.extras import extra

SIDE, FRAME_SKIP, STICKINESS = 84, 4, 0.25
STEP_SECONDS = FRAME_SKIP / 60
LONGEST_EPISODE = 100_000  # frames


def rom_named(title: str) -> str:
    """Take `MsPacman`, `ms_pacman` and `ms. pac-man` alike."""
    extra("ale_py", "atari")
    roms = {rom.replace("_", ""): str(rom) for rom in import_module("ale_py.roms").get_all_rom_ids()}
    wanted = "".join(filter(str.isalnum, title.casefold()))
    if wanted not in roms:
        raise PlayprintError(
            f"There is no Atari game named {title!r}. Name one, as in atari:Pong.{suggestion(wanted, roms)}"
        )
    return roms[wanted]


class Emulator:
    def __init__(self, rom: str, seed: int) -> None:
        ale_py = extra("ale_py", "atari")
        ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)
        path = import_module("ale_py.roms").get_rom_path(rom)
        # The emulator ends the whole process on a game that it cannot run.
        if ale_py.ALEInterface.isSupportedROM(path) is None:
            raise PlayprintError(f"The emulator cannot run {rom} for one player. Choose another game.")
        self.ale: Any = ale_py.ALEInterface()
        self.ale.setInt("random_seed", seed % 2**31)
        self.ale.setInt("max_num_frames_per_episode", LONGEST_EPISODE)
        self.ale.setFloat("repeat_action_probability", STICKINESS)
        self.ale.loadROM(path)
        self.actions = self.ale.getMinimalActionSet()
        self.screens = np.zeros((2, *self.ale.getScreenDims()), np.uint8)

    def reset(self) -> None:
        self.ale.reset_game()
        self.screens[:] = self.ale.getScreenGrayscale()

    def step(self, action: int) -> tuple[float, bool, bool]:
        """Return the reward, and whether the game is over or was cut short."""
        reward = 0
        for frame in range(-FRAME_SKIP, 0):
            reward += self.ale.act(self.actions[action])
            if frame >= -len(self.screens):
                self.ale.getScreenGrayscale(self.screens[frame])
        return reward, self.ale.game_over(with_truncation=False), self.ale.game_truncated()

    def ram(self) -> Array:
        return np.asarray(self.ale.getRAM())

    def frame(self) -> Array:
        """Some games draw a thing only on every other frame, so the brighter of the last two counts."""
        screen = np.maximum(*self.screens).astype(np.float32)
        rows, columns = map(_area_weights, screen.shape)
        # The weights are whole numbers, so the sums are exact on any processor.
        return np.asarray(np.rint(rows @ screen @ columns.T / screen.size), np.uint8)[..., None]


@cache
def _area_weights(size: int) -> Floats:
    """How many 84ths of each old pixel lie in each new one, as in OpenCV's INTER_AREA."""
    return np.asarray(
        np.eye(size, dtype=np.float32).repeat(SIDE, axis=0).reshape(SIDE, size, size).sum(axis=1)
    )
