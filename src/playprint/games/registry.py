"""The games that Playprint can run, by name."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from playprint.games.game import Game, GameOptions
from playprint.support.errors import PlayprintError, listing, suggestion

GAMES = ("picaboo", "torcs", "torcs:keyboard", "atari:Pong", "unity")


@contextmanager
def open_game(name: str, options: GameOptions) -> Iterator[Game]:
    """`unity` waits for the editor, and `unity:PATH` starts a build."""
    kind, _, build = name.partition(":")
    if kind.casefold() == "unity":
        from playprint.games.unity.game import Unity

        with closing(Unity(Path(build) if build else None, options)) as game:
            yield game
    elif (options.port, options.behaviour, options.time_scale) != (None, None, None):
        raise PlayprintError("--port, --behaviour and --time-scale are for Unity. Leave them out.")
    else:
        yield _in_process(name, options)


def _in_process(name: str, options: GameOptions) -> Game:
    settings = options.observe, options.level, options.like
    kind, _, title = name.casefold().partition(":")
    if kind == "atari":
        from playprint.games.atari.game import Atari

        return Atari(title, *settings)
    if kind == "torcs" and title in ("", "keyboard"):
        from playprint.games.torcs.game import KEYBOARD, WHEEL, Torcs

        return Torcs(KEYBOARD if title else WHEEL, *settings)
    if name.casefold().replace("-", "") == "picaboo":
        from playprint.games.picaboo.game import Picaboo

        return Picaboo(*settings)

    import gymnasium

    from playprint.games.gym import Gym

    try:
        return Gym(name, *settings)
    except (gymnasium.error.Error, ImportError) as error:
        raise PlayprintError(
            f"There is no game named {name!r} to play. Choose from {listing(GAMES)}, or give a Gymnasium id."
            f"{suggestion(name, GAMES) or f' Gymnasium says: {error}'}"
        ) from error
