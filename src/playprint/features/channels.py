"""Channels: the aspects of an action in which habits show, each as one code per step.

A code of -1 means that the step says nothing on that channel, as when an axis is at rest.
"""

from collections.abc import Iterator, Sequence

import msgspec
import numpy as np

from playprint.features.actions import ActionCoder, Axis
from playprint.features.coding import Bins, Vocabulary
from playprint.recordings.batch import Batch
from playprint.support.arrays import Flags, Floats, Ints

FINE_BINS, COARSE_BINS = 24, 12
TEMPO_BINS = 20
LEAST_MOVES = 20
MOST_PREDICTORS = 32
_ROUND_UNITS = np.array([0.01, 0.05, 0.1, 0.25, 0.5, 1, 5, 25, 50, 100, 1000])


class Value(msgspec.Struct, frozen=True):
    def of(self, batch: Batch, values: Floats) -> Floats:
        return values


class Size(msgspec.Struct, frozen=True):
    """How far the axis moved, in either direction."""

    def of(self, batch: Batch, values: Floats) -> Floats:
        return np.abs(values)


class Change(msgspec.Struct, frozen=True):
    def of(self, batch: Batch, values: Floats) -> Floats:
        return values - batch.earlier(values, 1, np.nan)


class Roundness(msgspec.Struct, frozen=True):
    """Of how many round units the value is a multiple: some people bet 225, and others 230."""

    def of(self, batch: Batch, values: Floats) -> Floats:
        multiples = values[:, None] / _ROUND_UNITS
        return np.asarray((np.abs(multiples - np.round(multiples)) < 1e-6).sum(axis=1), dtype=float)


class Share(msgspec.Struct, frozen=True):
    """The value as a share of an observation that it grows with, as a bet does with the pot."""

    field: str

    def of(self, batch: Batch, values: Floats) -> Floats:
        whole = batch.numbers(self.field)
        return values / np.where(whole > 0, whole, np.nan)


class Residual(msgspec.Struct, frozen=True):
    """What is left after the population's linear response to its last two values and to observations."""

    fields: tuple[str, ...]
    weights: Floats

    def of(self, batch: Batch, values: Floats) -> Floats:
        predictors = _predictors(batch, values, self.fields)
        # Term by term: a matrix product's rounding would depend on the size of the batch.
        return values - sum(
            weight * predictor for weight, predictor in zip(self.weights, predictors, strict=True)
        )


Aspect = Value | Size | Change | Roundness | Share | Residual


class AxisChannel(msgspec.Struct, frozen=True):
    axis: Axis
    aspect: Aspect
    bins: Bins

    @property
    def name(self) -> str:
        return f"{self.axis.field} {type(self.aspect).__name__.lower()}"

    @property
    def size(self) -> int:
        return self.bins.size

    def encode(self, batch: Batch) -> Ints:
        numbers, usable = _measured(batch, self.axis, self.aspect)
        return np.where(usable, self.bins.encode(numbers), -1)


class ButtonChannel(msgspec.Struct, frozen=True):
    """One discrete action by itself, for games with more combinations than there are symbols."""

    name: str
    vocabulary: Vocabulary

    @property
    def size(self) -> int:
        return self.vocabulary.size

    def encode(self, batch: Batch) -> Ints:
        return self.vocabulary.encode(batch.hashes(self.name))


class PressChannel(msgspec.Struct, frozen=True):
    """Whether a button at rest is pressed. Steps on which it was held already say nothing."""

    button: ButtonChannel

    @property
    def name(self) -> str:
        return f"{self.button.name} press"

    @property
    def size(self) -> int:
        return self.button.size

    def encode(self, batch: Batch) -> Ints:
        codes = self.button.encode(batch)
        return np.where(batch.earlier(codes, 1, -1) == 0, codes, -1)


class FieldChannel(msgspec.Struct, frozen=True):
    """A number that is no action, but a player's own doing."""

    name: str
    bins: Bins

    @classmethod
    def fit(cls, sample: Batch, name: str) -> list["FieldChannel"]:
        numbers = sample.numbers(name)[np.isfinite(sample.numbers(name))]
        return [cls(name, Bins.fit(numbers, TEMPO_BINS))] if len(np.unique(numbers)) > 1 else []

    @property
    def size(self) -> int:
        return self.bins.size

    def encode(self, batch: Batch) -> Ints:
        numbers = batch.numbers(self.name)
        return np.where(np.isfinite(numbers), self.bins.encode(numbers), -1)


