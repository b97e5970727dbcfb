"""Which column means what: the standard names, or those that the options give."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import cast

import pyarrow as pa

from playprint.formats.options import Names, ReadOptions
from playprint.formats.source import Source, abridged
from playprint.support.errors import PlayprintError, listing, suggestion

SINGLE_ROLES = ("player", "episode", "step", "time", "session", "level", "reward", "terminated", "truncated")
PREFIXES = {"actions": "act_", "masks": "mask_", "observations": "obs_"}
UNUSED = "unused_"


def plain(name: str) -> str:
    """Return a column's name without the differences of case and spacing that users do not mean."""
    return re.sub(r"[\s.-]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


def patterns(names: Names) -> list[str]:
    parts = names.split(",") if isinstance(names, str) else names or []
    return [part.strip() for part in parts if part.strip()]


def matches(column: str, pattern: str) -> bool:
    """Match by name or glob. A name still matches once it has been given its role's prefix."""
    column = plain(column)
    bare = (column.removeprefix(prefix) for prefix in PREFIXES.values())
    return any(
        name == plain(pattern) or fnmatchcase(name, plain(pattern)) or fnmatchcase(name, pattern.casefold())
        for name in {column, *bare}
    )


def header_score(cell: str, options: ReadOptions) -> int:
    """In a log of events, the actions' names are values and no sign of the header."""
    event = options.get("event_column") or ("event" if options.get("tick") else None)
    if event and plain(cell) == plain(event):
        return 2
    return any(matches(cell, pattern) for pattern in patterns(options.get("actions")) or ["act_?*"])


def column_named(source: Source, name: str) -> str | None:
    return next((column for column in source.columns.names if name and plain(column) == plain(name)), None)


def with_standard_names(source: Source, options: ReadOptions, player_optional: bool) -> Source:
    renamed = _standard_names(source, options, player_optional)
    original = {new: old for old, new in renamed.items()}
    if len(original) < len(renamed):
        twins = [old for old, new in renamed.items() if list(renamed.values()).count(new) > 1]
        raise PlayprintError(
            f"{source.name}: the columns {listing(twins)} mean the same. Rename or remove one."
        )

    def stream(columns: Sequence[str]) -> Iterator[pa.Table]:
        for table in source.stream([original[name] for name in columns]):
            yield table.rename_columns(list(columns))

    columns = pa.schema([(renamed[field.name], field.type) for field in source.columns])
    shapes = {renamed[name]: shape for name, shape in source.frame_shapes.items()}
    return replace(source, columns=columns, stream=stream, frame_shapes=shapes)


def _standard_names(source: Source, options: ReadOptions, player_optional: bool) -> dict[str, str]:
    columns: list[str] = source.columns.names
    taken: dict[str, str] = {}
    asked = {role: cast(str | None, options.get(f"{role}_column")) for role in SINGLE_ROLES}
    for role, wanted in asked.items():
        if wanted is None:
            continue
        found = column_named(source, wanted)
        if found in taken:
            raise PlayprintError(
                f"{source.name}: {wanted!r} cannot be both {taken[found]} and {role}. Choose one."
            )
        if found is not None:
            taken[found] = role
        elif not (source.declared or (role == "player" and player_optional)):
            raise no_such_column(source, f"--{role}-column", wanted)
    for column in columns:
        if column not in taken and plain(column) in SINGLE_ROLES and plain(column) not in taken.values():
            taken[column] = plain(column)

    given = {option: patterns(cast(Names, options.get(option))) for option in PREFIXES}
    for option, prefix in PREFIXES.items():
        free = [column for column in columns if column not in taken]
        if option != "actions" and [plain(pattern) for pattern in given[option]] == ["none"]:
            continue
        for pattern in given[option] or [f"{prefix}?*"]:
            chosen = [column for column in free if _serves(column, pattern, prefix)]
            # Naming a column outright overrides a standard name: `--observations level`.
            chosen += [column for column in columns if _is_displaced(column, pattern, taken, asked)]
            if given[option] and not chosen:
                raise no_such_column(source, f"--{option}", pattern)
            taken |= {column: prefix + plain(column).removeprefix(prefix) for column in chosen}

    if not any(name.startswith("act_") for name in taken.values()):
        raise no_actions(source.name, columns)
    return {column: taken.get(column) or _carried_name(column) for column in columns}


def _serves(column: str, pattern: str, prefix: str) -> bool:
    """A column with another role's prefix changes role only if the pattern spells that prefix out."""
    other = next((own for own in PREFIXES.values() if own != prefix and plain(column).startswith(own)), "")
    return matches(column, pattern) and plain(pattern).startswith(other)


def _is_displaced(column: str, pattern: str, taken: dict[str, str], asked: dict[str, str | None]) -> bool:
    return plain(column) == plain(pattern) == taken.get(column) and not asked.get(plain(column))


def _carried_name(column: str) -> str:
    """Keep a column that the options passed over from regaining its role in a converted file."""
    has_role = plain(column) in SINGLE_ROLES or plain(column).startswith(tuple(PREFIXES.values()))
    return UNUSED + plain(column) if has_role else column


def no_actions(name: str, columns: Iterable[str]) -> PlayprintError:
    return PlayprintError(
        f"{name}: no column holds actions. The columns are: {_quoted(columns)}. "
        "Name the action columns with --actions, or start their names with act_. "
        "For a log of presses and releases, give --event-column and --tick."
    )


def no_such_column(source: Source, option: str, wanted: str) -> PlayprintError:
    names = source.columns.names
    return PlayprintError(
        f"{source.name}: no column is left that matches {option} {wanted!r}. "
        f"Choose from {_quoted(names)}.{suggestion(wanted, set(names) - {wanted})}"
    )


def _quoted(columns: Iterable[str]) -> str:
    return listing(map(abridged, columns), limit=40)
