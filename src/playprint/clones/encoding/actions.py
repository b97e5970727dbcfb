"""Actions as a network's targets and inputs.

An action is *discrete*, or else an *axis*: a continuous number. Each has a head in the network, which is a
categorical distribution over *outcomes*:

    0 .. hold - 1   one of the action's listed values. An axis lists its point masses, which are values that
                    keep recurring, such as a stick at rest;
    hold            an axis keeps its previous value;
    hold + 1        an axis moves to a new value, which is drawn from a mixture of Gaussians.

An array called `actions` has the shape (steps, actions). It holds an axis's value in its recorded units, and a
discrete action's index among its listed values.

An array called `encoded` has the shape (steps, actions, hold + 3), and is how a network is told of actions. Its
last axis has the parts `ONE_HOT`, `AXIS_VALUE` and `CHANGED`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from playprint.features.coding import Vocabulary
from playprint.recordings.batch import Batch
from playprint.recordings.schema import Action
from playprint.recordings.values import content_hashes, elements
from playprint.support.arrays import Array, Flags, Floats, Ints, changes

ActionValue = bool | int | float | str | None

ONE_HOT = slice(None, -2)  # a flag for each listed value, and a last one for any other value
AXIS_VALUE = -2  # standardised; 0 for a discrete action
CHANGED = -1  # 1 if the action differs from that of the previous step

ALL_HEADS = slice(None)
UNKNOWN = -1  # the index and the outcome of a discrete value that is not listed

MAX_CHOICES = 512
MAX_POINT_MASSES = 16
MIN_POINT_MASS_VISITS = 8
MIN_POINT_MASS_SHARE = 0.002
RESTING_SHARE = 0.1  # of the steps; a value with so many is a point mass, however seldom it is returned to
MIXTURE_COMPONENTS = 4
MIN_COMPONENT_STD = 0.002  # in standard deviations of the axis
AXIS_CLIP = 8  # likewise


@dataclass(frozen=True)
class AxisRange:
    """An axis's statistics, in its recorded units. `mean` and `std` leave out its point masses."""

    mean: float
    std: float
    low: float
    high: float
    decimals: int | None  # to which all its values were rounded

    @property
    def resolution(self) -> float:
        return 0.0 if self.decimals is None else 10.0**-self.decimals

    def rounded(self, values: Floats) -> Array:
        if self.decimals is None:
            return values.copy()
        if self.decimals == 0:
            return values.round().astype(np.int64)
        return values.round(self.decimals)


class AxisTable(NamedTuple):
    """Every head's `AxisRange`. Each array has the shape (actions,), with neutral entries for discrete ones."""

    mean: Floats
    std: Floats
    low: Floats
    high: Floats
    resolution: Floats


@dataclass(frozen=True)
class ActionHead:
    action: Action
    values: tuple[ActionValue, ...]  # the listed ones
    axis: AxisRange | None  # None for a discrete action

    @classmethod
    def fit(cls, sample: Batch, action: Action) -> "ActionHead":
        if action.is_discrete:
            return cls(action, _discrete_values(sample, action), None)
        numbers = np.nan_to_num(sample.numbers(action.name))
        point_masses = _point_masses(numbers)
        return cls(action, tuple(point_masses.tolist()), _axis_range(numbers, point_masses))

    def read(self, batch: Batch) -> Floats:
        """Return an axis's values, or a discrete action's indices in `values`. Shape (steps,)."""
        if self.axis:
            return np.nan_to_num(batch.numbers(self.action.name))
        indices = Vocabulary(content_hashes(pa.array(self.values))).encode(batch.hashes(self.action.name))
        return np.where(indices < len(self.values), indices, UNKNOWN).astype(float)


