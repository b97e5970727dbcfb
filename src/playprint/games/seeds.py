"""Independent random seeds from the user's one."""

import zlib

import numpy as np


def derived_seed(seed: int, *purpose: object) -> int:
    """Return a seed for one purpose, such as an episode and a player, independent of those for any other."""
    entropy = [seed, *(zlib.crc32(str(part).encode()) for part in purpose)]
    return int(np.random.SeedSequence(entropy).generate_state(1)[0])
