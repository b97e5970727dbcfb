"""Each command is a thin call of the function of the same name."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option, Typer

import playprint
from playprint.cli import options
from playprint.cli.options import Force, Json, Paths, Seed, finds_states, reads_play
from playprint.cli.terminal import print_json, working

if TYPE_CHECKING:
    from playprint.analysis.results import Result

app = Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _show(result: "Result", as_json: bool, written: Path | None = None) -> None:
    if as_json:
        print_json(result.to_json())
    else:
        from playprint.cli import render

        render.show(result, written)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"playprint {version('playprint')}")
        raise Exit


@app.callback()
def _root(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Measure how people play, tell players apart, and make bots that play like them."""


@app.command()
def demo(
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Keep the recordings and the clones in this folder.")
    ] = None,
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
) -> None:
    """Record Pic-a-boo's scripted players, then compare, clone and verify them."""
    with working():
        result = playprint.demo(out=out, seed=seed, force=force)
    _show(result, json)


@app.command()
@reads_play
def inspect(
    paths: Paths,
    save: Annotated[
        bool, Option("--save", help="Keep the options in playprint.toml, beside the data.")
    ] = False,
    force: Force = False,
    json: Json = False,
    **shared: Any,
) -> None:
    """Show what recordings hold, and how their columns were understood."""
    with working():
        result = playprint.inspect(paths, save=save, force=force, **shared)
    _show(result, json)


@app.command()
@reads_play
def convert(
    paths: Paths,
    out: Annotated[Path, Option(metavar="FILE", help="A .parquet, .csv, .tsv, .json or .jsonl file.")],
    observe: Annotated[
        str | None, Option(metavar="KINDS", help="Replay Pic-a-boo as fair, paper or pixels.")
    ] = None,
    force: Force = False,
    json: Json = False,
    **shared: Any,
) -> None:
    """Write recordings as one file with the standard columns."""
    with working():
        result = playprint.convert(paths, out=out, observe=observe, force=force, **shared)
    _show(result, json, out)


@app.command()
@reads_play
@finds_states
def fit(
    paths: Paths,
    out: Annotated[Path, Option(metavar="MODEL", help="The file to write.")],
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
    **shared: Any,
) -> None:
    """Learn states and players' habits once, for compare and identify to reuse."""
    with working():
        model = playprint.fit(paths, out=out, seed=seed, force=force, **shared)
    _show(model.summary(), json, out)


@app.command()
@reads_play
@finds_states
def compare(
    paths: Paths,
    model: options.ModelPath = None,
    measure: options.CompareMeasure = "distance",
    divergence: options.Divergence = "w2",
    weighting: options.Weighting = "expected",
    threshold: options.Threshold = None,
    resamples: Annotated[int | None, Option(help="Permutations for each pair; 0 skips the tests.")] = None,
    seed: Seed = 0,
    json: Json = False,
    **shared: Any,
) -> None:
    """Measure how differently players play, and whether each difference is real."""
    with working():
        result = playprint.compare(
            paths,
            model=model,
            measure=measure,
            divergence=divergence,
            weighting=weighting,
            threshold=threshold,
            resamples=resamples,
            seed=seed,
            **shared,
        )
    _show(result, json)


@app.command()
@reads_play
@finds_states
def identify(
    known: Annotated[Path, Argument(metavar="KNOWN", help="Labelled play, or a model fitted on it.")],
    unknown: Annotated[Path, Argument(metavar="UNKNOWN", help="The play to identify.")],
    window: Annotated[
        int | None, Option(metavar="STEPS", help="Identify each stretch of this length.")
    ] = None,
    stranger_prior: Annotated[float, Option(help="The chance, before looking, of an unknown player.")] = 0.5,
    model: options.ModelPath = None,
    measure: options.IdentifyMeasure = "likelihood",
    divergence: options.Divergence = "w2",
    weighting: options.Weighting = "expected",
    threshold: options.Threshold = None,
    seed: Seed = 0,
    json: Json = False,
    **shared: Any,
) -> None:
    """Say which known player played an unlabelled recording."""
    with working():
        result = playprint.identify(
            known,
            unknown,
            window=window,
            stranger_prior=stranger_prior,
            model=model,
            measure=measure,
            divergence=divergence,
            weighting=weighting,
            threshold=threshold,
            seed=seed,
            **shared,
        )
    _show(result, json)


