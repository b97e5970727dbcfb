"""The arguments that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

_METHOD = "Method"
_COLUMNS = "Columns"

Paths = Annotated[
    list[Path], Argument(metavar="PATH...", help="Files or folders of play.", show_default=False)
]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Force = Annotated[bool, Option("--force", help="Replace output that exists.")]
Seed = Annotated[int, Option(help="The same seed gives the same result.", rich_help_panel=_METHOD)]
ModelPath = Annotated[
    Path | None, Option(help="Reuse the states of a fitted model.", rich_help_panel=_METHOD)
]
States = Annotated[str, Option(help="auto, none, exact or trees.", rich_help_panel=_METHOD)]
History = Annotated[int, Option(help="How many earlier steps belong to a state.", rich_help_panel=_METHOD)]
Divergence = Annotated[str, Option(help="w2, w2-printed, w1, kl or mkl.", rich_help_panel=_METHOD)]
Weighting = Annotated[str, Option(help="expected or uniform.", rich_help_panel=_METHOD)]
Threshold = Annotated[
    int | None,
    Option(
        help="The least visits to a state on each side: 2, but 1 for similarities.", rich_help_panel=_METHOD
    ),
]
CompareMeasure = Annotated[
    str, Option(help="distance, similarity or bhattacharyya.", rich_help_panel=_METHOD)
]
IdentifyMeasure = Annotated[
    str, Option(help="likelihood, distance, similarity or bhattacharyya.", rich_help_panel=_METHOD)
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


def reads_play(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the column options, which reach it as keyword arguments."""
    signature = inspect.signature(command)
    own = [
        parameter for parameter in signature.parameters.values() if parameter.kind != parameter.VAR_KEYWORD
    ]
    shared = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[
                str | None,
                Option(
                    help=text,
                    metavar="NAME" if name.endswith("_column") else "NAMES",
                    rich_help_panel=_COLUMNS,
                ),
            ],
        )
        for name, text in _READ_OPTIONS.items()
    ]

    @functools.wraps(command)
    def with_columns(**arguments: Any) -> None:
        command(**arguments)

    with_columns.__dict__["__signature__"] = signature.replace(parameters=[*own, *shared])
    with_columns.__annotations__ = {parameter.name: parameter.annotation for parameter in [*own, *shared]}
    return with_columns
