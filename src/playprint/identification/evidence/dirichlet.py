"""How much better each known player explains a run's codes than a stranger would.

In each state, a player's codes are multinomial with a Dirichlet prior, which is integrated out. Under this
Dirichlet-multinomial each repeat of a code makes the next likelier, so a habit repeated a hundred times is not a
hundred pieces of evidence, and play unlike anyone's is best explained by the stranger.
"""

import numpy as np

from playprint.identification.evidence.counts import StateCounts, population_shares
from playprint.identification.evidence.priors import Priors
from playprint.support.arrays import Floats, Ints
from playprint.support.compiled import kernel

_PLAYERS_AT_ONCE = 64


def log_likelihood_ratios(
    known: StateCounts, runs: StateCounts, partitions: int, priors: Priors, tilted: bool
) -> Floats:
    """Return log p(run | player) - log p(run | stranger), as a mean over the partitions.

    With pseudo-counts a[s, c] and a run's counts x[s, c], and a[s] and x[s] their sums over the codes:

        log p(run) = sum_s (lgamma(a[s]) - lgamma(a[s] + x[s]) + sum_c (lgamma(a[s, c] + x[s, c]) - lgamma(a[s, c])))

    A stranger has a = concentration * the population's shares. `_pseudo_counts` gives a player's. See Minka,
    "Estimating a Dirichlet distribution" (2000), section 3.

    Args:
        known: A row for each player.
        runs: A row for each run, in the same view.
        tilted: Whether a player's liking for a code carries over into states where they were not seen.

    Returns:
        Shape (runs, players), in nats.
    """
    if (known.states, known.codes) != (runs.states, runs.codes):
        raise ValueError("the counts are of different views")
    counts = known.matrix
    population = population_shares(known, partitions)
    ratios = []
    for first in range(0, known.owners, _PLAYERS_AT_ONCE):
        own = counts[first : first + _PLAYERS_AT_ONCE].toarray().T.reshape(known.states, known.codes, -1)
        own = np.ascontiguousarray(own)
        if tilted:
            tilt = _tilt(own, population, priors.tilt_pseudo_count * partitions)
        else:
            tilt = np.ones(own.shape[1:])
        pseudo_counts = _pseudo_counts(own, population, tilt, priors)
        log_likelihoods = _log_likelihoods(
            pseudo_counts, pseudo_counts.sum(axis=1), runs.row_start, runs.column, runs.count
        )
        ratios.append(log_likelihoods[:, :-1] - log_likelihoods[:, -1:])
    return np.hstack(ratios) / partitions


def reduced_chi_squared(known: StateCounts, runs: StateCounts, partitions: int) -> Floats:
    """Return how far each run's overall use of the codes is from each player's.

    This is Pearson's sum_c (x[c] - n p[c])^2 / (n p[c]) for a run of n steps, divided by its degrees of freedom,
    and by 1 + n / m since the player's shares p come from only m steps. A ratio against a stranger cannot show
    this: a run that exaggerates a player's habit fits them best of all.

    Returns:
        Shape (runs, players): about 1 for independent steps of that player.
    """
    own = known.totals() / partitions + 0.5
    counts = runs.totals() / partitions
    steps, known_steps = counts.sum(axis=1, keepdims=True), own.sum(axis=1)
    weighted = np.einsum("rc,pc->rp", counts**2, known_steps[:, None] / own)
    chi_squared = (weighted / np.maximum(steps, 1) - steps) / (1 + steps / known_steps)
    freedom = max(np.count_nonzero(own.max(axis=0) > 0.5) - 1, 1)
    return np.asarray(np.maximum(chi_squared, 0) / freedom)


def _tilt(own: Ints, population: Floats, pseudo_count: float) -> Floats:
    """Return each player's observed over expected count of each code, shrunk towards 1. Shape (codes, players)."""
    return np.asarray((own.sum(axis=0) + pseudo_count) / (population.T @ own.sum(axis=1) + pseudo_count))


def _pseudo_counts(own: Ints, population: Floats, tilt: Floats, priors: Priors) -> Floats:
    """Return each player's Dirichlet posterior, and last a stranger's prior. Shape (states, codes, players + 1).

    A player with counts n[s, c] has a[s, c] = discount[s] * (concentration * q[s, c] + n[s, c]). Here q is the
    population's shares times the tilt, normalised. The discount leaves the n[s] visits worth n M / (n + M), where
    M is `most_own_count`.
    """
    concentration, most = priors.concentration, priors.most_own_count
    pseudo_counts = np.empty((*own.shape[:2], own.shape[2] + 1))
    pseudo_counts[:, :, -1] = concentration * population
    visits = own.sum(axis=1)
    discount = (concentration + visits * most / (visits + most)) / (concentration + visits)
    _fill_posteriors(own, population, tilt, concentration / (population @ tilt), discount, pseudo_counts)
    return pseudo_counts


@kernel
def _fill_posteriors(
    own: Ints, population: Floats, tilt: Floats, scale: Floats, discount: Floats, pseudo_counts: Floats
) -> None:
    states, codes, players = own.shape
    for state in range(states):
        for code in range(codes):
            for player in range(players):
                prior = population[state, code] * tilt[code, player] * scale[state, player]
                pseudo_counts[state, code, player] = discount[state, player] * (
                    prior + own[state, code, player]
                )


@kernel
def _log_likelihoods(
    pseudo_counts: Floats, totals: Floats, row_start: Ints, column: Ints, count: Ints
) -> Floats:
    """Return shape (runs, candidates), as a product of each step's predictive probability. That beats lgamma."""
    states, codes, candidates = pseudo_counts.shape
    logs = np.zeros((len(row_start) - 1, candidates))
    visits = np.zeros(states)
    product = np.ones(candidates)
    for run in range(len(logs)):
        factors = 0
        for entry in range(row_start[run], row_start[run + 1]):
            state, code = divmod(column[entry], codes)
            for repeat in range(count[entry]):
                so_far = visits[state] + repeat
                for one in range(candidates):
                    product[one] *= (pseudo_counts[state, code, one] + repeat) / (totals[state, one] + so_far)
                factors += 1
                # A logarithm costs many products, so take one only when underflow is near.
                if factors % 4 == 0:
                    smallest = 1.0
                    for one in range(candidates):
                        smallest = product[one] if product[one] < smallest else smallest
                    if smallest < 1e-180:
                        for one in range(candidates):
                            logs[run, one] += np.log(product[one])
                            product[one] = 1
            visits[state] += count[entry]
        for one in range(candidates):
            logs[run, one] += np.log(product[one])
            product[one] = 1
        for entry in range(row_start[run], row_start[run + 1]):
            visits[column[entry] // codes] = 0
    return logs
