"""Seating clones in a game."""

from collections.abc import Sequence
from functools import partial

from playprint.clones.bots import Bot
from playprint.clones.collection import Clones
from playprint.clones.compatibility import require_playable
from playprint.games.game import GameRunner, PlayerFactories
from playprint.games.picaboo.match import SCHEMA, PicabooMatch
from playprint.games.picaboo.observations import kinds_with
from playprint.games.picaboo.rules import SEATS
from playprint.support.files import PathLike


def clone_players(clones: Clones, names: Sequence[str], game: GameRunner) -> PlayerFactories:
    return bot_players(clones, [Bot(name, name, 1.0) for name in names], game)


def bot_players(clones: Clones, bots: Sequence[Bot], game: GameRunner) -> PlayerFactories:
    require_playable(
        clones.pipeline.action_encoder,
        game.schema.game,
        game.schema.actions,
        game.action_labels,
        clones.schema.game,
    )
    return {str(bot.name): partial(clones.player, bot.who, skill=bot.skill) for bot in bots}


def picaboo_clones(clones: Clones | PathLike) -> Clones:
    """Try one out, so that any fault shows now and not in a match."""
    clones = clones if isinstance(clones, Clones) else Clones.load(clones)
    require_playable(clones.pipeline.action_encoder, SCHEMA.game, SCHEMA.actions, {})
    PicabooMatch(
        "", [clones.player(None) for _ in range(SEATS)], 0, shown=kinds_with(clones.schema.observations)
    ).tick()
    return clones
