from typing import Any

import gymnasium
import pettingzoo

from playprint.games import wrappers
from playprint.games.wrappers import Players
from playprint.support.errors import PlayprintError


def recorded(env: Any, *, player: Players = None, level: str | None = None) -> Any:
    """Wrap an environment so that it keeps, in memory, all that is played in it. Its `recording()` returns that.

    Args:
        env: Of Gymnasium, single or vector; or of PettingZoo, parallel or in turns.
        player: One name, a list with one for each of a vector's environments, or a dict by agent.
            By default it is "player", or the agent's name. The wrapper's `player` may be changed between episodes.
    """
    if isinstance(env, gymnasium.vector.VectorEnv):
        return wrappers.Vector(env, player, level)
    if isinstance(env, gymnasium.Env):
        return wrappers.Single(env, player, level)
    if isinstance(env, pettingzoo.ParallelEnv):
        return wrappers.Parallel(env, player, level)
    if isinstance(env, pettingzoo.AECEnv):
        return wrappers.InTurns(env, player, level)
    raise PlayprintError(
        f"A {type(env).__name__} cannot be recorded. Give an environment of Gymnasium or PettingZoo."
    )
