"""Whom `--player` names: the game's own players, clones, ONNX policies, saved agents, or code."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from glob import escape, glob
from pathlib import Path
from typing import Any

from playprint.clones.blends import Blend
from playprint.clones.bots import Bot, bot_named, lobby_of, notes_on_skill
from playprint.clones.collection import FILE_NAME, Clones
from playprint.clones.runtime.player import Clone, schema_of, twin_of
from playprint.formats.ingest.roles import patterns
from playprint.games.code import NamedCode
from playprint.games.game import GameRunner, PlayerFactories
from playprint.games.onnx_player import OnnxPlayer
from playprint.games.policies import PlayerFactory, name_of, player_factory
from playprint.games.sb3.archive import read_agent
from playprint.recordings.schema import Schema
from playprint.support.errors import PlayprintError, listing, suggestion
from playprint.verbs.compatibility import bot_players


@dataclass(frozen=True)
class PlayerSpec:
    """One item of `--player`, which may stand for several players. It is parsed before the game is opened.

    Attributes:
        resolve: Returns the players, given the open game.
        like: For clones, the schema of the recording that they learned from.
        is_code: Whether it is the user's own code, which may not be safe to run in threads.
        is_cast: Whether the `Casting` applies to it.
    """

    resolve: Callable[[GameRunner], PlayerFactories]
    like: Schema | None = None
    is_code: bool = False
    is_cast: bool = False
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Casting:
    """How the clones among the players are to play. `lobby` is a number of new players, to stand for a whole set."""

    skill: float
    lobby: int | None
    seed: int


def parse_players(player: Any, casting: Casting) -> list[PlayerSpec]:
    specs = list(_parse(player, casting))
    if not specs:
        raise PlayprintError("--player names nobody. Give a player's name, all, or a folder of clones.")
    if (casting.skill, casting.lobby) != (1, None) and not any(spec.is_cast for spec in specs):
        raise PlayprintError("--skill and --lobby are for a set of clones. Give its folder as --player.")
    return specs


def seated_players(game: GameRunner, specs: list[PlayerSpec]) -> PlayerFactories:
    """Return everyone who is to play. Only one of the game's own players may be named twice."""
    factories: dict[str, PlayerFactory | None] = {}
    for spec in specs:
        more = spec.resolve(game)
        if clashes := [name for name in more if name in factories and (more[name] or factories[name])]:
            raise PlayprintError(
                f"Two players would be named {listing(clashes)}, and so would count as one. "
                "Rename a file, or leave one out."
            )
        factories |= more
    return factories


def _parse(player: Any, casting: Casting) -> Iterator[PlayerSpec]:
    if isinstance(player, Clones):
        yield _clones(player, None, casting)
    elif isinstance(player, Clone):
        yield PlayerSpec(lambda game: {name_of(player): partial(twin_of, player)}, schema_of(player))
    elif isinstance(player, Mapping):
        for name, item in player.items():
            yield from (_renamed(name, spec) for spec in _parse(item, casting))
    elif isinstance(player, list | tuple):
        for item in player:
            if isinstance(item, str):
                yield _parse_word(item, casting)
            else:
                yield from _parse(item, casting)
    elif isinstance(player, str | os.PathLike):
        # A file's name may have a comma in it.
        is_path = not isinstance(player, str) or os.path.exists(player)  # noqa: PTH110 (it never raises)
        words = [str(player)] if is_path else patterns(str(player))
        yield from (_parse_word(word, casting) for word in words)
    elif player is not None:
        yield PlayerSpec(lambda game: {name_of(player): player_factory(player)}, is_code=True)


def _parse_word(word: str, casting: Casting) -> PlayerSpec:
    """Take `FOLDER`, `FOLDER:NAME` or a blend there, a policy's file, `module:function`, or a player of the game."""
    if _holds_clones(word):
        return _clones(Clones.load(word), None, casting)
    for colon in re.finditer(":", word):
        folder, name = word[: colon.start()], word[colon.end() :]
        if _holds_clones(folder):
            return _clones(Clones.load(folder), name, casting)
    if word.lower().endswith(".onnx"):
        return PlayerSpec(partial(_onnx_player, Path(word)))
    if word.lower().endswith(".zip"):
        return PlayerSpec(partial(_sb3_player, Path(word)))
    if re.fullmatch(r".+:[\w.]+", word):
        name = word.rpartition(":")[2]
        return PlayerSpec(
            lambda game: {name: player_factory(NamedCode(word, "--player").target)}, is_code=True
        )
    return PlayerSpec(partial(_own_players, word))


def _renamed(name: str, spec: PlayerSpec) -> PlayerSpec:
    def resolve(game: GameRunner) -> PlayerFactories:
        factories = list(spec.resolve(game).values())
        if len(factories) != 1 or factories[0] is None:
            raise PlayprintError(f"Only one function, policy or clone can be named {name!r}.")
        return {str(name): factories[0]}

    return replace(spec, resolve=resolve)


def _clones(clones: Clones, player: str | Blend | None, casting: Casting) -> PlayerSpec:
    """None stands for the whole set."""
    if player is not None:
        bots = [bot_named(clones, player, casting.skill)]
    elif casting.lobby is not None:
        bots = lobby_of(clones, casting.lobby, casting.skill, casting.seed)
    else:
        bots = [Bot(name, name, casting.skill) for name in clones.players]
    return PlayerSpec(
        partial(bot_players, clones, bots), clones.schema, is_cast=True, notes=notes_on_skill(clones, bots)
    )


def _holds_clones(folder: str) -> bool:
    return bool(folder) and os.path.isfile(Path(folder, FILE_NAME))  # noqa: PTH113 (it never raises)


def _onnx_player(path: Path, game: GameRunner) -> PlayerFactories:
    return {path.stem: partial(OnnxPlayer, path, game.observed, game.schema.actions)}


def _sb3_player(path: Path, game: GameRunner) -> PlayerFactories:
    agent = read_agent(path)
    agent.require_actions(game.schema.actions)
    return {path.stem: agent.policy}


def _own_players(name: str, game: GameRunner) -> PlayerFactories:
    if name == "all":
        return dict.fromkeys(game.usual_players)
    if name not in game.players:
        raise PlayprintError(
            f"--player cannot be {name!r}. Choose from {listing(game.players)}, or give a folder of clones, "
            f"an .onnx file, an agent's .zip or module:function.{_zips_meant(name) or suggestion(name, game.players)}"
        )
    return {name: None}


def _zips_meant(word: str) -> str:
    """Stable-Baselines3 takes an agent's path without its suffix, and the RL Zoo takes its folder."""
    zips = sorted([*glob(f"{escape(word)}.zip"), *glob(str(Path(escape(word), "*.zip")))])  # noqa: PTH207
    return f" Did you mean {' or '.join(map(repr, zips[:3]))}?" if zips else ""
