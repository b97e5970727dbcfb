"""From a log of events to a table with a column for each input, filled only on the rows that change it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from playprint.formats.ingest import text_parsing
from playprint.formats.ingest.roles import matches, no_such_column, patterns, plain
from playprint.formats.options import ReadOptions
from playprint.formats.source import Source
from playprint.recordings.values import as_numbers
from playprint.support.arrays import Array, Flags, Floats
from playprint.support.errors import PlayprintError, listing

IS_TAP = "is_tap"  # marks the rows whose input lasts no longer than they do
VIDEO_START = "video_start"
MOST_KEYS = 256
PRESS, RELEASE, TAP, SAMPLE, OTHER = "press", "release", "tap", "sample", "other"

_DEVICE = r"(?:on)?[_:]?(?:key|button|btn|mouse|pointer|input)?[_:]?(?:button)?_?"
_WORDS = {
    PRESS: "press|pressed|down",
    RELEASE: "release|released|up",
    TAP: "tap|tapped|click|clicked",
}
_SAMPLES = re.compile(
    r"(?:game_?)?(?:state|sample|snapshot|obs|observation|tick|frame|update|pos|position|heartbeat)"
)
_MARKERS = re.compile(r"(?:(?:video|session|level|episode|match|game|round)_?)?(?:start|end|stop|begin|over)")
_VERB = "|".join(_WORDS.values())
_BARE = re.compile(rf"{_DEVICE}({_VERB})")
_VERB_LAST = re.compile(rf"(?P<key>.+?)[_:]?(?<![a-z])(?:key_?|button_?)?(?P<verb>{_VERB})")
_VERB_FIRST = re.compile(rf"{_DEVICE}(?P<verb>{_VERB})[_:(]+(?P<key>.+?)\)?")
_KEY_COLUMNS = (
    "key",
    "button",
    "control",
    "input",
    "action",
    "key_name",
    "keycode",
    "key_code",
    "code",
    "name",
)
_VALUE_COLUMNS = ("value", "pressed", "down", "is_down", "is_pressed", "state", "amount")


@dataclass(frozen=True)
class PivotedEvents:
    source: Source
    options: ReadOptions  # with the columns that are gone taken out
    keys: tuple[str, ...]  # the new action columns
    video_start: int | None  # the row that says when a video began


def pivot(source: Source, event_column: str, options: ReadOptions) -> PivotedEvents:
    table, asked = source.load(source.columns.names), patterns(options.get("actions"))
    words = _labels(table[event_column].combine_chunks(), _as_words)
    key_column, value_column = _find_columns(source, table, event_column, words, options)
    values, value_verbs = (
        _values(source, value_column) if value_column else (np.full(len(table), np.nan), None)
    )
    verb, key = _verbs_and_keys(
        words, None if key_column is None else _labels(table[key_column].combine_chunks(), plain)
    )
    if value_verbs is not None:
        verb = np.where((verb == OTHER) & (value_verbs != OTHER), value_verbs, verb)
    has_verbs = np.isin(verb, (PRESS, RELEASE, TAP)).any()

    columns: dict[str, pa.Array] = {
        name: table[name].combine_chunks()
        for name in table.column_names
        if name not in (event_column, key_column, value_column)
    }
    own_actions = [
        name
        for name in columns
        if any(matches(name, one) for one in asked or ["act_?*"]) and plain(name) != "time"
    ]
    for name in own_actions:
        columns[name] = _let_go(columns[name], (verb == RELEASE) & (key == ""))
    asked = [
        one
        for one in asked
        if not any(matches(name, one) for name in (event_column, key_column, value_column) if name)
    ]
    observed, keys, passed_over = patterns(options.get("observations")), [], []
    names = [name for name in dict.fromkeys(key.tolist()) if name]
    if len(names) > MOST_KEYS:
        raise PlayprintError(
            f"{source.name}: it names {len(names):,} inputs, and the limit is {MOST_KEYS}. "
            "Check --event-column and --key-column."
        )
    is_tap = (verb == TAP) | ((verb == PRESS) & (not (verb == RELEASE).any() and value_column is None))
    for name in names:
        rows = key == name
        is_bare = (verb[rows] == OTHER).all() and np.isnan(values[rows]).all()
        if (
            (verb[rows] == SAMPLE).any()
            or name.startswith("obs_")
            or any(matches(name, one) for one in observed)
        ):
            if not np.isnan(values[rows]).all():
                columns["obs_" + name.removeprefix("obs_")] = pa.array(values, mask=~rows | np.isnan(values))
        elif (
            is_bare
            and (has_verbs or own_actions or value_column)
            and not any(matches(name, one) for one in asked)
        ):
            passed_over.append(name)
        else:
            is_tap |= rows & is_bare
            keys.append("act_" + name.removeprefix("act_"))
            columns[keys[-1]] = _levels(verb, values, rows)
    notes = []
    if passed_over:
        notes.append(
            f"{source.name}: the events {listing(passed_over)} are not used. Name any that are inputs in --actions."
        )
    if not (keys or own_actions):
        raise PlayprintError(
            f"{source.name}: no input was found among its events ({listing(filter(None, dict.fromkeys(words)))}). "
            "Name the column that says which key is meant with --key-column."
        )
    starts = np.flatnonzero(words == VIDEO_START)
    wide = Source.holding(
        source.name, pa.table(columns | {IS_TAP: is_tap}), place=source.place, is_text=source.is_text
    )
    return PivotedEvents(
        replace(wide, notes=(*source.notes, *notes)),
        options | {"actions": asked},
        tuple(keys),
        int(starts[0]) if len(starts) else None,
    )


def _as_words(event: str) -> str:
    """`KeyDown`, `key down` and `KEY_DOWN` agree. `+jump` and `-jump` press and release, as in Quake's consoles."""
    if len(event) > 1 and event[0] in "+-":
        return f"{plain(event[1:])}_{PRESS if event[0] == '+' else RELEASE}"
    return plain(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", event))


def _labels(column: pa.Array, change: Callable[[str], str]) -> Array:
    encoded = pc.dictionary_encode(text_parsing.clean_labels(column).fill_null(""))
    return np.asarray(
        np.array([change(label) for label in encoded.dictionary.to_pylist()], object)[
            encoded.indices.to_numpy()
        ]
    )


def _bare_verb(word: str) -> str:
    if found := _BARE.fullmatch(word):
        return next(verb for verb, spellings in _WORDS.items() if found[1] in spellings.split("|"))
    return SAMPLE if _SAMPLES.fullmatch(word) else OTHER


def _find_columns(
    source: Source, table: pa.Table, event_column: str, words: Array, options: ReadOptions
) -> tuple[str | None, str | None]:
    """Return the column that says which input an event is about, and the one with its value."""
    others = {
        plain(name): name
        for name in table.column_names
        if name != event_column and not pa.types.is_nested(table[name].type)
    }
    is_input = np.isin(words, [word for word in set(words) if _bare_verb(word) in _WORDS])
    if wanted := options.get("key_column"):
        if plain(wanted) not in others:
            raise no_such_column(source, "--key-column", wanted)
        key = others[plain(wanted)]
    else:
        asked = [
            name
            for name in others
            if any(matches(name, one) for one in patterns(options.get("actions")) or ["act_?*"])
        ]
        texts = (name for name in asked if _is_text(source, others[name]))
        filled = partial(_is_filled, table, is_input if is_input.any() else None)
        key = next(
            (others[name] for name in (*_KEY_COLUMNS, *texts) if name in others and filled(others[name])),
            None,
        )
    named = patterns(options.get("observations"))
    free = (others[name] for name in _VALUE_COLUMNS if name in others and others[name] != key)
    return key, next((name for name in free if not any(matches(name, one) for one in named)), None)


def _is_text(source: Source, column: str) -> bool:
    values = source.column(column)
    parsed = text_parsing.parse(values.cast(pa.string()), source.fault_in(column), labels_allowed=True)
    return bool(pa.types.is_string(parsed.type))


def _is_filled(table: pa.Table, rows: Flags | None, column: str) -> bool:
    is_filled = np.asarray(text_parsing.clean_labels(table[column].combine_chunks()).is_valid())
    return bool(is_filled.any() if rows is None else is_filled[rows].mean() > 0.5)


def _values(source: Source, column: str) -> tuple[Floats, Array]:
    """Return the column's numbers, and the verbs that it has instead of some."""
    texts = text_parsing.clean_labels(source.column(column))
    verbs = _labels(texts, lambda text: _bare_verb(_as_words(text)))
    numbers = text_parsing.parse(
        pc.if_else(verbs == OTHER, texts, None), source.fault_in(column), labels_allowed=False
    )
    if pa.types.is_string(numbers.type) or pa.types.is_nested(numbers.type):
        raise source.error(
            pc.index(numbers.is_valid(), True).as_py(),
            column,
            "the values of events must be numbers, or words such as down and up. Correct or rename the column.",
        )
    return as_numbers(numbers), verbs


def _verbs_and_keys(words: Array, keys: Array | None) -> tuple[Array, Array]:
    distinct, which = np.unique(words.astype(str), return_inverse=True)
    verbs = np.array([_bare_verb(word) for word in distinct], object)
    if keys is not None:
        is_marker = np.array([bool(_MARKERS.fullmatch(word)) for word in distinct])
        return verbs[which], np.where(is_marker[which], "", keys)
    # With no key to go with them, and beside left or right, up and down are directions.
    if {"left", "right"} & set(distinct):
        verbs[np.isin(distinct, ("up", "down"))] = OTHER
    form = max(
        _VERB_LAST,
        _VERB_FIRST,
        key=lambda form: sum(bool(form.fullmatch(word)) for word in distinct[verbs == OTHER]),
    )
    parsed = [
        form.fullmatch(word) if verb == OTHER else None for word, verb in zip(distinct, verbs, strict=True)
    ]
    are_directions = any(word.endswith(("left", "right")) for word in distinct) and form is _VERB_LAST
    names = np.full(len(distinct), "", object)
    for place, (word, found) in enumerate(zip(distinct, parsed, strict=True)):
        if found and not (
            are_directions and found["verb"] in ("up", "down") and f"{found['key']}_left" in distinct
        ):
            verbs[place], names[place] = _bare_verb(found["verb"]), found["key"]
        elif verbs[place] == TAP or (verbs[place] == OTHER and not _MARKERS.fullmatch(word)):
            names[place] = word
        elif verbs[place] in (PRESS, RELEASE) and (device := re.match(r"(?:on_?)?(mouse|pointer)", word)):
            names[place] = device[1]
    return verbs[which], names[which]


def _levels(verb: Array, values: Floats, rows: Flags) -> pa.Array:
    """A press sets its value, or 1. The release of one value does not end another that was pressed since."""
    own = np.flatnonzero(rows)
    is_release, given = verb[own] == RELEASE, values[own]
    level = np.where(is_release, 0, np.nan_to_num(given, nan=1))
    pressed = level[np.maximum.accumulate(np.where(is_release, 0, np.arange(len(own))))]
    counts = ~(is_release & (np.nan_to_num(given) != 0) & (given != pressed))
    levels = np.full(len(rows), np.nan)
    levels[own[counts]] = level[counts]
    column = pa.array(levels, from_pandas=True)
    return (
        column.cast(pa.int64()) if (level == level.round()).all() and np.abs(level).max() < 2**53 else column
    )


def _let_go(column: pa.Array, is_release: Flags) -> pa.Array:
    """On the row of a release, a filled cell of an action column names what is let go."""
    if not is_release.any() or pa.types.is_nested(column.type):
        return column
    is_named = is_release & np.asarray(text_parsing.clean_labels(column).is_valid())
    return pc.if_else(is_named, pa.scalar(0).cast(column.type), column) if is_named.any() else column
