import math
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from playprint.clones.collection import Clones
from playprint.evaluation.held_out import cloned_players, require_readable
from playprint.evaluation.playtesting.results import Playtest
from playprint.formats import writing
from playprint.formats.ingest.roles import patterns
from playprint.formats.options import Names, ReadOptions
from playprint.formats.reading import Play, read
from playprint.games.game import GameOptions, in_sequence
from playprint.games.recorder import record_parts
from playprint.games.registry import open_simulator
from playprint.games.simulated import SimulatedGame
from playprint.games.simulator import Simulator
from playprint.recordings.outcomes import without_empty_success
from playprint.recordings.recording import Recording
from playprint.recordings.stretches import only
from playprint.support.errors import PlayprintError, listing, require_at_least
from playprint.support.files import PathLike, require_writable
from playprint.support.workers import spread_over
from playprint.verbs.outputs import protect_inputs
from playprint.verbs.reporting import check_report, write_report

if TYPE_CHECKING:
    from playprint.evaluation.playtesting.cast import Cast
    from playprint.evaluation.playtesting.procedure import Procedure

USUAL_MINUTES = 10


def playtest(
    clones: Clones | PathLike,
    *play: Play,
    game: Any,
    levels: Names = None,
    build: Any = None,
    practice_minutes: float | None = None,
    practice_steps: int | None = None,
    episodes: int | None = None,
    out: PathLike | None = None,
    scheduler: Any = None,
    report: PathLike | None = None,
    seed: int = 0,
    force: bool = False,
    **options: Unpack[ReadOptions],
) -> Playtest:
    """Forecast how the people would fare on levels, or in a changed build, that they never played.

    Args:
        play: The people's own play, from which the clones learned.
        game: The game that they played: "file.py:function", "module:function", a Gymnasium id, an installed game or
            "picaboo". In Python, also an environment, or a function that makes one.
        levels: The levels to forecast, separated by commas. With `build`, by default those that the people played.
        build: A changed build of the game, given in the same way, in which to forecast them.
        practice_minutes: How long the clones practise in all, for the forecast and its check: 10 by default, or 0.
        practice_steps: Or how many steps they practise for, which makes the result the same on every run.
        episodes: How many each clone plays on each level. By default that follows from their length.
        out: Where to keep an episode of each clone on each level.

    The other arguments are described in `playprint.verbs`.
    """
    protect_inputs([out, report], play, options)
    check_report(report, force)
    require_at_least("practice-steps", practice_steps, 0)
    require_at_least("episodes", episodes, 1)
    require_at_least("seed", seed, 0)
    if practice_minutes is not None and not 0 <= practice_minutes < math.inf:
        raise PlayprintError(f"--practice-minutes cannot be {practice_minutes}. Give 0 or more.")
    if (practice_minutes, practice_steps) == (None, None):
        practice_minutes = USUAL_MINUTES
    clones = clones if isinstance(clones, Clones) else Clones.load(clones)
    if clones.method != "styled":
        raise PlayprintError("Only clones of the styled method can playtest. Clone without --method.")
    people, notes = _cloned_people(clones, read(play, options))
    if out is not None:
        writing.require_format(Path(out), bool(people.schema.screens))
        require_writable(Path(out), force)
    game_options = GameOptions.for_clones_of(people, seed)
    simulator = open_simulator(game, game_options)
    changed = None if build is None else open_simulator(build, game_options)
    chosen = _chosen_levels(_names(levels), people, simulator, changed)

    # These load torch, for which bad input should not wait.
    from playprint.evaluation.playtesting.forecast import run_playtest
    from playprint.evaluation.playtesting.procedure import Procedure
    from playprint.training.new_levels import with_build

    both = with_build(simulator, changed) if changed else simulator
    procedure = Procedure(people, both, changed, practice_minutes, practice_steps, episodes, seed)
    with spread_over(scheduler):
        result, cast = run_playtest(procedure, clones, chosen)
    if out is not None:
        _keep_episodes(cast, procedure, chosen, Path(out))
    result = replace(result, notes=list(dict.fromkeys([*notes, *result.notes])))
    write_report(report, result)
    return result


def _names(levels: Any) -> list[str]:
    """In Python, levels may be numbers."""
    if levels is None or isinstance(levels, str):
        return patterns(levels)
    return patterns([str(level) for level in (levels if isinstance(levels, Iterable) else [levels])])


def _cloned_people(clones: Clones, people: Recording) -> tuple[Recording, list[str]]:
    require_readable(clones, people)
    is_cloned = np.isin(people.players, cloned_players(clones, people))
    people = replace(people, schema=clones.schema)
    if is_cloned.all():
        return people, []
    return only(people, is_cloned), [
        f"Left out, for lack of a clone: {listing(np.array(people.players)[~is_cloned])}."
    ]


def _chosen_levels(
    names: list[str], people: Recording, simulator: Simulator, changed: Simulator | None
) -> list[str | None]:
    """Each is started once, so that one which the game lacks is refused before any training."""
    if not names and not changed:
        raise PlayprintError("Say what to forecast: new levels as --levels, or a changed game as --build.")
    if names and not simulator.has_levels:
        raise PlayprintError(
            f"{simulator.name} has no levels to choose from. Give a changed game as --build."
        )
    known = people.episodes.levels if simulator.has_levels else ()
    levels: list[str | None] = list(dict.fromkeys(names or known)) or [simulator.level]
    for game in filter(None, (simulator, changed)):
        for level in levels:
            game.copy(level).close()
    return levels


def _keep_episodes(cast: "Cast", procedure: "Procedure", levels: list[str | None], out: Path) -> None:
    from playprint.evaluation.playtesting.cast import CastMember
    from playprint.training.new_levels import in_changed_build

    game, jobs, most_steps = SimulatedGame(procedure.changed or procedure.simulator), [], 0
    for number, level in enumerate(levels):
        met = in_changed_build(level) if procedure.changed else level
        players = {name: partial(CastMember, cast.on(met), met, name) for name in procedure.people.players}
        rounds = procedure.rounds(procedure.plan, [level], repeats=1)
        jobs += game.round_jobs(rounds, players, procedure.seed + number)
        most_steps += sum(seat.steps for plan in rounds for seat in plan.seats.values())
    with TemporaryDirectory(prefix="playprint-") as folder:
        parts = record_parts([in_sequence(jobs)], game.schema, most_steps, Path(folder))
        writing.write(without_empty_success(read(parts, {})), out)
