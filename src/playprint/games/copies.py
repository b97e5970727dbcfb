"""One running copy of a game, with one interface for all four kinds of environment."""

from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import gymnasium
import numpy as np
import pettingzoo
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import concatenate, create_empty_array, iterate

from playprint.protocols.spaces import MASK
from playprint.support.errors import PlayprintError

SUCCESS = "is_success"
_FROM_RESET = ("observation", "info")
_FROM_STEP = ("observation", "reward", "terminated", "truncated", "info")

# A dict of arrays or, under `DictInfoToList`, a dict for each environment.
VectorInfos = Mapping[str, Any] | Sequence[Mapping[str, Any]]


class Request(NamedTuple):
    """A seat is to act."""

    seat: int
    observation: Any
    info: Mapping[str, Any]


class Feedback(NamedTuple):
    """What followed a seat's latest action. In a game of turns it may come several times."""

    seat: int
    reward: float
    terminated: bool
    truncated: bool
    success: bool | None


class GameCopy(ABC):
    """Seats are numbered from 0. They all begin their episodes together, and each ends its own.

    Attributes:
        are_seats_independent: Whether each seat has a game to itself, and so may be left without actions.
    """

    are_seats_independent = False

    def __init__(self, env: Any, seats: int) -> None:
        self.env = env
        self.seats = seats

    @abstractmethod
    def reset(self, seed: int) -> list[Request]: ...

    @abstractmethod
    def step(self, actions: Mapping[int, Any]) -> tuple[list[Feedback], list[Request]]:
        """Take an action for each request. There are no more requests once every episode has ended."""

    def close(self) -> None:
        self.env.close()

    def _reset(self, seed: int) -> tuple[Any, ...]:
        return self._checked("reset", self.env.reset(seed=seed), _FROM_RESET)

    def _step(self, action: Any) -> tuple[Any, ...]:
        return self._checked("step", self.env.step(action), _FROM_STEP)

    def _checked(self, method: str, returned: Any, parts: Sequence[str]) -> tuple[Any, ...]:
        """The older Gym's environments return fewer."""
        if not (isinstance(returned, tuple) and len(returned) == len(parts)):
            raise PlayprintError(
                f"{type(self.env.unwrapped).__name__}.{method} does not follow Gymnasium's interface. "
                f"It must return ({', '.join(parts)})."
            )
        return returned


def copy_of(env: Any) -> GameCopy:
    if isinstance(env, gymnasium.Env):
        return _SingleCopy(env, 1)
    if isinstance(env, VectorEnv):
        return _VectorCopy(env, env.num_envs)
    kind = _ParallelCopy if isinstance(env, pettingzoo.ParallelEnv) else _TurnBasedCopy
    return kind(env, len(env.possible_agents))


def _feedback(seat: int, reward: Any, terminated: Any, truncated: Any, info: Mapping[str, Any]) -> Feedback:
    success = info.get(SUCCESS)
    return Feedback(
        seat, float(reward), bool(terminated), bool(truncated), None if success is None else bool(success)
    )


class _SingleCopy(GameCopy):
    def reset(self, seed: int) -> list[Request]:
        return [Request(0, *self._reset(seed))]

    def step(self, actions: Mapping[int, Any]) -> tuple[list[Feedback], list[Request]]:
        observation, reward, terminated, truncated, info = self._step(actions[0])
        requests = [] if terminated or truncated else [Request(0, observation, info)]
        return [_feedback(0, reward, terminated, truncated, info)], requests


