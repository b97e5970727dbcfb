"""The playstyle distance (Lin, Chiu and Wu, 2021) and similarities (2024), between many profiles at once.

Let S be the states that both A and B visited at least `threshold` times, n_A(s) the visits of A, and g(s) the gap
between their actions in s, which `kernels._gap` computes. Then:

    directed distance    d(A | B) = sum_S n_B(s) g(s) / sum_S n_B(s)
    distance             (d(A | B) + d(B | A)) / 2, or the plain mean of g over S if the weighting is uniform
    similarity           sum_S exp(-g(s) / D) / the number of states that either visited
    bhattacharyya        sum_S BC(s) / the same number

D is the mean gap between A and all the candidates, and BC the Bhattacharyya coefficient of the two distributions.
`Measure.value` is these formulas. docs/methods/distance.md has the full citations.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from playprint.style import kernels
from playprint.style.kernels import GAPS, OTHER_GAPS, OTHER_VISITS, OWN_GAPS, OWN_VISITS, STATES, SUMS
from playprint.style.layout import lay_out, visits_of_row
from playprint.style.profiles import Profiles
from playprint.support import workers
from playprint.support.arrays import Floats, Ints, changes, numbered, offsets, sorting_order

MEASURES = ("distance", "similarity", "bhattacharyya")
WEIGHTINGS = ("expected", "uniform")
DIVERGENCES = {
    "w2": kernels.W2,
    "w2-printed": kernels.W2_PRINTED,
    "w1": kernels.W1,
    "kl": kernels.KL,
    "mkl": kernels.MKL,
}
_QUERIES_PER_TASK = 32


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
        """Return the measure, shape (...).

        Args:
            sums: The kernels' sums over the shared states, shape (..., SUMS).
            union: The number of states that either side visited, shape (...).
        """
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


def nearest(profiles: Profiles, owners: int, measure: Measure, count: int) -> tuple[Ints, Floats]:
    """Return each owner's nearest others and the measure to them, without ever holding a whole matrix."""
    sweep = _Sweep(profiles, owners, measure)

    def work(queries: Ints) -> tuple[Ints, Floats]:
        values = sweep.rows(queries).value
        values[queries - queries[0], queries] = np.nan
        cost = (values if measure.is_distance else -values).astype(np.float32)  # so that true ties stay tied
        best = np.argsort(cost, axis=1, kind="stable")[:, :count].copy()
        return best, np.take_along_axis(values, best, axis=1)

    best, values = zip(*workers.each("Comparing", work, _tasks(owners)), strict=True)
    return np.vstack(best), np.vstack(values)


def to_chosen(profiles: Profiles, measure: Measure, chosen: Ints) -> Floats:
    """Return the measure from each owner to those in its row of `chosen`."""
    sweep = _Sweep(profiles, len(chosen), measure)

    def work(queries: Ints) -> Floats:
        return np.take_along_axis(sweep.rows(queries).value, chosen[queries], axis=1)

    return np.vstack(list(workers.each("Comparing", work, _tasks(len(chosen)))))


class _Rows(NamedTuple):
    """Some queries' part of `Measured`."""

    value: Floats
    directed: Floats
    reverse: Floats  # d(candidate | query)
    overlap: Floats
    visits: Floats  # of both sides, in the states that were kept
    kernel_width: Floats


