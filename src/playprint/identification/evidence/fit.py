"""How well a run fits each player in absolute terms. A ratio against a stranger says only who fits best."""

import numpy as np

from playprint.identification.evidence.counts import StateCounts, population_shares
from playprint.support.arrays import Floats, Ints
from playprint.support.compiled import kernel

FIT_STATISTICS = 3
_SMOOTHING = 10.0  # the population's pseudo-counts in a player's shares
_NEAR_THE_POPULATION = 20.0  # the same, in the prior of a stranger who plays much as everyone does
_PLAYERS_AT_ONCE = 64


def fit_statistics(known: StateCounts, runs: StateCounts, partitions: int, concentration: float) -> Floats:
    """Return shape (runs, players, 3), in nats, as a mean over the partitions.

    With the population's shares p, a player's smoothed shares q, and the run's counts x:

    0. How far the run's habits are its own: what a stranger, whose prior has this `concentration`, gains on p.
       That is the same for every player.
    1. What the run gains on p with q, sum x log(q / p), less what a stranger near the population would.
    2. That, less what the player's own play would gain in these states, sum x[s] q log(q / p).
    """
    population = population_shares(known, partitions)
    counts, visits = runs.matrix.astype(np.float32), runs.visits().astype(np.float32)
    own_habits, near = (
        _gains_of_a_stranger(runs.row_start, runs.column, runs.count, population, one)
        for one in (concentration, _NEAR_THE_POPULATION)
    )
    statistics = np.empty((runs.owners, known.owners, FIT_STATISTICS), np.float32)
    statistics[:, :, 0] = own_habits[:, None]
    for first in range(0, known.owners, _PLAYERS_AT_ONCE):
        some = slice(first, min(first + _PLAYERS_AT_ONCE, known.owners))
        row_start = known.row_start[first : some.stop + 1]
        by_code = np.zeros((population.size, len(row_start) - 1), np.float32)
        by_state, expected = np.zeros((2, known.states, len(row_start) - 1), np.float32)
        _fill_gains(row_start, known.column, known.count, population, by_code, by_state, expected)
        statistics[:, some, 1] = counts @ by_code + visits @ by_state - near[:, None]
        statistics[:, some, 2] = statistics[:, some, 1] - visits @ expected
    return statistics / partitions


@kernel
def _gains_of_a_stranger(
    row_start: Ints, column: Ints, count: Ints, population: Floats, concentration: float
) -> Floats:
    """Return each run's log-likelihood under a Dirichlet-multinomial centred on the population, less the population's.

    As a product over the steps, it needs few logarithms. That is several times as fast as `anomaly_statistics`.
    """
    states, codes = population.shape
    gains, visits = np.zeros(len(row_start) - 1), np.zeros(states)
    for run in range(len(gains)):
        product = 1.0
        for entry in range(row_start[run], row_start[run + 1]):
            state, code = divmod(column[entry], codes)
            share = population[state, code]
            for repeat in range(count[entry]):
                product *= (concentration * share + repeat) / (share * (concentration + visits[state]))
                visits[state] += 1
                if not 1e-100 < product < 1e100:
                    gains[run] += np.log(product)
                    product = 1.0
        gains[run] += np.log(product)
        visits[:] = 0
    return gains


@kernel
def _fill_gains(
    row_start: Ints,
    column: Ints,
    count: Ints,
    population: Floats,
    by_code: Floats,
    by_state: Floats,
    expected: Floats,
) -> None:
    """Split log(q / p) into `by_state` + `by_code`, which are 0 where a player has no counts. All start as zeros."""
    states, codes = population.shape
    for player in range(len(row_start) - 1):
        for entry in range(row_start[player], row_start[player + 1]):
            state, code = divmod(column[entry], codes)
            prior = _SMOOTHING * population[state, code]
            gain = np.log(1 + count[entry] / prior)
            by_code[column[entry], player] = gain
            expected[state, player] += (count[entry] + prior) * gain
            by_state[state, player] += count[entry]
    for state in range(states):
        for player in range(len(row_start) - 1):
            if by_state[state, player]:
                total = by_state[state, player] + _SMOOTHING
                by_state[state, player] = np.log(_SMOOTHING / total)
                expected[state, player] = expected[state, player] / total + by_state[state, player]
