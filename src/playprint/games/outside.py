"""Games from outside Playprint: a Gymnasium id, an environment, or a function that makes one (`registry.Game`)."""

import inspect
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial
from importlib.metadata import EntryPoint
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec

from playprint.games.code import NamedCode
from playprint.games.game import GameOptions
from playprint.games.policies import name_of
from playprint.games.simulator import Simulator
from playprint.protocols.environments import ENVIRONMENTS
from playprint.support.errors import PlayprintError

_CONTRACT = "It must be a function that returns an environment of Gymnasium or PettingZoo."


def from_gymnasium_id(name: str, options: GameOptions) -> Simulator:
    if options.level is not None:
        raise _no_levels(name)
    # Another process may not have the id registered, but it can make the game from this.
    with gymnasium.make(name) as env:
        spec = env.spec
    assert spec
    return Simulator(name, partial(_make_registered, spec), options.observe, options.like, is_registered=True)


def from_entry_point(entry_point: EntryPoint, options: GameOptions) -> Simulator:
    subject = f"The installed game {entry_point.name!r} ({entry_point.value})"
    try:
        function = entry_point.load()
    except Exception as error:  # importing another package can raise anything
        raise PlayprintError(
            f"{subject} cannot be loaded ({type(error).__name__}: {error}). Repair or uninstall its package."
        ) from error
    return _from_function(entry_point.name, subject, function, function, options)


def from_reference(reference: str, options: GameOptions) -> Simulator:
    """Take `file.py:name` or `module:name`."""
    code = NamedCode(reference, "The game")
    if isinstance(code.target, ENVIRONMENTS):
        return from_object(code.target, options)
    return _from_function(code.short_name, f"The game {reference}", code.target, code, options)


def from_object(game: Any, options: GameOptions) -> Simulator:
    if not isinstance(game, ENVIRONMENTS):
        name = name_of(game)
        return _from_function(name, f"The game {name}", game, game, options)
    name = getattr(getattr(game, "spec", None), "id", None) or name_of(game.unwrapped)
    function = partial(_copy_of, game)
    return _from_function(name, f"The game {name}", lambda: None, function, options)


def _from_function(
    name: str, subject: str, declared: Any, function: Callable[..., object], options: GameOptions
) -> Simulator:
    """`declared` has the signature, and `function` is what is called, perhaps in another process."""
    if not callable(declared):
        raise PlayprintError(f"{subject} is of the type {type(declared).__name__}. {_CONTRACT}")
    parameters = _parameters(declared)
    has_levels, default = _level_parameter(parameters)
    if options.level is not None and not has_levels:
        raise _no_levels(name)
    level = options.level
    if level is None and isinstance(default, str):
        level = default  # so that a recording names its level either way
    elif level is None and default is inspect.Parameter.empty:
        level = next(iter(options.recorded_levels), None)
        if level is None:
            raise PlayprintError(
                f"{name} has no default level. Give it one, or name one in the play or with --level."
            )
    annotation = parameters["level"].annotation if parameters and "level" in parameters else None
    counts_levels = isinstance(default, int) or annotation in (int, "int")
    make = partial(_make, subject, function, counts_levels, "render_mode" in (parameters or ()))
    return Simulator(name, make, options.observe, options.like, level=level, has_levels=has_levels)


def _parameters(function: Callable[..., object]) -> Mapping[str, inspect.Parameter] | None:
    try:
        return inspect.signature(function).parameters
    except ValueError:  # compiled code may have no signature
        return None


def _level_parameter(parameters: Mapping[str, inspect.Parameter] | None) -> tuple[bool, object]:
    """Return whether the function takes `level`, and its default."""
    if parameters is None:
        return True, None
    if "level" in parameters:
        return True, parameters["level"].default
    return any(one.kind is one.VAR_KEYWORD for one in parameters.values()), None


def _no_levels(game: str) -> PlayprintError:
    return PlayprintError(f"{game} has no levels to choose from. Leave out --level.")


def _make_registered(spec: EnvSpec, level: str | None, renders: bool) -> Any:
    return gymnasium.make(spec, render_mode="rgb_array") if renders else gymnasium.make(spec)


def _copy_of(env: Any) -> Any:
    try:
        return deepcopy(env)
    except Exception as error:  # whatever the environment's own parts raise
        raise ValueError(f"it cannot be copied, as {error}; give a function that makes it") from error


def _make(
    subject: str,
    function: Callable[..., object],
    counts_levels: bool,
    takes_render_mode: bool,
    level: str | None,
    renders: bool,
) -> Any:
    """A recording's levels are text, so one is turned into a number for a function that takes one."""
    keywords: dict[str, object] = {"render_mode": "rgb_array"} if renders and takes_render_mode else {}
    try:
        if level is not None:
            keywords["level"] = int(level.removesuffix(".0")) if counts_levels else level
        env: Any = function(**keywords)
    except Exception as error:  # above all, the game's own refusal of a level
        where = "" if level is None else f" on the level {level!r}"
        raise PlayprintError(
            f"{subject} cannot be started{where} ({type(error).__name__}: {error})."
        ) from error
    if not isinstance(env, ENVIRONMENTS):
        raise PlayprintError(f"{subject} returned an object of the type {type(env).__name__}. {_CONTRACT}")
    if renders and (env.render_mode != "rgb_array" or isinstance(env, gymnasium.vector.VectorEnv)):
        env.close()
        raise PlayprintError(
            f'{subject} cannot draw frames. It must be no vector, with the render_mode "rgb_array".'
        )
    return env
