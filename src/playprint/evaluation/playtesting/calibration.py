"""From the clones' means on a level to a forecast of the people's, learned on known levels that were held out.

Tables have a row for each level and a column for each player, and NaN where the player did not play the level.
"""

from dataclasses import dataclass

import numpy as np
from scipy import stats
from scipy.optimize import nnls

from playprint.evaluation.playtesting.results import Check
from playprint.support.arrays import Floats
from playprint.support.statistics import SIGNIFICANCE_LEVEL

# What is assumed beforehand, and how many levels or players that is worth.
PRIOR_CORRELATION, PRIOR_LEVELS = 0.7, 3
PRIOR_WEIGHTS, PRIOR_PLAYERS = np.array([0.3, 0.6]), 5
LEAST_LEVELS_TO_RANK = 4
USEFUL_ERROR = 0.9  # of the baseline's


@dataclass(frozen=True)
class Line:
    """The people's mean on a level, from the clones'."""

    clones: float
    people: float
    slope: float

    @classmethod
    def fit(cls, clones: Floats, people: Floats) -> "Line":
        """Least squares, with its correlation and its ratio of spreads shrunk towards what is usual."""
        trust = (len(clones) - 1) / (len(clones) - 1 + PRIOR_LEVELS)
        are_positive = clones.min() >= 0 and people.min() >= 0 and clones.any()
        ratio, correlation = people.mean() / clones.mean() if are_positive else 1.0, PRIOR_CORRELATION
        if clones.std() and people.std():
            ratio = ratio ** (1 - trust) * (people.std() / clones.std()) ** trust
            correlation += trust * (np.corrcoef(clones, people)[0, 1] - correlation)
        return cls(float(clones.mean()), float(people.mean()), float(max(correlation, 0) * ratio))

    def __call__(self, clones: float) -> float:
        return self.people + self.slope * (clones - self.clones)


@dataclass(frozen=True)
class Calibration:
    """One measure's.

    Attributes:
        edges: How far each player is from the others, on average over their levels.
        weights: In a player's difference from a level's mean: of their clone's, and of their edge.
        level_margin, player_margin: Half of a 95% interval, or NaN if nothing could be checked.
    """

    line: Line
    edges: Floats
    weights: Floats
    level_margin: float
    player_margin: float
    check: Check | None

    @classmethod
    def fit(cls, people: Floats, clones: Floats, bounds: tuple[float, float]) -> "Calibration":
        """Each row of `clones` is from clones that never saw that level."""
        clones = np.where(np.isnan(people), np.nan, clones)
        of_people, of_clones = np.nanmean(people, axis=1), np.nanmean(clones, axis=1)
        line, count = Line.fit(of_clones, of_people), len(people)
        differences = people - of_people[:, None]
        edges = _edges(differences)

        others = [np.arange(count) != level for level in range(count)]
        forecasts = np.clip(
            [
                Line.fit(of_clones[rest], of_people[rest])(own)
                for rest, own in zip(others, of_clones, strict=True)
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

        signs = np.dstack(
            [line.slope * (clones - of_clones[:, None]), [_edges(differences[rest]) for rest in others]]
        )
        is_known = ~np.isnan(signs).any(axis=2) & ~np.isnan(differences)
        signs, truth = signs[is_known], differences[is_known]
        prior = np.sqrt(PRIOR_PLAYERS) * (truth.std() or 1) * np.eye(2)
        weights = nnls(np.vstack([signs, prior]), np.append(truth, prior @ PRIOR_WEIGHTS))[0]
        level_margin = stats.t.isf(SIGNIFICANCE_LEVEL / 2, count - 1) * np.sqrt(np.mean(errors**2))
        within = stats.norm.isf(SIGNIFICANCE_LEVEL / 2) * np.sqrt(np.mean((truth - signs @ weights) ** 2))
        return cls(line, edges, weights, float(level_margin), float(np.hypot(level_margin, within)), check)

    @classmethod
    def unchecked(cls, players: int) -> "Calibration":
        """The clones' own means stand."""
        return cls(Line(0, 0, 1), np.zeros(players), np.array([1.0, 0.0]), np.nan, np.nan, None)

    def of_players(self, level_mean: float, clones: Floats) -> Floats:
        """Return each player's forecast, given that of their mean and their clones' means."""
        own = self.line.slope * (clones - clones.mean())
        return np.asarray(level_mean + self.weights @ [own, self.edges - self.edges.mean()])


def _edges(differences: Floats) -> Floats:
    """A player who is on none of these levels has none."""
    return np.asarray(np.nansum(differences, axis=0) / np.maximum((~np.isnan(differences)).sum(axis=0), 1))