class _Sweep:
    """Profiles laid out once, to be measured some queries at a time."""

    def __init__(self, profiles: Profiles, owners: int, measure: Measure) -> None:
        self.owners, self.measure = owners, measure
        self.visited = _visited(profiles, owners)
        self.visitors = self.visited.T if isinstance(self.visited, np.ndarray) else self.visited.T.tocsr()
        self.sizes = self.visited.sum(axis=1).astype(float)
        self.steps = np.bincount(profiles.owner, profiles.count, owners)
        kept = profiles.rows(visits_of_row(profiles) >= measure.threshold)
        self.layout = lay_out(kept, measure.discrete, measure.scales)
        kernels.finish_entries(self.layout, measure.gap)
        self.entries = sorting_order(self.layout.owner)
        self.first_entry = offsets(np.bincount(self.layout.owner, minlength=owners))

    def run(self, queries: int, first_candidate: int) -> Measured:
        # A symmetric measure is computed above the diagonal only, and mirrored.
        mirrored = self.measure.is_symmetric and first_candidate == 0
        work = partial(self.rows, first_candidate=first_candidate, mirrored=mirrored)
        parts = workers.each("Comparing", work, _tasks(queries))
        value, directed, reverse, overlap, visits, widths = map(np.concatenate, zip(*parts, strict=True))
        if mirrored:
            below = np.tri(queries, k=-1, dtype=bool)
            value = np.where(below, value.T, value)
            overlap = np.where(below, overlap.T, overlap)
            visits = np.where(below, visits.T, visits)
            directed = np.where(below, reverse.T, directed)
        coverage = visits / (self.steps[:queries, None] + self.steps[first_candidate:])
        return Measured(value, directed, overlap, coverage, widths)

    def rows(self, queries: Ints, first_candidate: int = 0, mirrored: bool = False) -> _Rows:
        starts = queries if mirrored else np.full(len(queries), first_candidate)
        widths = np.full(len(queries), self.measure.width or 0.0)
        if self.measure.name == "similarity" and not self.measure.width:
            # A first pass finds D, the mean gap to everyone else.
            sums = self._sums(queries, starts, widths)
            sums[queries - queries[0], queries] = 0
            others = sums.sum(axis=1)
            widths = others[:, GAPS] / np.maximum(others[:, STATES], 1) + 1e-8
        sums = self._sums(queries, starts, widths)[:, first_candidate:]
        shared = self.visited[queries] @ self.visitors
        union = (self.sizes[queries, None] + self.sizes - shared)[:, first_candidate:]
        return _Rows(
            value=self.measure.value(sums, union),
            directed=_mean(sums, OTHER_GAPS, OTHER_VISITS),
            reverse=_mean(sums, OWN_GAPS, OWN_VISITS),
            overlap=sums[..., STATES] / np.maximum(union, 1),
            visits=sums[..., OWN_VISITS] + sums[..., OTHER_VISITS],
            kernel_width=widths,
        )

    def _sums(self, queries: Ints, first_candidates: Ints, widths: Floats) -> Floats:
        """Go through consecutive queries' entries state by state, so that each state stays in the cache."""
        sums = np.zeros((len(queries), self.owners, SUMS))
        entries = np.sort(self.entries[self.first_entry[queries[0]] : self.first_entry[queries[-1] + 1]])
        layout, gap = self.layout, self.measure.gap
        if gap in (kernels.W2, kernels.W2_PRINTED) and not layout.axes:
            kernels.sum_euclidean_gaps(layout, entries, queries[0], first_candidates, widths, sums)
        else:
            kernels.sum_over_candidates(layout, entries, queries[0], first_candidates, gap, widths, sums)
        return sums


def _visited(profiles: Profiles, owners: int) -> Any:
    """Mark the states that each owner visited, however rarely: densely, or else in a sparse array."""
    visits = profiles.rows(changes(profiles.owner, profiles.state))
    states, state = numbered(visits.state)
    if len(state) > owners * len(states) / 20:
        dense = np.zeros((owners, len(states)), dtype=np.float32)
        dense[visits.owner, state] = 1
        return dense
    from scipy.sparse import csr_array

    return csr_array((np.ones(len(state)), (visits.owner, state)), shape=(owners, len(states)))


def _tasks(queries: int) -> list[Ints]:
    return np.array_split(np.arange(queries), -(-queries // _QUERIES_PER_TASK))


def _mean(sums: Floats, total: int, weight: int) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.asarray(sums[..., total] / sums[..., weight])
