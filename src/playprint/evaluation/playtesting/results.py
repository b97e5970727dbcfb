"""What `playtest` returns."""

from dataclasses import dataclass
from typing import Literal, TypedDict

from playprint.evaluation.results import Interval, MeanOutcome
from playprint.support.results import Result

Measure = Literal["return", "length", "success"]
MEASURES: tuple[Measure, ...] = ("return", "length", "success")


class LevelOutcome(MeanOutcome):
    """The means are over the players, each of whom counts the same."""

    players: dict[str, MeanOutcome]


class Spot(TypedDict):
    """Where and when something happened. `x` and `y` are None in a game with no positions."""

    step: int
    x: float | None
    y: float | None


class LevelForecast(LevelOutcome):
    """`clones` has their own means, before calibration, and `unpractised` those of clones with no practice.

    `ends` are of the episodes that the game ended with no success, and `stalls` of those in which a clone stayed
    put for long. Both are samples.
    """

    clones: MeanOutcome
    unpractised: MeanOutcome
    is_lost: bool  # the clones earned next to nothing, so the forecast leans on the known levels
    ended_share: float
    stalled_share: float
    unfamiliar_share: float  # of the steps, with an observation unlike any that the clones learned from
    ends: list[Spot]
    stalls: list[Spot]


@dataclass(frozen=True, kw_only=True)
class Check:
    """How one measure's forecast did on the known levels, with each held out in turn. Errors are mean absolute ones.

    Attributes:
        baseline_error: That of taking the mean of the other known levels.
        rank_correlation: Between the forecasts and the people's means, or None with under four levels.
        beats_baseline: Whether the error is a tenth less than the baseline's, or better.
    """

    levels: int
    error: float
    baseline_error: float
    rank_correlation: float | None
    beats_baseline: bool


@dataclass(frozen=True, kw_only=True)
class Change:
    """A mean in the changed build, less that in the build that people played."""

    difference: float
    interval: Interval


@dataclass(frozen=True, kw_only=True)
class Playtest(Result):
    """`levels` has the forecasts, and `known_levels` what the people did.

    Attributes:
        ranking: The forecast levels from the hardest to the easiest, by `ranked_by`. Lost ones come first.
        checks: For each measure. There are none with under two known levels.
        changes: With a changed build, for each level and measure.
        positions: The two observations that `ends` and `stalls` are in.
        position_ranges: Their least and greatest values in the people's play.
    """

    levels: dict[str, LevelForecast]
    known_levels: dict[str, LevelOutcome]
    ranking: list[str]
    ranked_by: Measure
    checks: dict[str, Check]
    changes: dict[str, dict[str, Change]]
    positions: tuple[str, str] | None
    position_ranges: tuple[Interval, Interval] | None
    notes: list[str]
