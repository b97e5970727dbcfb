"""Recording a Unity game. One player at a time takes all the agents of one behaviour."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa

from playprint.games.game import (
    STEPS_PER_TABLE,
    Cast,
    GameOptions,
    Job,
    Maker,
    checked_choices,
    derived_seed,
    named_like,
)
from playprint.games.policies import Policy
from playprint.games.unity.link import EDITOR_PORT, Link
from playprint.protocols import unity_sensors
from playprint.protocols.unity import MESSAGES, Message, action_sizes, schema_of
from playprint.recordings.player import Player
from playprint.recordings.schema import Field, Schema, Sensor
from playprint.recordings.tables import as_table
from playprint.support.arrays import Array
from playprint.support.errors import PlayprintError, listing

MOST_IDLE_STEPS = 10_000
EDITOR_TIME_SCALE, BUILD_TIME_SCALE = 1.0, 20.0


@dataclass
class _Episode:
    name: str
    player: Player | Policy | None
    steps: int = 0
    rows: list[dict[str, Array]] = field(default_factory=list)


class Unity:
    players = usual_players = ("random",)

    def __init__(self, build: Path | None, options: GameOptions) -> None:
        if options.observe or options.level:
            raise PlayprintError(
                "A Unity game chooses its own sensors and levels. Leave out --observe and --level."
            )
        self.time_scale = options.time_scale or (BUILD_TIME_SCALE if build else EDITOR_TIME_SCALE)
        self.brains: dict[str, Message] = {}
        self.link = Link((0 if build else EDITOR_PORT) if options.port is None else options.port)
        try:
            self.link.connect(build, draws=not options.like or bool(options.like.screens), seed=options.seed)
            self._describe(*self._find_behaviour(options), options.like)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.link.close()

    def _find_behaviour(self, options: GameOptions) -> tuple[Message, Message]:
        """Return its parameters and one of its agents. Teams of one behaviour count as one."""
        output = self.link.reset(self.time_scale)
        for _ in range(MOST_IDLE_STEPS):
            agents = self._agents(output)
            fitting = {
                name.partition("?")[0]: name
                for name in agents
                if options.behaviour in (None, name.partition("?")[0])
            }
            if len(fitting) > 1:
                raise PlayprintError(
                    f"The game has the behaviours {listing(fitting)}. Choose one with --behaviour."
                )
            for self.behaviour, name in fitting.items():
                return self.brains[name], agents[name][0]
            output = self.link.step(self._idle(agents))
        raise PlayprintError(
            f"No agent of the behaviour asked for a decision. The game has: {listing(self.brains) or 'none'}."
        )

    def _describe(self, brain: Message, agent: Message, like: Schema | None) -> None:
        try:
            sensors = unity_sensors.describe(agent.observations)
        except ValueError as error:
            raise PlayprintError(f"The game's sensors cannot be read: {error}.") from error
        if like and list(map(_form, like.sensors)) == list(map(_form, sensors)):
            sensors = tuple(
                msgspec.structs.replace(own, column=old.column)
                for own, old in zip(sensors, like.sensors, strict=True)
            )
        fields = [one for sensor in sensors for one in _fields(sensor)]
        own = schema_of(brain, sensors)
        wanted = sorted(like.actions, key=lambda action: action.is_discrete) if like else []
        self.sizes, self.sensors = action_sizes(brain), sensors
        self.renamed = (
            None
            if (named := named_like("unity", fields, like.observations if like else ())) is fields
            else named
        )
        self.schema = msgspec.structs.replace(
            own,
            actions=tuple(named_like("unity", list(own.actions), wanted)),
            sensors=() if self.renamed else sensors,
        )
        self.observed = list(dict.fromkeys(one.column for one in named))
        self.keeps_frames = any(sensor.frame for sensor in sensors)

    def jobs(self, cast: Cast, steps: int, seed: int) -> list[Job]:
        return [
            lambda: (table for name, make in cast.items() for table in self._play(name, make, steps, seed))
        ]

    def _play(self, name: str, make: Maker | None, steps: int, seed: int) -> Iterator[pa.Table]:
        output, random = self.link.reset(self.time_scale), np.random.default_rng(derived_seed(seed, name))
        playing: dict[tuple[str, int], _Episode] = {}
        spare: list[Player | Policy | None] = []
        numbers, idle_steps = count(1), 0
        while steps:
            agents = self._agents(output)
            actions, before = self._idle(agents), steps
            for team in (team for team in agents if team.partition("?")[0] == self.behaviour):
                answers = iter(actions[team])
                for agent in agents[team]:
                    if episode := playing.get((team, agent.id)):
                        _note_outcome(episode.rows[-1], agent)
                        if agent.done or (steps and len(episode.rows) >= STEPS_PER_TABLE):
                            yield as_table(episode.rows, player=name, episode=episode.name)
                            episode.rows = []
                    if agent.done:
                        spare += [playing.pop((team, agent.id)).player] if episode else []
                    elif steps:
                        if not episode:
                            player = spare.pop() if spare else make() if make else None
                            episode = playing[team, agent.id] = _Episode(f"{seed}-{next(numbers)}", player)
                            if player:
                                player.reset(derived_seed(seed, name, episode.name))
                        self._decide(episode, agent, next(answers), random)
                        steps -= 1
            idle_steps = idle_steps + 1 if steps == before else 0
            if idle_steps > MOST_IDLE_STEPS:
                raise PlayprintError(
                    f"No agent of {self.behaviour} asks for decisions any more. Let the game start new episodes."
                )
            if steps:
                output = self.link.step(actions)
        yield from (as_table(one.rows, player=name, episode=one.name) for one in playing.values())

    def _agents(self, output: Message) -> dict[str, Sequence[Message]]:
        self.brains |= {brain.name: brain for brain in output.greeting.brains}
        return {
            one.name: one.all.agents
            for one in output.step.behaviours
            if one.all.agents and one.name in self.brains
        }

    def _idle(self, agents: dict[str, Sequence[Message]]) -> dict[str, list[Message]]:
        def nothing(team: str) -> Message:
            continuous, branches = action_sizes(self.brains[team])
            return MESSAGES["Action"](
                old_values=[0] * (continuous + len(branches)),
                continuous=[0] * continuous,
                discrete=[0] * len(branches),
            )

        return {team: [nothing(team) for agent in own if not agent.done] for team, own in agents.items()}

    def _decide(
        self, episode: _Episode, agent: Message, answer: Message, random: np.random.Generator
    ) -> None:
        (continuous, branches), actions, seen = self.sizes, self.schema.actions, self._seen(agent)
        allowed = np.split(
            ~np.array(agent.forbidden or [False] * sum(branches), dtype=bool), np.cumsum(branches)
        )[:-1]
        masks = {
            one.name.replace("act_", "mask_", 1): own[None]
            for one, own in zip(actions[continuous:], allowed, strict=True)
        }
        if isinstance(episode.player, Policy):
            numbers = episode.player.numbers({name: values[0] for name, values in seen.items()}, len(actions))
            values = checked_choices(
                {one.name: numbers[[place]] for place, one in enumerate(actions)}, actions
            )
        elif episode.player:
            values = checked_choices(episode.player.act(seen, masks), actions)
        else:
            values = np.array(
                [*random.uniform(-1, 1, continuous), *(random.choice(np.flatnonzero(own)) for own in allowed)]
            )
        answer.old_values[:], answer.continuous[:], answer.discrete[:] = (
            values,
            values[:continuous],
            values[continuous:].astype(int),
        )

        row = {"step": np.array([episode.steps]), **seen, **masks, "reward": np.zeros(1, np.float32)}
        for action, value in zip(actions, values, strict=True):
            cell = np.array([value], np.int64 if action.is_discrete else np.float32)
            row[action.column] = (
                cell
                if action.index is None
                else np.column_stack([*row.get(action.column, cell[:0, None].T).T, cell])
            )
        episode.rows.append(row | {"terminated": np.zeros(1, bool), "truncated": np.zeros(1, bool)})
        episode.steps += 1

    def _seen(self, agent: Message) -> dict[str, Array]:
        try:
            seen = {
                sensor.column: (unity_sensors.frame if sensor.frame else unity_sensors.vector)(sensor, one)[
                    None
                ]
                for sensor, one in zip(self.sensors, agent.observations, strict=True)
                if 0 not in sensor.shape
            }
        except ValueError as error:
            raise PlayprintError(
                f"An agent's sensors cannot be read: {error}. Give all agents of a behaviour the same."
            ) from error
        if self.renamed is None:
            return seen
        parts = (part for values in seen.values() for part in ([values] if values.ndim == 4 else values.T))
        return dict(zip((one.name for one in self.renamed), parts, strict=True))


def _form(sensor: Sensor) -> object:
    return sensor.frame or math.prod(sensor.shape)


def _fields(sensor: Sensor) -> list[Field]:
    if sensor.frame:
        return [Field(sensor.column, shape=sensor.frame)]
    return [Field(sensor.column, index) for index in range(math.prod(sensor.shape))]


def _note_outcome(row: dict[str, Array], agent: Message) -> None:
    row["reward"] += agent.reward
    row["terminated"] |= agent.done and not agent.is_truncated
    row["truncated"] |= agent.done and agent.is_truncated
