"""The games that Playprint can run, by name."""

from collections.abc import Sequence

from playprint.games.game import Game
from playprint.support.errors import PlayprintError, listing, suggestion

GAMES = ("picaboo", "torcs")


def open_game(name: str, observe: Sequence[str], level: str | None) -> Game:
    if name.casefold() == "torcs":
        from playprint.games.torcs.game import Torcs

        return Torcs(observe, level)
    if name.casefold().replace("-", "") == "picaboo":
        from playprint.games.picaboo.game import Picaboo

        return Picaboo(observe, level)
    raise PlayprintError(
        f"There is no game named {name!r}. Choose from {listing(GAMES)}.{suggestion(name, GAMES)}"
    )
