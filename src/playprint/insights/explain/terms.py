"""The words that a habit is told in: conditions on what was seen, and outcomes of what was done."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from playprint.features.coding import NormalScores, Vocabulary
from playprint.features.frame_features import COMPONENTS, Projection
from playprint.recordings.batch import Batch
from playprint.recordings.schema import Action
from playprint.recordings.values import is_at_rest, spelt
from playprint.support.arrays import Array, Flags, Floats, Hashes, Ints

BINS = 33  # the last is for an empty cell, or a value that is too rare to name
MOST_OUTCOMES, MOST_NAMED_VALUES = 64, 18
FEW_NUMBERS = 12
SCENES = (8, 32)


@dataclass(frozen=True)
class Feature:
    """Each condition is some words, and the bins in which it holds."""

    texts: list[str]
    bins: Flags  # (conditions, BINS)


@dataclass(frozen=True)
class Outcome:
    action: str
    measure: str
    value: str | None
    is_share: bool

    def text(self, own: float, others: float, other_name: str) -> str:
        name = plain_name(self.action)
        figures = [_percent(number) if self.is_share else f"{number:,.3g}" for number in (own, others)]
        if self.measure == "change":
            told = f"changes on {figures[0]} of steps" if self.is_share else f"moves by {figures[0]} a step"
        else:
            told = (
                f"is {self.value or 'empty'} on {figures[0]} of steps"
                if self.is_share
                else f"averages {figures[0]}"
            )
        return f"{name} {told}, against {figures[1]} for {other_name}"


@dataclass(frozen=True)
class Sample:
    """Batches of different recordings, end to end."""

    batches: Sequence[Batch]

    def __len__(self) -> int:
        return sum(map(len, self.batches))

    @cached_property
    def has_past(self) -> Flags:
        return np.concatenate([batch.depth > 0 for batch in self.batches])

    def is_label(self, name: str) -> bool:
        return any(batch.fields[name].is_label for batch in self.batches)

    def numbers(self, name: str) -> Floats:
        return np.concatenate([batch.numbers(name) for batch in self.batches])

    def labels(self, name: str, most: int) -> tuple[list[str], Ints]:
        """Return the commonest values as text, and each step's place among them. Any other has the last bin."""
        hashes: Hashes = np.concatenate([batch.hashes(name) for batch in self.batches])
        vocabulary = Vocabulary.fit(hashes, most)
        codes = vocabulary.encode(hashes)
        texts = [self._spelt(name, int(np.argmax(codes == code))) for code in range(len(vocabulary.values))]
        return texts, np.where(codes < len(texts), codes, BINS - 1)

    def _spelt(self, name: str, row: int) -> str:
        for batch in self.batches:
            if row < len(batch):
                break
            row -= len(batch)
        if batch.fields[name].is_label:
            return spelt(batch.table[name][row].as_py())
        number = batch.numbers(name)[row]
        return "" if np.isnan(number) else spelt(number if number.is_integer() else float(f"{number:.6g}"))


def plain_name(column: str) -> str:
    name = column.removeprefix("obs_").removeprefix("act_")
    return column if name.isdigit() else name


def sights(sample: Sample, observed: Sequence[str]) -> Iterator[tuple[Feature, Ints]]:
    for name in observed:
        if sample.is_label(name):
            texts, codes = sample.labels(name, BINS - 1)
            found = _one_of(f"{plain_name(name)} is", texts), codes
        else:
            found = _amount(plain_name(name), sample.numbers(name))
        if np.ptp(found[1]):
            yield found


def last_actions(sample: Sample, actions: Sequence[Action]) -> Iterator[tuple[Feature, Ints]]:
    for action in actions:
        name = f"the last {plain_name(action.name)}"
        if action.is_discrete or sample.is_label(action.name):
            texts, codes = sample.labels(action.name, BINS - 1)
            yield _one_of(f"{name} was", texts), np.where(sample.has_past, np.roll(codes, 1), BINS - 1)
        else:
            feature, codes = _amount(name, np.roll(sample.numbers(action.name), 1), "was")
            yield feature, np.where(sample.has_past, codes, BINS - 1)


