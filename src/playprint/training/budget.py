"""How much practice is allowed, and how much has been had."""

import math
import time

from playprint.support.errors import PlayprintError, require_at_least

USUAL_MINUTES = 5


class Budget:
    """With both minutes and steps, the first to run out ends it.

    Attributes:
        steps: Decisions that have been learned from.
        reserved_seconds: Kept back for the last trial.
    """

    def __init__(self, minutes: float | None, steps: int | None) -> None:
        if minutes is not None and not 0 < minutes < math.inf:
            raise PlayprintError(f"--practice-minutes cannot be {minutes}. Give more than 0.")
        require_at_least("practice-steps", steps, 1)
        self.most_steps = steps or math.inf
        self.most_seconds = 60 * (minutes or (math.inf if steps else USUAL_MINUTES))
        self.reserved_seconds = 0.0
        self.start(0, 0)

    def start(self, steps: int, seconds: float) -> None:
        """Start the clock, with so much spent already."""
        self.steps = steps
        self._started = time.monotonic() - seconds

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    @property
    def share_done(self) -> float:
        of_time = (self.seconds + self.reserved_seconds) / self.most_seconds
        return min(max(self.steps / self.most_steps, of_time), 1)
