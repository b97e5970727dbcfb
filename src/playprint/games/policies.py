"""A user's own code as a player, and the check of what any player chooses."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from playprint.recordings.player import Columns, Player
from playprint.recordings.schema import Action
from playprint.support.arrays import Floats
from playprint.support.errors import PlayprintError


class Policy:
    """A function from an observation to an action, both as the game's own environment has them.

    A `Player`, by contrast, takes and returns the columns of a recording.
    """

    def __init__(self, decide: Callable[[Any], Any], name: str) -> None:
        self.decide = decide
        self.name = name

    def reset(self, seed: int) -> None:
        pass

    def choose(self, observation: Any, actions: Sequence[Action]) -> Columns:
        """Return the function's answer, which has a number for each action, as the actions' columns."""
        answer = self.decide(observation)
        try:
            numbers = np.asarray(answer, dtype=float).reshape(len(actions), 1)
        except (TypeError, ValueError) as error:
            raise self.invalid_action(answer, f"{len(actions)} numbers") from error
        return {action.name: number for action, number in zip(actions, numbers, strict=True)}

    def invalid_action(self, answer: object, wanted: str) -> PlayprintError:
        return PlayprintError(
            f"{self.name} chose {answer!r}, which is no action of this game. Return {wanted}."
        )


PlayerFactory = Callable[[], Player | Policy]


def name_of(code: Any) -> str:
    return str(getattr(code, "__name__", type(code).__name__)).strip("<>")


def player_factory(code: Any) -> PlayerFactory:
    """Take a function, a `Player`, or a class of either. A class gives each job an instance of its own."""
    if not (callable(code) or hasattr(code, "act")):
        raise _cannot_play(repr(code))

    def make() -> Player | Policy:
        instance = code() if isinstance(code, type) else code
        if hasattr(instance, "act") and hasattr(instance, "reset"):
            player: Player = instance
            return player
        if not callable(instance):
            raise _cannot_play(name_of(code))
        return Policy(instance, name_of(code))

    return make


def _cannot_play(name: str) -> PlayprintError:
    return PlayprintError(
        f"{name} cannot play. Give a function of the observation, or an object with reset and act."
    )


def checked_actions(chosen: Columns, actions: Sequence[Action], takes_any_whole: bool = False) -> Floats:
    """Return a player's choice for one step, shape (actions,), or refuse it if the game cannot take it.

    With `takes_any_whole`, a discrete action may be a whole number outside its choices.
    """
    values = []
    for action in actions:
        value = _value_of(action, chosen)
        is_valid = math.isfinite(value) if action.choices is None else value in range(action.choices)
        if not (is_valid or (takes_any_whole and value.is_integer())):
            wanted = f"0 to {action.choices - 1}" if action.choices else "a finite number"
            raise PlayprintError(f"The player chose {value:g} for {action.name}, which takes {wanted}.")
        values.append(value)
    return np.array(values)


def _value_of(action: Action, chosen: Columns) -> float:
    """A vector of actions may come whole or as numbered columns."""
    try:
        if action.name in chosen:
            return float(chosen[action.name][0])
        column, _, index = action.name.rpartition("_")
        return float(chosen[column][0][int(index)])
    except (LookupError, TypeError, ValueError) as error:
        raise PlayprintError(
            f"The player gave no number for {action.name}. Return a column for each action."
        ) from error
