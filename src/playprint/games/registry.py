"""The games that Playprint can run, by name.

A name is looked up among the built-in games, then among those that other packages have installed, and last among
Gymnasium's ids. The first two ignore case and hyphens. A game's code is imported only when that game is opened.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib.metadata import EntryPoint
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from playprint.games.game import GameOptions, GameRunner
from playprint.recordings.recording import Recording
from playprint.support.entry_points import entry_points_of
from playprint.support.errors import PlayprintError, listing, suggestion

if TYPE_CHECKING:
    import gymnasium

ENTRY_POINT_GROUP = "playprint.games"


class Game(Protocol):
    """A game of your own: a function, or an environment's class, that makes a Gymnasium environment.

    Name it in the entry point group `playprint.games`. It is called once for each copy of the game that is needed,
    perhaps in another process. All the environment's randomness should come from the seed given to `reset`.

    The environment may have an attribute `scripted_players`: a dict from names to players. Each is a function from
    an observation to an action, a `Player`, or a class of either.
    """

    def __call__(self, *, level: str = ...) -> "gymnasium.Env[Any, Any]":
        """Return a new environment, or raise `ValueError` if there is no such level."""


@dataclass(frozen=True)
class BuiltInGame:
    """One row of the table.

    Attributes:
        opener: `module:function` below `playprint.games`. The function takes the text after the name's colon, which
            may be empty, and the `GameOptions`. It returns a `GameRunner`.
        takes_argument: Whether any text may follow the name and a colon, as in `unity:PATH`.
        example: How messages list the game, if its name alone will not do.
        has_levels: Whether `--level` takes the names in the `level` column of its recordings.
        takes_unity_options: Whether `--port`, `--behaviour` and `--time-scale` apply.
    """

    opener: str
    takes_argument: bool = False
    example: str | None = None
    has_levels: bool = False
    takes_unity_options: bool = False


BUILT_IN = {
    "picaboo": BuiltInGame("picaboo.game:open_picaboo"),
    "torcs": BuiltInGame("torcs.game:open_with_wheel", has_levels=True),
    "torcs:keyboard": BuiltInGame("torcs.game:open_with_keyboard", has_levels=True),
    "atari": BuiltInGame("atari.game:open_atari", takes_argument=True, example="atari:Pong"),
    "unity": BuiltInGame("unity.game:open_unity", takes_argument=True, takes_unity_options=True),
}


@contextmanager
def open_game(name: str, options: GameOptions) -> Iterator[GameRunner]:
    with closing(_open(name, options)) as game:
        yield game


def usual_level(name: str, recording: Recording) -> str | None:
    """Return the level with the most steps, if the game has levels and Playprint recorded this play in it.

    In any other log, the `level` column need not hold names that the game knows.
    """
    episodes = recording.episodes
    if not episodes.levels or _key(recording.schema.game or "") != _key(name):
        return None
    built_in = _find_built_in(name)
    has_levels = built_in.has_levels if built_in else _find_installed(name) is not None
    if not has_levels:
        return None
    steps_by_level = np.bincount(episodes.level, episodes.steps)
    return episodes.levels[steps_by_level.argmax()]


def _open(name: str, options: GameOptions) -> GameRunner:
    built_in = _find_built_in(name)
    has_unity_options = (options.port, options.behaviour, options.time_scale) != (None, None, None)
    if has_unity_options and not (built_in and built_in.takes_unity_options):
        raise PlayprintError("--port, --behaviour and --time-scale are for Unity. Leave them out.")
    if built_in:
        opener = resolve_name(f"playprint.games.{built_in.opener}")
        game: GameRunner = opener(name.partition(":")[2], options)
        return game
    if entry_point := _find_installed(name):
        from playprint.games.installed import open_installed

        return open_installed(entry_point, options)
    return _open_gymnasium_id(name, options)


def _open_gymnasium_id(name: str, options: GameOptions) -> GameRunner:
    import gymnasium

    from playprint.games.gym import open_registered

    try:
        return open_registered(name, options)
    except (gymnasium.error.Error, ImportError) as error:
        names = _known_names()
        hint = suggestion(name, names) or f" Gymnasium says: {error}"
        raise PlayprintError(
            f"There is no game named {name!r} to play. Choose from {listing(names, limit=len(names))}, "
            f"or give a Gymnasium id.{hint}"
        ) from error


def _known_names() -> list[str]:
    built_in = [game.example or name for name, game in BUILT_IN.items()]
    installed = {one.name for one in entry_points_of(ENTRY_POINT_GROUP) if not _find_built_in(one.name)}
    return [*built_in, *sorted(installed)]


def _find_built_in(name: str) -> BuiltInGame | None:
    key = _key(name).removesuffix(":")
    if key in BUILT_IN:
        return BUILT_IN[key]
    game = BUILT_IN.get(key.partition(":")[0])
    return game if game and game.takes_argument else None


def _find_installed(name: str) -> EntryPoint | None:
    found = [one for one in entry_points_of(ENTRY_POINT_GROUP) if _key(one.name) == _key(name)]
    if len(found) > 1:
        providers = sorted(f"{one.dist.name} ({one.value})" if one.dist else one.value for one in found)
        raise PlayprintError(
            f"More than one installed game is named {name!r}: from {listing(providers)}. Uninstall all but one."
        )
    return found[0] if found else None


def _key(name: str) -> str:
    return name.casefold().replace("-", "")
