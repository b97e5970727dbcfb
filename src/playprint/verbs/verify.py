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
from playprint.games.registry import open_game
from playprint.identification.model import Model
from playprint.recordings.recording import Recording
from playprint.support.errors import PlayprintError, listing, require_at_least
from playprint.support.files import PathLike, require_writable
from playprint.verbs.compatibility import clone_players
from playprint.verbs.encoders import encoder_for
from playprint.verbs.reporting import reporter
from playprint.verbs.score import score

USUAL_STEPS = 1024, 6000  # the least and the most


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
    """Let each clone play on its own, and say whether it passes for its player.

    Args:
        play: The people's own play, from which the judge learns.
        game: A game to play here, as for `record`.
        played: Or else the clones' play from elsewhere, each under its player's name.
        steps: How many each clone plays. By default as many as the people did, within 1,024 and 6,000.
        level: For TORCS, the track. By default the one that the people drove most.
        out: Where to keep the clones' play.
        all_play: Let the judge also learn from the steps that the clones learned from.
        model: Reuse these states, which must not have been fitted on a clone's play.
        port, behaviour, time_scale: For Unity: where to listen, which agents to play, and how fast.
        report: An `.html` page to write, or a `.pdf` or `.svg` figure.
        force: Replace output that exists.
    """
    settings, reported = usual_settings(seed), reporter(report, force)
    require_at_least("steps", steps, 1)
    if (game is None) == (played is None):
        raise PlayprintError(
            "Give either --game, to let the clones play here, or --played, with their own logs."
        )
    if game is None and any(
        option is not None for option in (steps, level, out, port, behaviour, time_scale)
    ):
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
    fair, notes = fair_stretches(clones, people, all_play)
    with ExitStack() as cleanup:
        if played is not None:
            own_play = read(played, options)
        else:
            assert game is not None
            folder = cleanup.enter_context(TemporaryDirectory(prefix="playprint-"))
            steps = steps or int(np.clip(np.median(people.episodes.player_steps), *USUAL_STEPS))
            setting = GameOptions(
                [], level or _usual_level(people, game), people.schema, seed, port, behaviour, time_scale
            )
            with open_game(game, setting) as opened:
                own_play = read(
                    record_parts(
                        opened, clone_players(clones, names, opened.schema), steps, seed, Path(folder)
                    ),
                    {},
                )
            if out is not None:
                writing.write(own_play, Path(out))
        require_readable(clones, own_play)
        if set(names).isdisjoint(own_play.players):
            raise PlayprintError(
                f"{own_play.name}: its players are {listing(own_play.players)}. "
                f"Log each clone under its player's name: {listing(names)}."
            )
        known = fair.of(people)
        result = judge(
            clones.pipeline, known, people, own_play, encoder_for(known, model, settings, "likelihood"), seed
        )
    if absent := [name for name in clones.players if name not in result.players]:
        notes.append(f"There is no verdict on {listing(absent)}, for lack of their play.")
    result = replace(result, notes=list(dict.fromkeys([*notes, *result.notes])))
    return reported(result, lambda: [score(clones, people, all_play=all_play)])


def _usual_level(people: Recording, game: str) -> str | None:
    episodes = people.episodes
    is_named_by_game = episodes.levels and people.schema.game == game.casefold() in (
        "torcs",
        "torcs:keyboard",
    )
    return episodes.levels[np.bincount(episodes.level, episodes.steps).argmax()] if is_named_by_game else None
