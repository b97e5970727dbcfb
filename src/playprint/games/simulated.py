"""Recording a game that has a `Simulator`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from itertools import count, groupby
from typing import Any

import numpy as np
import pyarrow as pa

from playprint.games.copies import Feedback, GameCopy, Request
from playprint.games.game import GameRunner, Job, PlayerFactories, ProcessJob, in_sequence
from playprint.games.policies import Policy, checked_actions
from playprint.games.rollout import STEPS_PER_TABLE, outcome_columns
from playprint.games.rounds import Round, RunningRound, SeatPlan
from playprint.games.seeds import derived_seed
from playprint.games.simulator import Simulator, scripted_players
from playprint.protocols import spaces
from playprint.recordings.player import Columns
from playprint.recordings.tables import as_table
from playprint.support.arrays import Array
from playprint.support.compiled import thread_count
from playprint.support.workers import can_be_sent

RANDOM = "random"
STEPS_WORTH_PROCESSES = 30_000


class SimulatedGame(GameRunner):
    """Its own players are the environment's `scripted_players`, if it has any, and one that acts at random."""

    def __init__(self, simulator: Simulator) -> None:
        self.simulator = simulator
        self.schema = simulator.schema
        self.observed = simulator.observed
        self.keeps_frames = simulator.keeps_frames
        self.action_labels = simulator.columns.labels
        self.usual_players = simulator.scripted or (RANDOM,)
        self.players = tuple(dict.fromkeys([*simulator.scripted, RANDOM]))

    def jobs(self, factories: PlayerFactories, steps: int, seed: int) -> list[Job]:
        """Players take the seats of a game in the order given."""
        names = list(factories)
        size = self.simulator.seats if self.simulator.has_partners else 1
        jobs = []
        for start in range(0, len(names), size):
            recorded = names[start : start + size]
            seated = [names[(start + seat) % len(names)] for seat in range(size)]
            own_factories = {name: factories[name] for name in seated}
            job = partial(self._play_steps, seated, len(recorded), own_factories, steps, seed)
            jobs.append(ProcessJob(job, steps * len(recorded)))
        return _spread(jobs)

    def round_jobs(self, rounds: Sequence[Round], factories: PlayerFactories, seed: int) -> list[Job]:
        """Return jobs that play these rounds. An episode that is cut is marked as truncated."""
        jobs = []
        for numbers in np.array_split(np.arange(len(rounds)), min(len(rounds), 4 * thread_count())):
            part = {number + 1: rounds[number] for number in numbers.tolist()}
            steps = sum(seat.steps for plan in part.values() for seat in plan.seats.values())
            jobs.append(ProcessJob(partial(self._play_rounds, part, factories, seed), steps))
        return _spread(jobs)

    def _play_steps(
        self, seated: Sequence[str], recorded: int, factories: PlayerFactories, steps: int, seed: int
    ) -> Iterator[pa.Table]:
        """Play until each of the first `recorded` seats has exactly `steps` steps."""
        steps_left = [steps if seat < recorded else 0 for seat in range(len(seated))]
        level = self.simulator.level
        with closing(self.simulator.copy(level)) as copy:
            table = _Table(self.simulator, copy, factories, marks_cuts=False)
            for number in count(1):
                plan = Round(level, dict(enumerate(map(SeatPlan, seated, steps_left))))
                yield from table.play(plan, seed, number)
                steps_left = [left - played for left, played in zip(steps_left, table.steps, strict=False)]
                if not any(steps_left):
                    return

    def _play_rounds(
        self, rounds: Mapping[int, Round], factories: PlayerFactories, seed: int
    ) -> Iterator[pa.Table]:
        for level, on_level in groupby(rounds.items(), key=lambda item: item[1].level):
            with closing(self.simulator.copy(level)) as copy:
                table = _Table(self.simulator, copy, factories, marks_cuts=True)
                for number, plan in on_level:
                    yield from table.play(plan, seed, number)


def _spread(jobs: Sequence[ProcessJob]) -> list[Job]:
    """Environments need not be safe in threads, so the jobs get processes, or else take turns."""
    if len(jobs) > 1 and sum(job.steps for job in jobs) >= STEPS_WORTH_PROCESSES and can_be_sent(jobs[0]):
        return list(jobs)
    return [in_sequence(jobs)]


