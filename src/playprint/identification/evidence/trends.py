"""Evidence from two trends: how high and how spread a player's values run, state for state.

A Dirichlet-multinomial treats the bins of an axis as unrelated, and needs much play to fill them. A shift or a
spread that is the same in every state shows in far less.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from playprint.identification.evidence.counts import StateCounts, population_shares
from playprint.identification.evidence.priors import Priors
from playprint.support.arrays import Floats, Ints


@dataclass(frozen=True)
class Trends:
    """Each owner's score and Fisher information, shape (owners, 2): for the shift, and for the spread."""

    score: Floats
    information: Floats

    @classmethod
    def of(cls, counts: StateCounts, population: StateCounts, partitions: int, order: Ints) -> "Trends":
        """Score an ordered probit model at the population (McCullagh, "Regression models for ordinal data", 1980).

        In each state, the population's shares p cut a standard normal at the edges e. With its density f, a step in
        bin c scores (f(e[c]) - f(e[c + 1])) / p[c] for the location, and the same with e * f(e) for the log scale.

        Args:
            order: The codes, from the lowest value to the highest.
        """
        shares = population_shares(population, partitions)[:, order]
        edges = ndtri(np.clip(np.pad(shares.cumsum(axis=1), [(0, 0), (1, 0)]), 1e-12, 1 - 1e-12))
        density = np.exp(-(edges**2) / 2) / np.sqrt(2 * np.pi)
        scores = -np.diff(np.stack([density, edges * density], axis=2), axis=1) / shares[..., None]
        information = (shares[..., None] * scores**2).sum(axis=1)
        by_column = scores[:, np.argsort(order)].reshape(-1, 2)
        return cls(counts.matrix @ by_column / partitions, counts.visits() @ information / partitions + 1e-9)

    @property
    def estimate(self) -> Floats:
        """One step of Fisher scoring from 0."""
        return self.score / self.information

    def dispersion(self, player: Ints) -> Floats:
        """Return the overdispersion, shape (2,): how much more stretches of play vary than independent steps would.

        It is sum information * (estimate - the player's estimate)^2 over its degrees of freedom, and at least 1.

        Args:
            player: Whose stretch each owner is.
        """

        def by_player(values: Floats) -> Floats:
            return np.array([np.bincount(player, column) for column in values.T], dtype=float).T

        score, information = by_player(self.score), by_player(self.information)
        squares = self.information * (self.estimate - score[player] / information[player]) ** 2
        freedom = (self.information > 1e-6).sum(axis=0) - (information > 1e-6).sum(axis=0)
        return np.asarray(np.maximum((squares.sum(axis=0) + 2) / (freedom + 1), 1))


def trend_ratios(known: Trends, runs: Trends, dispersion: Floats, priors: Priors) -> Floats:
    """Return log p(run | player) - log p(run | stranger), shape (runs, players, 2).

    This is a random-effects model. Players' true trends have the variance T, estimated by moments, and an estimate
    has the noise v = dispersion / information. With the shrinkage B = T / (T + v_player), a run's estimate is

        for a player:    Student's t around B * their estimate, with the variance v_run + B v_player + d T;
        for a stranger:  Student's t around 0, with the variance v_run + (1 + d) T;

    where d is `day_to_day`.
    """
    known_noise = dispersion / known.information
    run_noise = dispersion / runs.information[:, None]
    excess = (known.score * known.estimate).sum(axis=0) - dispersion * (known.information > 1e-6).sum(axis=0)
    between = np.maximum(excess / known.information.sum(axis=0), 1e-4)
    shrinkage = between / (between + known_noise)
    estimate = runs.estimate[:, None]

    def log_density(deviation: Floats, variance: Floats) -> Floats:
        freedom = priors.degrees_of_freedom
        return np.asarray(
            -np.log(variance) / 2 - (freedom + 1) / 2 * np.log1p(deviation**2 / variance / freedom)
        )

    player_variance = run_noise + shrinkage * known_noise + priors.day_to_day * between
    stranger_variance = run_noise + (1 + priors.day_to_day) * between
    as_player = log_density(estimate - shrinkage * known.estimate, player_variance)
    return as_player - log_density(estimate, stranger_variance)