@app.command()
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
    from playprint.analysis.summary import summarise_clones

    with working():
        clones = playprint.clone(
            paths, out=out, method=method, add=add, train_steps=train_steps, seed=seed, force=force, **shared
        )
    _show(summarise_clones(clones), json, out)


@app.command()
@reads_play
def score(
    clones: options.ClonesPath,
    paths: Paths,
    predictions: Annotated[
        Path | None, Option(metavar="FILE", help="Write the likeliest actions as Parquet.")
    ] = None,
    all_play: options.AllPlay = False,
    force: Force = False,
    json: Json = False,
    **shared: Any,
) -> None:
    """Measure how well clones foretell recorded actions."""
    with working():
        result = playprint.score(
            clones, paths, predictions=predictions, all_play=all_play, force=force, **shared
        )
    _show(result, json, predictions)


@app.command()
@reads_play
def verify(
    clones: options.ClonesPath,
    paths: Paths,
    game: Annotated[
        str | None, Option("--game", metavar="GAME", help="picaboo, torcs or a Gymnasium id.")
    ] = None,
    played: Annotated[
        Path | None, Option(metavar="LOGS", help="Or else the clones' play from elsewhere.")
    ] = None,
    steps: Annotated[int | None, Option(help="How many each clone plays.")] = None,
    level: options.Level = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Keep the clones' play.")] = None,
    all_play: options.AllPlay = False,
    model: options.ModelPath = None,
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
            model=model,
            seed=seed,
            force=force,
            **shared,
        )
    _show(result, json, out)


@app.command()
def record(
    game: Annotated[str, Argument(metavar="GAME", help="picaboo, torcs or a Gymnasium id.")],
    out: Annotated[Path, Option(metavar="FILE", help="The recording to write.")],
    player: Annotated[
        str,
        Option(
            metavar="WHO",
            help="Names separated by commas, all, a folder of clones, FILE.onnx or module:function.",
        ),
    ] = "all",
    steps: Annotated[int, Option(help="How many to record of each player.")] = 1024,
    observe: Annotated[
        str | None,
        Option(
            metavar="KINDS",
            help="Pic-a-boo: fair, paper, pixels. TORCS: frames, sensors. Gymnasium: state, frames.",
        ),
    ] = None,
    level: options.Level = None,
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
) -> None:
    """Let players play a game without a screen, and save their play."""
    with working():
        result = playprint.record(
            game, player=player, steps=steps, out=out, observe=observe, level=level, seed=seed, force=force
        )
    _show(result, json, out)


@app.command()
def play(
    out: Annotated[Path, Option(metavar="DIR", help="The folder of matches.")] = Path("matches"),
    clones: Annotated[Path | None, Option(metavar="DIR", help="Offer these clones for any seat.")] = None,
    port: options.Port = 0,
    seconds: options.Seconds = 120,
    browser: options.Browser = True,
    seed: Annotated[int | None, Option(help="Fixes the corners and the scripted players.")] = None,
    json: Json = False,
) -> None:
    """Play Pic-a-boo in the browser, with friends or against your clones, and save every match."""
    with working():
        result = playprint.play(
            out=out, clones=clones, port=port, seconds=seconds, browser=browser, seed=seed
        )
    _show(result, json)


@app.command()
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
    _show(result, json)


@app.command()
def survey_results(
    answers: Annotated[Path, Argument(metavar="FILE", help="The survey's answers.")] = Path("answers.jsonl"),
    out: Annotated[Path | None, Option(metavar="FILE", help="Export them as CSV.")] = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Test a survey's answers against chance."""
    with working():
        result = playprint.survey_results(answers, out=out, force=force)
    _show(result, json, out)
