from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Unpack

import numpy as np

from playprint.clones.collection import Clones
from playprint.comparison.settings import usual_settings
from playprint.evaluation.held_out import fair_stretches, require_readable
from playprint.evaluation.results import Verification
from playprint.evaluation.verification import judge
from playprint.formats import writing
from playprint.formats.options import ReadOptions
from playprint.formats.reading import Play, read
from playprint.games.game import GameOptions
from playprint.games.recorder import record_parts
from playprint.games.registry import open_game, usual_level
from playprint.identification.model import Model
from playprint.recordings.recording import Recording
from playprint.support.errors import PlayprintError, listing, require_at_least
from playprint.support.files import PathLike, require_writable
from playprint.verbs.compatibility import clone_players
from playprint.verbs.encoders import encoder_for
from playprint.verbs.reporting import check_report, write_report
from playprint.verbs.score import score

LEAST_USUAL_STEPS = 1024
MOST_USUAL_STEPS = 6000


def verify(
    clones: Clones | PathLike,
    *play: Play,
    game: str | None = None,
    played: "Play | None" = None,
    steps: int | None = None,
    level: str | None = None,
    out: PathLike | None = None,
    all_play: bool = False,
    model: Model | PathLike | None = None,
    port: int | None = None,
    behaviour: str | None = None,
    time_scale: float | None = None,
    report: PathLike | None = None,
    seed: int = 0,
    force: bool = False,
    **options: Unpack[ReadOptions],
) -> Verification:
    """Let clones play on their own, and say whether they pass for their players.

    Args:
        play: The people's own play, from which the judge learns.
        game: A game to play here: "picaboo", "torcs", "atari:NAME", an installed game, a Gymnasium id,
            "unity" or "unity:BUILD".
        played: Or else the clones' play from elsewhere, each under its player's name.
        steps: How many each clone plays. By default as many as the people did, within 1,024 and 6,000.
        level: For TORCS, the track, and for an installed game its level. By default the one played most.
        out: Where to keep the clones' play.
        all_play: Let the judge also learn from the steps that the clones learned from.
        model: A fitted model whose states to use. It must not have been fitted on a clone's play.

    The other arguments are described in `playprint.verbs`.
    """
    settings = usual_settings(seed)
    check_report(report, force)
    require_at_least("steps", steps, 1)
    if (game is None) == (played is None):
        raise PlayprintError(
            "Give either --game, to let the clones play here, or --played, with their own logs."
        )
    playing_options = (steps, level, out, port, behaviour, time_scale)
    if game is None and any(option is not None for option in playing_options):
        raise PlayprintError(
            "With --played nothing is played here. Leave out --steps, --out and the game's options."
        )
    clones = clones if isinstance(clones, Clones) else Clones.load(clones)
    people = read(play, options)
    require_readable(clones, people)
    if out is not None:
        writing.require_format(Path(out), bool(people.schema.screens))
        require_writable(Path(out), force)
    names = [name for name in clones.players if name in people.players]
    if not names:
        raise PlayprintError(
            f"{people.name}: nobody there has a clone. "
            f"It has {listing(people.players)}, and the clones are {listing(clones.players)}."
        )
    held_out, notes = fair_stretches(clones, people, all_play)
    with ExitStack() as cleanup:
        if played is not None:
            clones_play = read(played, options)
        else:
            assert game is not None
            folder = cleanup.enter_context(TemporaryDirectory(prefix="playprint-"))
            steps = steps or _usual_steps(people)
            level = level or usual_level(game, people)
            game_options = GameOptions([], level, people.schema, seed, port, behaviour, time_scale)
            with open_game(game, game_options) as running:
                players = clone_players(clones, names, running.schema)
                clones_play = read(record_parts(running, players, steps, seed, Path(folder)), {})
            if out is not None:
                writing.write(clones_play, Path(out))
        require_readable(clones, clones_play)
        if set(names).isdisjoint(clones_play.players):
            raise PlayprintError(
                f"{clones_play.name}: its players are {listing(clones_play.players)}. "
                f"Log each clone under its player's name: {listing(names)}."
            )
        known = held_out.of(people)
        encoder = encoder_for(known, model, settings)
        result = judge(clones.pipeline, known, people, clones_play, encoder, seed)
    if absent := [name for name in clones.players if name not in result.players]:
        notes.append(f"There is no verdict on {listing(absent)}, for lack of their play.")
    result = replace(result, notes=list(dict.fromkeys([*notes, *result.notes])))
    write_report(report, result, lambda: [score(clones, people, all_play=all_play)])
    return result


def _usual_steps(people: Recording) -> int:
    return int(np.clip(np.median(people.episodes.player_steps), LEAST_USUAL_STEPS, MOST_USUAL_STEPS))
