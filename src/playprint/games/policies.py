"""A user's own code as a player."""

import os
import sys
from collections.abc import Callable
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from playprint.recordings.player import Player
from playprint.support.arrays import Floats
from playprint.support.errors import PlayprintError


class Policy:
    """A function from an observation to an action, both as the game's own environment has them."""

    def __init__(self, decide: Callable[[Any], Any], name: str) -> None:
        self.decide, self.name = decide, name

    def reset(self, seed: int) -> None:
        pass

    def numbers(self, observation: Any, count: int) -> Floats:
        action = self.decide(observation)
        try:
            return np.asarray(action, dtype=float).reshape(count)
        except (TypeError, ValueError) as error:
            raise self.refusal(action, f"{count} numbers") from error

    def refusal(self, action: object, wanted: object) -> PlayprintError:
        return PlayprintError(
            f"{self.name} chose {action!r}, which is no action of this game. Return {wanted}."
        )


def seated(code: Any) -> tuple[str, Callable[[], Player | Policy]]:
    """Return a name for a function, a `Player` or a class of either, and how to make one for each job."""
    name = getattr(code, "__name__", type(code).__name__).strip("<>")
    if not (callable(code) or hasattr(code, "act")):
        raise PlayprintError(
            f"{code!r} cannot play. Give a function of the observation, or an object with reset and act."
        )

    def make() -> Player | Policy:
        one = code() if isinstance(code, type) else code
        player: Player | Policy = one if hasattr(one, "act") and hasattr(one, "reset") else Policy(one, name)
        return player

    return name, make


def imported(reference: str) -> Any:
    """Take `module:name` or `file.py:name`. The current folder is searched, as by `python -m`."""
    module, _, name = reference.rpartition(":")
    folder = Path(module).parent if module.endswith(".py") else Path()
    sys.path.insert(0, place := os.fspath(folder.absolute()))
    try:
        return attrgetter(name)(import_module(Path(module).stem if module.endswith(".py") else module))
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        raise PlayprintError(
            f"--player {reference} cannot be loaded ({error}). Give module:function, or a folder of clones."
        ) from error
    finally:
        sys.path.remove(place)
