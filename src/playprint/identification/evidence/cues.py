"""Evidence from cues: what is typically on the screen when a player turns to each action.

Trees that predict everyone's action find nothing where the players' habits cancel out. This looks for the few
directions, among hundreds of whitened features, along which the players' cues differ by more than noise.
"""

import numpy as np
from scipy.sparse import csr_array

from playprint.identification.evidence.dirichlet import StateCounts
from playprint.support.arrays import Array, Floats, Ints, rows_by_group

_TURNS_PER_SIGHT = 8  # the screen changes slowly, so these are worth one look at it


def tally_cues(features: Array, surprises: Array, owner: Ints, owners: int) -> StateCounts:
    """Sum each owner's products of features and surprises, which are whole numbers.

    A step's surprise for an action is 1 if it was chosen, less how much it was expected. Each side gets a constant too,
    and the last row has the squares of the surprises.
    """
    sums = np.zeros((owners, features.shape[1] + 2, surprises.shape[1] + 1), np.int64)
    for one, rows in rows_by_group(owner):
        seen, done = (np.column_stack([part[rows], np.ones(len(rows))]) for part in (features, surprises))
        sums[one] = np.vstack([seen.T @ done, (done**2).sum(axis=0)])
    return StateCounts.of_matrix(csr_array(sums.reshape(owners, -1)), sums.shape[2])


def cue_ratios(known: StateCounts, runs: StateCounts, unit: float) -> Floats:
    """Return log p(run | player) - log p(run | population), shape (runs, players). `unit` stands for 1."""
    (sums, counts), (run_sums, run_counts) = _centred(known, unit), _centred(runs, unit)
    usual = sums.sum(axis=0) / np.maximum(counts.sum(axis=0), 1)
    sums, run_sums = sums - counts * usual, run_sums - run_counts * usual
    is_used = counts[..., 0] >= 0.5
    freedom = is_used.sum() - is_used.any(axis=0).sum() - is_used.any(axis=1).sum() + 1
    if freedom < 1:
        return np.zeros((runs.owners, known.owners))
    standard = (sums / np.sqrt(counts + 1))[is_used]
    variances, directions = np.linalg.eigh(standard.T @ standard / freedom)
    between = _signal(variances, len(variances) / freedom) / counts[is_used].mean()
    directions, between = directions[:, between > 0], between[between > 0]
    cues = sums @ directions * between / (1 + counts * between)
    return np.asarray(
        np.einsum("rcd,pcd->rp", run_sums @ directions, cues)
        - run_counts[..., 0] @ (cues**2).sum(axis=2).T / 2
    )


def haunt_ratios(known: StateCounts, runs: StateCounts, unit: float) -> Floats:
    """The same for what is typically on the screen at all, such as the middle of the road or its verge."""
    own, seen = _dense(known)[:, -1], _dense(runs)[:, -1]
    usual = own[:, :-2].sum(axis=0) / max(own[:, -1].sum(), 1)
    haunts = (own[:, :-2] - own[:, -1:] * usual) / (own[:, -1:] + _TURNS_PER_SIGHT) / unit
    sums = (seen[:, :-2] - seen[:, -1:] * usual) / unit
    return np.asarray((sums @ haunts.T - seen[:, -1:] * (haunts**2).sum(axis=1) / 2) / _TURNS_PER_SIGHT)


def cue_departures(population: StateCounts, runs: StateCounts, unit: float) -> Floats:
    """Return each run's sums, less what the population's cues would give, shape (runs, codes x features)."""
    (sums, counts), (run_sums, run_counts) = _centred(population, unit), _centred(runs, unit)
    away = run_sums - run_counts * sums.sum(axis=0) / np.maximum(counts.sum(axis=0), 1)
    return np.asarray(away.reshape(runs.owners, -1) * np.sqrt(np.count_nonzero(counts.sum(axis=0))))


def _dense(tally: StateCounts) -> Ints:
    return np.asarray(tally.matrix.toarray().reshape(tally.owners, tally.states, tally.codes).swapaxes(1, 2))


def _centred(tally: StateCounts, unit: float) -> tuple[Floats, Floats]:
    """Return sums (owners, codes, features), and what they are worth in steps. An owner's usual sight is taken out."""
    dense = _dense(tally)
    products, surprises, squares = np.split(dense[:, :-1] / unit**2, [-2, -1], axis=2)
    usual_sight = dense[:, -1:, :-2] / np.maximum(dense[:, -1:, -1:], 1)
    used = max(int(np.count_nonzero(squares.sum(axis=0))), 2)
    return products - surprises * usual_sight, squares * used / (used - 1)


def _signal(variances: Floats, ratio: float) -> Floats:
    """Return the true variance along each sample eigenvector, by the spiked model (Paul, 2007).

    `ratio` is features over samples. Noise alone reaches (1 + sqrt(ratio))².
    """
    is_signal = variances > (1 + np.sqrt(ratio)) ** 2
    excess = variances[is_signal] - 1 - ratio
    spike = (excess + np.sqrt(np.maximum(excess**2 - 4 * ratio, 0))) / 2
    signal = np.zeros(len(variances))
    signal[is_signal] = np.maximum(spike**2 - ratio, 0) / (spike + ratio)
    return signal
