"""A verb's parameters as the arguments and options that Typer reads."""

import inspect
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from playprint.cli.signatures import REQUIRED, VerbParameter

# What stands for a value in the help. Without an entry, see `metavar_of`.
METAVARS = {
    "play": "PATH...",
    "clones": "DIR",
    "out": "FILE",
    "report": "FILE",
    "predictions": "FILE",
    "groups": "FILE",
    "answers": "FILE",
    "model": "MODEL",
    "played": "LOGS",
    "game": "GAME",
    "observe": "KINDS",
    "states": "KIND",
    "history": "STEPS",
    "window": "STEPS",
    "delay": "STEPS",
    "code_space": "K^B,...",
    "scheduler": "ADDRESS",
    "key": "SECRET",
    "forbid": "CHOICES",
    "by": "UNIT",
    "tick": "SECONDS",
    "gap": "SECONDS",
    "time_unit": "UNIT",
    "video_start": "TIME",
    "path_pattern": "PATTERN",
    "pairing": "WHICH",
    "format": "SUFFIX",
    "query": "SQL",
}

# The help's panels. Any other reading option is under COLUMNS_PANEL, and any other option under "Options".
PANELS = {
    "States": ["model", "states", "history", "code_space", "train_steps", "train_minutes", "device"],
    "Method": ["measure", "divergence", "weighting", "threshold", "scheduler", "seed"],
    "Practice": ["practice_minutes", "practice_steps"],
    "Unity": ["port", "behaviour", "time_scale"],
    "Files": ["format", "encoding", "columns", "table", "query"],
    "Events, folders, video and Unity": [
        "tick",
        "event_column",
        "key_column",
        "gap",
        "time_unit",
        "video_start",
        "path_pattern",
        "pairing",
    ],
}
COLUMNS_PANEL = "Columns"

# These take the place of what the docstring of `ReadOptions` says, which has the help of the others.
READING_HELP = {
    "actions": "The action columns: names or globs, separated by commas.",
    "observations": "The observation columns; 'none' ignores them all.",
    "discrete": "Actions to read as buttons or labels.",
    "continuous": "Actions to read as axes.",
    "masks": "The columns that say which actions were allowed.",
    "player_column": "Says who played.",
    "episode_column": "Names each unbroken stretch of play.",
    "step_column": "Gives the order in an episode.",
    "time_column": "Holds seconds or timestamps.",
    "session_column": "Names the sitting.",
    "level_column": "Names the map, scenario or build.",
    "reward_column": "Holds the reward.",
    "terminated_column": "Says that the game ended the episode.",
    "truncated_column": "Says that the episode was cut short.",
    "success_column": "Says that the episode was won.",
    "match_column": "Names the match that several players shared.",
    "seat_column": "Gives the player's place in the match.",
    "event_column": "Says what happened: a press, a release, a sample.",
    "key_column": "Says which input an event is about.",
    "gap": "A silence that ends an episode; 10 by default.",
    "groups": "Read each of cluster's types as one player.",
}


def value_type(parameter: VerbParameter) -> type:
    """Return the type as which a word of the command line reaches the verb: text, unless it takes another."""
    if parameter.types & {"PathLike", "Play"}:
        return Path
    if parameter.types == {"bool"}:
        return bool
    if parameter.types == {"int"}:
        return int
    if parameter.types in ({"float"}, {"int", "float"}):
        return float
    return str


def name_of(parameter: VerbParameter) -> str:
    """Return the name under which Typer hands over its value."""
    return "paths" if parameter.is_variadic else parameter.name


def flag_of(parameter: VerbParameter) -> str:
    return "--" + parameter.name.replace("_", "-")


def metavar_of(parameter: VerbParameter, own_metavars: Mapping[str, str]) -> str | None:
    if named := own_metavars.get(parameter.name) or METAVARS.get(parameter.name):
        return named
    if parameter.is_positional:
        return parameter.name.upper()
    if "Names" in parameter.types:
        return "NAMES"
    return {Path: "PATH", str: "NAME", int: "N", float: "NUMBER"}.get(value_type(parameter))


def panel_of(name: str) -> str | None:
    return next((panel for panel, names in PANELS.items() if name in names), None)


def typer_parameter(
    parameter: VerbParameter, help_text: str, metavar: str | None, panel: str | None
) -> inspect.Parameter:
    """Declare it as a hand-written Typer command would: `name: Annotated[type, Option(...)] = default`."""
    kind: Any = value_type(parameter)
    default = parameter.default
    if default is not REQUIRED and default is not None:
        default = kind(default)
    if parameter.is_variadic:
        kind = list[kind]

    if parameter.is_positional:
        declaration = Argument(help=help_text, metavar=metavar)
    else:
        flags = flag_of(parameter)
        if default is True:
            flags += f"/--no-{flags.removeprefix('--')}"
        declaration = Option(flags, help=help_text, metavar=metavar, rich_help_panel=panel)
    annotation = Annotated[kind, declaration]
    return inspect.Parameter(
        name_of(parameter), inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )
