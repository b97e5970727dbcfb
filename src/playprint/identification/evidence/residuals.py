"""How a run departs from the population: as a vector to compare with other runs', and as two numbers."""

from collections.abc import Iterator

import numpy as np
from scipy.special import gammaln

from playprint.identification.evidence.counts import StateCounts, population_shares
from playprint.identification.evidence.priors import Priors
from playprint.support.arrays import Floats, Ints
from playprint.support.compiled import kernel

_VALUES_AT_ONCE = 8_000_000


def pearson_residuals(population: StateCounts, runs: StateCounts, partitions: int) -> Iterator[Floats]:
    """Yield each run's residuals, shape (runs, states * codes), some columns at a time.

    r[s, c] = (x[s, c] - x[s] p[s, c]) / (partitions * sqrt(u[s, c] + e)), where x is the run's counts, p the
    population's shares in the state, and u the share of all its counts. The constant e, half the mean of the u
    that occur, damps rare pairs. Over the run's steps, the sum of squares is about Pearson's chi-squared.
    """
    shares, scale = _shares_and_scale(population, partitions)
    counts = runs.matrix.astype(np.float32).tocsc()
    states_at_once = max(1, _VALUES_AT_ONCE // (runs.owners * runs.codes))
    for first in range(0, runs.states, states_at_once):
        end = first + states_at_once
        own = counts[:, first * runs.codes : end * runs.codes].toarray(order="C")
        own = own.reshape(runs.owners, -1, runs.codes)
        own -= own.sum(axis=2, keepdims=True) * shares[first:end]
        own *= scale[first:end]
        yield own.reshape(runs.owners, -1)


def add_pearson_residuals(
    population: StateCounts, runs: StateCounts, partitions: int, weights: Floats, places: Ints, into: Floats
) -> None:
    """Add weights[k] times each run's k-th residual to into[run, places[k]]. Only visited states cost time."""
    shares, scale = _shares_and_scale(population, partitions)
    visits, factors = np.zeros(runs.states, np.float32), scale.ravel() * weights
    _add_residuals(runs.row_start, runs.column, runs.count, shares, factors, places, visits, into)


def _shares_and_scale(population: StateCounts, partitions: int) -> tuple[Floats, Floats]:
    shares = population_shares(population, partitions)
    everyone = np.bincount(population.column, population.count, shares.size).reshape(shares.shape)
    usual = everyone / max(everyone.sum(), 1)
    damping = 0.5 / max(int(np.count_nonzero(usual)), 1)
    return shares.astype(np.float32), (1 / np.sqrt(usual + damping) / partitions).astype(np.float32)


@kernel
def _add_residuals(
    row_start: Ints,
    column: Ints,
    count: Ints,
    shares: Floats,
    factors: Floats,
    places: Ints,
    visits: Floats,
    into: Floats,
) -> None:
    """`visits` is all zeros, before and after."""
    states, codes = shares.shape
    for run in range(len(row_start) - 1):
        for entry in range(row_start[run], row_start[run + 1]):
            visits[column[entry] // codes] += count[entry]
            into[run, places[column[entry]]] += count[entry] * factors[column[entry]]
        for state in range(states):
            if visits[state]:
                for code in range(codes):
                    pair = state * codes + code
                    into[run, places[pair]] -= visits[state] * shares[state, code] * factors[pair]
                visits[state] = 0


def anomaly_statistics(population: StateCounts, runs: StateCounts, partitions: int, priors: Priors) -> Floats:
    """Return shape (runs, 2), in nats for each step that the view counts.

    The first is the run's cross-entropy under the population's shares p: -sum x[s, c] log p[s, c]. The second is
    how much of that goes away under a Dirichlet-multinomial centred on p, which learns from the run itself: how
    far the run's habits are its own.
    """
    shares, counts = population_shares(population, partitions).ravel(), runs.count
    owner = np.repeat(np.arange(runs.owners), np.diff(runs.row_start))
    cross_entropy = -np.bincount(owner, counts * np.log(shares[runs.column]), runs.owners)

    by_state = runs.visits().copy()
    by_state.sum_duplicates()
    by_state.data = gammaln(priors.concentration + by_state.data) - gammaln(priors.concentration)
    pseudo_counts = priors.concentration * shares[runs.column]
    by_code = gammaln(pseudo_counts + counts) - gammaln(pseudo_counts)
    log_likelihood = np.bincount(owner, by_code, runs.owners) - by_state.sum(axis=1)

    steps = np.maximum(np.bincount(owner, counts, runs.owners), 1)
    return np.column_stack([cross_entropy, cross_entropy + log_likelihood]) / steps[:, None]