Channel = AxisChannel | ButtonChannel | PressChannel | FieldChannel


def find_channels(sample: Batch, actions: ActionCoder, observed: Sequence[str]) -> list[Channel]:
    """Return the channels that say more than the symbol does. `observed` names the numeric observations."""
    channels: list[Channel] = []
    if np.mean(actions.symbols(sample) == actions.vocabulary.size - 1) > 0.05:
        channels += [
            ButtonChannel(name, Vocabulary.fit(sample.hashes(name), 250)) for name in actions.buttons
        ]
    if len(actions.buttons) > 1:
        # A rare press is lost among the joint choices.
        presses = (
            PressChannel(ButtonChannel(name, Vocabulary.fit(sample.hashes(name), 8)))
            for name in actions.buttons
        )
        channels += [press for press in presses if np.count_nonzero(press.encode(sample) > 0) >= LEAST_MOVES]
    for axis in actions.axes:
        for aspect, count in _aspects(sample, axis, observed):
            numbers, usable = _measured(sample, axis, aspect)
            bins = Bins.fit(numbers[usable], count)
            if usable.sum() >= LEAST_MOVES and len(np.unique(bins.encode(numbers[usable]))) > 1:
                channels.append(AxisChannel(axis, aspect, bins))
    return channels


def _aspects(sample: Batch, axis: Axis, observed: Sequence[str]) -> Iterator[tuple[Aspect, int]]:
    """Yield the aspects that this axis has, each with its number of bins."""
    values = axis.values(sample)
    moving = values != axis.rest
    moves = values[moving]
    if len(moves) < LEAST_MOVES:
        return
    yield Value(), FINE_BINS if len(np.unique(moves)) < len(moves) / 4 else COARSE_BINS
    if 0.1 < np.mean(moves < 0) < 0.9:
        yield Size(), COARSE_BINS
    if np.mean(np.roll(moving, 1)[moving]) > 0.5:
        yield Change(), COARSE_BINS
    if np.unique(Roundness().of(sample, moves), return_counts=True)[1].max() < 0.95 * len(moves):
        yield Roundness(), FINE_BINS

    seen = {name: sample.numbers(name)[moving] for name in observed}
    if (moves > 0).all():
        growth = {
            name: _correlation(np.log(whole), np.log(moves))
            for name, whole in seen.items()
            if (whole > 0).all()
        }
        if growth and max(growth.values()) > 0.5:
            yield Share(max(growth, key=lambda name: growth[name])), FINE_BINS
            return
    complete = [name for name, numbers in seen.items() if np.isfinite(numbers).all()]
    complete.sort(key=lambda name: -abs(_correlation(seen[name], moves)))
    if residual := _fit_residual(sample, values, moving, tuple(complete[:MOST_PREDICTORS])):
        yield residual, COARSE_BINS


def _fit_residual(sample: Batch, values: Floats, moving: Flags, fields: tuple[str, ...]) -> Residual | None:
    """Regress the axis on its last two values and the fields by least squares. Keep that if R² is over a half."""
    predictors = np.column_stack(_predictors(sample, values, fields))
    rows = moving & np.isfinite(predictors).all(axis=1)
    if rows.sum() < 10 * predictors.shape[1]:
        return None
    inputs, target = predictors[rows] - predictors[rows].mean(axis=0), values[rows] - values[rows].mean()
    scale = np.maximum(inputs.std(axis=0), 1e-12)
    weights = np.linalg.lstsq(inputs / scale, target, rcond=1e-6)[0] / scale
    return Residual(fields, weights) if np.var(target - inputs @ weights) < 0.5 * np.var(target) else None


def _predictors(batch: Batch, values: Floats, fields: Sequence[str]) -> list[Floats]:
    return [batch.earlier(values, 1, np.nan), batch.earlier(values, 2, np.nan), *map(batch.numbers, fields)]


def _measured(batch: Batch, axis: Axis, aspect: Aspect) -> tuple[Floats, Flags]:
    values = axis.values(batch)
    with np.errstate(all="ignore"):
        # Single precision, so that 0.30 - 0.29 and 0.20 - 0.19 fall on one spike.
        numbers = aspect.of(batch, values).astype(np.float32)
    return numbers, np.isfinite(numbers) & (values != axis.rest)


def _correlation(first: Floats, second: Floats) -> float:
    with np.errstate(all="ignore"):
        return float(np.nan_to_num(np.corrcoef(first, second)[0, 1]))
