from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Unpack

import numpy as np

from playprint.clones.collection import Clones
from playprint.comparison.settings import usual_settings
from playprint.evaluation.held_out import cloned_players, fair_stretches, require_readable
from playprint.evaluation.replaying import rounds_to_replay
from playprint.evaluation.results import Verification
from playprint.evaluation.verification import judge
from playprint.formats import writing
from playprint.formats.options import ReadOptions
from playprint.formats.reading import Play, read
from playprint.games.game import GameOptions, GameRunner
from playprint.games.recorder import record_parts
from playprint.games.registry import open_game, usual_level
from playprint.games.simulated import SimulatedGame
from playprint.identification.model import Model
from playprint.recordings.outcomes import without_empty_success
from playprint.recordings.recording import Recording
from playprint.support.errors import PlayprintError, listing, require_at_least
from playprint.support.files import PathLike, require_writable
from playprint.verbs.compatibility import clone_players
from playprint.verbs.encoders import encoder_for
from playprint.verbs.outputs import protect_inputs
from playprint.verbs.reporting import check_report, write_report
from playprint.verbs.score import score

LEAST_USUAL_STEPS = 1024
MOST_USUAL_STEPS = 6000


def verify(
    clones: Clones | PathLike,
    *play: Play,
    game: Any = None,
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
        game: A game to play here: "picaboo", "torcs", "atari:NAME", "file.py:function" or "module:function" for
            your own, an installed game, a Gymnasium id, "unity" or "unity:BUILD". In Python, also an environment, or a
            function that makes one.
        played: Or else the clones' play from elsewhere, each under its player's name.
        steps: How many each clone plays. By default as many as the people did, within 1,024 and 6,000. In your own
            game they play whole rounds, about this many steps of them or more, and by default 6,000.
        level: For TORCS, the track: by default the one driven most. For Pic-a-boo or your own game, the one room
            or level to play: by default all that the people did.
        out: Where to keep the clones' play.
        all_play: Let the judge also learn from the steps that the clones learned from.
        model: A fitted model whose states to use. It must not have been fitted on a clone's play.

    The other arguments are described in `playprint.verbs`.
    """
    settings = usual_settings(seed)
    protect_inputs([out, report], [play, played, model], options)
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
    names = cloned_players(clones, people)
    held_out, notes = fair_stretches(clones, people, all_play)
    with ExitStack() as cleanup:
        if played is not None:
            clones_play = read(played, options)
        else:
            assert game is not None
            folder = cleanup.enter_context(TemporaryDirectory(prefix="playprint-"))
            level = level or usual_level(game, people)
            game_options = GameOptions(
                [], level, people.schema, seed, port, behaviour, time_scale, people.episodes.levels
            )
            with open_game(game, game_options) as running:
                parts, notes_on_play = _let_play(
                    running, clones, names, people, steps, game_options, Path(folder)
                )
            clones_play = without_empty_success(read(parts, {}))
            notes += notes_on_play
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


def _let_play(
    game: GameRunner,
    clones: Clones,
    names: list[str],
    people: Recording,
    steps: int | None,
    options: GameOptions,
    folder: Path,
) -> tuple[list[Path], list[str]]:
    """Return the files of the clones' play, and notes. A user's own game is played as the people played it."""
    players = clone_players(clones, names, game)
    if isinstance(game, SimulatedGame) and not game.simulator.is_registered:
        rounds, notes = rounds_to_replay(people, game.simulator, names, steps, options.level, options.seed)
        most_steps = sum(seat.steps for plan in rounds for seat in plan.seats.values())
        return record_parts(
            game.round_jobs(rounds, players, options.seed), game.schema, most_steps, folder
        ), notes
    steps = steps or _usual_steps(people)
    jobs, notes = game.jobs_like(people, players, steps, options.seed)
    return record_parts(jobs, game.schema, steps * len(names), folder), notes


def _usual_steps(people: Recording) -> int:
    return int(np.clip(np.median(people.episodes.player_steps), LEAST_USUAL_STEPS, MOST_USUAL_STEPS))