def scenes(pictures: Array, seed: int) -> Iterator[tuple[Feature, Ints]]:
    from sklearn.cluster import KMeans

    glances = Projection.fit(pictures, COMPONENTS).encode(pictures).astype(np.float32)
    distinct, first = len(np.unique(glances[:: 1 + len(glances) // 2000], axis=0)), 1
    for count in (min(count, distinct) for count in SCENES):
        feature = Feature(
            [f"the screen shows scene {first + n}" for n in range(count)], np.eye(count, BINS, dtype=bool)
        )
        yield feature, KMeans(count, n_init=1, max_iter=20, random_state=seed % 2**32).fit_predict(glances)
        first += count


def outcomes(sample: Sample, actions: Sequence[Action]) -> tuple[list[Outcome], Floats, Floats]:
    """Return the outcomes, their values, and those on a scale that outliers cannot sway."""
    found: list[tuple[int, Outcome, Array]] = []
    for action in actions:
        name, own = action.name, list[tuple[Outcome, Array]]()
        if action.is_discrete or sample.is_label(name):
            texts, codes = sample.labels(name, MOST_NAMED_VALUES)
            # Of two values one says it all, and the press is the one to tell of.
            named = [int(not is_at_rest(texts[1]))] if len(texts) == 2 else range(len(texts))
            own += [(Outcome(name, "share", texts[code], True), codes == code) for code in named]
            own.insert(
                1, (Outcome(name, "change", None, True), (codes != np.roll(codes, 1)) & sample.has_past)
            )
        else:
            numbers = np.nan_to_num(sample.numbers(name))
            own.append((Outcome(name, "mean", None, False), numbers))
            own.append(
                (
                    Outcome(name, "change", None, False),
                    np.abs(numbers - np.roll(numbers, 1)) * sample.has_past,
                )
            )
        found += [
            (rank, outcome, values)
            for rank, (outcome, values) in enumerate(own)
            if values.min() < values.max()
        ]
    found = sorted(found, key=lambda one: one[0])[:MOST_OUTCOMES]
    scores = [
        values if one.is_share else NormalScores.fit(values).encode(values) / 3 for _, one, values in found
    ]
    as_columns = (
        np.array(rows, np.float32).reshape(-1, len(sample)).T.copy()
        for rows in ([one[2] for one in found], scores)
    )
    return [outcome for _, outcome, _ in found], next(as_columns), next(as_columns)


def _one_of(subject: str, values: list[str]) -> Feature:
    each, named = np.eye(len(values), BINS, dtype=bool), [value or "empty" for value in values]
    texts = [f"{subject} {value}" for value in named]
    if len(values) <= 2:
        return Feature(texts, each)
    return Feature(texts + [f"{subject} not {value}" for value in named], np.vstack([each, ~each]))


def _amount(name: str, numbers: Floats, verb: str = "is") -> tuple[Feature, Ints]:
    known = numbers[np.isfinite(numbers)]
    edges = np.unique(known)
    conditions: list[tuple[str, Flags]] = []
    bins = np.arange(BINS)
    if len(edges) <= FEW_NUMBERS:
        conditions += [(f"{value:.6g}", bins == place) for place, value in enumerate(edges)]
    if len(edges) >= BINS - 1:
        # Round limits read better, so the bins are cut at them.
        low, high = np.quantile(known, [0.02, 0.98]) / 100
        digits = 0 if (edges == edges.round()).all() else -math.floor(math.log10(high - low or 1e-6))
        edges = np.unique(
            np.append(np.quantile(known, np.linspace(0, 1, BINS - 1)[1:-1]).round(digits), edges[-1])
        )
    if len(edges) > 2:
        for place, edge in enumerate(edges[:-1]):
            limit = f"{edge + 0:.7g}"
            conditions += [
                (f"at most {limit}", bins <= place),
                (f"over {limit}", (bins > place) & (bins < BINS - 1)),
            ]
    if len(known) < len(numbers) and verb == "is":
        conditions += [("empty", bins == BINS - 1), ("not empty", bins < BINS - 1)]
    feature = Feature(
        [f"{name} {verb} {text}" for text, _ in conditions],
        np.array([own for _, own in conditions], bool).reshape(-1, BINS),
    )
    return feature, np.where(np.isfinite(numbers), np.searchsorted(edges, numbers), BINS - 1)


def _percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.095 else f"{share:.0%}"
