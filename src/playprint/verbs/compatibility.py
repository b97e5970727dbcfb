"""Seating clones in a game."""

from collections.abc import Sequence
from functools import partial

from playprint.clones.collection import Clones
from playprint.games.game import PlayerFactories
from playprint.games.picaboo.match import SCHEMA, PicabooMatch
from playprint.games.picaboo.observations import kinds_with
from playprint.games.picaboo.rules import SEATS
from playprint.recordings.schema import Schema
from playprint.support.errors import PlayprintError, listing
from playprint.support.files import PathLike


def clone_players(clones: Clones, names: Sequence[str], game: Schema) -> PlayerFactories:
    require_playable(clones, game)
    return {name: partial(clones.player, name) for name in names}


def require_playable(clones: Clones, game: Schema) -> None:
    heads = {head.action.name: head for head in clones.pipeline.action_encoder.heads}
    if missing := [action.name for action in game.actions if action.name not in heads]:
        raise PlayprintError(
            f"The clones cannot play {game.game}, which needs {listing(missing)}. They learned {listing(heads)}. "
            "Clone a recording of this game."
        )
    for action in game.actions:
        head = heads[action.name]
        is_numeric = all(isinstance(value, int | float) for value in head.values)
        if not is_numeric or (
            action.is_discrete and (head.axis or not set(head.values) <= set(range(action.choices or 0)))
        ):
            wanted = f"0 to {action.choices - 1}" if action.choices else "numbers"
            learned = "an axis" if head.axis else listing(head.values)
            raise PlayprintError(
                f"The clones cannot play {game.game}: its {action.name} takes {wanted}, and they learned {learned}. "
                "Clone a recording of this game."
            )


def picaboo_clones(clones: Clones | PathLike) -> Clones:
    """Try one out, so that any fault shows now and not in a match."""
    clones = clones if isinstance(clones, Clones) else Clones.load(clones)
    require_playable(clones, SCHEMA)
    PicabooMatch(
        "", [clones.player(None) for _ in range(SEATS)], 0, shown=kinds_with(clones.schema.observations)
    ).tick()
    return clones
