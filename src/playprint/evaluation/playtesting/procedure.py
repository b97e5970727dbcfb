"""How clones meet levels that are new to them. The forecast and its check follow the same procedure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from playprint.clones import training
from playprint.clones.collection import Clones
from playprint.evaluation.playtesting.episodes import Episode, PlayedRounds, play_rounds
from playprint.games.rounds import Round
from playprint.games.simulator import Simulator
from playprint.recordings.recording import Recording
from playprint.recordings.stretches import Stretches
from playprint.support import progress
from playprint.training.budget import Budget
from playprint.training.new_levels import line_ups, practise_on_new_levels
from playprint.training.plan import PracticePlan

UNNAMED_LEVEL = "the game"
MOST_FOLDS = 5
STEPS_PER_LEVEL, STEPS_FOR_ALL_LEVELS = 100_000, 1_000_000
REPEAT_RANGE = (2, 200)  # of each line-up on each level
KNOWN_ROUND_RANGE = (16, 1000)


class Meeting(NamedTuple):
    """Clones that learned from the `known` play, their play on new levels, and some of theirs on the known ones."""

    clones: Clones
    known: Recording
    played: PlayedRounds
    on_known_levels: list[Episode]


@dataclass(frozen=True)
class Procedure:
    """`minutes` and `steps` are the budget of all the practice, which the forecast and each fold share equally.

    Attributes:
        has_build: Whether the simulator also has a changed build, whose levels are named by `in_changed_build`.
        repeats: How often each line-up of players plays each level. By default that follows from their length.
    """

    people: Recording
    simulator: Simulator
    has_build: bool
    minutes: float | None
    steps: int | None
    repeats: int | None
    seed: int

    @cached_property
    def plan(self) -> PracticePlan:
        return PracticePlan.of(self.people, self.simulator)

    @cached_property
    def folds(self) -> list[tuple[str, ...]]:
        """The known levels that are held out together. There are none with only one."""
        levels = self.people.episodes.levels if self.simulator.has_levels else ()
        count = min(len(levels), MOST_FOLDS) if len(levels) > 1 else 0
        return [tuple(levels[fold::count]) for fold in range(count)]

    def meet(self, clones: Clones, levels: Sequence[str | None]) -> Meeting:
        return self._meet(clones, self.people, self.plan, levels)

    def held_out(self) -> Iterator[Meeting]:
        """For each fold, make clones anew without its levels, and let them meet those."""
        episodes = self.people.episodes
        for number, fold in enumerate(self.folds, 1):
            progress.remark(f"Checking the forecast on known levels: {number} of {len(self.folds)}.")
            is_kept = ~np.isin(episodes.levels, fold)[episodes.level]
            rest = Stretches.whole(episodes, is_kept).of(self.people)
            clones = training.learn(rest, "styled", None, self.seed)
            yield self._meet(clones, rest, PracticePlan.of(rest, self.simulator), fold)

    def rounds(
        self, plan: PracticePlan, levels: Sequence[str | None], repeats: int | None = None
    ) -> list[Round]:
        seatings, random = line_ups(plan), np.random.default_rng(self.seed)
        steps = min(STEPS_PER_LEVEL, STEPS_FOR_ALL_LEVELS / len(levels))
        usual = np.clip(steps / plan.episode_steps / sum(map(len, seatings)), *REPEAT_RANGE)
        repeats = repeats or self.repeats or int(usual)
        return [
            seated
            for level in levels
            for seated in plan.schedule.seated([Round(level, seats) for seats in seatings] * repeats, random)
        ]

    def notes(self) -> Iterator[str]:
        yield from self.people.notes
        yield from self.plan.notes

    @property
    def _practises(self) -> bool:
        return 0 not in (self.minutes, self.steps)

    def _meet(
        self, clones: Clones, known: Recording, plan: PracticePlan, levels: Sequence[str | None]
    ) -> Meeting:
        new = [level for level in levels if level not in plan.schedule.levels]
        if self._practises and new:
            shares = 1 + len(self.folds)
            budget = Budget(
                self.minutes and self.minutes / shares, self.steps and max(self.steps // shares, 1)
            )
            clones = practise_on_new_levels(clones, known, plan, new, budget, self.seed)
        played = play_rounds(clones, self.simulator, self.rounds(plan, levels), self.seed)
        if not self.folds:
            return Meeting(clones, known, played, [])
        count = int(np.clip(STEPS_PER_LEVEL / plan.episode_steps / plan.simulator.seats, *KNOWN_ROUND_RANGE))
        rounds = next(plan.trial_batches(count, np.random.default_rng(self.seed)))
        rounds.sort(key=lambda one: one.level or "")
        return Meeting(clones, known, played, play_rounds(clones, self.simulator, rounds, self.seed).episodes)
