"""Each command is a thin call of the function of the same name."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option, Typer

import playprint
from playprint.cli import options
from playprint.cli.options import Force, Json, Paths, Seed, reads_play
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
    """Measure how people play, and tell players apart."""


@app.command()
def demo(
    out: Annotated[Path | None, Option(metavar="DIR", help="Keep the logs in this folder.")] = None,
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
) -> None:
    """Compare and identify scripted players of a tiny game."""
    with working():
        result = playprint.demo(out=out, seed=seed, force=force)
    _show(result, json)


@app.command()
@reads_play
def inspect(paths: Paths, json: Json = False, **columns: Any) -> None:
    """Show what recordings hold, and how their columns were understood."""
    with working():
        result = playprint.inspect(paths, **columns)
    _show(result, json)


@app.command()
@reads_play
def convert(
    paths: Paths,
    out: Annotated[Path, Option(metavar="FILE", help="A .parquet, .csv, .tsv, .json or .jsonl file.")],
    force: Force = False,
    json: Json = False,
    **columns: Any,
) -> None:
    """Write recordings as one file with the standard columns."""
    with working():
        result = playprint.convert(paths, out=out, force=force, **columns)
    _show(result, json, out)


@app.command()
@reads_play
def fit(
    paths: Paths,
    out: Annotated[Path, Option(metavar="MODEL", help="The file to write.")],
    states: options.States = "auto",
    history: options.History = 0,
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
    **columns: Any,
) -> None:
    """Learn states and players' habits once, for compare and identify to reuse."""
    with working():
        model = playprint.fit(
            paths, out=out, states=states, history=history, seed=seed, force=force, **columns
        )
    _show(model.summary(), json, out)


@app.command()
@reads_play
def compare(
    paths: Paths,
    model: options.ModelPath = None,
    states: options.States = "auto",
    history: options.History = 0,
    measure: options.CompareMeasure = "distance",
    divergence: options.Divergence = "w2",
    weighting: options.Weighting = "expected",
    threshold: options.Threshold = None,
    resamples: Annotated[int | None, Option(help="Permutations for each pair; 0 skips the tests.")] = None,
    seed: Seed = 0,
    json: Json = False,
    **columns: Any,
) -> None:
    """Measure how differently players play, and whether each difference is real."""
    with working():
        result = playprint.compare(
            paths,
            model=model,
            states=states,
            history=history,
            measure=measure,
            divergence=divergence,
            weighting=weighting,
            threshold=threshold,
            resamples=resamples,
            seed=seed,
            **columns,
        )
    _show(result, json)


@app.command()
@reads_play
def identify(
    known: Annotated[Path, Argument(metavar="KNOWN", help="Labelled play, or a model fitted on it.")],
    unknown: Annotated[Path, Argument(metavar="UNKNOWN", help="The play to identify.")],
    window: Annotated[
        int | None, Option(metavar="STEPS", help="Identify each stretch of this length.")
    ] = None,
    stranger_prior: Annotated[float, Option(help="The chance, before looking, of an unknown player.")] = 0.5,
    model: options.ModelPath = None,
    states: options.States = "auto",
    history: options.History = 0,
    measure: options.IdentifyMeasure = "likelihood",
    divergence: options.Divergence = "w2",
    weighting: options.Weighting = "expected",
    threshold: options.Threshold = None,
    seed: Seed = 0,
    json: Json = False,
    **columns: Any,
) -> None:
    """Say which known player played an unlabelled recording."""
    with working():
        result = playprint.identify(
            known,
            unknown,
            window=window,
            stranger_prior=stranger_prior,
            model=model,
            states=states,
            history=history,
            measure=measure,
            divergence=divergence,
            weighting=weighting,
            threshold=threshold,
            seed=seed,
            **columns,
        )
    _show(result, json)
