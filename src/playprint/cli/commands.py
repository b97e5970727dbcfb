"""Each command is a thin call of the function of the same name."""

from pathlib import Path
from tempfile import mkdtemp
from typing import Annotated, Any

from typer import Argument, Exit, Option, Typer

import playprint
from playprint.cli import clone_commands, insight_commands, options
from playprint.cli.options import Force, Json, Paths, Seed, finds_states, reads_play
from playprint.cli.output import show
from playprint.cli.terminal import working

app = Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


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
    report: options.Report = None,
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
) -> None:
    """Record Pic-a-boo's scripted players, then compare, clone and verify them."""
    with working():
        report = report or (None if out else Path(mkdtemp(prefix="playprint-demo-"), "report.html"))
        result = playprint.demo(out=out, report=report, seed=seed, force=force)
    show(result, json)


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
    show(result, json)


@app.command()
@reads_play
def convert(
    paths: Paths,
    out: Annotated[Path, Option(metavar="FILE", help="A .parquet, .csv, .tsv, .json or .jsonl file.")],
    observe: Annotated[
        str | None, Option(metavar="KINDS", help="Replay Pic-a-boo as fair, paper or pixels.")
    ] = None,
    pseudonymise: Annotated[
        bool, Option("--pseudonymise", help="Replace names, and leave out times and extra columns.")
    ] = False,
    key: Annotated[str | None, Option(metavar="SECRET", help="Gives the same pseudonyms each time.")] = None,
    force: Force = False,
    json: Json = False,
    **shared: Any,
) -> None:
    """Write recordings as one file with the standard columns."""
    with working():
        result = playprint.convert(
            paths, out=out, observe=observe, pseudonymise=pseudonymise, key=key, force=force, **shared
        )
    show(result, json, out)


@app.command()
@reads_play
@finds_states
def fit(
    paths: Paths,
    out: Annotated[Path, Option(metavar="MODEL", help="The file to write.")],
    add: Annotated[bool, Option("--add", help="Add this play to the model that is there.")] = False,
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
    **shared: Any,
) -> None:
    """Learn states and players' habits once, for compare and identify to reuse."""
    with working():
        model = playprint.fit(paths, out=out, add=add, seed=seed, force=force, **shared)
    show(model.summary(), json, out)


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
    nearest: Annotated[
        int | None, Option(metavar="N", help="Give each player's nearest, and no matrix.")
    ] = None,
    report: options.Report = None,
    seed: Seed = 0,
    force: Force = False,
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
            nearest=nearest,
            report=report,
            seed=seed,
            force=force,
            **shared,
        )
    show(result, json, report)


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
    report: options.Report = None,
    seed: Seed = 0,
    force: Force = False,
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
            report=report,
            seed=seed,
            force=force,
            **shared,
        )
    show(result, json, report)


@app.command()
def record(
    game: Annotated[
        str,
        Argument(metavar="GAME", help="picaboo, torcs, atari:NAME, a Gymnasium id, unity or unity:BUILD."),
    ],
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
            help="Pic-a-boo: fair, paper, pixels. TORCS: frames, sensors. "
            "Atari: frames, ram. Gymnasium: state, frames.",
        ),
    ] = None,
    level: options.Level = None,
    port: options.UnityPort = None,
    behaviour: options.Behaviour = None,
    time_scale: options.TimeScale = None,
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
) -> None:
    """Let players play a game without a screen, and save their play."""
    with working():
        result = playprint.record(
            game,
            player=player,
            steps=steps,
            out=out,
            observe=observe,
            level=level,
            port=port,
            behaviour=behaviour,
            time_scale=time_scale,
            seed=seed,
            force=force,
        )
    show(result, json, out)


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
    show(result, json)


app.add_typer(insight_commands.app)
app.add_typer(clone_commands.app)
