"""What a clone can do, and how an action is spelt for its network.

Every action ends in one *outcome*. That is one of the action's listed values, or, for an axis, to *hold* its
last value or to *move* to a new one. An axis lists the values that keep recurring, such as a stick at rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import msgspec
import numpy as np
import pyarrow as pa

from playprint.features.coding import Vocabulary
from playprint.recordings.batch import Batch
from playprint.recordings.schema import Action
from playprint.recordings.values import content_hashes, elements
from playprint.support.arrays import Array, Flags, Floats, Ints, changes

Value = bool | int | float | str | None

MOST_CHOICES = 512
MOST_SPIKES = 16
LEAST_SPIKE_VISITS, LEAST_SPIKE_SHARE, RESTING_SHARE = 8, 0.002, 0.1
BELLS = 4  # Gaussians in the mixture from which a move is drawn
SHARPEST = 0.002  # the least width of one, in standard deviations of the axis
FARTHEST = 8
UNKNOWN = -1


class AxisRange(msgspec.Struct, frozen=True):
    """The range of an axis, in its recorded units."""

    centre: float
    spread: float
    low: float
    high: float
    decimals: int | None  # to which all its values were rounded

    @property
    def grain(self) -> float:
        return 0.0 if self.decimals is None else 10.0**-self.decimals


class ActionHead(msgspec.Struct, frozen=True):
    action: Action
    values: tuple[Value, ...]
    travel: AxisRange | None

    @classmethod
    def fit(cls, sample: Batch, action: Action) -> "ActionHead":
        if action.is_discrete:
            return cls(action, _choices(sample, action), None)
        numbers = np.nan_to_num(sample.numbers(action.name))
        values, counts = np.unique(numbers, return_counts=True)
        visits = np.unique(numbers[changes(numbers)], return_counts=True)[1]
        recurs = (visits >= LEAST_SPIKE_VISITS) & (counts >= LEAST_SPIKE_SHARE * len(numbers))
        is_spike = recurs | ((counts >= RESTING_SHARE * len(numbers)) & (counts > 1))
        spikes = np.sort(values[is_spike][np.argsort(-counts[is_spike], kind="stable")[:MOST_SPIKES]])
        moves = numbers[~np.isin(numbers, spikes)]
        typical = moves if len(np.unique(moves)) > 1 else numbers
        exact = (d for d in range(5) if np.allclose(values, values.round(d), rtol=2e-7, atol=0))
        travel = AxisRange(
            float(typical.mean()),
            float(typical.std()) or 1.0,
            float(values[0]),
            float(values[-1]),
            next(exact, None),
        )
        return cls(action, tuple(spikes.tolist()), travel)

    def read(self, batch: Batch) -> Floats:
        """Return an axis's values, or each choice's place in `values`, which is `UNKNOWN` if it has none."""
        if self.travel:
            return np.nan_to_num(batch.numbers(self.action.name))
        places = Vocabulary(content_hashes(pa.array(self.values))).encode(batch.hashes(self.action.name))
        return np.where(places < len(self.values), places, UNKNOWN).astype(float)


@dataclass(frozen=True)
class Moves:
    """Actions, with shape (steps, actions)."""

    reading: Floats  # as `ActionHead.read` gives it; NaN before an episode's first step
    outcome: Ints
    said: Floats  # (steps, actions, width): what a network is told of them


class ActionEncoder(msgspec.Struct, frozen=True, dict=True):
    """All the actions, padded to one width so that arrays can treat them alike."""

    each: tuple[ActionHead, ...]

    @classmethod
    def fit(cls, sample: Batch, actions: Sequence[Action]) -> "ActionEncoder":
        """Buttons come first, since they often decide whether an axis moves at all."""
        return cls(
            tuple(ActionHead.fit(sample, one) for one in sorted(actions, key=lambda a: not a.is_discrete))
        )

    @cached_property
    def hold(self) -> int:
        """The outcome after the listed values. The next and last is to move."""
        return max(len(control.values) for control in self.each)

    @cached_property
    def outcomes(self) -> int:
        return self.hold + 2

    @cached_property
    def bells(self) -> int:
        return BELLS * bool(self.is_axis.any())

    @cached_property
    def outputs(self) -> int:
        """For each action: the outcomes' logits, the urge to repeat, and each bell's logit, mean and width."""
        return self.outcomes + 1 + 3 * self.bells

    @cached_property
    def is_axis(self) -> Flags:
        return np.array([control.travel is not None for control in self.each])

    @cached_property
    def listed(self) -> Floats:
        """The reading of each listed value, shape (actions, outcomes), and NaN elsewhere."""
        table = np.full((len(self.each), self.outcomes), np.nan)
        for row, control in zip(table, self.each, strict=True):
            row[: len(control.values)] = control.values if control.travel else range(len(control.values))
        return table

    @cached_property
    def possible(self) -> Flags:
        return ~np.isnan(self.listed) | (self.is_axis[:, None] & (np.arange(self.outcomes) >= self.hold))

    @cached_property
    def travels(self) -> Floats:
        """The rows are centre, spread, low, high and grain."""
        travels = (control.travel or AxisRange(0, 1, 0, 0, None) for control in self.each)
        return np.array([(one.centre, one.spread, one.low, one.high, one.grain) for one in travels]).T

    @cached_property
    def sharpest(self) -> Floats:
        _, spread, _, _, grain = self.travels
        return np.asarray(np.maximum(grain / spread / 3, SHARPEST), dtype=np.float32)

    def read(self, batch: Batch) -> Floats:
        return np.column_stack([control.read(batch) for control in self.each])

    def standardised(self, reading: Floats, which: slice = slice(None)) -> Floats:
        centre, spread = self.travels[:2, which]
        return np.asarray((reading - centre) / spread * self.is_axis[which])

    def moves(self, reading: Floats, before: Floats) -> Moves:
        # In single precision, so that a value still matches after passing through a text file.
        is_listed = reading.astype(np.float32)[..., None] == self.listed.astype(np.float32)
        otherwise = np.where(self.is_axis, self.hold + (reading != before), UNKNOWN)
        outcome = np.where(is_listed.any(axis=2), is_listed.argmax(axis=2), otherwise)
        outcome[np.isnan(reading)] = UNKNOWN
        return Moves(reading, outcome, self.say(outcome, reading, before))

    def say(self, outcome: Ints, reading: Floats, before: Floats, which: slice = slice(None)) -> Floats:
        """Return a flag for each listed value and for any other, the axis's value, and whether it changed."""
        said = np.zeros((*outcome.shape, self.hold + 3), dtype=np.float32)
        said[..., :-2] = np.minimum(outcome, self.hold)[..., None] == np.arange(self.hold + 1)
        if self.bells:
            said[..., -2] = np.nan_to_num(self.standardised(reading, which)).clip(-FARTHEST, FARTHEST)
        said[..., -1] = reading != before
        return said

    def as_columns(self, reading: Floats) -> dict[str, Array]:
        """Return the actions as they were recorded: under their columns' names, and in their units."""
        places = reading.astype(np.intp).T
        values = [
            _rounded(reading[:, n], control) if control.travel else self._choices[n][places[n]]
            for n, control in enumerate(self.each)
        ]
        return {
            column: values[members]
            if isinstance(members, int)
            else np.column_stack([values[n] for n in members])
            for column, members in self._columns.items()
        }

    @cached_property
    def _choices(self) -> list[Array]:
        return [np.array(control.values) for control in self.each]

    @cached_property
    def _columns(self) -> dict[str, int | list[int]]:
        """The control that fills each column, or those that do if it is a vector."""
        columns: dict[str, int | list[int]] = {}
        for n, control in sorted(enumerate(self.each), key=lambda pair: pair[1].action.index or 0):
            members = columns.setdefault(control.action.column, n if control.action.index is None else [])
            if isinstance(members, list):
                members.append(n)
        return columns


def _rounded(values: Floats, control: ActionHead) -> Array:
    assert control.travel
    decimals = control.travel.decimals
    if decimals is None:
        return values.copy()
    return values.round(decimals) if decimals else values.round().astype(np.int64)


def _choices(sample: Batch, action: Action) -> tuple[Value, ...]:
    """Return the commonest values in order. Where they are codes, add those that nobody happened to use."""
    column = sample.table[action.column].combine_chunks()
    if not action.is_label:
        column = pa.array(sample.numbers(action.name), from_pandas=True).cast(elements(column).type)
    counts = {one["values"]: one["counts"] for one in column.value_counts().to_pylist()}
    if all(type(value) is int and 0 <= value < (action.choices or 0) for value in counts):
        counts = dict.fromkeys(range(action.choices or 0), 0) | counts
    ordered = sorted(counts, key=lambda value: (value is not None, value))
    kept = set(sorted(ordered, key=lambda value: -counts[value])[:MOST_CHOICES])
    return tuple(value for value in ordered if value in kept)
