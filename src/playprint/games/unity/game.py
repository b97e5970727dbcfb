"""Recording a Unity game. One player at a time controls all the agents of one behaviour.

Unity groups agents by team, under names such as `Seeker?team=0`. All teams of a behaviour count as that behaviour.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from playprint.games.game import GameOptions, GameRunner, Job, PlayerFactories, in_sequence
from playprint.games.policies import PlayerFactory, Policy, checked_actions
from playprint.games.rollout import STEPS_PER_TABLE
from playprint.games.seeds import derived_seed
from playprint.games.unity.behaviour import Behaviour, action_columns
from playprint.games.unity.server import EDITOR_PORT, UnityServer
from playprint.protocols.unity import MESSAGES, Message, action_sizes
from playprint.recordings.player import Columns, Player
from playprint.recordings.tables import as_table
from playprint.support.arrays import Array, Floats
from playprint.support.errors import PlayprintError, listing

MOST_IDLE_STEPS = 10_000
EDITOR_TIME_SCALE = 1.0
BUILD_TIME_SCALE = 20.0


def open_unity(build: str, options: GameOptions) -> GameRunner:
    """Start the build at that path, or without one wait for the editor."""
    return Unity(Path(build) if build else None, options)


class Unity(GameRunner):
    players = usual_players = ("random",)

    def __init__(self, build: Path | None, options: GameOptions) -> None:
        if options.observe or options.level:
            raise PlayprintError(
                "A Unity game chooses its own sensors and levels. Leave out --observe and --level."
            )
        self.time_scale = options.time_scale or (BUILD_TIME_SCALE if build else EDITOR_TIME_SCALE)
        self.team_parameters: dict[str, Message] = {}
        usual_port = 0 if build else EDITOR_PORT
        self.server = UnityServer(usual_port if options.port is None else options.port)
        try:
            self.server.connect(
                build, draws=not options.like or bool(options.like.screens), seed=options.seed
            )
            self.behaviour = self._find_behaviour(options)
        except BaseException:
            self.close()
            raise
        self.schema = self.behaviour.schema
        self.observed = list(dict.fromkeys(one.column for one in self.behaviour.fields))
        self.keeps_frames = any(sensor.frame for sensor in self.behaviour.sensors)

    def close(self) -> None:
        self.server.close()

    def jobs(self, factories: PlayerFactories, steps: int, seed: int) -> list[Job]:
        jobs = [partial(self._play, name, factory, steps, seed) for name, factory in factories.items()]
        return [in_sequence(jobs)]

    def _find_behaviour(self, options: GameOptions) -> Behaviour:
        """Run the game until an agent of the wanted behaviour, or of the only one, asks for a decision."""
        output = self.server.reset(self.time_scale)
        for _ in range(MOST_IDLE_STEPS):
            agents = self._agents_by_team(output)
            teams = {
                _behaviour_of(team): team
                for team in agents
                if options.behaviour in (None, _behaviour_of(team))
            }
            if len(teams) > 1:
                raise PlayprintError(
                    f"The game has the behaviours {listing(teams)}. Choose one with --behaviour."
                )
            if teams:
                name, team = teams.popitem()
                return Behaviour(name, self.team_parameters[team], agents[team][0], options.like)
            output = self.server.step(self._idle_actions(agents))
        raise PlayprintError(
            "No agent of the behaviour asked for a decision. "
            f"The game has: {listing(self.team_parameters) or 'none'}."
        )

    def _play(self, name: str, factory: PlayerFactory | None, steps: int, seed: int) -> Iterator[pa.Table]:
        controller = _AgentController(self.behaviour, name, factory, steps, seed)
        output = self.server.reset(self.time_scale)
        idle_steps = 0
        while controller.steps_left:
            agents = self._agents_by_team(output)
            actions = self._idle_actions(agents)
            steps_before = controller.steps_left
            for team in agents:
                if _behaviour_of(team) == self.behaviour.name:
                    yield from controller.answer(team, agents[team], actions[team])
            idle_steps = idle_steps + 1 if controller.steps_left == steps_before else 0
            if idle_steps > MOST_IDLE_STEPS:
                raise PlayprintError(
                    f"No agent of {self.behaviour.name} asks for decisions any more. Let the game start new episodes."
                )
            if controller.steps_left:
                output = self.server.step(actions)
        yield from controller.unfinished_tables()

    def _agents_by_team(self, output: Message) -> dict[str, Sequence[Message]]:
        """Unity describes each team once, when it first appears, so this also keeps those descriptions."""
        self.team_parameters |= {parameters.name: parameters for parameters in output.greeting.brains}
        return {
            team.name: team.all.agents
            for team in output.step.behaviours
            if team.all.agents and team.name in self.team_parameters
        }

    def _idle_actions(self, agents: Mapping[str, Sequence[Message]]) -> dict[str, list[Message]]:
        """Return an action of zeros for each agent that is not done."""

        def zeros(team: str) -> Message:
            continuous, branches = action_sizes(self.team_parameters[team])
            return MESSAGES["Action"](
                old_values=[0] * (continuous + len(branches)),
                continuous=[0] * continuous,
                discrete=[0] * len(branches),
            )

        return {
            team: [zeros(team) for agent in members if not agent.done] for team, members in agents.items()
        }


def _behaviour_of(team: str) -> str:
    return team.partition("?")[0]


@dataclass
class _AgentEpisode:
    name: str
    player: Player | Policy | None  # None acts at random
    steps: int = 0
    rows: list[dict[str, Array]] = field(default_factory=list)  # those not yet yielded

    def add_outcome(self, agent: Message) -> None:
        """An agent's message holds the outcome of its previous action."""
        row = self.rows[-1]
        row["reward"] += agent.reward
        row["terminated"] |= agent.done and not agent.is_truncated
        row["truncated"] |= agent.done and agent.is_truncated


