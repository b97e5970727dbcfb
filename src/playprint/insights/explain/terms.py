"""The terms of a habit: conditions on binned features, and outcomes that measure an action."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from playprint.features.coding import NormalScores, Vocabulary
from playprint.features.frame_features import COMPONENTS, Projection
from playprint.recordings.batch import Batch
from playprint.recordings.implied import OTHERS_LAST
from playprint.recordings.schema import Action
from playprint.recordings.values import is_at_rest, spelt
from playprint.support.arrays import Array, Flags, Floats, Hashes, Ints

BINS = 33
OTHER_BIN = BINS - 1  # for a missing value, or one that is too rare to name
MOST_OUTCOMES, MOST_NAMED_VALUES = 64, 18
FEW_NUMBERS = 12  # a column with no more distinct values also gets a condition for each
SCENE_COUNTS = (8, 32)  # a coarse clustering of the frames, and a fine one


@dataclass(frozen=True)
class Feature:
    """The conditions on one binned column. Each has its text, and the bins in which it holds."""

    texts: list[str]
    bins: Flags  # (conditions, BINS)


@dataclass(frozen=True)
class Outcome:
    """A number on each step, whose mean two sides may differ in. `measure` and `value` are as in `Habit`."""

    action: str
    measure: str
    value: str | None
    is_share: bool

    def text(self, own: float, others: float, other_name: str) -> str:
        name = plain_name(self.action)
        figure, other_figure = (_percent(one) if self.is_share else f"{one:,.3g}" for one in (own, others))
        if self.measure == "share":
            told = f"is {self.value or 'empty'} on {figure} of steps"
        elif self.measure == "mean":
            told = f"averages {figure}"
        elif self.is_share:
            told = f"changes on {figure} of steps"
        else:
            told = f"moves by {figure} a step"
        return f"{name} {told}, against {other_figure} for {other_name}"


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
        """Return the commonest values as text, and each step's place among them. Any other gets `OTHER_BIN`."""
        hashes: Hashes = np.concatenate([batch.hashes(name) for batch in self.batches])
        vocabulary = Vocabulary.fit(hashes, most)
        codes = vocabulary.encode(hashes)
        texts = [self._spelt(name, int(np.argmax(codes == code))) for code in range(len(vocabulary.values))]
        return texts, np.where(codes < len(texts), codes, OTHER_BIN)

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
    if column.startswith(OTHERS_LAST):
        return f"the other player's last {plain_name(column.removeprefix(OTHERS_LAST))}"
    name = column.removeprefix("obs_").removeprefix("act_")
    return column if name.isdigit() else name


def observation_features(sample: Sample, observed: Sequence[str]) -> Iterator[tuple[Feature, Ints]]:
    """Yield the feature of each column that varies, with each step's bin."""
    for name in observed:
        if sample.is_label(name):
            texts, codes = sample.labels(name, BINS - 1)
            feature = _categorical_feature(f"{plain_name(name)} is", texts)
        else:
            feature, codes = _numeric_feature(plain_name(name), sample.numbers(name))
        if np.ptp(codes):
            yield feature, codes


def last_action_features(sample: Sample, actions: Sequence[Action]) -> Iterator[tuple[Feature, Ints]]:
    """Yield the feature of each action on the step before, with each step's bin."""
    for action in actions:
        name = f"the last {plain_name(action.name)}"
        if action.is_discrete or sample.is_label(action.name):
            texts, codes = sample.labels(action.name, BINS - 1)
            yield (
                _categorical_feature(f"{name} was", texts),
                np.where(sample.has_past, np.roll(codes, 1), OTHER_BIN),
            )
        else:
            feature, codes = _numeric_feature(name, np.roll(sample.numbers(action.name), 1), "was")
            yield feature, np.where(sample.has_past, codes, OTHER_BIN)


