"""How much better each known player explains a run than a stranger would.

In each state, a player's codes are drawn from a Pólya urn. A stranger's urn starts with a few balls in the
population's proportions. A known player's starts with those, tilted by their overall habits, plus their own
counts. Both urns learn as the run goes on, so a habit repeated a hundred times is not a hundred pieces of
evidence, and play unlike anyone's is best explained by the stranger.
"""

from collections.abc import Iterable

import msgspec
import numpy as np
from scipy.sparse import csr_array

from playprint.support.arrays import Floats, Ints, offsets
from playprint.support.compiled import kernel

PRIOR_BALLS = 3.0
# People vary from day to day, so no amount of known play fills an urn beyond this.
MOST_OWN_BALLS = 40.0
TILT_PSEUDO_COUNT = 5.0
_PLAYERS_AT_ONCE = 64


class Tally(msgspec.Struct, frozen=True):
    """Sparse counts of each owner's codes in each state, as rows of cells `state * codes + code`."""

    states: int
    codes: int
    first_cell: Ints  # of each owner, and then the number of cells
    cell: Ints
    count: Ints

    def __post_init__(self) -> None:
        self.matrix.check_format(full_check=True)

    @classmethod
    def of_steps(
        cls, steps: Ints, lengths: Ints, state: Ints, code: Ints, states: int, codes: int
    ) -> "Tally":
        """Count `lengths[i]` of the `steps` for owner i, in order. `state` has shape (all steps, partitions).

        Steps whose code is -1 are passed over.
        """
        if state.max(initial=0) >= states or code.max(initial=0) >= codes:
            raise ValueError("a state or a code is out of range")
        return cls(states, codes, *_count(steps, offsets(lengths), state, code, states, codes))

    @classmethod
    def sum(cls, tallies: Iterable["Tally"]) -> "Tally":
        first, *others = tallies
        total = sum((other.matrix for other in others), first.matrix)
        return cls(
            first.states,
            first.codes,
            total.indptr.astype(np.int64),
            total.indices.astype(np.int32),
            total.data,
        )

    @property
    def owners(self) -> int:
        return len(self.first_cell) - 1

    @property
    def matrix(self) -> csr_array:
        return csr_array(
            (self.count, self.cell, self.first_cell), shape=(self.owners, self.states * self.codes)
        )

    def visits(self) -> csr_array:
        """Return shape (owners, states)."""
        return csr_array(
            (self.count, self.cell // self.codes, self.first_cell), shape=(self.owners, self.states)
        )


def log_ratios(known: Tally, runs: Tally, partitions: int, tilted: bool) -> Floats:
    """Return log p(run | player) - log p(run | stranger), shape (runs, players), averaged over partitions."""
    if (known.states, known.codes) != (runs.states, runs.codes):
        raise ValueError("the tallies are of different views")
    counts = known.matrix
    everyone = np.bincount(known.cell, known.count, counts.shape[1]).reshape(known.states, known.codes)
    overall = (everyone.sum(axis=0) / partitions + 0.5) / (everyone.sum() / partitions + 0.5 * known.codes)
    population = (everyone + overall) / (everyone.sum(axis=1, keepdims=True) + 1)

    columns = []
    for first in range(0, known.owners, _PLAYERS_AT_ONCE):
        own = counts[first : first + _PLAYERS_AT_ONCE].toarray().T.reshape(known.states, known.codes, -1)
        urns = _fill_urns(
            np.ascontiguousarray(own), population, TILT_PSEUDO_COUNT * partitions if tilted else 1e300
        )
        scores = _draw(urns, urns.sum(axis=1), runs.first_cell, runs.cell, runs.count)
        columns.append(scores[:, :-1] - scores[:, -1:])
    return np.hstack(columns) / partitions


@kernel
def _count(
    steps: Ints, first_step: Ints, state: Ints, code: Ints, states: int, codes: int
) -> tuple[Ints, Ints, Ints]:
    owners, size = len(first_step) - 1, states * codes
    room = np.minimum(np.diff(first_step) * state.shape[1], size).sum()
    first_cell = np.zeros(owners + 1, dtype=np.int64)
    cell, count = np.empty(room, dtype=np.int32), np.empty(room, dtype=np.int32)
    dense, used = np.zeros(size, dtype=np.int32), 0
    for owner in range(owners):
        for step in steps[first_step[owner] : first_step[owner + 1]]:
            if code[step] >= 0:
                for partition in range(state.shape[1]):
                    dense[state[step, partition] * codes + code[step]] += 1
        if first_step[owner] < first_step[owner + 1]:
            for place in range(size):
                if dense[place]:
                    cell[used], count[used], dense[place] = place, dense[place], 0
                    used += 1
        first_cell[owner + 1] = used
    return first_cell, cell[:used].copy(), count[:used].copy()


@kernel
def _fill_urns(own: Ints, population: Floats, tilt_pseudo_count: float) -> Floats:
    """Return the balls (states, codes, players + 1) from the players' counts. The last urn is the stranger's."""
    states, codes, players = own.shape
    visits = np.zeros((states, players))
    observed = np.full((codes, players), tilt_pseudo_count)
    expected = observed.copy()
    for state in range(states):
        for code in range(codes):
            for player in range(players):
                visits[state, player] += own[state, code, player]
                observed[code, player] += own[state, code, player]
        for code in range(codes):
            for player in range(players):
                expected[code, player] += visits[state, player] * population[state, code]
    tilt = observed / expected

    urns = np.empty((states, codes, players + 1))
    for state in range(states):
        for player in range(players):
            seen, total = visits[state, player], 0.0
            for code in range(codes):
                total += population[state, code] * tilt[code, player]
            trust = (PRIOR_BALLS + seen * MOST_OWN_BALLS / (seen + MOST_OWN_BALLS)) / (PRIOR_BALLS + seen)
            for code in range(codes):
                prior = PRIOR_BALLS * population[state, code] * tilt[code, player] / total
                urns[state, code, player] = trust * (prior + own[state, code, player])
        for code in range(codes):
            urns[state, code, players] = PRIOR_BALLS * population[state, code]
    return urns


@kernel
def _draw(urns: Floats, totals: Floats, first_cell: Ints, cell: Ints, count: Ints) -> Floats:
    """Return the log probability of drawing each run's counts from each urn, shape (runs, urns)."""
    states, codes, width = urns.shape
    scores = np.zeros((len(first_cell) - 1, width))
    drawn = np.zeros(states)
    product = np.ones(width)
    for run in range(len(scores)):
        pending = 0
        for place in range(first_cell[run], first_cell[run + 1]):
            state, code = divmod(cell[place], codes)
            for repeat in range(count[place]):
                so_far = drawn[state] + repeat
                for urn in range(width):
                    product[urn] *= (urns[state, code, urn] + repeat) / (totals[state, urn] + so_far)
                pending += 1
                # A logarithm costs many products, so take one only when underflow is near.
                if pending % 4 == 0:
                    smallest = 1.0
                    for urn in range(width):
                        smallest = product[urn] if product[urn] < smallest else smallest
                    if smallest < 1e-180:
                        for urn in range(width):
                            scores[run, urn] += np.log(product[urn])
                            product[urn] = 1
            drawn[state] += count[place]
        for urn in range(width):
            scores[run, urn] += np.log(product[urn])
            product[urn] = 1
        for place in range(first_cell[run], first_cell[run + 1]):
            drawn[cell[place] // codes] = 0
    return scores
