"""Tabular observations as features of about unit size."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from playprint.clones.encoding.crosses import FeatureCrosses
from playprint.clones.encoding.geometry import PlanarVectors
from playprint.features.coding import Vocabulary
from playprint.recordings.batch import Batch
from playprint.recordings.schema import Field
from playprint.recordings.values import content_hashes
from playprint.support.arrays import Array, Floats, Ints

OBSERVATION_CLIP = 8  # standard deviations
MAX_LABELS = 64
MAX_RAMPS = 192  # for all the numeric fields together
RAMPS_PER_FIELD = 10
RAMPS_PER_LENGTH = 6
COSINE_KNOTS = np.array([-1, 0.6, 1])
DIRECTION_KNOTS = np.array([-1.0, 1])  # one ramp, which is the identity
COMMON_SHARE = 0.1


@dataclass(frozen=True)
class ObservationEncoder:
    """Turns *raw* observations into the `plain` features, and the `expanded` ones: ramps, and then crosses.

    Raw observations have the shape (steps, fields). A number is itself, or NaN if it is missing, and a label is
    its index in `labels`.

    The ramps are a piecewise-linear encoding (Gorishniy, Rubachev and Babenko, 2022). Each rises from -1 to 1
    between two knots a and b, which are mostly quantiles:

        ramp(x) = clip((x - (a + b) / 2) * 2 / (b - a), -1, 1).

    They let a small network tell "ready" from "almost ready", however wide the field's range.
    """

    fields: tuple[Field, ...]  # the numbers, and then the labels
    labels: tuple[tuple[str, ...], ...]
    vectors: PlanarVectors
    centre: Floats  # each number's mean
    scale: Floats  # 1 / its standard deviation, or 0 if it is constant
    sometimes_missing: Ints
    ramp_source: Ints  # an index among the numbers, followed by `PlanarVectors.derived`
    ramp_centre: Floats
    ramp_scale: Floats
    crosses: FeatureCrosses

    @classmethod
    def fit(cls, sample: Batch, fields: Sequence[Field], with_ramps: bool) -> "ObservationEncoder":
        numeric = [field for field in fields if not field.is_label]
        textual = [field for field in fields if field.is_label]
        columns = [_infinity_as_missing(sample.numbers(field.name)) for field in numeric]
        present = [column[np.isfinite(column)] for column in columns]
        vectors = PlanarVectors.find([field.name for field in numeric] if with_ramps else [])

        knots: list[Floats] = []
        if with_ramps:
            ramps_each = min(RAMPS_PER_FIELD, MAX_RAMPS // max(len(numeric), 1))
            numbers = np.array(columns).reshape(len(columns), len(sample)).T
            lengths = vectors.derived(numbers).T[: len(vectors)]
            knots += [_knots(values, ramps_each) for values in present]
            knots += [_knots(length[np.isfinite(length)], RAMPS_PER_LENGTH) for length in lengths]
            knots += [COSINE_KNOTS] * len(vectors.pairs[0])
            knots += [DIRECTION_KNOTS] * (2 * len(vectors))

        return cls(
            fields=(*numeric, *textual),
            labels=tuple(_commonest(sample.table[field.column].combine_chunks()) for field in textual),
            vectors=vectors,
            centre=np.array([values.mean() if len(values) else 0 for values in present], float),
            scale=np.array(
                [1 / values.std() if len(np.unique(values)) > 1 else 0 for values in present], float
            ),
            sometimes_missing=np.flatnonzero([np.isnan(column).any() for column in columns]),
            ramp_source=np.repeat(np.arange(len(knots)), [len(own[1:]) for own in knots]),
            ramp_centre=np.concatenate([[], *((own[1:] + own[:-1]) / 2 for own in knots)]),
            ramp_scale=np.concatenate([[], *(2 / np.diff(own) for own in knots)]),
            crosses=FeatureCrosses.none(),
        )

    @property
    def numeric_fields(self) -> tuple[Field, ...]:
        return self.fields[: len(self.centre)]

    @property
    def label_fields(self) -> tuple[Field, ...]:
        return self.fields[len(self.centre) :]

    @cached_property
    def plain_size(self) -> int:
        return len(self.centre) + len(self.sometimes_missing) + sum(map(len, self.labels))

    @property
    def ramp_size(self) -> int:
        return len(self.ramp_source)

    @property
    def expanded_size(self) -> int:
        return self.ramp_size + len(self.crosses)

    @property
    def directions(self) -> slice:
        """Where the features have the unit vectors' x and then y. They are the last ramps."""
        end = self.plain_size + self.ramp_size
        return slice(end - 2 * len(self.vectors), end)

    @property
    def cross_flags(self) -> slice:
        """Where the features have them."""
        return slice(self.plain_size + self.ramp_size, self.plain_size + self.expanded_size)

    @cached_property
    def vocabularies(self) -> list[Vocabulary]:
        return [Vocabulary(content_hashes(pa.array(labels, pa.string()))) for labels in self.labels]

    @cached_property
    def one_hot_sources(self) -> tuple[Ints, Ints]:
        """The field and the label's index that each one-hot flag stands for."""
        pairs = [
            (field, index)
            for field, labels in enumerate(self.labels, start=len(self.centre))
            for index in range(len(labels))
        ]
        field, index = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
        return field, index

    def read(self, batch: Batch) -> Floats:
        """Return the raw observations."""
        columns = [batch.numbers(field.name) for field in self.numeric_fields]
        columns += [
            vocabulary.encode(batch.hashes(field.name)).astype(float)
            for field, vocabulary in zip(self.label_fields, self.vocabularies, strict=True)
        ]
        return _infinity_as_missing(np.array(columns, dtype=float).reshape(len(columns), len(batch)).T)

    def plain(self, raw: Floats) -> Floats:
        """Return the standardised numbers, whether they are missing, and the labels one-hot: (steps, plain_size)."""
        numbers = _clipped((raw[:, : len(self.centre)] - self.centre) * self.scale, OBSERVATION_CLIP)
        if not (len(self.sometimes_missing) or self.labels):
            return numbers
        field, index = self.one_hot_sources
        flags = [np.isnan(raw[:, self.sometimes_missing]), raw[:, field] == index]
        return np.concatenate([numbers, *flags], axis=1, dtype=np.float32)

    def expanded(self, raw: Floats) -> Floats:
        """Return shape (steps, expanded_size)."""
        numbers = np.concatenate([raw[:, : len(self.centre)], self.vectors.derived(raw)], axis=1)
        ramps = _clipped((numbers[:, self.ramp_source] - self.ramp_centre) * self.ramp_scale, 1)
        return np.concatenate([ramps, self.crosses.flags(raw)], axis=1) if self.crosses else ramps


