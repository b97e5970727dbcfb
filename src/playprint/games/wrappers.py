"""Environments that record what is played in them."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper
from gymnasium.vector.utils import iterate
from pettingzoo.utils.wrappers import BaseParallelWrapper, BaseWrapper

from playprint.formats.reading import read
from playprint.formats.source import Source
from playprint.games.step_buffer import AgentBuffer, StepBuffer
from playprint.protocols.spaces import MASK
from playprint.recordings.recording import Recording
from playprint.support.errors import PlayprintError

Players = str | Sequence[str] | Mapping[Any, str] | None


class Recorder:
    """`player` may be changed at any time, and counts from the next episode on."""

    def _open(self, env: Any, player: Players, level: str | None) -> None:
        self.player, self._notebook = player, StepBuffer(env, level)

    def recording(self) -> Recording:
        """Return all the play so far, unfinished episodes included."""
        sources = [
            Source.holding("the environment", table, declared=schema)
            for table, schema in self._notebook.tables()
        ]
        if not sources:
            raise PlayprintError("Nothing has been recorded yet. Call reset and step first.")
        return read(sources, {})

    def _player_of(self, seat: Any, otherwise: str) -> str:
        if isinstance(self.player, Mapping):
            return self.player.get(seat, otherwise)
        if self.player is None or isinstance(self.player, str):
            return self.player or otherwise
        if not isinstance(seat, int) or seat >= len(self.player):
            raise PlayprintError(
                f"player has no name for {seat!r}. Give one name, one for each environment, or a dict by agent."
            )
        return self.player[seat]


class Single(Recorder, gymnasium.Wrapper[Any, Any, Any, Any]):
    def __init__(self, env: gymnasium.Env[Any, Any], player: Players, level: str | None) -> None:
        super().__init__(env)
        self._open(env, player, level)
        self._has_ended = False

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        result = self.env.reset(seed=seed, options=options)
        self._begin().see(*result)
        return result

    def step(self, action: Any) -> Any:
        """A step after the end is no decision: a wrapper below takes it to reset."""
        lane, is_decision = self._notebook.lanes.get(0), not self._has_ended
        if lane and is_decision:
            lane.act(action)
        observation, reward, terminated, truncated, info = result = self.env.step(action)
        if lane:
            lane.outcome(reward, terminated, truncated) if is_decision else self._begin()
            lane.see(observation, info)
            self._has_ended = bool(terminated or truncated)
        return result

    def _begin(self) -> AgentBuffer:
        self._has_ended = False
        return self._notebook.begin(
            0, self._player_of(0, "player"), self.observation_space, self.action_space
        )


class Vector(Recorder, VectorWrapper):
    def __init__(self, env: VectorEnv[Any, Any, Any], player: Players, level: str | None) -> None:
        super().__init__(env)
        self._open(env, player, level)
        self._mode = AutoresetMode(env.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP))
        self._has_ended = np.zeros(env.num_envs, dtype=bool)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> Any:
        chosen = np.array((options or {}).get("reset_mask", np.ones(self.num_envs, dtype=bool)))
        observations, infos = self.env.reset(seed=seed, options=options)
        self._has_ended &= ~chosen
        self._see(observations, infos, chosen, chosen)
        return observations, infos

    def step(self, actions: Any) -> Any:
        """By default the step after an episode's end only resets, and its action is ignored."""
        lanes, is_decision = self._notebook.lanes, ~self._has_ended
        for seat, action in enumerate(iterate(self.action_space, actions)):
            if is_decision[seat] and seat in lanes:
                lanes[seat].act(action)
        observations, rewards, terminated, truncated, infos = result = self.env.step(actions)
        for seat in filter(lanes.__contains__, np.flatnonzero(is_decision).tolist()):
            lanes[seat].outcome(rewards[seat], terminated[seat], truncated[seat])
        ends = np.logical_or(terminated, truncated)
        is_at_once = self._mode == AutoresetMode.SAME_STEP
        self._see(observations, infos, np.ones_like(ends), ends if is_at_once else ~is_decision)
        self._has_ended = ends & (not is_at_once)
        return result

    def _see(self, observations: Any, infos: Mapping[str, Any], is_shown: Any, begins: Any) -> None:
        for seat, observation in enumerate(iterate(self.observation_space, observations)):
            if begins[seat]:
                self._notebook.begin(
                    seat,
                    self._player_of(seat, "player"),
                    self.single_observation_space,
                    self.single_action_space,
                )
            if is_shown[seat] and seat in self._notebook.lanes:
                has_mask = MASK in infos and infos.get(f"_{MASK}", is_shown)[seat]
                self._notebook.lanes[seat].see(observation, {MASK: infos[MASK][seat]} if has_mask else {})


class _Agents(Recorder):
    env: Any
    _playing: dict[Any, AgentBuffer]

    def _lane(self, agent: Any) -> AgentBuffer:
        if agent not in self._playing:
            spaces = self.env.observation_space(agent), self.env.action_space(agent)
            self._playing[agent] = self._notebook.begin(agent, self._player_of(agent, str(agent)), *spaces)
        return self._playing[agent]


class Parallel(_Agents, BaseParallelWrapper):  # type: ignore[misc]
    def __init__(self, env: Any, player: Players, level: str | None) -> None:
        super().__init__(env)
        self._open(env, player, level)
        self._playing = {}

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        observations, infos = self.env.reset(seed=seed, options=options)
        self._playing = {}
        self._see(observations, infos)
        return observations, infos

    def step(self, actions: Mapping[Any, Any]) -> Any:
        acting = {agent: lane for agent, lane in self._playing.items() if agent in actions}
        for agent, lane in acting.items():
            lane.act(actions[agent])
        observations, rewards, terminated, truncated, infos = result = self.env.step(actions)
        for agent, lane in list(self._playing.items()):
            lane.outcome(rewards.get(agent, 0), terminated.get(agent), truncated.get(agent))
            if terminated.get(agent) or truncated.get(agent):
                del self._playing[agent]
        self._see(observations, infos)
        return result

    def _see(self, observations: Mapping[Any, Any], infos: Mapping[Any, Any]) -> None:
        for agent in self.env.agents:
            if agent in observations:
                self._lane(agent).see(observations[agent], infos.get(agent, {}))


class InTurns(_Agents, BaseWrapper):  # type: ignore[misc]
    def __init__(self, env: Any, player: Players, level: str | None) -> None:
        super().__init__(env)
        self._open(env, player, level)
        self._playing = {}

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self.env.reset(seed=seed, options=options)
        self._playing = {}

    def step(self, action: Any) -> None:
        env, agent = self.env, self.env.agent_selection
        if env.terminations[agent] or env.truncations[agent]:
            self._playing.pop(agent, None)
            env.step(action)
            return
        self._lane(agent).see(env.observe(agent), env.infos[agent])
        self._lane(agent).act(action)
        env.step(action)
        for other, lane in self._playing.items():
            lane.outcome(env.rewards.get(other, 0), env.terminations.get(other), env.truncations.get(other))
