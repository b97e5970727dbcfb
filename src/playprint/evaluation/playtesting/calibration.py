"""From the clones' means on a level to a forecast of the people's, learned on known levels that were held out.

A table has a row for each level and a column for each player, and NaN where there is no figure. A forecast draws on
up to three *predictors*, which are tables of the clones' means, in the order of `PREDICTORS`.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.optimize import nnls
from scipy.special import softmax

from playprint.evaluation.playtesting.results import Check
from playprint.support.arrays import Floats
from playprint.support.statistics import SIGNIFICANCE_LEVEL


class Prior(NamedTuple):
    weight: float
    correlation: float  # with the people's means; 0 if not even its sign is known


# The measure itself, the same for clones with no practice, and the length of the episodes.
PREDICTORS = (Prior(0.6, 0.7), Prior(0.3, 0.7), Prior(0.1, 0))
PRIOR_LEVELS = 3  # what a prior correlation is worth
HARD_QUANTILE = 0.25
PRIOR_WEIGHTS, PRIOR_PLAYERS = np.array([0.3, 0.6]), 5
LEAST_LEVELS_TO_RANK = 4
USEFUL_ERROR = 0.9  # of the baseline's


@dataclass(frozen=True)
class Line:
    """The people's mean on a level, from one predictor's."""

    clones: float
    people: float
    slope: float
    reach: tuple[float, float] = (-np.inf, np.inf)  # beyond which it is level

    @classmethod
    def fit(cls, clones: Floats, people: Floats, correlation: float) -> "Line":
        """Least squares, with its correlation and its ratio of spreads shrunk towards what is usual."""
        trust = (len(clones) - 1) / (len(clones) - 1 + PRIOR_LEVELS)
        is_same_measure = correlation > 0
        are_positive = clones.min() >= 0 and people.min() >= 0 and clones.any()
        ratio = people.mean() / clones.mean() if are_positive else 1.0
        if np.ptp(clones) and np.ptp(people):
            spreads = people.std() / clones.std()
            ratio = ratio ** (1 - trust) * spreads**trust if is_same_measure else spreads
            correlation += trust * (np.corrcoef(clones, people)[0, 1] - correlation)
        means = float(clones.mean()), float(people.mean())
        if is_same_measure:
            return cls(*means, float(ratio * max(correlation, 0)))
        return cls(*means, float(ratio * correlation), (float(clones.min()), float(clones.max())))

    def __call__(self, clones: Floats | float) -> Floats:
        return np.asarray(self.people + self.slope * (np.clip(clones, *self.reach) - self.clones))


@dataclass(frozen=True)
class Lines:
    """A line for each predictor, weighted by how well it fits, as in Bayesian model averaging.

    `when_lost` is for a level on which no predictor has a figure. It is the people's mean on such known levels,
    together with one more that is hard, or else usual if the measure is no score.
    """

    lines: list[Line]
    log_weights: Floats
    when_lost: float

    @classmethod
    def fit(cls, clones: Floats, people: Floats, is_score: bool) -> "Lines":
        """`clones` has the shape (predictors, levels). Where one has no figure, it guesses the people's mean."""
        lines, log_weights = [], np.full(len(clones), -np.inf)
        for number, (own, prior) in enumerate(zip(clones, PREDICTORS, strict=False)):
            has_figure = ~np.isnan(own)
            if not has_figure.any():
                lines.append(Line(0, float(people.mean()), 0))
                continue
            lines.append(line := Line.fit(own[has_figure], people[has_figure], prior.correlation))
            errors = np.where(has_figure, line(own), people.mean()) - people
            misfit = np.log(np.mean(errors**2) + np.finfo(float).eps)
            # Half of what Gaussian errors would give, so that predictors which fit about as well are averaged.
            log_weights[number] = np.log(prior.weight) - max(len(people) - 2, 0) / 4 * misfit
        assumed = np.quantile(people, HARD_QUANTILE if is_score else 0.5)
        return cls(lines, log_weights, float(np.mean([assumed, *people[np.isnan(clones).all(axis=0)]])))

    def __call__(self, clones: Floats) -> float:
        """Take each predictor's mean on one level."""
        forecasts = np.array([line(own) for line, own in zip(self.lines, clones, strict=True)])
        counts = ~np.isnan(forecasts) & np.isfinite(self.log_weights)
        return (
            float(softmax(self.log_weights[counts]) @ forecasts[counts]) if counts.any() else self.when_lost
        )


