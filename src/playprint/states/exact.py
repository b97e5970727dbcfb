"""States that need no learning: equal observations are one state."""

import msgspec
import numpy as np

from playprint.features.actions import ActionCoder
from playprint.recordings.batch import Batch
from playprint.recordings.values import joined
from playprint.support.arrays import Hashes


class ExactStates(msgspec.Struct, frozen=True, tag="exact"):
    """A hash of the named observations, so that separate files and runs agree. With none, one state.

    With `history`, the state also holds that many earlier steps' observations and actions.
    """

    fields: tuple[str, ...]
    actions: ActionCoder
    history: int

    @property
    def number_fields(self) -> tuple[str, ...]:
        return ()

    def encode(self, batch: Batch) -> Hashes:
        """Return shape (steps, 1)."""
        now = joined(map(batch.hashes, self.fields), len(batch))
        if not self.history:
            return now[:, None]
        # No value of an axis comes twice, so the past keeps only which third of its range it was in.
        thirds = np.minimum(self.actions.axis_ranks(batch) * 3, 2).astype(np.uint64)
        step = joined([now, self.actions.choices(batch), *thirds.T], len(batch))
        past = (batch.earlier(step, lag, 0) for lag in range(1, self.history + 1))
        return joined([now, *past], len(batch))[:, None]
