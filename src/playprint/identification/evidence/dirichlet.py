"""How much better each known player explains a run than a stranger would.

In each state, a player's codes are drawn from a Pólya urn. A stranger's urn starts with a few balls in the
population's proportions. A known player's starts with those, tilted by their overall habits, plus their own
counts. Both urns learn as the run goes on, so a habit repeated a hundred times is not a hundred pieces of
evidence, and play unlike anyone's is best explained by the stranger.
"""

from collections.abc import Iterable, Sequence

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


class StateCounts(msgspec.Struct, frozen=True):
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
    ) -> "StateCounts":
        """Count `lengths[i]` of the `steps` for owner i, in order. `state` has shape (all steps, partitions).

        Steps whose code is -1 are passed over.
        """
        if state.max(initial=0) >= states or code.max(initial=0) >= codes:
            raise ValueError("a state or a code is out of range")
        first_cell = np.zeros(len(lengths) + 1, dtype=np.int64)
        cell, count = np.empty(
            (2, np.minimum(lengths * state.shape[1], states * codes).sum()), dtype=np.int32
        )
        dense = np.zeros(states * codes, dtype=np.int32)
        _count(steps, offsets(lengths), state, code.astype(np.int64), codes, dense, first_cell, cell, count)
        return cls(states, codes, first_cell, cell[: first_cell[-1]].copy(), count[: first_cell[-1]].copy())

    def __add__(self, other: "StateCounts") -> "StateCounts":
        return StateCounts.of_matrix(self.matrix + other.matrix, self.codes)

    @classmethod
    def of_matrix(cls, counts: csr_array, codes: int) -> "StateCounts":
        return cls(
            counts.shape[1] // codes,
            codes,
            counts.indptr.astype(np.int64),
            counts.indices.astype(np.int32, copy=False),
            counts.data,
        )

    @property
    def owners(self) -> int:
        return len(self.first_cell) - 1

    @property
    def matrix(self) -> csr_array:
        return csr_array(
            (self.count, self.cell, self._row_starts), shape=(self.owners, self.states * self.codes)
        )

    @property
    def _row_starts(self) -> Ints:
        """Given 64 bits here, SciPy would copy every cell to match."""
        return self.first_cell.astype(np.int32) if self.first_cell[-1] < 2**31 else self.first_cell

    def regrouped(self, new_owner: Ints, owners: int) -> "StateCounts":
        """Hand the counts of each owner i to `new_owner[i]`."""
        places = new_owner.astype(np.int32), np.arange(self.owners, dtype=np.int32)
        handed = (
            csr_array((np.ones(self.owners, self.count.dtype), places), shape=(owners, self.owners))
            @ self.matrix
        )
        handed.sort_indices()
        return StateCounts.of_matrix(handed, self.codes)

    def of_owners(self, owners: Ints) -> "StateCounts":
        return StateCounts.of_matrix(self.matrix[owners], self.codes)

    def pooled(self) -> "StateCounts":
        return self.regrouped(np.zeros(self.owners, np.int32), 1)

    def totals(self) -> Floats:
        """Return shape (owners, codes)."""
        cells = np.arange(self.states * self.codes, dtype=np.int32)
        codes = csr_array((np.ones(len(cells), self.count.dtype), (cells, cells % self.codes)))
        return np.asarray((self.matrix @ codes).toarray(), dtype=float)

    def visits(self) -> csr_array:
        """Return shape (owners, states)."""
        return csr_array(
            (self.count, self.cell // self.codes, self._row_starts), shape=(self.owners, self.states)
        )


def added(parts: Iterable[Sequence[StateCounts]]) -> tuple[StateCounts, ...]:
    """Add up tallies of the same views. Sums of like size are paired, so that the time does not grow as a square."""
    held: list[list[StateCounts]] = []

    def size(tallies: list[StateCounts]) -> int:
        return sum(len(tally.cell) for tally in tallies)

    def fold() -> None:
        last = held.pop()
        for view in reversed(range(len(last))):
            held[-1][view] += last.pop()

    for part in parts:
        held.append(list(part))
        while len(held) > 1 and size(held[-2]) <= 2 * size(held[-1]):
            fold()
    while len(held) > 1:
        fold()
    return tuple(held[0])


def population_shares(known: StateCounts, partitions: int) -> Floats:
    """Return everyone's smoothed frequencies, shape (states, codes)."""
    everyone = known.pooled().matrix.toarray().astype(float).reshape(-1, known.codes)
    overall = (everyone.sum(axis=0) / partitions + 0.5) / (everyone.sum() / partitions + 0.5 * known.codes)
    return np.asarray((everyone + overall) / (everyone.sum(axis=1, keepdims=True) + 1))


def log_ratios(known: StateCounts, runs: StateCounts, partitions: int, tilted: bool) -> Floats:
    """Return log p(run | player) - log p(run | stranger), shape (runs, players), averaged over partitions."""
    if (known.states, known.codes) != (runs.states, runs.codes):
        raise ValueError("the tallies are of different views")
    counts = known.matrix
    population = population_shares(known, partitions)
    columns = []
    for first in range(0, known.owners, _PLAYERS_AT_ONCE):
        own = counts[first : first + _PLAYERS_AT_ONCE].toarray().T.reshape(known.states, known.codes, -1)
        own = np.ascontiguousarray(own)
        tilt = _tilt(own, population, TILT_PSEUDO_COUNT * partitions) if tilted else np.ones(own.shape[1:])
        urns = _fill_urns(own, population, tilt)
        scores = _draw(urns, urns.sum(axis=1), runs.first_cell, runs.cell, runs.count)
        columns.append(scores[:, :-1] - scores[:, -1:])
    return np.hstack(columns) / partitions


def misfits(known: StateCounts, runs: StateCounts, partitions: int) -> Floats:
    """Return how far each run's overall counts are from each player's: Pearson's chi-squared over its mean.

    A ratio against a stranger cannot show this. A run that exaggerates a player's habit fits them best of all.
    """
    own, counts = known.totals() / partitions + 0.5, runs.totals() / partitions
    steps, known_steps = counts.sum(axis=1, keepdims=True), own.sum(axis=1)
    weighted = np.einsum("rc,pc->rp", counts**2, known_steps[:, None] / own)
    chi_squared = (weighted / np.maximum(steps, 1) - steps) / (1 + steps / known_steps)
    return np.asarray(np.maximum(chi_squared, 0) / max(np.count_nonzero(own.max(axis=0) > 0.5) - 1, 1))


def _fill_urns(own: Ints, population: Floats, tilt: Floats) -> Floats:
    """Return the balls (states, codes, players + 1). The last urn is the stranger's."""
    urns = np.empty((*own.shape[:2], own.shape[2] + 1))
    urns[:, :, -1] = PRIOR_BALLS * population
    seen = own.sum(axis=1)
    trust = (PRIOR_BALLS + seen * MOST_OWN_BALLS / (seen + MOST_OWN_BALLS)) / (PRIOR_BALLS + seen)
    _pour(own, population, tilt, PRIOR_BALLS / (population @ tilt), trust, urns)
    return urns


def _tilt(own: Ints, population: Floats, pseudo_count: float) -> Floats:
    """Return how much more often than expected each player used each code, shape (codes, players)."""
    return np.asarray((own.sum(axis=0) + pseudo_count) / (population.T @ own.sum(axis=1) + pseudo_count))


@kernel
def _count(
    steps: Ints,
    first_step: Ints,
    state: Ints,
    code: Ints,
    codes: int,
    dense: Ints,
    first_cell: Ints,
    cell: Ints,
    count: Ints,
) -> None:
    """Fill the last three arrays. `dense` is all zeros, before and after."""
    used = 0
    for owner in range(len(first_step) - 1):
        for row in range(first_step[owner], first_step[owner + 1]):
            step = steps[row]
            if code[step] >= 0:
                for partition in range(state.shape[1]):
                    dense[state[step, partition] * codes + code[step]] += 1
        if first_step[owner] < first_step[owner + 1]:
            for place in range(len(dense)):
                if dense[place]:
                    cell[used], count[used], dense[place] = place, dense[place], 0
                    used += 1
        first_cell[owner + 1] = used


@kernel
def _pour(own: Ints, population: Floats, tilt: Floats, scale: Floats, trust: Floats, urns: Floats) -> None:
    states, codes, players = own.shape
    for state in range(states):
        for code in range(codes):
            for player in range(players):
                prior = population[state, code] * tilt[code, player] * scale[state, player]
                urns[state, code, player] = trust[state, player] * (prior + own[state, code, player])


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
