"""The arguments that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Command = Callable[..., None]

_METHOD = "Method"
_STATES = "States"
_COLUMNS = "Columns"
_SOURCES = "Events, folders, video and Unity"

Paths = Annotated[
    list[Path], Argument(metavar="PATH...", help="Files or folders of play.", show_default=False)
]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Force = Annotated[bool, Option("--force", help="Replace output that exists.")]
Seed = Annotated[int, Option(help="The same seed gives the same result.", rich_help_panel=_METHOD)]
ModelPath = Annotated[
    Path | None, Option(help="Reuse the states of a fitted model.", rich_help_panel=_STATES)
]
Report = Annotated[Path | None, Option(metavar="FILE", help="Write an .html page, or a .pdf or .svg figure.")]
ClonesPath = Annotated[Path, Argument(metavar="DIR", help="The folder of clones.", show_default=False)]
AllPlay = Annotated[bool, Option("--all-play", help="Also use the play that the clones learned from.")]
Level = Annotated[str | None, Option(metavar="NAME", help="TORCS: the track.")]
Port = Annotated[int, Option(help="0 takes any free one.")]
Seconds = Annotated[int, Option(help="The time limit of a match.")]
Browser = Annotated[bool, Option(help="Open the page.")]
UnityPort = Annotated[
    int | None, Option(help="5004 for the editor, and any free one for a build.", rich_help_panel="Unity")
]
Behaviour = Annotated[
    str | None, Option(metavar="NAME", help="Which agents to play.", rich_help_panel="Unity")
]
TimeScale = Annotated[
    float | None, Option(help="1 for the editor, and 20 for a build.", rich_help_panel="Unity")
]
Divergence = Annotated[str, Option(help="w2, w2-printed, w1, kl or mkl.", rich_help_panel=_METHOD)]
Weighting = Annotated[str, Option(help="expected or uniform.", rich_help_panel=_METHOD)]
Threshold = Annotated[
    int | None,
    Option(
        help="The least visits to a state on each side: 2, but 1 for similarities.", rich_help_panel=_METHOD
    ),
]
CompareMeasure = Annotated[
    str, Option(help="distance, similarity, bhattacharyya or fid.", rich_help_panel=_METHOD)
]
IdentifyMeasure = Annotated[
    str, Option(help="likelihood, distance, similarity, bhattacharyya or fid.", rich_help_panel=_METHOD)
]

_READ_OPTIONS = {
    "actions": "The action columns: names or globs, separated by commas.",
    "observations": "The observation columns; 'none' ignores them all.",
    "discrete": "Actions to read as buttons or labels.",
    "continuous": "Actions to read as axes.",
    "player_column": "Says who played.",
    "episode_column": "Names each unbroken stretch of play.",
    "step_column": "Gives the order in an episode.",
    "time_column": "Holds seconds or timestamps.",
    "session_column": "Names the sitting.",
    "level_column": "Names the map, scenario or build.",
    "masks": "The columns that say which actions were allowed.",
    "reward_column": "Holds the reward.",
    "terminated_column": "Says that the game ended the episode.",
    "truncated_column": "Says that the episode was cut short.",
}


def _option(name: str, kind: Any, default: object, text: str, metavar: str, panel: str) -> inspect.Parameter:
    annotation = Annotated[kind, Option(help=text, metavar=metavar, rich_help_panel=panel)]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _adding(shared: list[inspect.Parameter]) -> Callable[[Command], Command]:
    """Give a command more options, which reach it as keyword arguments."""

    def decorate(command: Command) -> Command:
        signature = inspect.signature(command)
        own = [one for one in signature.parameters.values() if one.kind != one.VAR_KEYWORD]

        @functools.wraps(command)
        def widened(**arguments: Any) -> None:
            command(**arguments)

        widened.__dict__["__signature__"] = signature.replace(parameters=[*own, *shared])
        widened.__annotations__ = {parameter.name: parameter.annotation for parameter in [*own, *shared]}
        return widened

    return decorate


reads_play = _adding(
    [
        *(
            _option(name, str | None, None, text, "NAME" if name.endswith("_column") else "NAMES", _COLUMNS)
            for name, text in _READ_OPTIONS.items()
        ),
        _option("groups", str | None, None, "Read each of cluster's types as one player.", "FILE", _COLUMNS),
        _option(
            "tick", float | None, None, "Make steps of this length from timed rows.", "SECONDS", _SOURCES
        ),
        _option(
            "event_column",
            str | None,
            None,
            "Says what happened: a press, a release, a sample.",
            "NAME",
            _SOURCES,
        ),
        _option("key_column", str | None, None, "Says which input an event is about.", "NAME", _SOURCES),
        _option(
            "gap", float | None, None, "A silence that ends an episode; 10 by default.", "SECONDS", _SOURCES
        ),
        _option("time_unit", str | None, None, "s, ms, us or ns.", "UNIT", _SOURCES),
        _option(
            "video_start", str | None, None, "The log's time at a video's first frame.", "TIME", _SOURCES
        ),
        _option("path_pattern", str | None, None, 'Such as "{level}/{player}_*.csv".', "PATTERN", _SOURCES),
        _option(
            "pairing",
            str | None,
            None,
            "A .demo has each action in the next record, or the same.",
            "WHICH",
            _SOURCES,
        ),
    ]
)
finds_states = _adding(
    [
        _option(
            "states", str, "auto", "auto, none, exact, downsample, trees, vqvae or hsd.", "KIND", _STATES
        ),
        _option("history", int, 0, "How many earlier steps belong to a state.", "STEPS", _STATES),
        _option(
            "code_space", str | None, None, "HSD's codes on each level; 2^20 by default.", "K^B,...", _STATES
        ),
        _option("train_steps", int | None, None, "Train HSD for this many steps.", "N", _STATES),
        _option("train_minutes", float | None, None, "Train HSD for this long.", "N", _STATES),
        _option("scheduler", str | None, None, "Spread the work over this Dask cluster.", "ADDRESS", _METHOD),
        _option("device", str, "auto", "auto, cpu, cuda, cuda:N or mps.", "NAME", _STATES),
    ]
)