class _AgentController:
    """One player's episodes in all the agents of a behaviour. Each agent has an instance of the player to itself."""

    def __init__(
        self, behaviour: Behaviour, name: str, factory: PlayerFactory | None, steps: int, seed: int
    ) -> None:
        self.behaviour = behaviour
        self.name = name
        self.factory = factory
        self.steps_left = steps
        self.seed = seed
        self.random = np.random.default_rng(derived_seed(seed, name))
        self.episodes: dict[tuple[str, int], _AgentEpisode] = {}  # those under way, by team and agent's id
        self.episodes_begun = 0
        self.free_players: list[Player | Policy | None] = []

    def answer(self, team: str, agents: Sequence[Message], actions: Sequence[Message]) -> Iterator[pa.Table]:
        """Fill in `actions`, which has a message for each agent that is not done, and yield any finished tables."""
        unanswered = iter(actions)
        for agent in agents:
            key = team, agent.id
            if episode := self.episodes.get(key):
                episode.add_outcome(agent)
                if agent.done or (self.steps_left and len(episode.rows) >= STEPS_PER_TABLE):
                    yield self._table(episode)
                    episode.rows = []
                if agent.done:
                    self.free_players.append(self.episodes.pop(key).player)
            if self.steps_left and not agent.done:
                if key not in self.episodes:
                    self.episodes[key] = self._begin_episode()
                self._act(self.episodes[key], agent, next(unanswered))

    def unfinished_tables(self) -> Iterator[pa.Table]:
        return map(self._table, self.episodes.values())

    def _table(self, episode: _AgentEpisode) -> pa.Table:
        return as_table(episode.rows, player=self.name, episode=episode.name)

    def _begin_episode(self) -> _AgentEpisode:
        if self.free_players:
            player = self.free_players.pop()
        else:
            player = self.factory() if self.factory else None
        self.episodes_begun += 1
        episode = _AgentEpisode(f"{self.seed}-{self.episodes_begun}", player)
        if player:
            player.reset(derived_seed(self.seed, self.name, episode.name))
        return episode

    def _act(self, episode: _AgentEpisode, agent: Message, action: Message) -> None:
        observations = self.behaviour.observations(agent)
        masks = self.behaviour.masks(agent)
        values = self._choose(episode.player, observations, masks)
        self.behaviour.write_action(values, action)
        episode.rows.append(
            {
                "step": np.array([episode.steps]),
                **observations,
                **masks,
                "reward": np.zeros(1, np.float32),
                **action_columns(self.behaviour.schema.actions, values),
                "terminated": np.zeros(1, bool),
                "truncated": np.zeros(1, bool),
            }
        )
        episode.steps += 1
        self.steps_left -= 1

    def _choose(self, player: Player | Policy | None, observations: Columns, masks: Columns) -> Floats:
        if player is None:
            axes = self.random.uniform(-1, 1, self.behaviour.continuous)
            choices = [self.random.choice(np.flatnonzero(allowed)) for allowed in masks.values()]
            return np.array([*axes, *choices])
        actions = self.behaviour.schema.actions
        if isinstance(player, Policy):
            chosen = player.choose({name: column[0] for name, column in observations.items()}, actions)
        else:
            chosen = player.act(observations, masks)
        return checked_actions(chosen, actions, takes_any_whole=self.behaviour.was_recorded_in_unity)
