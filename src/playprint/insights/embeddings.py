"""Style embeddings: each piece of play as a vector of its Pearson residuals from the population, for each step.

The vectors are long, so only their inner products, the Gram matrix, are formed.
"""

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

TREES_PER_VIEW = 4


@dataclass(frozen=True)
class StyleEmbedder:
    """Embeds the play of one recording.

    Attributes:
        population: Each view's counts of the play to take residuals from. By default, that is the recording itself.
        cached: The recording's features, if they are in memory already.
    """

    recording: Recording
    encoder: Encoder
    ensemble: ViewEnsemble
    population: Sequence[StateCounts] | None = None
    cached: list[Context] | None = None

    @classmethod
    def fit(cls, recording: Recording, encoder: Encoder, seed: int) -> "StyleEmbedder":
        fitted = ViewEnsemble.fit(recording, encoder, seed, TREES_PER_VIEW, blind=True)
        return cls(recording, encoder, fitted.ensemble, cached=fitted.cached)

    def counts(self, cut: Cut) -> tuple[StateCounts, ...]:
        """Return each view's counts, with a row for each owner in `cut`."""
        return self.ensemble.counts(self.recording, self.encoder, cut, self.cached)

    def embed(self, cut: Cut) -> "Embeddings":
        """Return the embedding of each owner in `cut`."""
        counts = self.counts(cut)
        population = [of_view.pooled() for of_view in self.population or counts]
        return Embeddings(self.ensemble, population, counts, cut.steps(self.recording.steps))


@dataclass(frozen=True)
class Embeddings:
    """The embeddings of some pieces of play, held as each view's sparse counts."""

    ensemble: ViewEnsemble
    population: Sequence[StateCounts]
    counts: Sequence[StateCounts]
    steps: Ints  # (pieces,)

    def gram(self, pieces: Ints) -> Floats:
        """Return the inner products of these pieces' embeddings, shape (pieces, pieces).

        gram[a, b] = the mean over the views of r[a] . r[b] / (steps[a] * steps[b]), where r is `View.residuals`.
        """
        total = np.zeros((len(pieces), len(pieces)), np.float32)
        for view, population, counts in zip(self.ensemble.views, self.population, self.counts, strict=True):
            for columns in view.residuals(population, counts.of_owners(pieces)):
                total += columns @ columns.T
        steps = np.maximum(self.steps[pieces], 1).astype(np.float32)
        return np.asarray(total / steps / steps[:, None] / len(self.counts))
