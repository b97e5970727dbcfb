"""From estimates of separation to intervals, and to the one verdict on each pair."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import fdtrc, fdtri

from playprint.comparison.results import ALIKE, DIFFERENT, UNDECIDED, Separation
from playprint.insights.separation.ranking import ranking_values
from playprint.support.arrays import Array, Flags, Floats
from playprint.support.statistics import SIGNIFICANCE_LEVEL

LARGEST_MARGIN = 0.01
UPPER_QUANTILE = 1.96
MOST_FREEDOM = 200

Pairs = Array | tuple[Array | int | slice, ...]


@dataclass(frozen=True)
class Estimates:
    """Arrays of one shape, with an entry for each pair, and NaN where two cannot be compared.

    If there is no difference, value / scale + 1 is taken to follow the distribution F(1 / skew^2, freedom), with the
    scale that gives it this `error`. That matches three cumulants, as in Zhang (2005).

    Attributes:
        aspects: The parts that add up to the value.
        error: The standard error that the value would have if it were truly 0.
        freedom: The degrees of freedom of the noise that was taken off.
    """

    aspects: dict[str, Floats]
    error: Floats
    freedom: Floats
    skew: float

    @cached_property
    def value(self) -> Floats:
        return np.asarray(sum(self.aspects.values()))

    def __getitem__(self, pairs: Pairs) -> "Estimates":
        aspects = {name: own[pairs] for name, own in self.aspects.items()}
        return Estimates(aspects, self.error[pairs], self.freedom[pairs], self.skew)

    @cached_property
    def _null(self) -> tuple[Floats, Array]:
        freedom = np.clip(np.nan_to_num(self.freedom).round(), 1, MOST_FREEDOM)
        return self.error / np.sqrt(2 * self.skew**2 + 2 / freedom), freedom.astype(np.int16)

    def critical_values(self, level: float) -> Floats:
        """Return the value past which p is under `level`."""
        scale, freedom = self._null
        quantiles = fdtri(self.skew**-2, np.arange(MOST_FREEDOM + 1), 1 - level).astype(np.float32)
        return np.asarray(scale * (quantiles[freedom] - 1))

    @property
    def p_value(self) -> Floats:
        scale, freedom = self._null
        return np.asarray(fdtrc(self.skew**-2, freedom, np.maximum(self.value / scale + 1, 0)))

    @property
    def growth(self) -> float:
        """A value that is truly D has about the variance error^2 + growth * error * D."""
        return float(np.sqrt(8) * self.skew)

    def bound(self, quantile: Floats | float) -> Floats:
        """Return the D that lies `quantile` of its own standard errors from the value, as in Wilson's interval."""
        value, half = np.maximum(self.value, 0), quantile * self.growth * self.error / 2
        root = np.sqrt(self.error * (self.error + self.growth * value) + half**2)
        return np.asarray(value + quantile * (half + root))

    def lower_bound(self, critical: Floats) -> Floats:
        """It is over 0 just where the value is past the critical one."""
        return np.where(self.value > critical, self.bound(-critical / self.error), self.value - critical)


@dataclass(frozen=True)
class Separations:
    """The separation itself, and the part of it that is the same in every situation, which is far less noisy."""

    detailed: Estimates
    overall: Estimates

    def __getitem__(self, pairs: Pairs) -> "Separations":
        return Separations(self.detailed[pairs], self.overall[pairs])

    @property
    def p_value(self) -> Floats:
        return np.asarray(np.minimum(2 * np.minimum(self.detailed.p_value, self.overall.p_value), 1))

    def exceed(self, level: float) -> Flags:
        """Either may show a difference, so each gets half of the level."""
        detailed, overall = (
            own.value > own.critical_values(level / 2) for own in (self.detailed, self.overall)
        )
        return np.asarray(detailed | overall)


@dataclass(frozen=True)
class Standard:
    """What a family of pairs is held to.

    Attributes:
        level: A pair differs if its p is under this, which keeps the false discovery rate at 5%.
        margin: A pair is alike if its separation is surely under this.
    """

    level: float
    margin: float

    @classmethod
    def of(cls, family: Separations) -> "Standard":
        """Follow Benjamini and Hochberg (1995). The margin is at most half of what is usual for pairs that differ."""
        tested = max(int(np.count_nonzero(~np.isnan(family.detailed.error))), 1)
        # Lower the level until it is what the pairs that still pass it allow.
        found = tested
        while True:
            level = SIGNIFICANCE_LEVEL * max(found, 1) / tested
            family = family[family.exceed(level)]
            if len(family.detailed.error) == found:
                break
            found = len(family.detailed.error)
        different = np.maximum(family.detailed.value, family.overall.value)
        margin = min(LARGEST_MARGIN, np.median(different) / 2) if len(different) else LARGEST_MARGIN
        return cls(float(level), float(margin))


