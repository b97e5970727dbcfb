"""The commands on clones. Each is a thin call of the function of the same name."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

import playprint
from playprint.cli import options
from playprint.cli.options import Force, Json, Paths, Seed, reads_play
from playprint.cli.output import show
from playprint.cli.terminal import working

_PANEL = "Clones"

app = Typer()


@app.command(rich_help_panel=_PANEL)
@reads_play
def clone(
    paths: Paths,
    out: Annotated[Path, Option(metavar="DIR", help="The folder of clones to write.")],
    method: Annotated[str | None, Option(metavar="NAME", help="styled (the default) or paper.")] = None,
    add: Annotated[bool, Option("--add", help="Add new players to the clones in DIR.")] = False,
    train_steps: Annotated[int | None, Option(metavar="N", help="Train on this many batches.")] = None,
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
    **shared: Any,
) -> None:
    """Make a bot that plays like each player."""
    from playprint.clones.summary import summarise_clones

    with working():
        clones = playprint.clone(
            paths, out=out, method=method, add=add, train_steps=train_steps, seed=seed, force=force, **shared
        )
    show(summarise_clones(clones), json, out)


@app.command(rich_help_panel=_PANEL)
@reads_play
def score(
    clones: options.ClonesPath,
    paths: Paths,
    predictions: Annotated[
        Path | None, Option(metavar="FILE", help="Write the likeliest actions as Parquet.")
    ] = None,
    all_play: options.AllPlay = False,
    report: options.Report = None,
    force: Force = False,
    json: Json = False,
    **shared: Any,
) -> None:
    """Measure how well clones foretell recorded actions."""
    with working():
        result = playprint.score(
            clones, paths, predictions=predictions, all_play=all_play, report=report, force=force, **shared
        )
    show(result, json, predictions, report)


@app.command(rich_help_panel=_PANEL)
@reads_play
def verify(
    clones: options.ClonesPath,
    paths: Paths,
    game: Annotated[
        str | None,
        Option(
            "--game", metavar="GAME", help="picaboo, torcs, atari:NAME, a Gymnasium id, unity or unity:BUILD."
        ),
    ] = None,
    played: Annotated[
        Path | None, Option(metavar="LOGS", help="Or else the clones' play from elsewhere.")
    ] = None,
    steps: Annotated[int | None, Option(help="How many each clone plays.")] = None,
    level: options.Level = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Keep the clones' play.")] = None,
    all_play: options.AllPlay = False,
    report: options.Report = None,
    model: options.ModelPath = None,
    port: options.UnityPort = None,
    behaviour: options.Behaviour = None,
    time_scale: options.TimeScale = None,
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
    **shared: Any,
) -> None:
    """Let clones play on their own, and say whether they pass for their players."""
    with working():
        result = playprint.verify(
            clones,
            paths,
            game=game,
            played=played,
            steps=steps,
            level=level,
            out=out,
            all_play=all_play,
            report=report,
            model=model,
            port=port,
            behaviour=behaviour,
            time_scale=time_scale,
            seed=seed,
            force=force,
            **shared,
        )
    show(result, json, out, report)


@app.command(rich_help_panel=_PANEL)
def export(
    clones: options.ClonesPath,
    target: Annotated[str, Option(metavar="NAME", help="unity, onnx, csharp or gdscript.")],
    out: Annotated[Path, Option(metavar="FILE", help="The file to write, or a folder.")],
    player: Annotated[str | None, Option(metavar="NAME", help="Whose clone; or all, or population.")] = None,
    temperature: Annotated[
        float, Option(help="1 plays like the player, and 0 always takes the likeliest action.")
    ] = 1.0,
    delay: Annotated[int, Option(metavar="STEPS", help="How late it sees the game.")] = 0,
    forbid: Annotated[str | None, Option(metavar="CHOICES", help="Such as act_key=jump,act_taunt.")] = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Write a clone as a file that runs in a game, without Python."""
    with working():
        result = playprint.export(
            clones,
            target=target,
            out=out,
            player=player,
            temperature=temperature,
            delay=delay,
            forbid=forbid,
            force=force,
        )
    show(result, json)


@app.command(rich_help_panel=_PANEL)
def check_unity(
    model: Annotated[Path, Argument(metavar="FILE", help="An .onnx file.")], json: Json = False
) -> None:
    """Check an ONNX file against the contract of Unity's ML-Agents."""
    with working():
        result = playprint.check_unity(model)
    show(result, json)


@app.command(rich_help_panel=_PANEL)
def survey(
    clones: options.ClonesPath,
    out: Annotated[Path, Option(metavar="FILE", help="Each answer is added here.")] = Path("answers.jsonl"),
    port: options.Port = 0,
    seconds: options.Seconds = 60,
    browser: options.Browser = True,
    seed: Annotated[int | None, Option(help="Fixes the colours and the matches.")] = None,
    json: Json = False,
) -> None:
    """Ask people, in the browser, to pick out their own Pic-a-boo clone."""
    with working():
        result = playprint.survey(clones, out=out, port=port, seconds=seconds, browser=browser, seed=seed)
    show(result, json)


@app.command(rich_help_panel=_PANEL)
def survey_results(
    answers: Annotated[Path, Argument(metavar="FILE", help="The survey's answers.")] = Path("answers.jsonl"),
    out: Annotated[Path | None, Option(metavar="FILE", help="Export them as CSV.")] = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Test a survey's answers against chance."""
    with working():
        result = playprint.survey_results(answers, out=out, force=force)
    show(result, json, out)