class _VectorCopy(GameCopy):
    """An environment whose episode has ended goes on unheeded, since not every vector can reset just one."""

    are_seats_independent = True

    def reset(self, seed: int) -> list[Request]:
        self.env.single_action_space.seed(seed)
        self.idle_action = self.env.single_action_space.sample()
        observations, infos = self._reset(seed)
        return self._requests(observations, infos, list(range(self.seats)))

    def step(self, actions: Mapping[int, Any]) -> tuple[list[Feedback], list[Request]]:
        space = self.env.single_action_space
        every_action = [actions.get(seat, self.idle_action) for seat in range(self.seats)]
        empty: Any = create_empty_array(space, self.seats)
        batch = concatenate(space, every_action, empty)
        observations, rewards, terminated, truncated, infos = self._step(batch)
        has_ended = np.logical_or(terminated, truncated)
        feedback = [
            _feedback(seat, rewards[seat], terminated[seat], truncated[seat], outcome_of(infos, seat))
            for seat in actions
        ]
        requests = self._requests(observations, infos, [seat for seat in actions if not has_ended[seat]])
        if has_ended.any() and self.env.metadata.get("autoreset_mode") == AutoresetMode.DISABLED:
            self.env.reset(options={"reset_mask": has_ended})
        return feedback, requests

    def _requests(self, observations: Any, infos: VectorInfos, seats: list[int]) -> list[Request]:
        each = list(iterate(self.env.observation_space, observations))
        return [Request(seat, each[seat], info_of(infos, MASK, seat)) for seat in seats]


def info_of(infos: VectorInfos, key: str, seat: int) -> dict[str, Any]:
    """Return one entry of a vector's infos, for one of its environments."""
    if not isinstance(infos, Mapping):
        return {key: infos[seat][key]} if key in infos[seat] else {}
    if key not in infos or (f"_{key}" in infos and not infos[f"_{key}"][seat]):
        return {}
    entry = infos[key]
    if isinstance(entry, Mapping):
        parts = (info_of(entry, part, seat) for part in entry if not str(part).startswith("_"))
        return {key: dict(ChainMap(*parts))}
    return {key: entry[seat]}


def outcome_of(infos: VectorInfos, seat: int) -> dict[str, Any]:
    """Return the entry for success. If the environment was reset on the same step, it is in `final_info`."""
    if isinstance(infos, Mapping):
        return info_of(infos.get("final_info", {}), SUCCESS, seat) or info_of(infos, SUCCESS, seat)
    return info_of([infos[seat].get("final_info") or infos[seat]], SUCCESS, 0)


class _PettingZooCopy(GameCopy):
    def __init__(self, env: Any, seats: int) -> None:
        super().__init__(env, seats)
        self.agents = list(env.possible_agents)
        self.seat_of = {agent: seat for seat, agent in enumerate(self.agents)}


class _ParallelCopy(_PettingZooCopy):
    def reset(self, seed: int) -> list[Request]:
        return self._requests(*self._reset(seed))

    def step(self, actions: Mapping[int, Any]) -> tuple[list[Feedback], list[Request]]:
        by_agent = {self.agents[seat]: action for seat, action in actions.items()}
        observations, rewards, terminated, truncated, infos = self._step(by_agent)
        feedback = [
            _feedback(
                self.seat_of[agent],
                rewards.get(agent, 0),
                terminated.get(agent),
                truncated.get(agent),
                infos.get(agent, {}),
            )
            for agent in by_agent
        ]
        return feedback, self._requests(observations, infos)

    def _requests(self, observations: Mapping[Any, Any], infos: Mapping[Any, Any]) -> list[Request]:
        return [
            Request(self.seat_of[agent], observations[agent], infos.get(agent, {}))
            for agent in self.env.agents
        ]


class _TurnBasedCopy(_PettingZooCopy):
    """PettingZoo's agent-environment cycle."""

    def reset(self, seed: int) -> list[Request]:
        self.env.reset(seed=seed)
        return self._requests()

    def step(self, actions: Mapping[int, Any]) -> tuple[list[Feedback], list[Request]]:
        env = self.env
        env.step(actions[self.seat_of[env.agent_selection]])
        feedback = [
            _feedback(
                self.seat_of[agent],
                env.rewards[agent],
                env.terminations[agent],
                env.truncations[agent],
                env.infos[agent],
            )
            for agent in env.agents
        ]
        return feedback, self._requests()

    def _requests(self) -> list[Request]:
        """An agent whose episode has ended still has to take a turn, with no action."""
        env = self.env
        while env.agents and (env.terminations[env.agent_selection] or env.truncations[env.agent_selection]):
            env.step(None)
        if not env.agents:
            return []
        agent = env.agent_selection
        return [Request(self.seat_of[agent], env.observe(agent), env.infos[agent])]
