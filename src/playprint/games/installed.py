"""Running a game that another package provides. `registry.Game` is what such a package must keep to."""

import inspect
from collections.abc import Callable
from functools import partial
from importlib.metadata import EntryPoint

import gymnasium

from playprint.games.game import GameOptions, GameRunner
from playprint.games.gym import Environment, GymnasiumGame, no_levels
from playprint.support.errors import PlayprintError

_CONTRACT = "Its entry point must be a function that returns a Gymnasium environment."


def open_installed(entry_point: EntryPoint, options: GameOptions) -> GameRunner:
    subject = f"The installed game {entry_point.name!r} ({entry_point.value})"
    try:
        function = entry_point.load()
    except Exception as error:  # importing another package can raise anything
        raise PlayprintError(
            f"{subject} cannot be loaded ({type(error).__name__}: {error}). Repair or uninstall its package."
        ) from error
    if not callable(function):
        raise PlayprintError(f"{subject} is of the type {type(function).__name__}. {_CONTRACT}")
    level = _level_to_play(entry_point.name, function, options.level)
    make = partial(_make, subject, function, level)
    return GymnasiumGame(entry_point.name, make, options.observe, options.like, level)


def _level_to_play(name: str, function: Callable[..., object], chosen: str | None) -> str | None:
    """Without a choice it is the function's default, so that the recording names its level either way."""
    try:
        parameters = inspect.signature(function).parameters
    except ValueError:  # compiled code may have no signature
        return chosen
    if "level" not in parameters:
        takes_any_keyword = any(one.kind is one.VAR_KEYWORD for one in parameters.values())
        if chosen is not None and not takes_any_keyword:
            raise no_levels(name)
        return chosen
    if chosen is not None:
        return chosen
    default = parameters["level"].default
    if default is inspect.Parameter.empty:
        raise PlayprintError(f"{name} has no default level. Choose one with --level.")
    return default if isinstance(default, str) else None


def _make(subject: str, function: Callable[..., object], level: str | None, renders: bool) -> Environment:
    try:
        env = function() if level is None else function(level=level)
    except Exception as error:  # above all, the game's own refusal of a level
        where = "" if level is None else f" on the level {level!r}"
        raise PlayprintError(
            f"{subject} cannot be started{where} ({type(error).__name__}: {error})."
        ) from error
    if not isinstance(env, gymnasium.Env):
        raise PlayprintError(f"{subject} returned an object of the type {type(env).__name__}. {_CONTRACT}")
    for space in "observation_space", "action_space":
        if not isinstance(getattr(env, space, None), gymnasium.Space):
            env.close()
            raise PlayprintError(f"{subject} has no {space}. Give its environment one of Gymnasium's spaces.")
    if renders and env.render_mode != "rgb_array":
        env.close()
        raise PlayprintError(f'{subject} cannot draw frames. Its render_mode must be "rgb_array".')
    return env
