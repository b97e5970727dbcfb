"""How large the parts of a practice are, so that a slow game or a small budget still gets enough updates."""

from dataclasses import dataclass

import numpy as np

from playprint.support.compiled import thread_count
from playprint.training.budget import Budget
from playprint.training.plan import PracticePlan

LEAST_UPDATES, MOST_HASTE = 200, 2
STEPS_PER_UPDATE_RANGE = (1024, 16_384)
LEAST_TICKS = 24  # of one episode in one update
EPISODES_PER_SLOT = 8
SLOT_RANGE = (16, 256)
MOST_SLOTS_WITH_FRAMES = 32
STEPS_TO_LEARN_FROM = 800_000  # fewer than this are each learned from again,
MOST_EPOCHS = 4  # but only so often
TRIAL_SHARE = 0.05  # of the budget, for each of the two trials
TRIAL_ROUND_RANGE = (8, 128)


@dataclass(frozen=True)
class Sizes:
    """They follow from the number of steps that the budget is expected to allow.

    Attributes:
        slots: Episodes under way at once, in all the arenas together.
        ticks: Decisions in each slot between two updates.
        epochs: How often each step is learned from.
        learning_rate_factor: 1 / sqrt(steps), relative to STEPS_TO_LEARN_FROM, and at most 1. At the rate that a short
            practice needs, noise stalls a long one, whose multipliers then wind up at the cost of the clones' manner.
        trial_rounds: In one batch of a trial.
        haste: How many updates each must stand for, where the budget has no room for LEAST_UPDATES.
    """

    slots: int
    ticks: int
    epochs: int
    learning_rate_factor: float
    trial_rounds: int
    haste: float

    @classmethod
    def of(cls, plan: PracticePlan, budget: Budget, has_frames: bool) -> "Sizes":
        steps = min(budget.most_steps, budget.most_seconds * thread_count() / plan.seconds_per_step)
        steps_per_update = np.clip(steps / LEAST_UPDATES, *STEPS_PER_UPDATE_RANGE)
        slots = min(steps / plan.episode_steps / EPISODES_PER_SLOT, steps_per_update / LEAST_TICKS)
        slots = min(np.clip(slots, *SLOT_RANGE), MOST_SLOTS_WITH_FRAMES if has_frames else np.inf)
        trial_rounds = TRIAL_SHARE * steps / plan.episode_steps / plan.simulator.seats
        return cls(
            slots=int(slots),
            ticks=round(steps_per_update / slots),
            epochs=int(np.clip(STEPS_TO_LEARN_FROM / steps, 1, MOST_EPOCHS)),
            learning_rate_factor=min(1.0, (STEPS_TO_LEARN_FROM / steps) ** 0.5),
            trial_rounds=int(np.clip(trial_rounds, *TRIAL_ROUND_RANGE)),
            haste=float(np.clip(LEAST_UPDATES * steps_per_update / steps, 1, MOST_HASTE)),
        )
