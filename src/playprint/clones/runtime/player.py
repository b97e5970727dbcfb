"""The public face of a clone in play."""

from playprint.clones.runtime.policy import ClonePolicy
from playprint.clones.runtime.runner import PolicyRunner
from playprint.clones.runtime.tuning import Tuning
from playprint.recordings.player import Columns
from playprint.support.arrays import Array


class Clone:
    """Plays like one player. Its public members are `reset` and `act`."""

    def __init__(self, policy: ClonePolicy, tuning: Tuning) -> None:
        self._runner = PolicyRunner(policy, tuning)

    def reset(self, seed: int) -> None:
        """Forget the past, before an episode. The same seed gives the same choices."""
        self._runner.reset(seed)

    def act(self, observations: Columns, masks: Columns | None = None) -> dict[str, Array]:
        """Return the `act_*` columns chosen on seeing these `obs_*` and `mask_*` columns.

        Each has a row for each game being played. Keep to the same games and columns until the next `reset`.
        """
        return self._runner.act(observations, masks)
