"""Recording a Gymnasium environment: one that is registered under an id, or another package's game."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import gymnasium
import numpy as np
import pyarrow as pa

from playprint.games.columns import mask_column, named_like
from playprint.games.game import GameOptions, GameRunner, Job, PlayerFactories, ProcessJob, in_sequence
from playprint.games.policies import PlayerFactory, Policy, checked_actions, player_factory
from playprint.games.rollout import outcome_columns, rollout
from playprint.games.seeds import derived_seed
from playprint.protocols import spaces
from playprint.recordings.player import Columns, Player
from playprint.recordings.schema import Action, Field, Schema
from playprint.support.arrays import Array
from playprint.support.errors import PlayprintError, require_choice

KINDS = ("state", "frames")
MOST_COLUMNS = 4096
RANDOM = "random"

Environment = gymnasium.Env[Any, Any]
# Its argument says whether `render` will be called for frames.
EnvironmentFactory = Callable[[bool], Environment]


def open_registered(gymnasium_id: str, options: GameOptions) -> GameRunner:
    if options.level is not None:
        raise no_levels(gymnasium_id)
    return GymnasiumGame(gymnasium_id, partial(_make_registered, gymnasium_id), options.observe, options.like)


def no_levels(game: str) -> PlayprintError:
    return PlayprintError(f"{game} has no levels to choose from. Leave out --level.")


def _make_registered(gymnasium_id: str, renders: bool) -> Environment:
    if renders:
        return gymnasium.make(gymnasium_id, render_mode="rgb_array")
    return gymnasium.make(gymnasium_id)


class GymnasiumGame(GameRunner):
    """Its own players are the environment's `scripted_players`, if it has any, and one that acts at random.

    Args:
        like: A recording's schema. It says which kinds of observation to keep, and lends the columns their names.
        level: The name to record in the `level` column.
    """

    def __init__(
        self,
        name: str,
        make: EnvironmentFactory,
        observe: Sequence[str],
        like: Schema | None,
        level: str | None = None,
    ) -> None:
        for kind in observe:
            require_choice("observe", kind, KINDS)
        self.make = make
        self.level = level
        with make(False) as env:
            self.own_fields = spaces.observation_fields(env.observation_space)
            self.own_actions = spaces.action_fields(env.action_space)
            seconds = step_seconds(env)
            self.scripted = tuple(_scripted_players(name, env))
        if len(self.own_fields) > MOST_COLUMNS:
            raise PlayprintError(
                f"{name} observes {len(self.own_fields):,} numbers, and the limit is {MOST_COLUMNS:,}. "
                "Wrap it to give fewer."
            )
        self.usual_players = self.scripted or (RANDOM,)
        self.players = tuple(dict.fromkeys([*self.scripted, RANDOM]))

        # The state is the environment's observation. Frames are rendered only if that holds none.
        observes_frames = any(field.shape for field in self.own_fields)
        if like:
            recorded_state = [field for field in like.observations if observes_frames or not field.shape]
            wants_state, wants_frames = bool(recorded_state), bool(like.screens)
        else:
            recorded_state = []
            wants_state, wants_frames = not observe, False
        self.keeps_state = observes_frames or wants_state or "state" in observe
        self.renders = not observes_frames and (wants_frames or "frames" in observe)
        self.keeps_frames = observes_frames or self.renders

        self.fields = named_like(name, self.own_fields, recorded_state)
        actions = named_like(name, self.own_actions, like.actions if like else ())
        self.schema = Schema((), tuple(actions), name, seconds)
        self.observed = [field.name for field in self.fields] if self.keeps_state else []
        if self.renders:
            self.observed = [*self.observed, "obs_frames"]

    def jobs(self, factories: PlayerFactories, steps: int, seed: int) -> list[Job]:
        """Environments need not be safe in threads: a scripted player gets a process, and the others share a job."""
        scripted: list[Job] = []
        others: list[Job] = []
        for name, factory in factories.items():
            job = partial(self._play, name, factory, steps, seed)
            if factory is None and name in self.scripted:
                scripted.append(ProcessJob(job, steps))
            else:
                others.append(job)
        return [*scripted, in_sequence(others)] if others else scripted

    def _play(self, name: str, factory: PlayerFactory | None, steps: int, seed: int) -> Iterator[pa.Table]:
        with self.make(self.renders) as env:
            is_scripted = factory is None and name in self.scripted
            if is_scripted:
                # Taken from this copy of the environment, since a script may look inside it.
                factory = _scripted_players(str(self.schema.game), env)[name]
            actor = _GymnasiumActor(self, env, factory() if factory else None, is_scripted, name, seed)
            yield from rollout(actor, name, steps, seed, self.level)


class _GymnasiumActor:
    """A `player` of None acts at random."""

    def __init__(
        self,
        game: GymnasiumGame,
        env: Environment,
        player: Player | Policy | None,
        is_scripted: bool,
        name: str,
        seed: int,
    ) -> None:
        self.game = game
        self.env = env
        self.player = player
        self.is_scripted = is_scripted
        self.name = name
        self.seed = seed
        self.action_space = env.action_space
        self.action_names = [action.name for action in game.schema.actions]

    def reset(self, episode: int) -> None:
        self.observation, self.info = self.env.reset(seed=derived_seed(self.seed, episode, self.name))
        action_seed = derived_seed(self.seed, episode, self.name, "actions")
        self.action_space.seed(action_seed)
        if self.player:
            self.player.reset(action_seed)

    def step(self) -> Columns:
        observed = self._state(self.game.fields) if self.game.keeps_state else {}
        if self.game.renders:
            observed["obs_frames"] = self._frame()
        mask = spaces.mask_of(self.action_space, self.observation, self.info)
        action = self._choose(observed, mask)

        row = observed | _mask_columns(mask, self.game.schema.actions)
        row.update(zip(self.action_names, spaces.as_numbers(self.action_space, action), strict=True))
        self.observation, reward, terminated, truncated, self.info = self.env.step(action)
        return row | outcome_columns(reward, terminated, truncated)

    def _choose(self, observed: Columns, mask: Array | None) -> Any:
        if self.player is None:
            return self.action_space.sample(mask)
        if isinstance(self.player, Policy):
            return _policy_action(self.player, self.action_space, self.observation)
        actions: Sequence[Action] = self.game.schema.actions
        if self.is_scripted:
            # The game's own script needs the game's own columns, whatever is recorded and however it is named.
            observed, actions = self._state(self.game.own_fields), self.game.own_actions
        chosen = self.player.act(observed, _mask_columns(mask, actions))
        return spaces.as_action(self.action_space, iter(checked_actions(chosen, actions)))

    def _state(self, fields: Sequence[Field]) -> dict[str, Array]:
        values = spaces.observed(self.env.observation_space, self.observation)
        return {field.name: value for field, value in zip(fields, values, strict=True)}

    def _frame(self) -> Array:
        try:
            return np.array(self.env.render())[None]
        except (gymnasium.error.Error, NotImplementedError) as error:
            raise PlayprintError(f"{self.game.schema.game} cannot draw frames. {error}") from error


def step_seconds(env: Any) -> float | None:
    seconds = getattr(env.unwrapped, "dt", None)
    return seconds if isinstance(seconds, float) else None


def _scripted_players(game: str, env: Environment) -> dict[str, PlayerFactory]:
    if not env.has_wrapper_attr("scripted_players"):
        return {}
    players = env.get_wrapper_attr("scripted_players")
    if not isinstance(players, Mapping) or not all(isinstance(name, str) for name in players):
        raise PlayprintError(f"The scripted_players of {game} are {players!r}. Make them a dict by name.")
    try:
        return {name: player_factory(code) for name, code in players.items()}
    except PlayprintError as error:
        raise PlayprintError(f"Among the scripted_players of {game}, {error}") from error


def _mask_columns(mask: Array | None, actions: Sequence[Action]) -> dict[str, Array]:
    return {} if mask is None else {mask_column(actions[0]): mask[None] != 0}


def _policy_action(policy: Policy, space: spaces.Space, observation: Any) -> Any:
    """Take a list for an array and a float for a whole number, as most environments do."""
    answer = policy.decide(observation)
    try:
        numbers = np.concatenate(spaces.as_numbers(space, answer))
        action = spaces.as_action(space, iter(numbers))
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        raise policy.invalid_action(answer, f"an element of {space}") from error
    if len(numbers) != len(spaces.action_fields(space)) or not space.contains(action):
        raise policy.invalid_action(answer, f"an element of {space}")
    return action
