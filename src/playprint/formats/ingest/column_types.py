"""Giving each column the type that its role needs."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from playprint.formats.ingest import cells, text_parsing
from playprint.formats.ingest.frame_decoding import with_frames
from playprint.formats.ingest.roles import PREFIXES, SINGLE_ROLES, matches, patterns, plain
from playprint.formats.options import Names, ReadOptions
from playprint.formats.source import Source
from playprint.recordings.schema import KEY_COLUMNS
from playprint.recordings.values import elements, is_vector
from playprint.support.errors import PlayprintError, listing

SENTINEL = 1e38  # games write the largest number that there is where they mean none


def with_unpacked_objects(source: Source, options: ReadOptions) -> Source:
    """Give each key of the objects in a column a column of its own, if that may be a feature or has a role."""
    named = [
        plain(name)
        for option, value in options.items()
        if option.endswith("_column") or option in PREFIXES
        for name in patterns(cast(Names, value))
    ]
    for field in [] if source.declared else [one for one in source.columns if _is_text(one.type)]:
        is_feature = _is_feature(plain(field.name) + "_")
        is_wanted = is_feature or any(
            one.startswith(plain(field.name)) or matches(field.name, one) for one in named
        )
        is_label = any(matches(field.name, one) for one in patterns(options.get("discrete")))
        if is_wanted and not is_label and (fields := cells.fields(source, field.name)):
            note = f"{field.name} holds objects, whose keys are read as {listing(fields, 5)}."
            if fields.keys().isdisjoint(source.columns.names):
                source = replace(source.with_columns(fields, [field.name]), notes=(*source.notes, note))
    return source


def with_types(source: Source, options: ReadOptions) -> Source:
    """Return the source with keys as text, and features as numbers, labels, vectors of numbers or frames."""
    source = with_frames(_parsed(source, patterns(options.get("discrete"))))
    lists = [one.name for one in source.columns if _is_feature(one.name) and is_vector(one.type)]
    held = [name for name in lists if cells.holds_buttons(source, name)]
    notes = [cells.on_lists(name, "sets of held buttons") for name in held if name.startswith("act_")]

    def typed(table: pa.Table) -> pa.Table:
        columns = zip(table.column_names, table.columns, strict=True)
        return pa.table(
            {name: _typed(source, name, one.combine_chunks(), name in held) for name, one in columns}
        )

    def stream(columns: Sequence[str]) -> Iterator[pa.Table]:
        return map(typed, source.stream(columns))

    columns = typed(source.columns.empty_table()).schema
    return replace(source, columns=columns, stream=stream, notes=(*source.notes, *notes))


def _is_feature(name: str) -> bool:
    return name.startswith(("obs_", "act_"))


def _parsed(source: Source, discrete: list[str]) -> Source:
    """Where a format has types of its own, only vectors that were printed as text are read."""
    names = [one.name for one in source.columns if _is_text(one.type) and one.name not in KEY_COLUMNS]
    if not source.is_text:
        names = [
            name
            for name in ([] if source.declared else filter(_is_feature, names))
            if re.match(cells.VECTOR_START, str(source.first_value(name)), re.IGNORECASE)
        ]
    texts = {name: source.column(name).cast(pa.string()) for name in names}
    commas, columns = text_parsing.has_decimal_commas(texts.values()), {}
    for name, column in texts.items():
        fault = source.fault_in(name)
        if _is_feature(name) or name == "step":
            is_label = any(matches(name, pattern) for pattern in discrete)
            columns[name] = text_parsing.parse(column, fault, is_label, commas)
            continue
        has_role = (
            name in SINGLE_ROLES or plain(name) == "success" or name.startswith(tuple(PREFIXES.values()))
        )
        # Nothing is computed from the other columns, so no cell of theirs is worth a refusal.
        with suppress(PlayprintError):
            parsed = text_parsing.parse(column, fault, False, commas)
            if has_role or _spells_the_same(parsed, column):
                columns[name] = parsed
    if not source.is_text:
        return source.with_columns(columns)
    table = pa.table(
        {name: columns[name] if name in columns else source.column(name) for name in source.columns.names}
    )
    notes = [
        f"{name} has numbers of 1e38 or more, which are read as empty cells."
        for name, column in zip(table.column_names, table.columns, strict=True)
        if name.startswith("obs_") and _has_sentinels(column.combine_chunks())
    ]
    parsed_source = Source.holding(source.name, table)  # so that the text is not kept as well
    return replace(source, columns=table.schema, stream=parsed_source.stream, notes=(*source.notes, *notes))


def _has_sentinels(column: pa.Array) -> bool:
    numbers = elements(column)
    if not pa.types.is_floating(numbers.type) or pa.types.is_float16(numbers.type):
        return False
    sizes = np.abs(numbers.to_numpy(zero_copy_only=False))
    return bool(((sizes >= SENTINEL) & (sizes < np.inf)).any())


def _without_sentinels(cell: Any) -> Any:
    """Make them infinite, which features take for an empty cell."""
    if isinstance(cell, list):
        return list(map(_without_sentinels, cell))
    return cell * math.inf if cell and abs(cell) >= SENTINEL else cell


def _spells_the_same(parsed: pa.Array, texts: pa.Array) -> bool:
    """A carried column becomes numbers only if that loses nothing, as it would for `007`."""
    if not (pa.types.is_integer(parsed.type) or pa.types.is_floating(parsed.type)):
        return False
    return bool(pc.all(pc.equal(parsed.cast(pa.string()).fill_null(""), texts)).as_py())


def _typed(source: Source, name: str, column: pa.Array, is_held: bool) -> pa.Array:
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
    elif is_held:
        return text_parsing.clean_labels(cells.as_held(column))
    elif name.startswith("obs_") and _has_sentinels(column):
        return pa.array(_without_sentinels(column.to_pylist()), kind)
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
