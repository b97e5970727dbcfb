import os
import re
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

from playprint.analysis.results import Summary
from playprint.clones.collection import FILE_NAME, Clones
from playprint.formats import writing
from playprint.formats.options import Names
from playprint.formats.roles import patterns
from playprint.games.catalogue import open_game
from playprint.games.game import Cast, Game
from playprint.games.recorder import record_parts
from playprint.recordings.player import Player
from playprint.support.errors import PlayprintError, listing, require_at_least, require_choice, suggestion
from playprint.support.files import PathLike, require_writable
from playprint.verbs.casting import cast_of
from playprint.verbs.convert import convert

# One of the game's own players, or some clones.
Wanted = str | tuple[Clones, tuple[str, ...]]


def record(
    game: str,
    *,
    player: Names | Path | Clones = "all",
    steps: int = 1024,
    out: PathLike,
    observe: Names = None,
    level: str | None = None,
    seed: int = 0,
    force: bool = False,
) -> Summary:
    """Let players play a game without a screen, and save what they saw and did.

    Args:
        game: "picaboo", "torcs" or a Gymnasium id.
        player: Names of the game's own players, "all" of them, or a folder of clones. "FOLDER:NAME" is one clone.
        steps: How many to record of each player.
        observe: The kinds of observation to keep. For Pic-a-boo "fair" (default), "paper" or "pixels";
            for TORCS "frames" (default) or "sensors"; for Gymnasium "state" (default) or "frames".
            For clones the default is what they learned from.
        level: For TORCS, the track.
        force: Replace `out` if it exists.
    """
    require_at_least("steps", steps, 1)
    require_at_least("seed", seed, 0)
    wanted = _wanted(player)
    like = next((one[0].schema for one in wanted if isinstance(one, tuple)), None)
    opened = open_game(game, patterns(observe), level, like)
    writing.require_format(Path(out), has_frames=opened.keeps_frames)
    require_writable(Path(out), force)
    with TemporaryDirectory(prefix="playprint-") as folder:
        return convert(
            record_parts(opened, _cast(opened, wanted), steps, seed, Path(folder)), out=out, force=force
        )


def _wanted(player: Names | Path | Clones) -> list[Wanted]:
    if isinstance(player, Clones):
        return [(player, player.players)]
    # A folder's name may have a comma in it.
    is_one = isinstance(player, Path) or (isinstance(player, str) and _holds_clones(player))
    return [_understood(word) for word in ([str(player)] if is_one else patterns(cast(Names, player)))]


def _understood(word: str) -> Wanted:
    if _holds_clones(word):
        clones = Clones.load(word)
        return clones, clones.players
    for colon in re.finditer(":", word):
        if _holds_clones(word[: colon.start()]):
            clones, name = Clones.load(word[: colon.start()]), word[colon.end() :]
            require_choice("player", name, clones.players)
            return clones, (name,)
    return word


def _holds_clones(folder: str) -> bool:
    return bool(folder) and os.path.isfile(Path(folder, FILE_NAME))  # noqa: PTH113 (it never raises)


def _cast(game: Game, wanted: list[Wanted]) -> Cast:
    if not wanted:
        raise PlayprintError("--player names nobody. Give a player's name, all, or a folder of clones.")
    seated: dict[str, Callable[[], Player] | None] = {}
    for one in wanted:
        if isinstance(one, tuple):
            more = cast_of(*one, game.schema)
        else:
            more = dict.fromkeys(game.usual_players if one == "all" else [one])
            if one != "all" and one not in game.players:
                raise PlayprintError(
                    f"--player cannot be {one!r}. Choose from {listing(game.players)}, or give a folder of clones."
                    f"{suggestion(one, game.players)}"
                )
        if twins := [name for name in more if name in seated and (more[name] or seated[name])]:
            raise PlayprintError(
                f"Two players would be named {listing(twins)}. Record them into separate files."
            )
        seated |= more
    return seated
