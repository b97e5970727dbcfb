"""Giving each column the type that its role needs."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from playprint.formats.ingest import text_parsing
from playprint.formats.ingest.frame_decoding import with_frames
from playprint.formats.ingest.roles import PREFIXES, SINGLE_ROLES, matches, patterns, plain
from playprint.formats.options import ReadOptions
from playprint.formats.source import Source
from playprint.recordings.schema import KEY_COLUMNS
from playprint.recordings.values import elements, is_vector
from playprint.support.errors import PlayprintError


def with_types(source: Source, options: ReadOptions) -> Source:
    """Return the source with keys as text, and features as numbers, labels, vectors of numbers or frames."""
    if source.is_text:
        source = _parsed(source, patterns(options.get("discrete")))
    source = with_frames(source)

    def typed(table: pa.Table) -> pa.Table:
        return pa.table(
            {name: _typed(source, name, table[name].combine_chunks()) for name in table.column_names}
        )

    def stream(columns: Sequence[str]) -> Iterator[pa.Table]:
        return map(typed, source.stream(columns))

    return replace(source, columns=typed(source.columns.empty_table()).schema, stream=stream)


def _parsed(source: Source, discrete: list[str]) -> Source:
    columns = {}
    for name in source.columns.names:
        column = columns[name] = source.column(name)
        has_role = (
            name in SINGLE_ROLES or plain(name) == "success" or name.startswith(tuple(PREFIXES.values()))
        )
        if name in KEY_COLUMNS or not pa.types.is_string(column.type):
            continue
        fault = partial(_fault, source, name)
        if name.startswith(("obs_", "act_")) or name == "step":
            columns[name] = text_parsing.parse(
                column, fault, any(matches(name, pattern) for pattern in discrete)
            )
            continue
        # Nothing is computed from the other columns, so no cell of theirs is worth a refusal.
        with suppress(PlayprintError):
            parsed = text_parsing.parse(column, fault, labels_allowed=False)
            if has_role or _spells_the_same(parsed, column):
                columns[name] = parsed
    return Source.holding(source.name, pa.table(columns), place=source.place, notes=source.notes)


def _fault(source: Source, column: str, row: int, problem: str) -> PlayprintError:
    return source.error(row, column, problem)


def _spells_the_same(parsed: pa.Array, texts: pa.Array) -> bool:
    """A carried column becomes numbers only if that loses nothing, as it would for `007`."""
    if not (pa.types.is_integer(parsed.type) or pa.types.is_floating(parsed.type)):
        return False
    return bool(pc.all(pc.equal(parsed.cast(pa.string()).fill_null(""), texts)).as_py())


def _typed(source: Source, name: str, column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_large_string(column.type) or pa.types.is_string_view(column.type):
        column = column.cast(pa.string())
    if name in source.frame_shapes or (name not in KEY_COLUMNS and not name.startswith(("obs_", "act_"))):
        return column
    kind = column.type
    if name in KEY_COLUMNS:
        if not pa.types.is_nested(kind) and not pa.types.is_binary(kind):
            return text_parsing.clean_labels(column)
    elif pa.types.is_string(kind):
        return text_parsing.clean_labels(column)
    elif pa.types.is_decimal(kind) or pa.types.is_float16(kind):
        return column.cast(pa.float64())
    elif pa.types.is_duration(kind) or pa.types.is_timestamp(kind):
        return column.cast(pa.int64())
    elif is_vector(kind) and _is_text(kind.value_type):
        held = [None if keys is None else "+".join(sorted(map(str, keys))) for keys in column.to_pylist()]
        return text_parsing.clean_labels(pa.array(held, pa.string()))
    elif _is_number(elements(column).type):
        return column
    raise PlayprintError(
        f"{source.name}, column {name}: its type, {kind}, cannot be used. "
        "Store numbers, text or lists of numbers, or leave the column out."
    )


def _is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind))


def _is_number(kind: pa.DataType) -> bool:
    checks = pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_null
    return any(check(kind) for check in checks)
