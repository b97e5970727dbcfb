"""Evidence from cues: what is typically on the screen when a player changes to each action.

Trees that predict everyone's action find nothing where the players' habits cancel out. This looks for the few
directions, among hundreds of whitened features, along which the players' linear policies differ by more than noise.

Features and residuals are whole numbers, in which `unit` stands for 1, so that their sums add up exactly.
"""

import numpy as np
from scipy.sparse import csr_array

from playprint.identification.evidence.counts import StateCounts
from playprint.support.arrays import Array, Floats, Ints, rows_by_group

_STEPS_PER_SAMPLE = 8  # the screen changes slowly, so this many steps count as one independent sample of it


def sum_cues(features: Array, residuals: Array, owner: Ints, owners: int) -> StateCounts:
    """Sum each owner's cross products: [features, 1]^T [residuals, 1], and a last row of the squares of the latter.

    Args:
        features: Shape (steps, features).
        residuals: Shape (steps, codes): 1 for the action that was chosen, less how much each was expected.
        owner: Shape (steps,).
    """
    sums = np.zeros((owners, features.shape[1] + 2, residuals.shape[1] + 1), np.int64)
    for one, rows in rows_by_group(owner):
        inputs = np.column_stack([features[rows], np.ones(len(rows))])
        outputs = np.column_stack([residuals[rows], np.ones(len(rows))])
        sums[one] = np.vstack([inputs.T @ outputs, (outputs**2).sum(axis=0)])
    return StateCounts.of_matrix(csr_array(sums.reshape(owners, -1)), sums.shape[2])


def cue_ratios(known: StateCounts, runs: StateCounts, unit: float) -> Floats:
    """Return log p(run | player) - log p(run | population), shape (runs, players).

    For each action, let S be the sum of features times residuals, less the population's, from n effective steps.
    It is taken as normal with the mean n w and the variance n. Along each principal direction of the players' S,
    their weights w have the prior variance T that `_spike_variances` finds. So a player has w = S T / (1 + n T),
    and a run's ratio is the sum over actions and directions of S w - n w^2 / 2.
    """
    sums, steps = _centred(known, unit)
    run_sums, run_steps = _centred(runs, unit)
    usual = sums.sum(axis=0) / np.maximum(steps.sum(axis=0), 1)
    sums = sums - steps * usual
    run_sums = run_sums - run_steps * usual
    is_used = steps[..., 0] >= 0.5
    freedom = is_used.sum() - is_used.any(axis=0).sum() - is_used.any(axis=1).sum() + 1
    if freedom < 1:
        return np.zeros((runs.owners, known.owners))

    standardised = (sums / np.sqrt(steps + 1))[is_used]
    variances, directions = np.linalg.eigh(standardised.T @ standardised / freedom)
    between = _spike_variances(variances, len(variances) / freedom) / steps[is_used].mean()
    directions, between = directions[:, between > 0], between[between > 0]
    weights = sums @ directions * between / (1 + steps * between)
    agreement = np.einsum("rcd,pcd->rp", run_sums @ directions, weights)
    return np.asarray(agreement - run_steps[..., 0] @ (weights**2).sum(axis=2).T / 2)


def mean_feature_ratios(known: StateCounts, runs: StateCounts, unit: float) -> Floats:
    """The same from the features' mean: where a player tends to be, such as the middle of the road or its verge.

    With the player's mean m, less the population's and shrunk, a run whose n steps sum to S has the ratio
    (S . m - n |m|^2 / 2) / `_STEPS_PER_SAMPLE`. Shape (runs, players).
    """
    own, run = _dense(known)[:, -1], _dense(runs)[:, -1]
    own_sums, own_steps = own[:, :-2], own[:, -1:]
    run_sums, run_steps = run[:, :-2], run[:, -1:]
    usual = own_sums.sum(axis=0) / max(own_steps.sum(), 1)
    means = (own_sums - own_steps * usual) / (own_steps + _STEPS_PER_SAMPLE) / unit
    sums = (run_sums - run_steps * usual) / unit
    return np.asarray((sums @ means.T - run_steps * (means**2).sum(axis=1) / 2) / _STEPS_PER_SAMPLE)


def cue_residuals(population: StateCounts, runs: StateCounts, unit: float) -> Floats:
    """Return each run's sums, less what the population's would give, shape (runs, codes * features)."""
    sums, steps = _centred(population, unit)
    run_sums, run_steps = _centred(runs, unit)
    residuals = run_sums - run_steps * sums.sum(axis=0) / np.maximum(steps.sum(axis=0), 1)
    return np.asarray(residuals.reshape(runs.owners, -1) * np.sqrt(np.count_nonzero(steps.sum(axis=0))))


def _dense(sums: StateCounts) -> Ints:
    """Return what `sum_cues` summed, shape (owners, codes + 1, features + 2)."""
    return np.asarray(sums.matrix.toarray().reshape(sums.owners, sums.states, sums.codes).swapaxes(1, 2))


def _centred(sums: StateCounts, unit: float) -> tuple[Floats, Floats]:
    """Return the cross products about each owner's mean features, and the effective steps behind them.

    The shapes are (owners, codes, features) and (owners, codes, 1).
    """
    dense = _dense(sums)
    products, residuals, squares = np.split(dense[:, :-1] / unit**2, [-2, -1], axis=2)
    mean_features = dense[:, -1:, :-2] / np.maximum(dense[:, -1:, -1:], 1)
    used_codes = max(int(np.count_nonzero(squares.sum(axis=0))), 2)
    return products - residuals * mean_features, squares * used_codes / (used_codes - 1)


def _spike_variances(eigenvalues: Floats, ratio: float) -> Floats:
    """Return the signal's variance along each eigenvector of a sample covariance whose noise has variance 1.

    In the spiked covariance model, with `ratio` g features for each sample, noise alone reaches (1 + sqrt(g))^2.
    A spike t shows as the eigenvalue (1 + t)(1 + g / t), and its sample eigenvector keeps (t^2 - g) / (t + g) of
    it (Paul, "Asymptotics of sample eigenstructure for a large dimensional spiked covariance model", 2007).
    """
    is_signal = eigenvalues > (1 + np.sqrt(ratio)) ** 2
    excess = eigenvalues[is_signal] - 1 - ratio
    spike = (excess + np.sqrt(np.maximum(excess**2 - 4 * ratio, 0))) / 2
    signal = np.zeros(len(eigenvalues))
    signal[is_signal] = np.maximum(spike**2 - ratio, 0) / (spike + ratio)
    return signal
