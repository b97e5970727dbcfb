from typing import Any

from playprint.games.wrappers import PlayerNames, recording_wrapper


def recorded(env: Any, *, player: PlayerNames = None, level: str | None = None) -> Any:
    """Wrap an environment so that it keeps, in memory, all that is played in it. Its `recording()` returns that.

    Args:
        env: Of Gymnasium, single or vector; or of PettingZoo, parallel or in turns.
        player: One name, a list with one for each of a vector's environments, or a dict by agent.
            By default it is "player", or the agent's name. The wrapper's `player` may be changed between episodes.
    """
    return recording_wrapper(env, player, level)
