"""Many copies of a game, played by clones in step with each other. Each worker process has one arena."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from playprint.clones.encoding.pipeline import EncodedSteps, FeaturePipeline
from playprint.clones.weights import CloneWeights
from playprint.games.copies import GameCopy
from playprint.games.rounds import Round, RunningRound
from playprint.games.schedule import Schedule
from playprint.games.simulator import Simulator
from playprint.support.arrays import Array, Flags, Floats, Ints
from playprint.support.errors import PlayprintError
from playprint.training.acting import BatchedClones, Decisions, Steering
from playprint.training.targets import Goals

NO_ROW = -1


@dataclass(frozen=True)
class PracticeSetting:
    """All that an arena needs to know."""

    simulator: Simulator
    schedule: Schedule
    goals: Goals
    pipeline: FeaturePipeline
    players: tuple[str, ...]
    scores_success: bool


@dataclass(frozen=True)
class Experience:
    """Decisions in the order in which they were made, and the episodes that ended meanwhile.

    Attributes:
        following: The row of the episode's next decision, or NO_ROW.
        is_complete: False for a decision whose sequel is still to come. It serves only to estimate a value.
        terminated: Whether the game's rules ended the episode there.
    """

    steps: EncodedSteps
    log_probability: Floats
    raw: Floats
    goal: Ints
    reward: Floats
    following: Ints
    is_complete: Flags
    terminated: Flags
    episode_goal: Ints
    episode_return: Floats

    @classmethod
    def join(cls, parts: Sequence["Experience"]) -> "Experience":
        starts = np.cumsum([0, *(len(part.goal) for part in parts)])
        parts = [
            replace(part, following=np.where(part.following == NO_ROW, NO_ROW, part.following + start))
            for part, start in zip(parts, starts, strict=False)
        ]
        arrays = (
            np.concatenate([getattr(part, name) for part in parts]) for name in list(vars(parts[0]))[1:]
        )
        return cls(EncodedSteps.join([part.steps for part in parts]), *arrays)


@dataclass(frozen=True)
class Trial:
    """Whole episodes, played to judge clones and not to learn from.

    Attributes:
        feature_sums: Each player's sum of the features, shape (players, features).
        steps: How many each player played.
    """

    episode_goal: Ints
    episode_return: Floats
    feature_sums: Floats
    steps: Ints

    def __add__(self, other: "Trial") -> "Trial":
        return Trial(
            np.append(self.episode_goal, other.episode_goal),
            np.append(self.episode_return, other.episode_return),
            self.feature_sums + other.feature_sums,
            self.steps + other.steps,
        )

    def with_episodes(self, episodes: Sequence[tuple[int, float]]) -> "Trial":
        """Add those of these goals and returns whose goal was played in the trial."""
        goal, returns = _as_arrays(episodes)
        is_tried = np.isin(goal, self.episode_goal)
        return self + Trial(goal[is_tried], returns[is_tried], 0 * self.feature_sums, 0 * self.steps)


class Arena:
    def __init__(self, setting: PracticeSetting, tables: int, seed: Sequence[int]) -> None:
        self.setting = setting
        self.table_count = tables
        self.random = np.random.default_rng(seed)
        self.copies = _CopyPool(setting.simulator, most_idle=tables)
        self.practice: _Tables | None = None
        self.priorities: Floats = np.ones(len(setting.goals))

    def practise(
        self, weights: CloneWeights, priorities: Floats, ticks: int, steering: Steering | None = None
    ) -> Experience:
        """Go on with the episodes under way. On each tick, every seat whose turn it is decides once."""
        self.priorities = priorities
        if self.practice is None:
            self.practice = _Tables(self.setting, self.copies, self.table_count, self._rounds(), self.random)
            # Rounds of one length would otherwise all be at one stage, and all end at once.
            self.practice.shortens_first_rounds = True
        self.practice.clones.use(weights, steering)
        log = _ExperienceLog(self.practice.slots)
        for _ in range(ticks):
            self.practice.tick(log)
        return log.experience()

    def _rounds(self) -> Iterator[Round]:
        index = self.setting.goals.index
        for one_pass in self.setting.schedule.passes(self.random):
            for plan in one_pass:
                goals = [index[seat.player, plan.level] for seat in plan.seats.values() if seat.steps]
                if self.random.random() < self.priorities[goals].max():
                    yield plan

    def try_out(self, weights: CloneWeights, rounds: Sequence[Round], seed: Sequence[int]) -> Trial:
        """If `weights` has a second row for each player, they play by that where they only fill a seat."""
        setting = self.setting
        tables = _Tables(setting, self.copies, self.table_count, iter(rounds), np.random.default_rng(seed))
        tables.clones.use(weights)
        tables.first_filler = weights.size_of("style", axis=0) - len(setting.players)
        sums = np.zeros((len(setting.players), setting.pipeline.feature_size))
        steps = np.zeros(len(setting.players), np.int64)
        ended: list[tuple[int, float]] = []
        while tables.tick(log := _ExperienceLog(tables.slots)):
            players, row = np.unique(setting.goals.player[log.goals[0]], return_inverse=True)
            is_own = np.arange(len(players))[:, None] == row
            sums[players] += is_own.astype(np.float32) @ log.decisions[0].steps.features
            steps[players] += is_own.sum(axis=1)
            ended += log.ended
        return Trial(*_as_arrays(ended), sums, steps)

    def close(self) -> None:
        for running in self.practice.rounds if self.practice else ():
            if running:
                running.copy.close()
        self.copies.close()


class _CopyPool:
    """A copy of a game is bound to its level, and may be slow to make, so idle ones are kept."""

    def __init__(self, simulator: Simulator, most_idle: int) -> None:
        self.simulator = simulator
        self.most_idle = most_idle
        self.idle: deque[tuple[str | None, GameCopy]] = deque()

    def take(self, level: str | None) -> GameCopy:
        for entry in self.idle:
            if entry[0] == level:
                self.idle.remove(entry)
                return entry[1]
        return self.simulator.copy(level)

    def give_back(self, level: str | None, copy: GameCopy) -> None:
        self.idle.append((level, copy))
        if len(self.idle) > self.most_idle:
            self.idle.popleft()[1].close()

    def close(self) -> None:
        while self.idle:
            self.idle.pop()[1].close()


class _ExperienceLog:
    def __init__(self, slots: int) -> None:
        self.decisions: list[Decisions] = []
        self.goals: list[Ints] = []
        self.links: list[tuple[Ints, Ints]] = []  # rows, and the rows that follow them
        self.rewards: list[tuple[int, float]] = []  # by row
        self.terminated: list[int] = []
        self.last_rows: list[int] = []
        self.ended: list[tuple[int, float]] = []  # each episode's goal and return
        self.latest = np.full(slots, NO_ROW)  # each slot's row
        self.rows = 0

    def add(self, decisions: Decisions, slots: Ints, goals: Ints) -> None:
        rows = self.rows + np.arange(len(slots))
        self.decisions.append(decisions)
        self.goals.append(goals)
        self.links.append((self.latest[slots], rows))
        self.latest[slots] = rows
        self.rows += len(slots)

    def end_episode(self, slot: int) -> None:
        self.last_rows.append(self.latest[slot])
        self.latest[slot] = NO_ROW

    def experience(self) -> Experience:
        # Each has a spare last entry, where NO_ROW points.
        following = np.full(self.rows + 1, NO_ROW)
        for earlier, later in self.links:
            following[earlier] = later
        reward = np.zeros(self.rows + 1, np.float32)
        np.add.at(reward, *_as_arrays(self.rewards))
        is_complete, terminated = following != NO_ROW, np.zeros(self.rows + 1, bool)
        is_complete[self.last_rows] = True
        terminated[self.terminated] = True

        steps = EncodedSteps.join([decisions.steps for decisions in self.decisions])
        return Experience(
            steps,
            np.concatenate([decisions.log_probability for decisions in self.decisions]),
            np.concatenate([decisions.raw for decisions in self.decisions]),
            np.concatenate(self.goals),
            reward[:-1],
            following[:-1],
            is_complete[:-1],
            terminated[:-1],
            *_as_arrays(self.ended),
        )


class _Tables:
    """At each *table* one round follows another, for as long as there are any. A *slot* is one seat at one table."""

    def __init__(
        self,
        setting: PracticeSetting,
        copies: _CopyPool,
        count: int,
        plans: Iterator[Round],
        random: np.random.Generator,
    ) -> None:
        self.setting, self.copies, self.plans, self.random = setting, copies, plans, random
        self.seats = setting.simulator.seats
        self.slots = count * self.seats
        self.rounds: list[RunningRound | None] = [None] * count
        self.clones = BatchedClones(setting.pipeline, self.slots)
        self.player = np.zeros(self.slots, np.int64)
        self.goal = np.zeros(self.slots, np.int64)
        self.player_index = {name: index for index, name in enumerate(setting.players)}
        self.first_filler = 0  # the row of the weights at which those for filling a seat begin
        self.shortens_first_rounds = False
        self.is_shortened = [False] * count
        self.has_begun = [False] * count

    def tick(self, log: _ExperienceLog) -> bool:
        """Return False if there is nothing left to play."""
        for table, running in enumerate(self.rounds):
            if running is None:
                self._begin_round(table)
        playing = [(table, running) for table, running in enumerate(self.rounds) if running]
        if not playing:
            return False
        actions = iter(self._decide(playing, log))
        for table, running in playing:
            was_open = running.is_open.copy()
            feedback = running.step({request.seat: next(actions) for request in running.requests})
            for seat, reward, terminated, _, _ in feedback:
                if reward:
                    log.rewards.append((log.latest[table * self.seats + seat], reward))
                if terminated:
                    log.terminated.append(log.latest[table * self.seats + seat])
            if was_open != running.is_open:
                self._end_episodes(table, running, was_open, log)
        return True

    def _decide(self, playing: list[tuple[int, RunningRound]], log: _ExperienceLog) -> list[object]:
        """Return an action for each request, in order."""
        simulator, encoder = self.setting.simulator, self.setting.pipeline.action_encoder
        requests = [request for _, running in playing for request in running.requests]
        askers = [(table, running, one.seat) for table, running in playing for one in running.requests]
        slots = np.array([table * self.seats + seat for table, _, seat in askers])
        observed = simulator.observe(requests, [running.copy for _, running, _ in askers])
        masks = simulator.columns.masks([one.observation for one in requests], [one.info for one in requests])
        decisions = self.clones.act(slots, self.player[slots], observed, masks, self.random)

        numbers = simulator.columns.as_numbers(encoder.by_name(decisions.steps.actions))
        is_open = np.array([running.is_open[seat] for _, running, seat in askers])
        if not is_open.all():
            decisions, slots = decisions[is_open], slots[is_open]
        log.add(decisions, slots, self.goal[slots])
        return simulator.columns.environment_actions(numbers)

    def _begin_round(self, table: int) -> None:
        plan = next(self.plans, None)
        if plan is None:
            return
        self.is_shortened[table] = self.shortens_first_rounds and not self.has_begun[table]
        self.has_begun[table] = True
        if self.is_shortened[table]:
            share = self.random.random()
            seats = {
                seat: one._replace(steps=math.ceil(share * one.steps)) for seat, one in plan.seats.items()
            }
            plan = Round(plan.level, seats)
        first = table * self.seats
        self.clones.reset(slice(first, first + self.seats))
        for seat, one in plan.seats.items():
            self.player[first + seat] = self.player_index[one.player] + (
                0 if one.steps else self.first_filler
            )
            if one.steps:
                self.goal[first + seat] = self.setting.goals.index[one.player, plan.level]
        running = RunningRound(
            self.copies.take(plan.level), plan, int(self.random.integers(2**31)), self.setting.scores_success
        )
        if not running.requests:
            raise PlayprintError(
                f"{self.setting.simulator.name} is over as soon as it is reset. Let someone play."
            )
        self.rounds[table] = running

    def _end_episodes(
        self, table: int, running: RunningRound, was_open: list[bool], log: _ExperienceLog
    ) -> None:
        for seat, is_open in enumerate(running.is_open):
            if was_open[seat] and not is_open:
                slot = table * self.seats + seat
                log.end_episode(slot)
                if not self.is_shortened[table]:
                    log.ended.append((self.goal[slot], running.returns[seat]))
        if not running.requests:
            self.copies.give_back(running.plan.level, running.copy)
            self.rounds[table] = None


def _as_arrays(pairs: Sequence[tuple[int, float]]) -> tuple[Ints, Array]:
    return np.array([index for index, _ in pairs], np.int64), np.array([value for _, value in pairs], float)