def _infinity_as_missing(numbers: Floats) -> Floats:
    """Games write infinity where a ray hits nothing, just as others leave the cell empty."""
    return np.where(np.isinf(numbers), np.nan, numbers)


def _clipped(numbers: Floats, limit: float) -> Array:
    """Clip to plus or minus `limit`, and take 0 for NaN: `fmax` and `fmin` pass over it."""
    positive_part = np.minimum(np.fmax(numbers, 0), limit)
    negative_part = np.maximum(np.fmin(numbers, 0), -limit)
    return np.add(positive_part, negative_part, dtype=np.float32)


def _knots(numbers: Floats, ramps: int) -> Floats:
    """Return quantiles, and the neighbours of any value so common that it probably means something."""
    values, counts = np.unique(numbers, return_counts=True)
    if len(values) < 3 or ramps < 2:
        return values[:0]
    if len(values) <= ramps + 1:
        return values
    shares = np.clip(np.linspace(0, 1, ramps + 1), 0.001, 0.999)
    common = np.flatnonzero(counts > COMMON_SHARE * len(numbers))
    neighbours = values[np.clip(common[:, None] + [-1, 0, 1], 0, len(values) - 1)]
    return np.union1d(np.quantile(numbers, shares, method="inverted_cdf"), neighbours)


def _commonest(labels: pa.Array) -> tuple[str, ...]:
    counts = {entry["values"]: entry["counts"] for entry in pc.value_counts(labels.drop_null()).to_pylist()}
    by_count = sorted(counts, key=lambda label: (-counts[label], label))
    return tuple(sorted(by_count[:MAX_LABELS]))