def scene_features(pictures: Array, seed: int) -> Iterator[tuple[Feature, Ints]]:
    """Yield features whose bins are *scenes*: k-means clusters of the thumbnails' principal components.

    Args:
        pictures: A thumbnail for each step.
    """
    from sklearn.cluster import KMeans

    components = Projection.fit(pictures, COMPONENTS).encode(pictures).astype(np.float32)
    distinct = len(np.unique(components[:: 1 + len(components) // 2000], axis=0))
    first = 1
    for count in (min(count, distinct) for count in SCENE_COUNTS):
        feature = Feature(
            [f"the screen shows scene {first + n}" for n in range(count)], np.eye(count, BINS, dtype=bool)
        )
        k_means = KMeans(count, n_init=1, max_iter=20, random_state=seed % 2**32)
        yield feature, k_means.fit_predict(components)
        first += count


def outcomes(sample: Sample, actions: Sequence[Action]) -> tuple[list[Outcome], Floats, Floats]:
    """Return the outcomes that vary, with their values and their robust scores, both of shape (steps, outcomes).

    A share's score is its value, 0 or 1. An amount's is its normal score, which outliers cannot sway, over 3, which
    gives it about the spread of a share.
    """
    ranked = [
        (rank, outcome, values)
        for action in actions
        for rank, (outcome, values) in enumerate(_action_outcomes(sample, action))
        if values.min() < values.max()
    ]
    # Where there are too many, every action keeps its first ones.
    ranked = sorted(ranked, key=lambda one: one[0])[:MOST_OUTCOMES]
    columns = np.empty((len(sample), len(ranked)), np.float32)
    scores = np.empty_like(columns)
    for column, (_, outcome, values) in enumerate(ranked):
        columns[:, column] = values
        scores[:, column] = values if outcome.is_share else NormalScores.fit(values).encode(values) / 3
    return [outcome for _, outcome, _ in ranked], columns, scores


def _action_outcomes(sample: Sample, action: Action) -> list[tuple[Outcome, Array]]:
    """Return one action's outcomes, the most useful first, each with its values, shape (steps,)."""
    name = action.name
    if not (action.is_discrete or sample.is_label(name)):
        numbers = np.nan_to_num(sample.numbers(name))
        moves = np.abs(numbers - np.roll(numbers, 1)) * sample.has_past
        return [
            (Outcome(name, "mean", None, is_share=False), numbers),
            (Outcome(name, "change", None, is_share=False), moves),
        ]
    texts, codes = sample.labels(name, MOST_NAMED_VALUES)
    named = list(range(len(texts)))
    if len(texts) == 2:
        # One share implies the other, and the press is the one to tell of.
        named = [0] if is_at_rest(texts[1]) else [1]
    shares = [(Outcome(name, "share", texts[code], is_share=True), codes == code) for code in named]
    change = Outcome(name, "change", None, is_share=True), (codes != np.roll(codes, 1)) & sample.has_past
    return [*shares[:1], change, *shares[1:]]


def _categorical_feature(subject: str, values: list[str]) -> Feature:
    """Return a condition for each value and, if there are more than two, for its negation."""
    each, named = np.eye(len(values), BINS, dtype=bool), [value or "empty" for value in values]
    texts = [f"{subject} {value}" for value in named]
    if len(values) <= 2:
        return Feature(texts, each)
    return Feature(texts + [f"{subject} not {value}" for value in named], np.vstack([each, ~each]))


def _numeric_feature(name: str, numbers: Floats, verb: str = "is") -> tuple[Feature, Ints]:
    """Bin the numbers at their values or, if those are many, at their quantiles. Each edge is a threshold."""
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
            limit = f"{edge + 0:.7g}"  # adding 0 turns -0 into 0
            conditions += [
                (f"at most {limit}", bins <= place),
                (f"over {limit}", (bins > place) & (bins < OTHER_BIN)),
            ]
    if len(known) < len(numbers) and verb == "is":
        conditions += [("empty", bins == OTHER_BIN), ("not empty", bins < OTHER_BIN)]
    feature = Feature(
        [f"{name} {verb} {text}" for text, _ in conditions],
        np.array([own for _, own in conditions], bool).reshape(-1, BINS),
    )
    return feature, np.where(np.isfinite(numbers), np.searchsorted(edges, numbers), OTHER_BIN)


def _percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.095 else f"{share:.0%}"
