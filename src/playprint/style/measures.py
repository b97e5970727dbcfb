"""The playstyle distance (Lin, Chiu and Wu, 2021) and similarities (2024), between many profiles at once."""

from dataclasses import dataclass

import numpy as np

from playprint.style import kernels
from playprint.style.kernels import GAPS, OTHER_GAPS, OTHER_VISITS, OWN_GAPS, OWN_VISITS, STATES, SUMS
from playprint.style.layout import lay_out, visits_of_row
from playprint.style.profiles import Profiles
from playprint.support import progress
from playprint.support.arrays import Floats, Ints, changes, numbered, offsets, sorting_order
from playprint.support.compiled import thread_count

MEASURES = ("distance", "similarity", "bhattacharyya")
WEIGHTINGS = ("expected", "uniform")
DIVERGENCES = {
    "w2": kernels.W2,
    "w2-printed": kernels.W2_PRINTED,
    "w1": kernels.W1,
    "kl": kernels.KL,
    "mkl": kernels.MKL,
}
_QUERIES_PER_TASK = 16


@dataclass(frozen=True)
class Measure:
    name: str
    divergence: str
    weighting: str
    threshold: int
    discrete: bool  # whether there are discrete actions
    scales: Floats  # what each axis is divided by
    width: float | None = None  # the similarity's D, if it is not to follow from the candidates

    @property
    def is_distance(self) -> bool:
        return self.name == "distance"

    @property
    def is_symmetric(self) -> bool:
        return self.name == "bhattacharyya" or (self.is_distance and self.divergence != "kl")

    @property
    def gap(self) -> int:
        return kernels.BHATTACHARYYA if self.name == "bhattacharyya" else DIVERGENCES[self.divergence]

    def value(self, sums: Floats, union: Floats | int) -> Floats:
        """Return the measure from the kernels' sums (..., SUMS) and the number of states in the union."""
        if not self.is_distance:
            return np.asarray(sums[..., GAPS] / union)
        if self.weighting == "uniform":
            return _mean(sums, GAPS, STATES)
        return (_mean(sums, OWN_GAPS, OWN_VISITS) + _mean(sums, OTHER_GAPS, OTHER_VISITS)) / 2


@dataclass(frozen=True)
class Measured:
    """Matrices of shape (queries, candidates). A distance is NaN where the two share no state."""

    value: Floats
    directed: Floats  # equation 6, d(query | candidate): the mean gap where the candidate goes
    overlap: Floats  # states kept over states in the union
    coverage: Floats  # the share of the two sides' steps that are in kept states
    kernel_width: Floats  # the similarity's D for each query; 0 for the other measures


def all_pairs(profiles: Profiles, owners: int, measure: Measure) -> Measured:
    """Measure every owner against every other."""
    return _Sweep(profiles, owners, measure).run(owners, first_candidate=0)


def against(profiles: Profiles, queries: int, candidates: int, measure: Measure) -> Measured:
    """Measure the first `queries` owners against the `candidates` that follow them."""
    return _Sweep(profiles, queries + candidates, measure).run(queries, first_candidate=queries)


class _Sweep:
    def __init__(self, profiles: Profiles, owners: int, measure: Measure) -> None:
        self.owners, self.measure = owners, measure
        self.visited = profiles.rows(changes(profiles.owner, profiles.state))
        self.steps = np.bincount(profiles.owner, profiles.count, owners)
        kept = profiles.rows(visits_of_row(profiles) >= measure.threshold)
        self.layout = lay_out(kept, measure.discrete, measure.scales)
        kernels.finish_entries(self.layout, measure.gap)
        self.entries = sorting_order(self.layout.owner)
        self.first_entry = offsets(np.bincount(self.layout.owner, minlength=owners))

    def run(self, queries: int, first_candidate: int) -> Measured:
        union = self._unions(queries, first_candidate)
        value, directed, reverse, kept, visits = (np.full(union.shape, np.nan) for _ in range(5))
        widths = np.full(queries, self.measure.width or 0.0)
        mirrored = self.measure.is_symmetric and first_candidate == 0

        def work(first: int) -> None:
            chosen = np.arange(first, min(first + _QUERIES_PER_TASK, queries))
            starts = chosen if mirrored else np.full(len(chosen), first_candidate)
            if self.measure.name == "similarity" and not self.measure.width:
                sums = self._sums(chosen, starts, np.zeros(len(chosen)))
                sums[chosen - first, chosen] = 0
                others = sums.sum(axis=1)
                widths[chosen] = others[:, GAPS] / np.maximum(others[:, STATES], 1) + 1e-8
            sums = self._sums(chosen, starts, widths[chosen])[:, first_candidate:]
            value[chosen] = self.measure.value(sums, union[chosen])
            directed[chosen] = _mean(sums, OTHER_GAPS, OTHER_VISITS)
            reverse[chosen] = _mean(sums, OWN_GAPS, OWN_VISITS)
            kept[chosen], visits[chosen] = sums[..., STATES], sums[..., OWN_VISITS] + sums[..., OTHER_VISITS]

        progress.in_threads("Comparing", work, range(0, queries, _QUERIES_PER_TASK), thread_count())
        if mirrored:
            below = np.tri(queries, k=-1, dtype=bool)
            value, kept, visits = (np.where(below, matrix.T, matrix) for matrix in (value, kept, visits))
            directed = np.where(below, reverse.T, directed)
        coverage = visits / (self.steps[:queries, None] + self.steps[first_candidate:])
        return Measured(value, directed, kept / union, coverage, widths)

    def _sums(self, queries: Ints, first_candidates: Ints, widths: Floats) -> Floats:
        """Go through consecutive queries' entries state by state, so that each state stays in the cache."""
        sums = np.zeros((len(queries), self.owners, SUMS))
        entries = np.sort(self.entries[self.first_entry[queries[0]] : self.first_entry[queries[-1] + 1]])
        kernels.sum_over_candidates(
            self.layout, entries, queries[0], first_candidates, self.measure.gap, widths, sums
        )
        return sums

    def _unions(self, queries: int, first_candidate: int) -> Floats:
        """Count the states that either of a pair visited, however rarely."""
        owner, (states, state) = self.visited.owner, numbered(self.visited.state)
        sizes = np.bincount(owner, minlength=self.owners).astype(np.float64)
        if len(state) > self.owners * len(states) / 20:
            dense = np.zeros((self.owners, len(states)), dtype=np.float32)
            dense[owner, state] = 1
            shared = dense[:queries] @ dense[first_candidate:].T
        else:
            from scipy.sparse import csr_array

            visits = csr_array((np.ones(len(state)), (owner, state)), shape=(self.owners, len(states)))
            shared = (visits[:queries] @ visits[first_candidate:].T).toarray()
        return np.asarray(sizes[:queries, None] + sizes[first_candidate:] - shared)


def _mean(sums: Floats, total: int, weight: int) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.asarray(sums[..., total] / sums[..., weight])
