"""Style embeddings: each piece of play as a vector of its Pearson residuals from the population, for each step.

The vectors are long, so only their inner products, the Gram matrix, are formed. An *item* is what gets a point in
the end: a player, a session or an episode. It is cut into *pieces*, so that style can be told from sampling noise.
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
MOST_PIECES = 6000
MOST_PIECES_PER_ITEM = 8
NOISE_MARGIN = 1.5  # a component is kept if its eigenvalue is this many times the largest of noise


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

    def piece_gram(self, starts: Ints) -> Floats:
        """Cut each item into an even number of equal pieces, and return the inner products of their embeddings.

        Args:
            starts: Each item's first step, shape (items,). It lasts until the next.

        Returns:
            Shape (items, pieces, items, pieces).
        """
        items = len(starts)
        lengths = np.diff(starts, append=self.recording.steps)
        pieces = int(np.clip(MOST_PIECES // items // 2 * 2, 2, MOST_PIECES_PER_ITEM))
        piece_starts = (starts[:, None] + lengths[:, None] * np.arange(pieces) // pieces).ravel()
        owners = np.arange(len(piece_starts))
        return self.embed(Cut(piece_starts, owners)).gram(owners).reshape(items, pieces, items, pieces)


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


def unbiased_gram(piece_gram: Floats) -> Floats:
    """Return the inner products of the items' styles, shape (items, items).

    gram[i, j] is the mean of piece_gram[i, p, j, q] over all pairs of different pieces. It is a U-statistic
    (Hoeffding, 1948): no piece is multiplied by itself, so independent sampling noise adds nothing on average.

    Args:
        piece_gram: Shape (items, pieces, items, pieces).
    """
    pieces = piece_gram.shape[1]
    gram = piece_gram.mean(axis=(1, 3), dtype=float)
    with_themselves = np.einsum("ipip->i", piece_gram)
    np.fill_diagonal(gram, (gram.diagonal() * pieces**2 - with_themselves) / (pieces * (pieces - 1)))
    return np.asarray(gram)


def noise_gram(piece_gram: Floats) -> Floats:
    """Return what `unbiased_gram` would be if there were no styles, shape (items, items), with a diagonal of 0.

    Each item is replaced by sum_p (-1)^p piece[p] / pieces, in which its style cancels and its noise remains.
    """
    pieces = piece_gram.shape[1]
    signs = np.resize([1, -1], pieces) / pieces
    gram = np.einsum("ipjq,p,q->ij", piece_gram, signs, signs, optimize=True)
    np.fill_diagonal(gram, 0)
    return np.asarray(gram)


def style_coordinates(gram: Floats, noise: Floats) -> Floats:
    """Return the principal coordinates that stand out from noise, shape (items, components). There may be none.

    As in parallel analysis (Horn, 1965), eigenvalues are held against those of data with no structure. A true Gram
    matrix has no negative eigenvalue, so the most negative one is a second measure of the noise.

    Args:
        gram, noise: From `unbiased_gram` and `noise_gram`, shape (items, items).
    """
    eigenvalues = np.linalg.eigvalsh(_double_centred(gram))
    noise_level = max(-eigenvalues[0], np.abs(np.linalg.eigvalsh(_double_centred(noise))).max(), 1e-9)
    return widest_directions(gram, int((eigenvalues > NOISE_MARGIN * noise_level).sum()))


def widest_directions(gram: Floats, count: int) -> Floats:
    """Return the first `count` principal coordinates, as in classical scaling (Gower, 1966): shape (items, count).

    Column k is v[k] * sqrt(max(l[k], 0)), for the k-th largest eigenvalue l[k] of the double-centred `gram`, and its
    eigenvector v[k]. There are no more columns than items.
    """
    eigenvalues, eigenvectors = np.linalg.eigh(_double_centred(gram))
    return np.asarray(eigenvectors * np.sqrt(np.maximum(eigenvalues, 0)))[:, ::-1][:, :count]


def _double_centred(gram: Floats) -> Floats:
    return np.asarray(gram - gram.mean(axis=0) - gram.mean(axis=1, keepdims=True) + gram.mean())
