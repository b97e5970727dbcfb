"""What version 2 of a model and of a set of clones both keep of the play that they were made from."""

import numpy as np

from playprint.storage.forms import Form
from playprint.support.arrays import Hashes, Ints


class FingerprintsV2(Form, frozen=True):
    """With version 1 of the feature "fingerprints", all but `whole` are empty."""

    fields: tuple[str, ...]
    whole: Hashes
    player: Hashes
    steps: Ints
    openings: Hashes
    opened: Ints


class KnownLabelsV2(Form, frozen=True):
    field: str
    values: Hashes
    examples: tuple[str, ...]
    unlisted: float


class KnownNumbersV2(Form, frozen=True):
    field: str
    low: float
    high: float
    size: float
    change: float
    empty: float


class DomainV2(Form, frozen=True):
    ticks: tuple[float, ...]
    labels: tuple[KnownLabelsV2, ...]
    numbers: tuple[KnownNumbersV2, ...]


def fingerprints_from_version_1(whole: Hashes) -> FingerprintsV2:
    no_hashes, no_numbers = np.empty(0, np.uint64), np.empty(0, np.int64)
    return FingerprintsV2((), whole, no_hashes, no_numbers, no_hashes, no_numbers)
