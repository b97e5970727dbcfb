"""Whatever can take a seat in a game: a script, a clone, or a person at a keyboard."""

from collections.abc import Mapping
from typing import Protocol

from playprint.support.arrays import Array

# Named as in a recording (`obs_speed`, `act_steer`), with a row for each match being played.
Columns = Mapping[str, Array]


class Player(Protocol):
    """Takes and returns the columns of a recording, each an array with a row for each game being played."""

    def reset(self, seed: int) -> None:
        """Forget the past, before an episode."""

    def act(self, observations: Columns, masks: Columns | None = None) -> Columns:
        """Return the actions chosen on seeing these observations."""
