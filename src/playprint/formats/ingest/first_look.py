"""What to tell a user whose table has no standard names: what it holds, and the options that would read it."""

import os
import re
import shlex
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from playprint.formats.source import Source, abridged
from playprint.support.errors import PlayprintError, listing

MOST_COLUMNS_SHOWN, VALUES_SHOWN, SAMPLE_ROWS = 40, 3, 20_000
FEW_VALUES = 32
TURN_TAKING = 0.2  # the share of rows whose player is not that of the row before

# Names as `_words` gives them, the likeliest first.
_ID = r"(_?(id|name|no|num|number|index|idx))?"
_ROLES = {
    "player": rf"(player|user|subject|participant|worker|tester|account|person|agent|driver|who){_ID}|uid|pid|name",
    "episode": rf"(episode|ep|game|match|trial|run|attempt|hand|race|trajectory){_ID}",
    "session": rf"(session|sitting){_ID}",
    "level": rf"(level|map|stage|layout|scenario|track|course|maze|lvl)({_ID}|_type)",
    "step": rf"(step|time_?step|frame|tick|turn|ply|round){_ID}|move_(no|num|number)",
    "time": r"(\w+_)?(time|timestamp|datetime|ts|elapsed|seconds|millis)(_(s|sec|ms|us|ns))?|t",
    "reward": r"rewards?",
    "terminated": r"terminated|done|terminal|game_over",
}
_ACTION = re.compile(
    r"(^|_)(actions?|moves?|keys?|buttons?|btn|choice|chosen|inputs?|commands?|cmd|press(ed)?|steer(ing)?|throttle"
    r"|brake|jump|fire|shoot|attack|response|decision|bet|mouse|stick|axis|click)(_|\d|$)"
)
_NO_FEATURE = re.compile(
    r"(^|_)(id|uuid|guid|index|ip|date|time|timestamp|outcome|result|winner|won|unnamed)(_|$)"
)
_EVENT_COLUMNS = ("event", "event_type", "event_name", "type", "kind")
_PRESS, _RELEASE = (re.compile(words, re.IGNORECASE) for words in ("press|down", "release|up"))


class NoActionsError(PlayprintError):
    def __init__(self, source: Source) -> None:
        super().__init__(
            f"{source.name}: no column holds actions. The columns are: {quoted_columns(source.columns.names)}. "
            "Name the action columns with --actions, or start their names with act_. "
            "For a log of presses and releases, give --event-column and --tick."
        )
        self.source = source


def quoted_columns(columns: Iterable[str]) -> str:
    return listing(map(abridged, columns), limit=MOST_COLUMNS_SHOWN)


def first_look(
    source: Source, paths: Sequence[object], given: Mapping[str, Any], reads: Callable[[dict[str, str]], bool]
) -> list[str]:
    """Return lines to print. `reads` says whether some more options read the table."""
    names = [field.name for field in source.columns if field.name not in source.frame_shapes][:200]
    table = next(source.stream(names)).slice(0, SAMPLE_ROWS) if names else pa.table({})
    columns = [_Column.of(name, table[name].combine_chunks()) for name in names]
    shown = columns[:MOST_COLUMNS_SHOWN]
    width = max((len(column.name[:30]) for column in shown), default=0)
    lines = ["", *(f"  {column.name[:30]:{width}}  {column.described()}" for column in shown)]

    proposed = {option: value for option, value in _proposal(columns).items() if option not in given}
    # A guess at the order of rows is the likeliest to be wrong.
    for left_out in (), ("step_column",), ("time_column",), ("step_column", "time_column", "observations"):
        options = {option: value for option, value in proposed.items() if option not in left_out}
        if options.keys() & {"actions", "event_column"} and reads(options):
            guess = "This is a guess from the names, so check it:"
            return [*lines, "", guess, f"  {_spelt(paths, {**given, **options})}"]
    return lines


@dataclass(frozen=True)
class _Column:
    name: str
    words: str
    cells: pa.Array
    values: list[str]  # the distinct ones, in the order in which they come

    @classmethod
    def of(cls, name: str, cells: pa.Array) -> "_Column":
        if (
            pa.types.is_nested(cells.type)
            or pa.types.is_binary(cells.type)
            or pa.types.is_large_binary(cells.type)
        ):
            values = list(dict.fromkeys(map(str, cells[:200].drop_null().to_pylist())))
        else:
            values = [value for value in pc.unique(cells.cast(pa.string()).drop_null()).to_pylist() if value]
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)
        return cls(name, re.sub(r"[\W_]+", "_", spaced).strip("_").casefold(), cells, values)

    def described(self) -> str:
        first = [value if len(value) <= 24 else value[:21] + "..." for value in self.values[:VALUES_SHOWN]]
        more = f", ... ({len(self.values):,} values)" if len(self.values) > VALUES_SHOWN else ""
        return ", ".join(first) + more if first else "(empty)"

    @property
    def pattern(self) -> str:
        """Options take lists that commas part, and globs."""
        return self.name.replace(",", "?")


def _proposal(columns: Sequence[_Column]) -> dict[str, str]:
    free, options = [column for column in columns if column.values], {}
    for role, names in _ROLES.items():
        fitting = [column for column in free if re.fullmatch(names, column.words)]
        if found := next((one for one in fitting if one.words == role), next(iter(fitting), None)):
            free.remove(found)
            if found.name.strip().casefold() != role:
                options[f"{role}_column"] = found.name
    if _is_shared(options, columns):
        options["match_column"] = options.pop("episode_column")
    for column in free:
        is_paired = all(any(map(verb.search, column.values[:FEW_VALUES])) for verb in (_PRESS, _RELEASE))
        if column.words in _EVENT_COLUMNS and is_paired and "left" not in column.values:
            return options | {"event_column": column.name, "tick": "0.05"}

    features = [
        column
        for column in free
        if len(column.values) > 1
        and not _NO_FEATURE.search(column.words)
        and not column.words.startswith("obs_")
    ]
    actions = [column for column in features if _ACTION.search(column.words)]
    if any(re.search("button|mouse|click", column.words) for column in actions) or not actions:
        actions += [column for column in features if column.words in ("x", "y") and len(column.values) > 1]
    actions = (
        actions or [column for column in features if len(column.values) <= FEW_VALUES][-1:] or features[-1:]
    )
    lists = {"actions": actions, "observations": [column for column in features if column not in actions]}
    return options | {
        option: ",".join(column.pattern for column in own) for option, own in lists.items() if own
    }


def _is_shared(options: Mapping[str, str], columns: Sequence[_Column]) -> bool:
    """Whether the column that was taken for the episode names games that several players take turns in."""
    cells = {column.name: column.cells for column in columns}
    player = options.get("player_column") or next(
        (one.name for one in columns if one.words == "player"), None
    )
    if not player or "episode_column" not in options:
        return False
    is_same_game, is_same_player = (
        pc.equal(own[1:], own[:-1]) for own in (cells[options["episode_column"]], cells[player])
    )
    return bool((pc.mean(pc.and_not(is_same_game, is_same_player)).as_py() or 0) > TURN_TAKING)


def _spelt(paths: Sequence[object], options: Mapping[str, Any]) -> str:
    """As a command where there are paths, quoted for this system's shell. Otherwise as a call."""
    if not paths:
        return f"playprint.inspect(play, {', '.join(f'{name}={value!r}' for name, value in options.items())})"
    words = ["playprint", "inspect", *map(str, paths)]
    for name, value in options.items():
        flag, text = (
            "--" + name.replace("_", "-"),
            ",".join(value) if isinstance(value, list | tuple) else str(value),
        )
        words += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
