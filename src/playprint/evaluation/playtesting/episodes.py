"""Letting many clones play whole rounds, and keeping only how each episode went.

The rounds are cut into tasks that depend on nothing but the rounds, so any number of workers gives the same result.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from playprint.clones.collection import Clones
from playprint.evaluation.playtesting.cast import Cast, SeatedCast, rows_of
from playprint.features.positions import position_pairs
from playprint.games.rounds import Round, RunningRound
from playprint.games.simulator import Simulator
from playprint.recordings.player import Columns
from playprint.recordings.values import content_hashes
from playprint.support import workers
from playprint.support.arrays import Flags, Floats, Ints

ROUNDS_PER_TASK = 48
STALL_STEPS = 40
CHECKED_TICKS = 8  # one in so many is checked for unfamiliar observations
RANGE_MARGIN = 0.25  # of the known range, on each side


class Episode(NamedTuple):
    """A place is NaN in a game with no positions. `stall_step` is -1 if it never stalled."""

    player: str
    level: str | None
    reward: float
    steps: int
    success: bool | None
    terminated: bool
    last_reward: float
    end: Floats
    stall_step: int
    stall: Floats


@dataclass(frozen=True)
class PlayedRounds:
    """`unfamiliar` counts steps by level and by the observation, or by "" for any. `checked` counts them by level."""

    episodes: list[Episode]
    unfamiliar: Counter[tuple[str | None, str]]
    checked: Counter[str | None]

    @classmethod
    def join(cls, parts: Sequence["PlayedRounds"]) -> "PlayedRounds":
        return cls(
            [episode for part in parts for episode in part.episodes],
            sum((part.unfamiliar for part in parts), Counter()),
            sum((part.checked for part in parts), Counter()),
        )


def position_fields(clones: Clones) -> tuple[str, str] | None:
    names = [field.name for field in clones.pipeline.observation_encoder.numeric_fields]
    return next(((names[x], names[y]) for x, y in position_pairs(names)), None)


def play_rounds(
    casts: Sequence[Cast], simulator: Simulator, rounds: Sequence[Round], seed: int
) -> list[PlayedRounds]:
    """Let each cast play the same rounds, with the same seeds."""
    by_level: dict[str | None, list[Round]] = {}
    for plan in rounds:
        by_level.setdefault(plan.level, []).append(plan)
    tasks = [
        (cast.on(level), own[start : start + ROUNDS_PER_TASK], [seed, start])
        for cast in casts
        for level, own in by_level.items()
        for start in range(0, len(own), ROUNDS_PER_TASK)
    ]
    parts = list(workers.each_in_processes("Playing", partial(_play_task, simulator), tasks))
    each = len(tasks) // len(casts)
    return [PlayedRounds.join(parts[number * each : (number + 1) * each]) for number in range(len(casts))]


def _play_task(simulator: Simulator, task: tuple[Cast, list[Round], list[int]]) -> PlayedRounds:
    cast, plans, seed = task
    clones = cast.clones
    random, seats, level = np.random.default_rng(seed), simulator.seats, plans[0].level
    names = [
        plan.seats[seat].player if seat in plan.seats else None for plan in plans for seat in range(seats)
    ]
    seated, watch = SeatedCast(cast, level, names), _Watch(clones, len(names))
    success: list[bool | None] = [None] * len(names)
    terminated, last_reward = [False] * len(names), [0.0] * len(names)
    with ExitStack() as cleanup:
        copies = [cleanup.enter_context(closing(simulator.copy(level))) for _ in plans]
        tables = [
            RunningRound(copy, plan, int(random.integers(2**31)))
            for copy, plan in zip(copies, plans, strict=True)
        ]
        while askers := [(table, one) for table, running in enumerate(tables) for one in running.requests]:
            requests = [one for _, one in askers]
            slots = np.array([table * seats + one.seat for table, one in askers])
            observed = simulator.observe(requests, [copies[table] for table, _ in askers])
            masks = simulator.columns.masks(
                [one.observation for one in requests], [one.info for one in requests]
            )
            watch.see(slots, observed, np.array([tables[table].is_open[one.seat] for table, one in askers]))
            chosen = clones.pipeline.action_encoder.by_name(seated.act(slots, observed, masks, random))
            actions = iter(simulator.columns.environment_actions(simulator.columns.as_numbers(chosen)))
            for table in dict.fromkeys(table for table, _ in askers):
                for feedback in tables[table].step(
                    {one.seat: next(actions) for one in tables[table].requests}
                ):
                    slot = table * seats + feedback.seat
                    terminated[slot] |= feedback.terminated
                    last_reward[slot] = feedback.reward
                    if feedback.success is not None:
                        success[slot] = bool(success[slot]) or feedback.success
    episodes = [
        Episode(
            one.player,
            level,
            running.returns[seat],
            running.steps[seat],
            success[slot := table * seats + seat],
            terminated[slot],
            last_reward[slot],
            watch.place[slot],
            int(watch.stall_step[slot]),
            watch.stall[slot],
        )
        for table, running in enumerate(tables)
        for seat, one in running.plan.seats.items()
        if one.steps
    ]
    unfamiliar = Counter({(level, name): count for name, count in watch.unfamiliar.items()})
    return PlayedRounds(episodes, unfamiliar, Counter({level: watch.checked}))


class _Watch:
    """Where each slot's clone is, where it first stalled, and how much of what it sees is unfamiliar.

    A clone stalls when its position or, with none, all its numeric observations stay the same for `STALL_STEPS`.
    """

    def __init__(self, clones: Clones, slots: int) -> None:
        self.domain, self.position = clones.domain, position_fields(clones)
        numeric = [field.name for field in clones.pipeline.observation_encoder.numeric_fields]
        self.watched = list(self.position or numeric)
        self.last = np.full((slots, len(self.watched)), np.nan)
        self.place, self.stall = np.full((2, slots, 2), np.nan)
        self.steps, self.still_for = np.zeros((2, slots), np.int64)
        self.stall_step = np.full(slots, -1)
        self.unfamiliar: Counter[str] = Counter()
        self.checked, self.ticks = 0, 0

    def see(self, slots: Ints, observed: Columns, is_open: Flags) -> None:
        slots, observed = slots[is_open], rows_of(observed, is_open)
        if self.watched:
            now = np.column_stack([observed[name] for name in self.watched]).astype(float)
            self.still_for[slots] = np.where(
                (now == self.last[slots]).all(axis=1), self.still_for[slots] + 1, 0
            )
            self.last[slots] = now
            if self.position:
                self.place[slots] = now
        stalled = slots[(self.still_for[slots] == STALL_STEPS) & (self.stall_step[slots] < 0)]
        self.stall_step[stalled], self.stall[stalled] = self.steps[stalled] - STALL_STEPS, self.place[stalled]
        self.steps[slots] += 1
        if self.ticks % CHECKED_TICKS == 0 and len(slots):
            self._check(observed, len(slots))
        self.ticks += 1

    def _check(self, observed: Columns, steps: int) -> None:
        odd = {}
        for known in self.domain.numbers:
            if known.field in observed and known.high > known.low:
                margin, values = RANGE_MARGIN * (known.high - known.low), observed[known.field].astype(float)
                odd[known.field] = (values < known.low - margin) | (values > known.high + margin)
        for labels in self.domain.labels:
            if labels.field in observed and labels.unlisted < RANGE_MARGIN:
                hashes = content_hashes(pa.array(observed[labels.field].tolist(), from_pandas=True))
                odd[labels.field] = ~np.isin(hashes, labels.values)
        odd[""] = np.any([np.zeros(steps, bool), *odd.values()], axis=0)
        self.unfamiliar.update({name: int(flags.sum()) for name, flags in odd.items()})
        self.checked += steps