@dataclass(frozen=True)
class ActionEncoder:
    """All the heads, padded to one width so that arrays can treat them alike."""

    heads: tuple[ActionHead, ...]  # in the order in which they are sampled

    @classmethod
    def fit(cls, sample: Batch, actions: Sequence[Action]) -> "ActionEncoder":
        """Discrete actions come first, since a button often decides whether an axis moves at all."""
        ordered = sorted(actions, key=lambda action: not action.is_discrete)
        return cls(tuple(ActionHead.fit(sample, action) for action in ordered))

    @cached_property
    def names(self) -> list[str]:
        return [head.action.name for head in self.heads]

    @cached_property
    def hold(self) -> int:
        """The outcome that follows the listed values. The next, and last, is to move."""
        return max(len(head.values) for head in self.heads)

    @cached_property
    def outcomes(self) -> int:
        return self.hold + 2

    @cached_property
    def encoded_size(self) -> int:
        return self.hold + 3

    @cached_property
    def components(self) -> int:
        return MIXTURE_COMPONENTS if self.is_axis.any() else 0

    @cached_property
    def head_size(self) -> int:
        """How many outputs a head has. `clones/distribution.py` says what they mean."""
        return self.outcomes + 1 + 3 * self.components

    @cached_property
    def output_size(self) -> int:
        """How many outputs a network has: those of all the heads, side by side."""
        return len(self.heads) * self.head_size

    @cached_property
    def is_axis(self) -> Flags:
        return np.array([head.axis is not None for head in self.heads])

    @cached_property
    def listed(self) -> Floats:
        """Each listed value as an `actions` array has it, and NaN elsewhere. Shape (actions, outcomes)."""
        table = np.full((len(self.heads), self.outcomes), np.nan)
        for row, head in zip(table, self.heads, strict=True):
            row[: len(head.values)] = head.values if head.axis else range(len(head.values))
        return table

    @cached_property
    def possible(self) -> Flags:
        """Which outcomes are not padding. Shape (actions, outcomes)."""
        is_hold_or_move = np.arange(self.outcomes) >= self.hold
        return ~np.isnan(self.listed) | (self.is_axis[:, None] & is_hold_or_move)

    @cached_property
    def axes(self) -> AxisTable:
        ranges = [head.axis or AxisRange(0, 1, 0, 0, None) for head in self.heads]
        rows = [(axis.mean, axis.std, axis.low, axis.high, axis.resolution) for axis in ranges]
        return AxisTable(*np.array(rows).T)

    @cached_property
    def min_component_std(self) -> Floats:
        """In standard deviations of each axis. Without it, the likelihood of rounded values has no bound."""
        floor = np.maximum(self.axes.resolution / self.axes.std / 3, MIN_COMPONENT_STD)
        return np.asarray(floor, dtype=np.float32)

    def read(self, batch: Batch) -> Floats:
        return np.column_stack([head.read(batch) for head in self.heads])

    def outcome_of(self, actions: Floats, previous: Floats) -> Ints:
        """`previous` has the actions of the step before, and NaN on an episode's first step."""
        # In single precision, so that a value still matches after passing through a text file.
        is_listed = actions.astype(np.float32)[..., None] == self.listed.astype(np.float32)
        if_unlisted = np.where(self.is_axis, self.hold + (actions != previous), UNKNOWN)
        outcome = np.where(is_listed.any(axis=2), is_listed.argmax(axis=2), if_unlisted)
        outcome[np.isnan(actions)] = UNKNOWN
        return outcome

    def encode(self, outcome: Ints, actions: Floats, previous: Floats, heads: slice = ALL_HEADS) -> Floats:
        """Return shape (steps, actions, encoded_size). The arguments have a column for each of `heads`."""
        encoded = np.zeros((*outcome.shape, self.encoded_size), dtype=np.float32)
        encoded[..., ONE_HOT] = np.minimum(outcome, self.hold)[..., None] == np.arange(self.hold + 1)
        if self.components:
            standardised = (actions - self.axes.mean[heads]) / self.axes.std[heads] * self.is_axis[heads]
            encoded[..., AXIS_VALUE] = np.nan_to_num(standardised).clip(-AXIS_CLIP, AXIS_CLIP)
        encoded[..., CHANGED] = actions != previous
        return encoded

    def by_name(self, actions: Floats) -> dict[str, Array]:
        """Return each action's values as they were recorded."""
        indices = actions.astype(np.intp).T
        return {
            head.action.name: head.axis.rounded(actions[:, n])
            if head.axis
            else self._value_arrays[n][indices[n]]
            for n, head in enumerate(self.heads)
        }

    def as_columns(self, actions: Floats) -> dict[str, Array]:
        """The same, with the elements of a vector together in one column."""
        values = list(self.by_name(actions).values())
        columns = {}
        for column, members in self._heads_by_column.items():
            if isinstance(members, int):
                columns[column] = values[members]
            else:
                columns[column] = np.column_stack([values[n] for n in members])
        return columns

    @cached_property
    def _value_arrays(self) -> list[Array]:
        return [np.array(head.values) for head in self.heads]

    @cached_property
    def _heads_by_column(self) -> dict[str, int | list[int]]:
        """The head that fills each column, or those that do if it is a vector."""
        columns: dict[str, int | list[int]] = {}
        for n, head in sorted(enumerate(self.heads), key=lambda pair: pair[1].action.index or 0):
            members = columns.setdefault(head.action.column, n if head.action.index is None else [])
            if isinstance(members, list):
                members.append(n)
        return columns


def _point_masses(numbers: Floats) -> Floats:
    """Return, in order, the commonest values that an axis keeps returning to or rests at."""
    values, counts = np.unique(numbers, return_counts=True)
    _, visits = np.unique(numbers[changes(numbers)], return_counts=True)
    recurs = (visits >= MIN_POINT_MASS_VISITS) & (counts >= MIN_POINT_MASS_SHARE * len(numbers))
    rests = (counts >= RESTING_SHARE * len(numbers)) & (counts > 1)
    is_point_mass = recurs | rests
    commonest = np.argsort(-counts[is_point_mass], kind="stable")[:MAX_POINT_MASSES]
    return np.sort(values[is_point_mass][commonest])


def _axis_range(numbers: Floats, point_masses: Floats) -> AxisRange:
    values = np.unique(numbers)
    continuous = numbers[~np.isin(numbers, point_masses)]
    if len(np.unique(continuous)) < 2:
        continuous = numbers
    exact_decimals = (n for n in range(5) if np.allclose(values, values.round(n), rtol=2e-7, atol=0))
    return AxisRange(
        mean=float(continuous.mean()),
        std=float(continuous.std()) or 1.0,
        low=float(values[0]),
        high=float(values[-1]),
        decimals=next(exact_decimals, None),
    )


def _discrete_values(sample: Batch, action: Action) -> tuple[ActionValue, ...]:
    """Return the commonest values in order. Where they are codes, add those that nobody happened to use."""
    column = sample.table[action.column].combine_chunks()
    if not action.is_label:
        column = pa.array(sample.numbers(action.name), from_pandas=True).cast(elements(column).type)
    counts = {entry["values"]: entry["counts"] for entry in column.value_counts().to_pylist()}
    if all(type(value) is int and 0 <= value < (action.choices or 0) for value in counts):
        counts = dict.fromkeys(range(action.choices or 0), 0) | counts
    ordered = sorted(counts, key=lambda value: (value is not None, value))
    kept = set(sorted(ordered, key=lambda value: -counts[value])[:MAX_CHOICES])
    return tuple(value for value in ordered if value in kept)
