"""Working out the schema: each field's width, and whether each action is discrete."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from playprint.formats.ingest.roles import matches, patterns
from playprint.formats.ingest.text_parsing import FEW_VALUES
from playprint.formats.options import ReadOptions
from playprint.formats.source import Source
from playprint.recordings.schema import Action, Field
from playprint.recordings.values import as_matrix, as_numbers, is_vector
from playprint.support.arrays import Floats, Ints, offsets
from playprint.support.errors import PlayprintError, counted, listing, suggestion

FEW_FRACTIONS = 5
REPEATS_OF_A_SETTING = 20
MOST_CHOICES = LONGEST_VECTOR = 100_000


def infer_fields(name: str, kind: pa.DataType, sources: Sequence[Source]) -> list[Field]:
    (shape, first), *others = {source.frame_shapes.get(name): source.name for source in sources}.items()
    if others:
        here, there = (f"frames of {one}" if one else "no frames" for one in (others[0][0], shape))
        raise PlayprintError(
            f"{others[0][1]}, column {name}: it holds {here}, but {there} in {first}. Store them alike."
        )
    if shape:
        return [Field(name, shape=shape)]
    if not is_vector(kind):
        return [Field(name, is_label=pa.types.is_string(kind))]
    return [Field(name, index) for index in range(_vector_width(name, sources))]


def infer_actions(
    fields: Sequence[Field], sources: Sequence[Source], options: ReadOptions
) -> tuple[list[Action], list[str]]:
    """Return the actions, and notes on anything doubtful in their values."""
    forced = _forced_kinds(fields, options, sources)
    declared = {
        action.name: action for source in sources if source.declared for action in source.declared.actions
    }
    surveys = _survey(fields, sources)
    actions, notes = [], []
    for wanted, survey in zip(fields, surveys, strict=True):
        stated = declared.get(wanted.name)
        discrete = forced.get(wanted.name, stated.is_discrete if stated else survey.looks_discrete())
        if wanted.is_label or discrete:
            if len(survey.values) > MOST_CHOICES:
                raise PlayprintError(
                    f"{sources[0].name}, column {wanted.column}: a discrete action may have {MOST_CHOICES:,} "
                    "values, and this has more. Read it as continuous, or leave it out of --actions."
                )
            choices = max(len(survey.values) + bool(survey.empty), (stated and stated.choices) or 0)
            actions.append(Action(wanted.column, wanted.index, wanted.is_label, choices=choices))
            notes += on_similar_labels(
                wanted.name, [value for value in survey.values if isinstance(value, str)]
            )
            continue
        extremes = [*survey.extremes, *((stated and stated.bounds) or ())] or [0.0]
        actions.append(Action(wanted.column, wanted.index, bounds=(min(extremes), max(extremes))))
        if survey.empty:
            notes.append(f"{wanted.name} has {counted(survey.empty, 'empty cell')}, read as 0.")
    return actions, notes


def on_similar_labels(column: str, labels: Sequence[str]) -> list[str]:
    """Return a note if two labels may be one, typed two ways."""
    spellings: dict[str, list[str]] = {}
    for label in sorted(labels):
        spellings.setdefault(unicodedata.normalize("NFKC", label).casefold().rstrip("."), []).append(label)
    twins = [" and ".join(map(repr, group)) for group in spellings.values() if len(group) > 1]
    advice = "They are kept apart; spell them alike if they are the same."
    return (
        [f"In {column}, {listing(twins, 3)} differ only in letter case, width or a full stop. {advice}"]
        if twins
        else []
    )


@dataclass
class _Survey:
    values: set[float | str] = field(default_factory=set)
    extremes: list[float] = field(default_factory=list)
    steps: int = 0
    empty: int = 0

    def add(self, column: pa.Array) -> None:
        self.steps += len(column)
        self.empty += column.null_count
        if len(self.values) <= MOST_CHOICES:
            self.values.update(pc.unique(column.drop_null()).to_pylist())
        if column.null_count < len(column) and not pa.types.is_string(column.type):
            self.extremes += [pc.min(column).as_py(), pc.max(column).as_py()]

    def looks_discrete(self) -> bool:
        """Few whole numbers are buttons or codes. So are a handful of fractions that keep recurring."""
        if len(self.values) > FEW_VALUES:
            return False
        if all(isinstance(value, str) or value.is_integer() for value in self.values):
            return True
        return len(self.values) <= min(FEW_FRACTIONS, self.steps / REPEATS_OF_A_SETTING)


def _survey(fields: Sequence[Field], sources: Sequence[Source]) -> list[_Survey]:
    surveys = [_Survey() for _ in fields]
    columns: dict[str, list[tuple[Field, _Survey]]] = {}
    for wanted, survey in zip(fields, surveys, strict=True):
        columns.setdefault(wanted.column, []).append((wanted, survey))
    for source in sources:
        done = 0
        for table in source.stream(list(columns)):
            for column, own in columns.items():
                values = table[column].combine_chunks()
                if own[0][0].is_label:
                    own[0][1].add(values)
                    continue
                matrix = (
                    as_matrix(values, len(own)) if is_vector(values.type) else as_numbers(values)[:, None]
                )
                _refuse_infinity(source, column, matrix, done)
                for numbers, (_, survey) in zip(matrix.T, own, strict=True):
                    survey.add(pa.array(numbers + 0.0, from_pandas=True))
            done += len(table)
    return surveys


def _refuse_infinity(source: Source, column: str, matrix: Floats, done: int) -> None:
    rows = np.flatnonzero((np.abs(matrix) > np.finfo(np.float32).max).any(axis=1))
    if len(rows):
        raise source.error(
            done + rows[0], column, "the action is infinite, or too large. Correct or empty the cell."
        )


def _forced_kinds(
    fields: Sequence[Field], options: ReadOptions, sources: Sequence[Source]
) -> dict[str, bool]:
    forced: dict[str, bool] = {}
    observed = [name for name in sources[0].columns.names if name.startswith("obs_")]
    for option, given in ("discrete", options.get("discrete")), ("continuous", options.get("continuous")):
        for pattern in patterns(given):
            chosen = [one for one in fields if matches(one.name, pattern) or matches(one.column, pattern)]
            if not chosen and not any(matches(name, pattern) for name in observed):
                names = [one.name for one in fields]
                raise PlayprintError(
                    f"{sources[0].name}: no action matches --{option} {pattern!r}. "
                    f"Choose from {listing(names)}.{suggestion(pattern, names)}"
                )
            for one in chosen:
                if (
                    option == "continuous"
                    and (one.is_label or one.name in forced)
                    and forced.get(one.name, True)
                ):
                    cause = "holds text" if one.is_label else "is also in --discrete"
                    raise PlayprintError(
                        f"{sources[0].name}: {one.name} {cause}. Take it out of --continuous."
                    )
                forced[one.name] = option == "discrete"
    return forced


def _vector_width(name: str, sources: Sequence[Source]) -> int:
    width: int | None = None
    first = sources[0]
    for source in sources:
        done = 0
        for table in source.stream([name]):
            vectors = table[name].combine_chunks()
            rows = np.flatnonzero(vectors.is_valid().to_numpy(zero_copy_only=False))
            lengths = _lengths(vectors)[rows]
            if width is None and len(rows):
                width, first = int(lengths[0]), source
                if width > LONGEST_VECTOR:
                    problem = (
                        f"a vector may have {LONGEST_VECTOR:,} values, and this has {width:,}. "
                        "Store a picture as height x width x channels."
                    )
                    raise source.error(done + rows[0], name, problem)
            odd = np.flatnonzero(lengths != width)
            if len(odd) and source is not first and len(odd) == len(rows) and not done:
                raise PlayprintError(
                    f"{name} has {counted(width or 0, 'value')} in {first.name}, but {lengths[0]:,} in {source.name}. "
                    "They seem to be from different builds or games, so read them apart, or leave the column out."
                )
            if len(odd):
                raise source.error(
                    done + rows[odd[0]],
                    name,
                    f"the vector has {counted(lengths[odd[0]], 'value')}, but earlier ones have {width}. "
                    "Pad the vectors to one length, or leave the column out. "
                    "In --query, unnest gives each item a step, and a cast to VARCHAR[] makes them held buttons.",
                )
            done += len(table)
    return width or 0


def _lengths(vectors: pa.Array) -> Ints:
    """Count the numbers in each cell, through every level of nesting."""
    lengths = np.asarray(pc.list_value_length(vectors).fill_null(0))
    if not is_vector(vectors.type.value_type):
        return lengths
    return np.diff(offsets(_lengths(vectors.flatten()))[offsets(lengths)])
