"""The commands. Each takes its arguments, options and help from the verb of the same name."""

from pathlib import Path
from tempfile import mkdtemp
from typing import Annotated, Any

from typer import Exit, Option, Typer

from playprint.cli.derived import CommandSpec, add_command
from playprint.cli.signatures import REQUIRED

_STYLES = "Explaining styles"
_CLONES = "Clones"


def _always_report(keywords: dict[str, Any]) -> None:
    """With nowhere else to go, the demo's report goes to a temporary folder that is kept."""
    if not keywords["report"] and not keywords["out"]:
        keywords["report"] = Path(mkdtemp(prefix="playprint-demo-"), "report.html")


def _summarise_model(model: Any) -> Any:
    return model.summary()


def _summarise_clones(clones: Any) -> Any:
    from playprint.clones.summary import summarise_clones

    return summarise_clones(clones)


COMMANDS = [
    CommandSpec("demo", metavars={"out": "DIR"}, announces_files=False, prepare=_always_report),
    CommandSpec("inspect"),
    CommandSpec("convert"),
    CommandSpec("fit", metavars={"out": "MODEL"}, defaults={"out": REQUIRED}, summarise=_summarise_model),
    CommandSpec("compare"),
    CommandSpec("identify"),
    CommandSpec("link"),
    CommandSpec("record", metavars={"player": "WHO"}),
    CommandSpec("play", metavars={"out": "DIR"}, main_panel=("port", "seed"), announces_files=False),
    CommandSpec("explain", _STYLES),
    CommandSpec("segment", _STYLES),
    CommandSpec("cluster", _STYLES),
    CommandSpec("diversity", _STYLES, main_panel=("threshold",)),
    CommandSpec("detect", _STYLES),
    CommandSpec(
        "clone",
        _CLONES,
        metavars={"out": "DIR"},
        main_panel=("train_steps",),
        defaults={"out": REQUIRED},
        summarise=_summarise_clones,
    ),
    CommandSpec("score", _CLONES),
    CommandSpec("verify", _CLONES),
    CommandSpec("playtest", _CLONES, metavars={"build": "GAME"}),
    CommandSpec("export", _CLONES, announces_files=False),
    CommandSpec("check_unity", _CLONES, metavars={"model": "FILE"}),
    CommandSpec("survey", _CLONES, main_panel=("port", "seed"), announces_files=False),
    CommandSpec("survey_results", _CLONES, defaults={"answers": "answers.jsonl"}),
]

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


for _spec in COMMANDS:
    add_command(app, _spec)
