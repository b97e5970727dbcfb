"""Playprints: each piece of play as a vector of how it departs from the population. Only their products are formed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from playprint.comparison.encoder import Encoder
from playprint.features.context import Context
from playprint.identification.evidence.counts import StateCounts
from playprint.identification.views.ensemble import ViewEnsemble
from playprint.recordings.recording import Recording
from playprint.recordings.splits import Cut
from playprint.support.arrays import Floats, Ints

TREES = 4  # in each view
MOST_PIECES, MOST_PIECES_EACH = 6000, 8
NOISE_MARGIN = 1.5


@dataclass(frozen=True)
class StyleEmbedder:
    """With no `population`, the play that is tallied stands for it."""

    recording: Recording
    encoder: Encoder
    ensemble: ViewEnsemble
    population: Sequence[StateCounts] | None = None
    kept: list[Context] | None = None

    @classmethod
    def fit(cls, recording: Recording, encoder: Encoder, seed: int) -> "StyleEmbedder":
        ensemble, _, whole = ViewEnsemble.fit(recording, encoder, seed, TREES)
        return cls(recording, encoder, ensemble, None, whole)

    def tallies(self, cut: Cut) -> tuple[StateCounts, ...]:
        return self.ensemble.counts(self.recording, self.encoder, cut, self.kept)

    def pieces(self, cut: Cut) -> "Pieces":
        tallies = self.tallies(cut)
        population = [tally.pooled() for tally in self.population or tallies]
        return Pieces(self.ensemble, population, tallies, cut.steps(self.recording.steps))

    def products(self, starts: Ints) -> Floats:
        """Cut the play that begins at each of `starts` into pieces. Return shape (parts, pieces, parts, pieces)."""
        lengths = np.diff(starts, append=self.recording.steps)
        count = int(np.clip(MOST_PIECES // len(starts) // 2 * 2, 2, MOST_PIECES_EACH))
        edges = (starts[:, None] + lengths[:, None] * np.arange(count) // count).ravel()
        pieces = self.pieces(Cut(edges, np.arange(len(edges))))
        return pieces.products(np.arange(len(edges))).reshape(len(starts), count, len(starts), count)


@dataclass(frozen=True)
class Pieces:
    ensemble: ViewEnsemble
    population: Sequence[StateCounts]
    tallies: Sequence[StateCounts]
    steps: Ints

    def products(self, owners: Ints) -> Floats:
        """Return the products of their playprints, in chi-squared for each step, as a mean over the views."""
        total = np.zeros((len(owners), len(owners)), np.float32)
        for view, population, tally in zip(self.ensemble.views, self.population, self.tallies, strict=True):
            for columns in view.residuals(population, tally.of_owners(owners)):
                total += columns @ columns.T
        steps = np.maximum(self.steps[owners], 1).astype(np.float32)
        return np.asarray(total / steps / steps[:, None] / len(self.tallies))


def mean_products(products: Floats) -> Floats:
    """Return shape (parts, parts). No piece is multiplied by itself, so sampling noise adds nothing on average."""
    pieces = products.shape[1]
    means = products.mean(axis=(1, 3), dtype=float)
    np.fill_diagonal(
        means, (means.diagonal() * pieces**2 - np.einsum("ipip->i", products)) / (pieces * (pieces - 1))
    )
    return np.asarray(means)


def chance_products(products: Floats) -> Floats:
    """The same for the difference between each part's odd and even pieces, in which there is no style."""
    signs = np.resize([1, -1], products.shape[1]) / products.shape[1]
    means = np.einsum("ipjq,p,q->ij", products, signs, signs, optimize=True)
    np.fill_diagonal(means, 0)
    return np.asarray(means)


def coordinates(means: Floats, chance: Floats) -> Floats:
    """Return each part's place along the directions of style that stand out from noise, the widest first."""
    variances = np.linalg.eigvalsh(_centred(means))
    noise = max(-variances[0], np.abs(np.linalg.eigvalsh(_centred(chance))).max(), 1e-9)
    return widest_directions(means, int((variances > NOISE_MARGIN * noise).sum()))


def widest_directions(means: Floats, count: int) -> Floats:
    variances, directions = np.linalg.eigh(_centred(means))
    return np.asarray(directions * np.sqrt(np.maximum(variances, 0)))[:, ::-1][:, :count]


def _centred(products: Floats) -> Floats:
    return np.asarray(
        products - products.mean(axis=0) - products.mean(axis=1, keepdims=True) + products.mean()
    )
