"""What the player saw, as a matrix of bytes for trees to split on."""

from collections.abc import Sequence

import msgspec
import numpy as np

from playprint.features.coding import Ranks, Vocabulary, one_hot, side_by_side
from playprint.recordings.batch import Batch
from playprint.support.arrays import Array

MOST_LABELS = 250
COMMON_LABEL_SHARE = 0.025


class NumberCoder(msgspec.Struct, frozen=True):
    """A column for the number's rank, and one for whether it is missing, if it ever was."""

    field: str
    ranks: Ranks
    has_gaps: bool

    @property
    def largest(self) -> list[int]:
        """The largest value of each of its columns."""
        highest_rank = len(self.ranks.edges) + 1
        return [highest_rank, 1] if self.has_gaps else [highest_rank]

    def encode(self, batch: Batch) -> list[Array]:
        ranks = self.ranks.encode(batch.numbers(self.field))
        return [ranks, ranks == 0] if self.has_gaps else [ranks]


class LabelCoder(msgspec.Struct, frozen=True):
    """A column for each common label. The rare ones share one, so that they cannot crowd out the rest."""

    field: str
    vocabulary: Vocabulary
    common: int

    @property
    def has_rare_labels(self) -> bool:
        return self.common < len(self.vocabulary.values)

    @property
    def largest(self) -> list[int]:
        """The largest value of each of its columns."""
        flags = [1] * self.common
        return [*flags, len(self.vocabulary.values)] if self.has_rare_labels else flags

    def encode(self, batch: Batch) -> list[Array]:
        codes = self.vocabulary.encode(batch.hashes(self.field))
        flags = one_hot(codes, self.common)
        return [flags, codes] if self.has_rare_labels else [flags]


class ObservationCoder(msgspec.Struct, frozen=True):
    coders: tuple[NumberCoder | LabelCoder, ...]

    @classmethod
    def fit(cls, sample: Batch, fields: Sequence[str]) -> "ObservationCoder":
        """Learn a coding for each field that varies."""
        coders: list[NumberCoder | LabelCoder] = []
        for name in fields:
            hashes = sample.hashes(name)
            if (hashes == hashes[0]).all():
                continue
            if sample.fields[name].is_label:
                vocabulary = Vocabulary.fit(hashes, MOST_LABELS)
                shares = np.bincount(vocabulary.encode(hashes))[: len(vocabulary.values)] / len(sample)
                common = len(shares) if len(shares) <= 8 else int((shares >= COMMON_LABEL_SHARE).sum())
                coders.append(LabelCoder(name, vocabulary, common))
            else:
                numbers = sample.numbers(name)
                coders.append(NumberCoder(name, Ranks.fit(numbers), bool(np.isnan(numbers).any())))
        return cls(tuple(coders))

    @property
    def fields(self) -> tuple[str, ...]:
        return tuple(coder.field for coder in self.coders)

    @property
    def number_fields(self) -> tuple[str, ...]:
        return tuple(coder.field for coder in self.coders if isinstance(coder, NumberCoder))

    def spread(self, batch: Batch) -> Array:
        """The same with every column stretched to run from 0 to 255, as a network needs."""
        largest = np.array([top for coder in self.coders for top in coder.largest])
        return np.asarray(self.encode(batch) * (255 / largest), dtype=np.uint8)

    def encode(self, batch: Batch) -> Array:
        return side_by_side([column for coder in self.coders for column in coder.encode(batch)], len(batch))
