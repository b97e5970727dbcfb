"""Evidence from two numbers: how high and how spread a player's values run, state for state.

Urns treat the bins of an axis as unrelated, and need much play to fill. A shift or a spread that is the same in
every state shows in far less. Each is estimated by its score under a normal model of the population's ranks.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from playprint.identification.evidence.dirichlet import StateCounts, population_shares
from playprint.support.arrays import Floats, Ints

# How much of the variance between players also lies between one player's sittings.
DAY_TO_DAY = 0.02
DEGREES_OF_FREEDOM = 6


@dataclass(frozen=True)
class Trends:
    """Arrays of shape (owners, 2): for the shift, and for the spread."""

    score: Floats
    information: Floats

    @classmethod
    def of(cls, tally: StateCounts, population: StateCounts, partitions: int, order: Ints) -> "Trends":
        """`order` lists the codes from the lowest value to the highest."""
        shares = population_shares(population, partitions)[:, order]
        edges = ndtri(np.clip(np.pad(shares.cumsum(axis=1), [(0, 0), (1, 0)]), 1e-12, 1 - 1e-12))
        density = np.exp(-(edges**2) / 2) / np.sqrt(2 * np.pi)
        scores = -np.diff(np.stack([density, edges * density], axis=2), axis=1) / shares[..., None]
        information = (shares[..., None] * scores**2).sum(axis=1)
        by_cell = scores[:, np.argsort(order)].reshape(-1, 2)
        return cls(tally.matrix @ by_cell / partitions, tally.visits() @ information / partitions + 1e-9)

    @property
    def estimate(self) -> Floats:
        return self.score / self.information

    def dispersion(self, player: Ints) -> Floats:
        """How much more the owners, stretches of the players' play, vary than independent steps would."""
        score, information = (
            np.array([np.bincount(player, column) for column in part.T]).T
            for part in (self.score, self.information)
        )
        squares = self.information * (self.estimate - score[player] / information[player]) ** 2
        freedom = (self.information > 1e-6).sum(axis=0) - (information > 1e-6).sum(axis=0)
        return np.asarray(np.maximum((squares.sum(axis=0) + 2) / (freedom + 1), 1))


def trend_ratios(known: Trends, runs: Trends, dispersion: Floats) -> Floats:
    """Return log p(run | player) - log p(run | stranger), shape (runs, players, 2)."""
    known_noise, run_noise = dispersion / known.information, dispersion / runs.information[:, None]
    excess = (known.score * known.estimate).sum(axis=0) - dispersion * (known.information > 1e-6).sum(axis=0)
    between = np.maximum(excess / known.information.sum(axis=0), 1e-4)
    trust = between / (between + known_noise)
    own_variance = run_noise + trust * known_noise + DAY_TO_DAY * between
    estimate = runs.estimate[:, None]
    return _log_student(estimate - trust * known.estimate, own_variance) - _log_student(
        estimate, run_noise + (1 + DAY_TO_DAY) * between
    )


def _log_student(away: Floats, variance: Floats) -> Floats:
    return np.asarray(
        -np.log(variance) / 2
        - (DEGREES_OF_FREEDOM + 1) / 2 * np.log1p(away**2 / variance / DEGREES_OF_FREEDOM)
    )