@dataclass(frozen=True)
class Verdicts:
    """A pair is different if `low` is over 0. It is alike if `high` is under the margin, and nothing hints at more."""

    separations: Separations
    standard: Standard

    @classmethod
    def of(cls, separations: Separations, family: Flags) -> "Verdicts":
        """`family` marks the pairs whose false discoveries are counted together."""
        return cls(separations, Standard.of(separations[family]))

    def __getitem__(self, pairs: Pairs) -> "Verdicts":
        return Verdicts(self.separations[pairs], self.standard)

    @cached_property
    def aspects(self) -> dict[str, Floats]:
        """Where a difference is sure and the overall part exceeds the whole, that is the better estimate."""
        detailed, overall = self.separations.detailed, self.separations.overall
        is_overall = self.is_different & (overall.value > detailed.value)
        return {
            name: np.where(is_overall, overall.aspects[name], own) for name, own in detailed.aspects.items()
        }

    @cached_property
    def value(self) -> Floats:
        return np.asarray(sum(self.aspects.values()))

    @cached_property
    def _tests(self) -> list[tuple[Estimates, Floats]]:
        """Each kind of estimate, with its critical values."""
        both = self.separations.detailed, self.separations.overall
        return [(own, own.critical_values(self.standard.level / 2)) for own in both]

    @cached_property
    def low(self) -> Floats:
        detailed, overall = (own.lower_bound(critical) for own, critical in self._tests)
        return np.where(self.is_different, np.maximum(detailed, overall), detailed)

    @cached_property
    def high(self) -> Floats:
        return np.maximum(*(own.bound(UPPER_QUANTILE) for own, _ in self._tests))

    @cached_property
    def is_different(self) -> Flags:
        return self.separations.exceed(self.standard.level)

    @cached_property
    def is_alike(self) -> Flags:
        return np.asarray(~self._would_differ_alone & (self.high < self.standard.margin))

    @cached_property
    def _would_differ_alone(self) -> Flags:
        """A pair that fails only the adjustment for many pairs is not alike."""
        return self.separations.exceed(SIGNIFICANCE_LEVEL)

    @cached_property
    def ranking(self) -> Floats:
        return ranking_values(self.value, self.low, self.high)

    def of_pair(self, *pair: int) -> Separation:
        value, low, high, more_play = (
            float(own[pair]) for own in (self.value, self.low, self.high, self.more_play)
        )
        return Separation(
            separation=None if np.isnan(value) else value,
            interval=None if np.isnan(high) else (low, high),
            verdict=self.words[pair],
            more_play=None if np.isnan(more_play) else more_play,
        )

    @cached_property
    def words(self) -> Array:
        return np.array([UNDECIDED, ALIKE, DIFFERENT], dtype=object)[self.is_alike + 2 * self.is_different]

    @cached_property
    def more_play(self) -> Floats:
        """For undecided pairs, how many times their play would settle it, if the estimates stayed where they are.

        Errors fall in proportion to the play. A difference that has not shown yet may be luck, so it is marked down.
        """
        to_differ = np.maximum(*((own.value - own.error / 2) / critical for own, critical in self._tests))
        to_be_alike = np.minimum(*(self._error_if_alike(own) / own.error for own, _ in self._tests))
        to_be_alike = np.where(self._would_differ_alone, 0, to_be_alike)
        times = np.ceil(10 / np.maximum(np.maximum(to_differ, to_be_alike), 1e-6)).astype(float) / 10
        return np.where(self.is_different | self.is_alike, np.nan, times)

    def _error_if_alike(self, estimates: Estimates) -> Floats:
        """Return the error at which the upper bound would be the margin."""
        margin = self.standard.margin
        half, room = estimates.growth * margin / 2, np.clip(margin - estimates.value, 0, margin)
        return np.asarray(np.sqrt(half**2 + (room / UPPER_QUANTILE) ** 2) - half)
