"""How a run departs from the population: as a vector to compare with others', and as two numbers."""

from collections.abc import Iterator

import numpy as np
from scipy.special import gammaln

from playprint.identification.evidence.dirichlet import PRIOR_BALLS, StateCounts, population_shares
from playprint.support.arrays import Floats

_CELLS_AT_ONCE = 8_000_000


def departures(population: StateCounts, runs: StateCounts, partitions: int) -> Iterator[Floats]:
    """Yield columns of (count - expected) / sqrt(the cell's share of all play).

    Divided by the steps, the squares add up to about Pearson's chi-squared for each step. Rare cells are damped.
    """
    shares = population_shares(population, partitions)
    everyone = np.bincount(population.cell, population.count, shares.size).reshape(shares.shape)
    usual = everyone / max(everyone.sum(), 1)
    scale = (1 / np.sqrt(usual + 0.5 / max(int(np.count_nonzero(usual)), 1)) / partitions).astype(np.float32)
    counts, step = runs.matrix.tocsc(), max(1, _CELLS_AT_ONCE // (runs.owners * runs.codes))
    for first in range(0, runs.states, step):
        own = (
            counts[:, first * runs.codes : (first + step) * runs.codes].toarray(order="C").astype(np.float32)
        )
        own = own.reshape(runs.owners, -1, runs.codes)
        own -= own.sum(axis=2, keepdims=True) * shares[first : first + step].astype(np.float32)
        yield (own * scale[first : first + step]).reshape(runs.owners, -1)


def oddities(population: StateCounts, runs: StateCounts, partitions: int) -> Floats:
    """Return two numbers for each run, in nats for each step that the view counts.

    The first is how surprising it is to the population. The second is how much of that goes away for an urn that
    learns from the run itself: how far its habits are its own.
    """
    shares, counts = population_shares(population, partitions).ravel(), runs.count
    owner = np.repeat(np.arange(runs.owners), np.diff(runs.first_cell))
    visits = runs.visits().copy()
    visits.sum_duplicates()
    balls = PRIOR_BALLS * shares[runs.cell]
    visits.data = gammaln(PRIOR_BALLS + visits.data) - gammaln(PRIOR_BALLS)
    surprise = -np.bincount(owner, counts * np.log(shares[runs.cell]), runs.owners)
    drawn = np.bincount(owner, gammaln(balls + counts) - gammaln(balls), runs.owners) - visits.sum(axis=1)
    return (
        np.column_stack([surprise, surprise + drawn])
        / np.maximum(np.bincount(owner, counts, runs.owners), 1)[:, None]
    )
