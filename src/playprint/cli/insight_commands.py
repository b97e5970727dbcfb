"""The commands that explain styles. Each is a thin call of the function of the same name."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

import playprint
from playprint.cli.options import Force, Json, ModelPath, Paths, Report, Seed, reads_play
from playprint.cli.output import show
from playprint.cli.terminal import working

_PANEL = "Explaining styles"

app = Typer()


@app.command(rich_help_panel=_PANEL)
@reads_play
def explain(
    paths: Paths,
    player: Annotated[str, Option(metavar="NAME", help="Whose habits to find.")],
    against: Annotated[
        str | None, Option(metavar="NAME", help="Another player; by default all the others.")
    ] = None,
    played: Annotated[
        Path | None, Option(metavar="LOGS", help="Clones' play, to explain where the player's clone departs.")
    ] = None,
    report: Report = None,
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
    **shared: Any,
) -> None:
    """Say in which situations a player acts differently."""
    with working():
        result = playprint.explain(
            paths,
            player=player,
            against=against,
            played=played,
            report=report,
            seed=seed,
            force=force,
            **shared,
        )
    show(result, json, report)


@app.command(rich_help_panel=_PANEL)
@reads_play
def segment(
    paths: Paths,
    known: Annotated[
        Path | None, Option(metavar="PATH", help="Labelled play, or a model fitted on it.")
    ] = None,
    model: ModelPath = None,
    report: Report = None,
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
    **shared: Any,
) -> None:
    """Find where the style changes within a recording."""
    with working():
        result = playprint.segment(
            paths, known=known, model=model, report=report, seed=seed, force=force, **shared
        )
    show(result, json, report)


@app.command(rich_help_panel=_PANEL)
@reads_play
def cluster(
    paths: Paths,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write the types as JSON, for --groups.")] = None,
    model: ModelPath = None,
    report: Report = None,
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
    **shared: Any,
) -> None:
    """Find types of player, or that none are stable."""
    with working():
        result = playprint.cluster(
            paths, out=out, model=model, report=report, seed=seed, force=force, **shared
        )
    show(result, json, out, report)


@app.command(rich_help_panel=_PANEL)
@reads_play
def diversity(
    paths: Paths,
    by: Annotated[str, Option(metavar="UNIT", help="episode, session or player.")] = "episode",
    threshold: Annotated[float, Option(help="The similarity under which one counts as distinct.")] = 0.2,
    model: ModelPath = None,
    report: Report = None,
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
    **shared: Any,
) -> None:
    """Count the distinct episodes, and the styles among them."""
    with working():
        result = playprint.diversity(
            paths, by=by, threshold=threshold, model=model, report=report, seed=seed, force=force, **shared
        )
    show(result, json, report)


@app.command(rich_help_panel=_PANEL)
@reads_play
def detect(
    humans: Annotated[Path, Argument(metavar="HUMANS", help="Play that is known to be people's.")],
    suspects: Annotated[Path, Argument(metavar="SUSPECTS", help="The play to judge.")],
    model: ModelPath = None,
    report: Report = None,
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
    **shared: Any,
) -> None:
    """Say how unusual each suspect is among people, why, and how human-like."""
    with working():
        result = playprint.detect(
            humans, suspects, model=model, report=report, seed=seed, force=force, **shared
        )
    show(result, json, report)
