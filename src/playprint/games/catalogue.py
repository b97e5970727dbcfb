"""The games that Playprint can run, by name."""

from collections.abc import Sequence

from playprint.games.game import Game
from playprint.recordings.schema import Schema
from playprint.support.errors import PlayprintError, listing, suggestion

GAMES = ("picaboo", "torcs")


def open_game(name: str, observe: Sequence[str], level: str | None, like: Schema | None = None) -> Game:
    """The players are shown what the recording `like` has, and unless `observe` says otherwise that is kept."""
    if name.casefold() == "torcs":
        from playprint.games.torcs.game import Torcs

        return Torcs(observe, level, like)
    if name.casefold().replace("-", "") == "picaboo":
        from playprint.games.picaboo.game import Picaboo

        return Picaboo(observe, level, like)

    import gymnasium

    from playprint.games.gym import Gym

    try:
        return Gym(name, observe, level, like)
    except (gymnasium.error.Error, ImportError) as error:
        raise PlayprintError(
            f"There is no game named {name!r} to play. Choose from {listing(GAMES)}, or give a Gymnasium id."
            f"{suggestion(name, GAMES) or f' Gymnasium says: {error}'}"
        ) from error
