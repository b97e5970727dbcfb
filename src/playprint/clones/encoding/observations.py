"""What a clone sees: observations as numbers of about unit size."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from playprint.clones.encoding.geometry import PlanarVectors
from playprint.features.coding import Vocabulary
from playprint.recordings.batch import Batch
from playprint.recordings.schema import Field
from playprint.recordings.values import content_hashes
from playprint.support.arrays import Array, Floats, Ints

FARTHEST = 8  # standard deviations
MOST_LABELS = 64
MOST_RAMPS, RAMPS_PER_FIELD, RAMPS_PER_LENGTH = 192, 10, 6
COSINE_KNOTS, DIRECTION_KNOTS = np.array([-1, 0.6, 1]), np.array([-1.0, 1])
COMMON_SHARE = 0.1


class ObservationEncoder(msgspec.Struct, frozen=True, dict=True):
    """A *reading* has a column for each field: its number, NaN if empty, or its label's place in `labels`.

    Numbers come first. Each is standardised, and also cut into *ramps*, which rise from -1 to 1 between two
    quantiles. They let a small network tell "ready" from "almost ready", however wide the field's range.
    """

    fields: tuple[Field, ...]
    labels: tuple[tuple[str, ...], ...]
    geometry: PlanarVectors
    centre: Floats
    scale: Floats
    with_gaps: Ints
    ramp_field: Ints
    ramp_centre: Floats
    ramp_scale: Floats

    @classmethod
    def fit(cls, sample: Batch, fields: Sequence[Field], with_ramps: bool) -> "ObservationEncoder":
        numeric = [field for field in fields if not field.is_label]
        textual = [field for field in fields if field.is_label]
        columns = [gaps_for_infinities(sample.numbers(field.name)) for field in numeric]
        known = [column[np.isfinite(column)] for column in columns]
        count = min(RAMPS_PER_FIELD, MOST_RAMPS // max(len(numeric), 1)) * with_ramps
        geometry = PlanarVectors.find([field.name for field in numeric if with_ramps])
        lengths = geometry.measures(np.array(columns).reshape(len(columns), len(sample)).T).T[: len(geometry)]
        knots = [_knots(numbers, count) for numbers in known]
        knots += [_knots(length[np.isfinite(length)], RAMPS_PER_LENGTH) for length in lengths]
        knots += [COSINE_KNOTS] * len(geometry.pairs[0]) + [DIRECTION_KNOTS] * (2 * len(geometry))
        return cls(
            (*numeric, *textual),
            tuple(_commonest(sample.table[field.column].combine_chunks()) for field in textual),
            geometry,
            np.array([numbers.mean() if len(numbers) else 0 for numbers in known], dtype=float),
            np.array([1 / numbers.std() if len(np.unique(numbers)) > 1 else 0 for numbers in known], float),
            np.flatnonzero([np.isnan(column).any() for column in columns]),
            np.repeat(np.arange(len(knots)), [len(own[1:]) for own in knots]),
            np.concatenate([[], *((own[1:] + own[:-1]) / 2 for own in knots)]),
            np.concatenate([[], *(2 / np.diff(own) for own in knots)]),
        )

    @property
    def numbers(self) -> int:
        return len(self.centre)

    @cached_property
    def plain_size(self) -> int:
        return self.numbers + len(self.with_gaps) + sum(map(len, self.labels))

    def read(self, batch: Batch) -> Floats:
        columns = [batch.numbers(field.name) for field in self.fields[: self.numbers]]
        columns += [
            vocabulary.encode(batch.hashes(field.name)).astype(float)
            for field, vocabulary in zip(self.fields[self.numbers :], self.vocabularies, strict=True)
        ]
        return gaps_for_infinities(np.array(columns, dtype=float).reshape(len(columns), len(batch)).T)

    @cached_property
    def vocabularies(self) -> list[Vocabulary]:
        return [Vocabulary(content_hashes(pa.array(labels, pa.string()))) for labels in self.labels]

    def plain(self, reading: Floats) -> Floats:
        """Return the standardised numbers, then whether each was empty, then a flag for each label."""
        numbers = _within((reading[:, : self.numbers] - self.centre) * self.scale, FARTHEST)
        if not (len(self.with_gaps) or self.labels):
            return numbers
        field, code = self.label_flags
        flags = [np.isnan(reading[:, self.with_gaps]), reading[:, field] == code]
        return np.concatenate([numbers, *flags], axis=1, dtype=np.float32)

    def ramps(self, reading: Floats) -> Floats:
        numbers = np.concatenate([reading[:, : self.numbers], self.geometry.measures(reading)], axis=1)
        return _within((numbers[:, self.ramp_field] - self.ramp_centre) * self.ramp_scale, 1)

    def directions(self, features: Any) -> Any:
        """Pick the vectors' directions, which are the last ramps. Return shape (steps, 2, vectors)."""
        end, count = self.plain_size + len(self.ramp_field), len(self.geometry)
        return features[:, end - 2 * count : end].reshape(len(features), 2, count)

    @cached_property
    def label_flags(self) -> tuple[Ints, Ints]:
        """The field and the code that each flag stands for."""
        pairs = [(self.numbers + n, code) for n, own in enumerate(self.labels) for code in range(len(own))]
        field, code = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
        return field, code


def gaps_for_infinities(numbers: Floats) -> Floats:
    """Games write infinity where a ray hits nothing, just as others leave the cell empty."""
    return np.where(np.isinf(numbers), np.nan, numbers)


def _within(numbers: Floats, limit: float) -> Array:
    """Clip, and take 0 for NaN: `fmax` and `fmin` pass over it."""
    return np.add(
        np.minimum(np.fmax(numbers, 0), limit), np.maximum(np.fmin(numbers, 0), -limit), dtype=np.float32
    )


def _knots(numbers: Floats, ramps: int) -> Floats:
    """Return quantiles, and the neighbours of any value so common that it probably means something."""
    values, counts = np.unique(numbers, return_counts=True)
    if len(values) < 3 or ramps < 2:
        return values[:0]
    if len(values) <= ramps + 1:
        return values
    shares = np.clip(np.linspace(0, 1, ramps + 1), 0.001, 0.999)
    common = np.flatnonzero(counts > COMMON_SHARE * len(numbers))
    beside = values[np.clip(common[:, None] + [-1, 0, 1], 0, len(values) - 1)]
    return np.union1d(np.quantile(numbers, shares, method="inverted_cdf"), beside)


def _commonest(labels: pa.Array) -> tuple[str, ...]:
    counts = {one["values"]: one["counts"] for one in pc.value_counts(labels.drop_null()).to_pylist()}
    return tuple(sorted(sorted(counts, key=lambda label: (-counts[label], label))[:MOST_LABELS]))
