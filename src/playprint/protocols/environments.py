"""What Playprint reads off an environment of Gymnasium or PettingZoo."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import pettingzoo
from gymnasium.vector import VectorEnv

from playprint.protocols.spaces import Space, action_fields, observation_fields
from playprint.support.errors import PlayprintError

PETTINGZOO = (pettingzoo.ParallelEnv, pettingzoo.AECEnv)
ENVIRONMENTS = (gymnasium.Env, VectorEnv, *PETTINGZOO)


def spaces_of(game: str, env: Any) -> tuple[Space, Space]:
    """Return one player's observation space and action space."""
    if isinstance(env, PETTINGZOO):
        first, *others = [
            (env.observation_space(agent), env.action_space(agent)) for agent in env.possible_agents
        ]
        if any(_layout(*other) != _layout(*first) for other in others):
            raise PlayprintError(
                f"The agents of {game} differ in what they observe or do. Pad their spaces to be alike."
            )
        return first
    prefix = "single_" if isinstance(env, VectorEnv) else ""
    found = {name: getattr(env, prefix + name, None) for name in ("observation_space", "action_space")}
    for name, space in found.items():
        if not isinstance(space, gymnasium.Space):
            raise PlayprintError(f"{game} has no {name}. Give its environment one of Gymnasium's spaces.")
    observation_space, action_space = found.values()
    assert observation_space is not None
    assert action_space is not None
    return observation_space, action_space


def distinct_spaces(game: str, env: Any) -> list[tuple[Space, Space]]:
    """Return the observation space and action space of each kind of player."""
    if not isinstance(env, PETTINGZOO):
        return [spaces_of(game, env)]
    found: list[tuple[Space, Space]] = []
    for agent in env.possible_agents:
        if (pair := (env.observation_space(agent), env.action_space(agent))) not in found:
            found.append(pair)
    return found


def attribute_of(env: Any, name: str) -> Any:
    """Look through any wrappers, and into the first of a vector's environments. Return None if it is not there."""
    if isinstance(env, gymnasium.Env):
        return env.get_wrapper_attr(name) if env.has_wrapper_attr(name) else None
    for holder in (env, env.unwrapped):
        if hasattr(holder, name):
            return getattr(holder, name)
    members = getattr(env.unwrapped, "envs", None)
    return attribute_of(members[0], name) if members else None


def action_meanings(env: Any) -> Sequence[str]:
    meanings = attribute_of(env, "get_action_meanings")
    return tuple(meanings()) if meanings else ()


def step_seconds(env: Any) -> float | None:
    seconds = getattr(env.unwrapped, "dt", None)
    return seconds if isinstance(seconds, float) else None


def _layout(observation_space: Space, action_space: Space) -> object:
    return observation_fields(observation_space), action_fields(action_space)
