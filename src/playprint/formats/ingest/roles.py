"""Which column means what: the standard names, or those that the options give."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import cast

import pyarrow as pa

from playprint.formats.ingest.first_look import NoActionsError, quoted_columns
from playprint.formats.options import Names, ReadOptions
from playprint.formats.source import Source
from playprint.support.errors import PlayprintError, listing, suggestion

SINGLE_ROLES = ("player", "episode", "step", "time", "session", "level", "reward", "terminated", "truncated")
PREFIXES = {"actions": "act_", "masks": "mask_", "observations": "obs_"}
UNUSED = "unused_"
CARRIED_ROLES = ("success", "match", "seat")  # a column of such a name has the role, and stays as it is
_SHARING_ROLES = (
    {"episode", "session", "level", "match"},
    {"step", "time"},
    {"player", "seat"},
    {"reward", "terminated", "success"},
)


class NoSuchColumnError(PlayprintError):
    pass


@lru_cache(2**16)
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
    renamed, copies = _standard_names(source, options, player_optional)
    original = {new: old for old, new in renamed.items()}
    if len(original) < len(renamed):
        counts = Counter(renamed.values())
        twins = [old for old, new in renamed.items() if counts[new] > 1]
        raise PlayprintError(
            f"{source.name}: the columns {listing(twins)} mean the same. Rename or remove one."
        )
    original |= copies

    def stream(columns: Sequence[str]) -> Iterator[pa.Table]:
        wanted = [original[name] for name in columns]
        for table in source.stream(list(dict.fromkeys(wanted))):
            yield table.select(wanted).rename_columns(list(columns))

    columns = pa.schema([(new, source.columns.field(old).type) for new, old in original.items()])
    shapes = {renamed[name]: shape for name, shape in source.frame_shapes.items()}
    return replace(source, columns=columns, stream=stream, frame_shapes=shapes)


def _standard_names(
    source: Source, options: ReadOptions, player_optional: bool
) -> tuple[dict[str, str], dict[str, str]]:
    """Return each column's new name, and the column for each role that shares one with another."""
    columns: list[str] = source.columns.names
    taken: dict[str, str] = {}
    copies: dict[str, str] = {}
    asked = {
        role: cast(str | None, options.get(f"{role}_column")) for role in (*SINGLE_ROLES, *CARRIED_ROLES)
    }
    for role, wanted in asked.items():
        if wanted is None:
            continue
        found = column_named(source, wanted)
        if found in taken:
            if not any({role, taken[found]} <= roles for roles in _SHARING_ROLES):
                raise PlayprintError(
                    f"{source.name}: {wanted!r} cannot be both {taken[found]} and {role}. Choose one."
                )
            copies[role] = found
        elif found is not None:
            taken[found] = role
        elif not (source.declared or (role == "player" and player_optional)):
            raise no_such_column(source, f"--{role}-column", wanted)
    filled = {*taken.values(), *copies}
    for column in columns:
        if column not in taken and plain(column) in SINGLE_ROLES and plain(column) not in filled:
            taken[column] = plain(column)
            filled.add(plain(column))
        elif column not in taken and plain(column) in CARRIED_ROLES and plain(column) in filled:
            taken[column] = UNUSED + plain(column)

    given = {option: patterns(cast(Names, options.get(option))) for option in PREFIXES}
    for option, prefix in PREFIXES.items():
        free = [column for column in columns if column not in taken]
        if option != "actions" and [plain(pattern) for pattern in given[option]] == ["none"]:
            continue
        for pattern in given[option] or [f"{prefix}?*"]:
            chosen = [column for column in free if _serves(column, pattern, prefix)]
            # Naming a column outright overrides a standard name: `--observations level`.
            chosen += [column for column in columns if _is_displaced(column, pattern, taken, asked)]
            # An object's name stands for all its keys.
            chosen = chosen or [
                column for column in free if given[option] and matches(column, f"{pattern}_*")
            ]
            if given[option] and not chosen:
                raise no_such_column(source, f"--{option}", pattern)
            taken |= {column: prefix + plain(column).removeprefix(prefix) for column in chosen}

    if not any(name.startswith("act_") for name in taken.values()):
        raise NoActionsError(source)
    return {column: taken.get(column) or _carried_name(column) for column in columns}, copies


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


def no_such_column(source: Source, option: str, wanted: str) -> NoSuchColumnError:
    names = source.columns.names
    return NoSuchColumnError(
        f"{source.name}: no column is left that matches {option} {wanted!r}. "
        f"Choose from {quoted_columns(names)}.{suggestion(wanted, set(names) - {wanted})}"
    )
