"""Feature crosses: a flag for each common combination of a few discrete observations.

On a grid, what a player does depends on the level, x, y and what they carry all together. A small network that is
given these apart blurs neighbouring squares.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter

import numpy as np

from playprint.support.arrays import Flags, Floats, Ints, numbered

MAX_FLAGS = 384
MAX_FLAGS_PER_CROSS = 256
MAX_ORDER = 4
MAX_SPAN = 512  # of a field's whole numbers
MIN_STEPS = 5  # with one combination
MIN_COVERAGE = 0.97  # of the steps; a finer cross leaves a clone with nothing to go by just where it is lost
MIN_GAIN = 0.001  # of the variance that is left
SHRINKAGE = 10  # steps
_MAX_CODE = 2**24  # single precision holds whole numbers up to here


@dataclass(frozen=True)
class FeatureCrosses:
    """Each cross gives a step one *code*, which has its fields' values as digits:

        digits = clip(raw[fields] - offset, 0, top),    codes = digits @ strides.

    The digits 0 and `top` stand for values outside the recorded range, and belong to no flag.
    """

    fields: Ints  # indices among the raw observations
    offset: Floats  # (fields,)
    top: Floats  # (fields,)
    strides: Floats  # (fields, crosses); 0 where a cross lacks the field
    cross: Ints  # (flags,)
    code: Floats  # (flags,)

    @classmethod
    def none(cls) -> "FeatureCrosses":
        indices, numbers = np.empty(0, np.int64), np.empty(0)
        return cls(indices, numbers, numbers, np.empty((0, 0)), indices, numbers)

    def __len__(self) -> int:
        return len(self.code)

    def flags(self, raw: Floats) -> Flags:
        """Return shape (steps, flags). A missing value counts as 0."""
        digits = (np.nan_to_num(raw[:, self.fields]) - self.offset).clip(0, self.top)
        codes = (digits @ self.strides).astype(np.float32)
        return np.asarray(codes.take(self.cross, axis=1) == self.code.astype(np.float32))


def find_crosses(
    raw: Floats, positions: Sequence[tuple[int, int]], targets: Floats, half: Ints
) -> FeatureCrosses:
    """Choose crosses by forward stagewise regression (Hastie, Tibshirani and Friedman, 2009, section 10.3).

    A cross starts from a position on a grid, and grows by one field at a time for as long as that raises its
    cross-validated gain. Its effect is taken out of the targets before the next is sought, as is each single
    field's beforehand. Crosses with no position in them gain as much, but a network learns those by itself.

    Args:
        raw: The raw observations, shape (steps, fields).
        positions: The indices of each x and its y.
        targets: What is to be predicted, centred. Shape (steps, targets).
        half: 0 or 1 for each step, in long stretches, for two-fold cross-validation.
    """
    discrete = [field for field, values in enumerate(raw.T) if _is_discrete(values)]
    squares = [(discrete.index(x), discrete.index(y)) for x, y in positions if {x, y} <= set(discrete)]
    if not squares:
        return FeatureCrosses.none()
    offset = raw[:, discrete].min(axis=0) - 1
    digits = (raw[:, discrete] - offset).astype(np.int64)
    top = digits.max(axis=0) + 1
    search = _CrossSearch(targets, half)
    for column in digits.T:
        search.take_out(column, MAX_SPAN)

    strides: list[Ints] = []
    codes: list[Ints] = []
    while (room := min(MAX_FLAGS - sum(map(len, codes)), MAX_FLAGS_PER_CROSS)) > 1:
        grown = (search.grow(square, digits, top + 1, room) for square in squares)
        gain, stride = max(grown, key=itemgetter(0))
        if gain <= MIN_GAIN * search.variance():
            break
        strides.append(stride)
        search.taken.append(set(np.flatnonzero(stride).tolist()))
        codes.append(search.take_out(digits @ stride, room))
    if not strides:
        return FeatureCrosses.none()
    is_used = np.any(strides, axis=0)
    return FeatureCrosses(
        fields=np.array(discrete)[is_used],
        offset=offset[is_used],
        top=top[is_used].astype(float),
        strides=np.column_stack(strides)[is_used].astype(float),
        cross=np.repeat(np.arange(len(codes)), list(map(len, codes))),
        code=np.concatenate(codes).astype(float),
    )


def _is_discrete(values: Floats) -> bool:
    return bool((values == values.round()).all() and 0 < np.ptp(values) <= MAX_SPAN)


class _CrossSearch:
    def __init__(self, targets: Floats, half: Ints) -> None:
        self.residuals = np.array(targets.T, dtype=float, order="C")
        self.half = half
        self.taken: list[set[int]] = []  # the fields of each cross so far

    def variance(self) -> float:
        return float(np.square(self.residuals).sum())

    def grow(self, start: tuple[int, ...], digits: Ints, radix: Ints, most_flags: int) -> tuple[float, Ints]:
        """Return the gain and the strides of the best cross that has these fields."""

        def scored(fields: tuple[int, ...]) -> tuple[float, tuple[int, ...]]:
            if set(fields) in self.taken or np.prod(radix[list(fields)], dtype=float) > _MAX_CODE:
                return 0.0, fields
            return self.gain(digits[:, fields] @ _strides(radix, fields)[list(fields)], most_flags), fields

        gain, members = scored(start)
        while len(members) < min(MAX_ORDER, len(radix)):
            larger = max(scored((*members, field)) for field in range(len(radix)) if field not in members)
            if larger[0] <= gain:
                break
            gain, members = larger
        return gain, _strides(radix, members)

    def gain(self, codes: Ints, most_flags: int) -> float:
        """Return by how much each half's shrunken means reduce the other half's sum of squares.

        With n and S a combination's steps and sum in one half, and m the other half's S / (n + SHRINKAGE), that is
        the sum of 2 m S - n m^2. It is 0 if the flags would cover too few steps.
        """
        distinct, number = numbered(codes)
        cell, cells = 2 * number + self.half, 2 * len(distinct)
        steps = np.bincount(cell, minlength=cells).reshape(-1, 2)
        common = _commonest(steps.sum(axis=1), most_flags)
        if steps[common].sum() < MIN_COVERAGE * len(codes):
            return 0.0
        sums = np.array([np.bincount(cell, row, cells) for row in self.residuals]).reshape(-1, len(steps), 2)
        steps, sums = steps[common], sums[:, common]
        means = (sums / (steps + SHRINKAGE))[..., ::-1]
        return float((2 * means * sums - steps * means**2).sum())

    def take_out(self, codes: Ints, most_flags: int) -> Ints:
        """Subtract the shrunken means of the commonest codes, and return those codes."""
        distinct, number = numbered(codes)
        steps = np.bincount(number)
        common = _commonest(steps, most_flags)
        weight = np.zeros(len(distinct))
        weight[common] = 1 / (steps[common] + SHRINKAGE)
        for row in self.residuals:
            row -= (np.bincount(number, row) * weight)[number]
        return np.asarray(distinct[common])


def _strides(radix: Ints, fields: tuple[int, ...]) -> Ints:
    strides = np.zeros(len(radix), np.int64)
    strides[list(fields)] = np.cumprod([1, *radix[list(fields[:-1])]])
    return strides


def _commonest(steps: Ints, most: int) -> Ints:
    order = np.argsort(-steps, kind="stable")[:most]
    return np.sort(order[steps[order] >= MIN_STEPS])