@dataclass(frozen=True)
class Calibration:
    """One measure's.

    Attributes:
        slope: How much of a difference between clones is taken to hold between people.
        edges: How far each player is from the others, on average over their levels.
        weights: In a player's difference from a level's mean: of their clone's, and of their edge.
        level_margin, player_margin: Half of a 95% interval, or NaN if nothing could be checked.
    """

    lines: Lines | None
    slope: float
    edges: Floats
    weights: Floats
    level_margin: float
    player_margin: float
    check: Check | None

    @classmethod
    def fit(
        cls, people: Floats, clones: Floats, bounds: tuple[float, float], is_score: bool = True
    ) -> "Calibration":
        """`clones` has a table for each predictor. Each row there is from clones that never saw that level."""
        clones = np.where(np.isnan(people), np.nan, clones)
        of_people, of_clones = _level_means(people), _level_means(clones)
        lines, count = Lines.fit(of_clones, of_people, is_score), len(people)
        slope, differences = lines.lines[0].slope, people - of_people[:, None]

        others = [np.arange(count) != level for level in range(count)]
        forecasts = np.clip(
            [
                Lines.fit(of_clones[:, rest], of_people[rest], is_score)(own)
                for rest, own in zip(others, of_clones.T, strict=True)
            ],
            *bounds,
        )
        errors = forecasts - of_people
        can_rank = count >= LEAST_LEVELS_TO_RANK and np.ptp(forecasts) and np.ptp(of_people)
        error = float(np.abs(errors).mean())
        baseline_error = float(np.abs([of_people[rest].mean() for rest in others] - of_people).mean())
        check = Check(
            levels=count,
            error=error,
            baseline_error=baseline_error,
            beats_baseline=error < USEFUL_ERROR * baseline_error,
            rank_correlation=float(stats.spearmanr(forecasts, of_people).statistic) if can_rank else None,
        )

        among_clones = np.nan_to_num(slope * (clones[0] - of_clones[0, :, None]))
        is_known = ~np.isnan(differences)
        signs = np.dstack([among_clones, [_edges(differences[rest]) for rest in others]])[is_known]
        truth = differences[is_known]
        prior = np.sqrt(PRIOR_PLAYERS) * (truth.std() or 1) * np.eye(2)
        weights = nnls(np.vstack([signs, prior]), np.append(truth, prior @ PRIOR_WEIGHTS))[0]
        level_margin = float(stats.t.isf(SIGNIFICANCE_LEVEL / 2, count - 1) * np.sqrt(np.mean(errors**2)))
        within = stats.norm.isf(SIGNIFICANCE_LEVEL / 2) * np.sqrt(np.mean((truth - signs @ weights) ** 2))
        player_margin = float(np.hypot(level_margin, within))
        return cls(lines, slope, _edges(differences), weights, level_margin, player_margin, check)

    @classmethod
    def unchecked(cls, players: int) -> "Calibration":
        """The clones' own means stand."""
        return cls(None, 1, np.zeros(players), np.array([1.0, 0.0]), np.nan, np.nan, None)

    def of_level(self, clones: Floats) -> float:
        """Take shape (predictors, players)."""
        means = _level_means(clones)
        return self.lines(means) if self.lines else float(means[0])

    def of_players(self, level_mean: float, clones: Floats) -> Floats:
        """Return each player's forecast, given that of their mean and their clones' means."""
        own = np.nan_to_num(self.slope * (clones - _level_means(clones)))
        return np.asarray(level_mean + self.weights @ [own, self.edges - self.edges.mean()])


def _level_means(table: Floats) -> Floats:
    return np.asarray(np.ma.filled(np.ma.masked_invalid(table).mean(axis=-1), np.nan))


def _edges(differences: Floats) -> Floats:
    """A player who is on none of these levels has none."""
    return np.asarray(np.nansum(differences, axis=0) / np.maximum((~np.isnan(differences)).sum(axis=0), 1))
