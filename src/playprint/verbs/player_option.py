"""Whom `--player` names: the game's own players, clones, ONNX policies, or code."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from playprint.clones.collection import FILE_NAME, Clones
from playprint.formats.ingest.roles import patterns
from playprint.games import policies
from playprint.games.game import Cast, Game
from playprint.games.onnx_player import OnnxPlayer
from playprint.recordings.schema import Schema
from playprint.support.errors import PlayprintError, listing, require_choice, suggestion
from playprint.verbs.compatibility import clone_players


@dataclass(frozen=True)
class Entrant:
    cast: Callable[[Game], Cast]
    like: Schema | None = None  # the recording that it learned from
    is_code: bool = False  # which may not be safe to run in threads


def parse_players(player: Any) -> list[Entrant]:
    found = list(_entrants(player))
    if not found:
        raise PlayprintError("--player names nobody. Give a player's name, all, or a folder of clones.")
    return found


def seated_players(game: Game, wanted: list[Entrant]) -> Cast:
    seated: dict[str, Any] = {}
    for more in (entrant.cast(game) for entrant in wanted):
        if twins := [name for name in more if name in seated and (more[name] or seated[name])]:
            raise PlayprintError(
                f"Two players would be named {listing(twins)}. Record them into separate files."
            )
        seated |= more
    return seated


def _entrants(player: Any) -> Iterator[Entrant]:
    if isinstance(player, Clones):
        yield _clones(player, player.players)
    elif isinstance(player, Mapping):
        yield from (_renamed(name, entrant) for name, one in player.items() for entrant in _entrants(one))
    elif isinstance(player, list | tuple):
        for one in player:
            yield from [_named(one)] if isinstance(one, str) else _entrants(one)
    elif isinstance(player, str | os.PathLike):
        # A file's name may have a comma in it.
        is_one = not isinstance(player, str) or os.path.exists(player)  # noqa: PTH110 (it never raises)
        yield from map(_named, [str(player)] if is_one else patterns(str(player)))
    elif player is not None:
        yield Entrant(lambda game: dict([policies.seated(player)]), is_code=True)


def _renamed(name: str, entrant: Entrant) -> Entrant:
    def cast(game: Game) -> Cast:
        makers = list(entrant.cast(game).values())
        if len(makers) != 1 or makers[0] is None:
            raise PlayprintError(f"Only one function, policy or clone can be named {name!r}.")
        return {str(name): makers[0]}

    return Entrant(cast, entrant.like, entrant.is_code)


def _named(word: str) -> Entrant:
    if _holds_clones(word):
        clones = Clones.load(word)
        return _clones(clones, clones.players)
    for colon in re.finditer(":", word):
        if _holds_clones(word[: colon.start()]):
            clones, name = Clones.load(word[: colon.start()]), word[colon.end() :]
            require_choice("player", name, clones.players)
            return _clones(clones, (name,))
    if word.lower().endswith(".onnx"):
        return Entrant(
            lambda game: {
                Path(word).stem: partial(OnnxPlayer, Path(word), game.observed, game.schema.actions)
            }
        )
    if re.fullmatch(r".+:[\w.]+", word):
        return Entrant(
            lambda game: {word.rpartition(":")[2]: policies.seated(policies.imported(word))[1]}, is_code=True
        )
    return Entrant(partial(_own, word))


def _clones(clones: Clones, names: tuple[str, ...]) -> Entrant:
    return Entrant(lambda game: clone_players(clones, names, game.schema), clones.schema)


def _holds_clones(folder: str) -> bool:
    return bool(folder) and os.path.isfile(Path(folder, FILE_NAME))  # noqa: PTH113 (it never raises)


def _own(name: str, game: Game) -> Cast:
    if name != "all" and name not in game.players:
        raise PlayprintError(
            f"--player cannot be {name!r}. Choose from {listing(game.players)}, or give a folder of clones, "
            f"an .onnx file or module:function.{suggestion(name, game.players)}"
        )
    return dict.fromkeys(game.usual_players if name == "all" else [name])
