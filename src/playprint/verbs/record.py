from pathlib import Path
from tempfile import TemporaryDirectory

from playprint.analysis.results import Summary
from playprint.formats import writing
from playprint.formats.options import Names
from playprint.formats.roles import patterns
from playprint.games.catalogue import open_game
from playprint.games.game import Cast, Game
from playprint.games.recorder import record_parts
from playprint.support.errors import PlayprintError, require_at_least, require_choice
from playprint.support.files import PathLike, require_writable
from playprint.verbs.convert import convert


def record(
    game: str,
    *,
    player: Names = "all",
    steps: int = 1024,
    out: PathLike,
    observe: Names = None,
    level: str | None = None,
    seed: int = 0,
    force: bool = False,
) -> Summary:
    """Let players play a game without a screen, and save what they saw and did.

    Args:
        game: "picaboo" or "torcs".
        player: Names of the game's own players, or "all".
        steps: How many to record of each player.
        observe: The kinds of observation to keep. For Pic-a-boo "fair" (default), "paper" or "pixels";
            for TORCS "frames" (default) or "sensors".
        level: For TORCS, the track.
        force: Replace `out` if it exists.
    """
    require_at_least("steps", steps, 1)
    require_at_least("seed", seed, 0)
    opened = open_game(game, patterns(observe), level)
    writing.require_format(Path(out), has_frames=opened.keeps_frames)
    require_writable(Path(out), force)
    with TemporaryDirectory(prefix="playprint-") as folder:
        return convert(
            record_parts(opened, _cast(opened, player), steps, seed, Path(folder)), out=out, force=force
        )


def _cast(game: Game, player: Names) -> Cast:
    names = [
        name for given in patterns(player) for name in (game.usual_players if given == "all" else [given])
    ]
    if not names:
        raise PlayprintError("--player names nobody. Give a player's name, or all.")
    for name in names:
        require_choice("player", name, game.players)
    return dict.fromkeys(names)