class _Table:
    """One copy of the game, and the players who sit at it from round to round."""

    def __init__(
        self, simulator: Simulator, copy: GameCopy, factories: PlayerFactories, marks_cuts: bool
    ) -> None:
        self.simulator = simulator
        self.copy = copy
        self.factories = factories
        self.marks_cuts = marks_cuts
        self.deciders: dict[tuple[int, str], _Decider] = {}
        self.steps: list[int] = []  # that each seat played in the latest round

    def play(self, plan: Round, seed: int, number: int) -> Iterator[pa.Table]:
        simulator = self.simulator
        deciders = {seat: self._decider(seat, one.player) for seat, one in plan.seats.items()}
        running = RunningRound(self.copy, plan, derived_seed(seed, number, plan.seats[0].player))
        for seat, decider in deciders.items():
            purpose = "actions" if seat == 0 else f"actions of seat {seat}"
            decider.reset(derived_seed(seed, number, plan.seats[seat].player, purpose))
        logs = {seat: _EpisodeLog(self._keys(plan, seat, f"{seed}-{number}")) for seat in plan.seats}

        while running.requests:
            actions = {}
            for request in running.requests:
                observed = simulator.observe([request], [self.copy])
                masks = simulator.columns.masks([request.observation], [request.info])
                action = actions[request.seat] = deciders[request.seat].decide(request, observed, masks)
                if running.is_open[request.seat]:
                    yield from logs[request.seat].add_step(
                        observed | masks | simulator.columns.recorded_action(action)
                    )
            for feedback in running.step(actions):
                logs[feedback.seat].add_feedback(feedback)
        for log in logs.values():
            yield from log.finish(self.marks_cuts)
        self.steps = running.steps

    def _decider(self, seat: int, name: str) -> "_Decider":
        if (seat, name) not in self.deciders:
            self.deciders[seat, name] = _Decider(self.simulator, self.copy, name, self.factories)
        return self.deciders[seat, name]

    def _keys(self, plan: Round, seat: int, name: str) -> dict[str, object]:
        episode = f"{name}-{seat}" if len(plan.seats) > 1 else name
        keys: dict[str, object] = {"player": plan.seats[seat].player, "episode": episode}
        if plan.level is not None:
            keys["level"] = plan.level
        if self.simulator.has_partners:
            keys |= {"match": f"{name}-{plan.seats[0].player}", "seat": seat}
        return keys


class _EpisodeLog:
    """The latest row stays in hand, since its outcome is still to come."""

    def __init__(self, keys: dict[str, object]) -> None:
        self.keys = keys
        self.rows: list[dict[str, Array]] = []
        self.successes: list[bool | None] = []
        self.steps = 0

    def add_step(self, row: dict[str, Array]) -> Iterable[pa.Table]:
        full = self._flush() if len(self.rows) == STEPS_PER_TABLE else []
        self.rows.append({"step": np.array([self.steps])} | row | outcome_columns(0, False, False))
        self.successes.append(None)
        self.steps += 1
        return full

    def add_feedback(self, feedback: Feedback) -> None:
        if self.rows:
            reward = self.rows[-1]["reward"][0] + feedback.reward
            self.rows[-1] |= outcome_columns(reward, feedback.terminated, feedback.truncated)
            self.successes[-1] = feedback.success

    def finish(self, marks_cut: bool) -> Iterable[pa.Table]:
        if not self.rows:
            return []
        if marks_cut and not self.rows[-1]["terminated"][0]:
            self.rows[-1]["truncated"][0] = True
        return self._flush()

    def _flush(self) -> list[pa.Table]:
        table = as_table(self.rows, **self.keys).append_column(
            "success", pa.array(self.successes, pa.bool_())
        )
        self.rows, self.successes = [], []
        return [table]


class _Decider:
    """One player in one seat. It returns the environment's own actions."""

    def __init__(self, simulator: Simulator, copy: GameCopy, name: str, factories: PlayerFactories) -> None:
        self.simulator = simulator
        self.action_space = simulator.columns.action_space
        factory = factories[name]
        self.is_scripted = factory is None and name in simulator.scripted
        if self.is_scripted:
            # Taken from this copy of the environment, since a script may look inside it.
            factory = scripted_players(simulator.name, copy)[name]
        self.player = factory() if factory else None

    def reset(self, seed: int) -> None:
        if self.player:
            self.player.reset(seed)
        else:
            self.action_space.seed(seed)

    def decide(self, request: Request, observed: Columns, masks: Columns) -> Any:
        if self.player is None:
            return spaces.random_action(self.action_space, request.observation, request.info)
        if isinstance(self.player, Policy):
            return _policy_action(self.player, self.action_space, request.observation)
        columns = self.simulator.columns
        if self.is_scripted:
            # The game's own script needs the game's own columns, whatever is recorded and however it is named.
            columns = self.simulator.own_columns
            observed = columns.observations([request.observation])
            masks = columns.masks([request.observation], [request.info])
        chosen = columns.numbered(self.player.act(observed, masks))
        return columns.environment_actions(checked_actions(chosen, columns.actions)[None])[0]


def _policy_action(policy: Policy, space: spaces.Space, observation: Any) -> Any:
    """Take a list for an array and a float for a whole number, as most environments do."""
    answer = policy.decide(observation)
    try:
        numbers = np.concatenate(spaces.as_numbers(space, answer))
        if len(numbers) != len(spaces.action_fields(space)):
            raise ValueError("its size is wrong")
        (action,) = spaces.as_actions(space, numbers[None].astype(float))
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        raise policy.invalid_action(answer, f"an element of {space}") from error
    if not space.contains(action):
        raise policy.invalid_action(answer, f"an element of {space}")
    return action
