"""How much better each player's repertoire explains a run's choices than everyone else's does.

States and codes are so many here that nearly every count is 0, so all is sparse. The time grows with the counts that
a run shares with a player, and not with the size of the vocabulary.
"""

import numpy as np
from scipy.sparse import csr_array

from playprint.identification.evidence.counts import StateCounts
from playprint.support.arrays import Array, Floats, Ints

CONCENTRATIONS = (1.0, 10.0)  # each gives a kind of evidence
BACKING_OFF = 10.0  # pseudo-counts, shared out as the codes are in all states together


def repertoire_ratios(known: StateCounts, runs: StateCounts) -> Floats:
    """Return log p(run | player) - log p(run | the others), shape (runs, players, CONCENTRATIONS).

    With a player's counts n[s, c], the other players' smoothed shares p[s, c] and a concentration a, one step gives

        log(1 + n[s, c] / (a p[s, c])) - log(1 + n[s] / a),

    as in a language model with Dirichlet smoothing (Zhai and Lafferty, 2001). A choice that a run makes x times
    counts log2(1 + x) times, since repeats are not independent.
    """
    owner = np.repeat(np.arange(known.owners), np.diff(known.row_start))
    state, code = np.divmod(known.column, known.codes)
    columns, column_number = np.unique(known.column, return_inverse=True)
    states, state_number = np.unique(state, return_inverse=True)
    _, first_entry, visit = np.unique(
        owner * len(states) + state_number, return_index=True, return_inverse=True
    )
    own_visits = np.bincount(visit, known.count)

    overall = (np.bincount(code, known.count)[code] + 1) / (known.count.sum() + known.codes)
    others = np.bincount(column_number, known.count)[column_number] - known.count
    others_visits = np.bincount(state_number, known.count)[state_number] - own_visits[visit]
    shares = (others + BACKING_OFF * overall) / (others_visits + BACKING_OFF)

    weight = np.log2(1 + runs.count)
    chosen = _among(runs, runs.column, weight, columns)
    visited = _among(runs, runs.column // runs.codes, weight, states)
    ratios = []
    for concentration in CONCENTRATIONS:
        gains = np.log1p(known.count / (concentration * shares)), (column_number, owner)
        losses = np.log1p(own_visits / concentration), (state_number[first_entry], owner[first_entry])
        ratios.append(
            (chosen @ csr_array(gains, shape=(len(columns), known.owners))).toarray()
            - (visited @ csr_array(losses, shape=(len(states), known.owners))).toarray()
        )
    return np.dstack(ratios)


def _among(runs: StateCounts, keys: Ints, weight: Floats, listed: Array) -> csr_array:
    """Return each run's weight on each of the sorted `listed` keys."""
    run, place = np.repeat(np.arange(runs.owners), np.diff(runs.row_start)), np.searchsorted(listed, keys)
    is_listed = np.append(listed, -1)[place] == keys
    return csr_array(
        (weight[is_listed], (run[is_listed], place[is_listed])), shape=(runs.owners, len(listed))
    )
