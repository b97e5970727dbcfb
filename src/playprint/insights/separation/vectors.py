"""Each cell of play as one vector over all the views, scaled so that squared distances are separations."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from playprint.features.channels import AxisChannel
from playprint.identification.evidence.counts import StateCounts, population_shares
from playprint.identification.evidence.residuals import add_pearson_residuals
from playprint.identification.views.counting import CountingView, HoldView
from playprint.identification.views.view import View
from playprint.recordings.implied import WAIT
from playprint.support.arrays import Floats, Ints, offsets

ASPECTS = ("choices", "amounts", "sequences", "timing", "holds")


@dataclass(frozen=True)
class Vectors:
    """`values` has shape (rows, columns). Each aspect has a range of the columns."""

    values: Floats
    aspects: dict[str, slice]

    def with_values(self, values: Floats) -> "Vectors":
        return Vectors(values, self.aspects)

    def squares(self) -> Floats:
        """Return each row's squared length, shape (aspects, rows)."""
        parts = (self.values[:, columns] for columns in self.aspects.values())
        return np.array([np.einsum("rc,rc->r", part, part) for part in parts], dtype=float)

    def products(self, rows: Ints, columns: Ints) -> Floats:
        """Return the inner products of some rows with others, shape (aspects, rows, columns)."""
        first = self.values if len(rows) == len(self.values) else self.values[rows]
        second = self.values if len(columns) == len(self.values) else self.values[columns]
        return np.array([first[:, own] @ second[:, own].T for own in self.aspects.values()])

    def summed(self, group: Ints, weight: Floats) -> "Vectors":
        """Return each group's weighted sum of rows."""
        membership = csr_array((weight.astype(np.float32), (group, np.arange(len(group)))))
        return self.with_values(membership @ self.values)


def aspects_of(views: Sequence[View]) -> list[str]:
    return sorted(set(map(aspect_of, views)), key=ASPECTS.index)


def aspect_of(view: View) -> str:
    if isinstance(view, HoldView) or view.name == "rhythm":
        return "holds"
    if view.target in ("beat", "latency") or view.name == WAIT:
        return "timing"
    if isinstance(view.target, AxisChannel):
        return "amounts"
    return "sequences" if view.name == "sequence" else "choices"


@dataclass(frozen=True)
class ViewCounts:
    """Each view's counts of some cells, whose residuals are taken from all of them together.

    A view that counts a share f of the steps gives chi-squared for each step that it counts, and weighs sqrt(f).
    """

    views: Sequence[View]
    counts: Sequence[StateCounts]
    steps: Ints

    def detailed(self, most_columns: int, seed: int) -> Vectors:
        """Return the Pearson residuals of every code in every state.

        Past `most_columns`, an aspect is shortened by a count sketch (Charikar et al., 2002), which keeps inner
        products on average.
        """
        members = self._members
        widths = np.array([sum(self.counts[n].matrix.shape[1] for n in own) for own in members.values()])
        is_sketched = (widths > most_columns // len(widths)) & (widths.sum() > most_columns)
        aspects = _ranges(members, np.where(is_sketched, most_columns // len(widths), widths))
        values = np.zeros((len(self.steps), max(own.stop for own in aspects.values())), np.float32)
        random = np.random.default_rng(seed)
        for (aspect, own), sketches in zip(members.items(), is_sketched, strict=True):
            start, stop = aspects[aspect].start, aspects[aspect].stop
            for n in own:
                columns = self.counts[n].states * self.counts[n].codes
                if sketches:
                    signs, places = random.choice([-1, 1], columns), random.integers(start, stop, columns)
                else:
                    signs, places = np.ones(columns), start + np.arange(columns)
                    start += columns
                self._add_residuals(n, (signs * self._scale(n)).astype(np.float32), places, values)
        values /= self.steps[:, None].astype(np.float32)
        return Vectors(values, aspects)

    def overall(self) -> Vectors:
        """Return the residuals of each code, summed over the states.

        A slight leaning that is the same everywhere stands out here, and drowns among the states. Summing can only
        lower chi-squared, so distances between these are lower bounds of those between the detailed ones.
        """
        parts = [np.hstack([self._totals(n) for n in own]) for own in self._members.values()]
        aspects = _ranges(self._members, np.array([part.shape[1] for part in parts]))
        return Vectors(np.hstack(parts).astype(np.float32), aspects)

    def _add_residuals(self, n: int, factors: Floats, places: Ints, into: Floats) -> None:
        view, population, counts = self.views[n], self._populations[n], self.counts[n]
        if isinstance(view, CountingView):
            add_pearson_residuals(population, counts, view.partitions, factors, places, into)
        else:
            residuals = np.hstack(list(view.residuals(population, counts)))
            used = slice(residuals.shape[1])
            np.add.at(into.T, places[used], (residuals * factors[used]).T)

    def _totals(self, n: int) -> Floats:
        view, population, counts = self.views[n], self._populations[n], self.counts[n]
        if not isinstance(view, CountingView):
            return np.empty((len(self.steps), 0))
        residuals = counts.totals() - counts.visits() @ population_shares(population, view.partitions)
        usual = population.totals()[0] / max(population.count.sum(), 1)
        damping = 0.5 / max(int(np.count_nonzero(usual)), 1)
        return np.asarray(
            residuals / view.partitions / np.sqrt(usual + damping) * self._scale(n) / self.steps[:, None]
        )

    def _scale(self, n: int) -> float:
        shares = np.maximum(self._counted_shares, 1e-12)
        weight = np.sqrt(shares[n]) / np.sqrt(shares).sum()
        return float(np.sqrt(weight) / shares[n])

    @cached_property
    def _populations(self) -> list[StateCounts]:
        return [own.pooled() for own in self.counts]

    @cached_property
    def _counted_shares(self) -> Floats:
        return np.array(
            [
                own.count.sum() / view.partitions / self.steps.sum() if isinstance(view, CountingView) else 1
                for view, own in zip(self.views, self.counts, strict=True)
            ]
        )

    @cached_property
    def _members(self) -> dict[str, list[int]]:
        """The numbers of each aspect's views."""
        aspects = [aspect_of(view) for view in self.views]
        return {one: [n for n, own in enumerate(aspects) if own == one] for one in aspects_of(self.views)}


def _ranges(aspects: Iterable[str], widths: Ints) -> dict[str, slice]:
    return {one: slice(*edges) for one, edges in zip(aspects, pairwise(offsets(widths)), strict=True)}
