"""The tick and the values that known play had, and notes on other play that does not keep to them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec
import numpy as np

from playprint.recordings.batch import Batch
from playprint.recordings.recording import LIKE_TICKS, Recording
from playprint.recordings.schema import Action
from playprint.recordings.splits import SAMPLE_CELLS, Cut, even_sample, gather
from playprint.recordings.values import spelt
from playprint.support.arrays import Flags, Floats, Hashes, Ints, numbered
from playprint.support.errors import counted, listing

MOST_LABELS = 1000
MOST_EXAMPLES = 6
MOST_SUMMARISED = 10_000  # steps, for a quantile
MOST_CHECKED = 100_000  # steps
MOST_NOTES = 4
LEAST_STEPS = 20
# The least share of the steps that is worth a note: of all the play, and of one player's.
UNKNOWN_LABELS = (0.05, 0.25)
ODD_NUMBERS = (0.25, 0.5)
OTHER_UNIT = 8  # the least ratio of sizes


class KnownLabels(msgspec.Struct, frozen=True):
    """The values of a label, or of a discrete action."""

    field: str
    values: Hashes
    examples: tuple[str, ...]  # the commonest
    unlisted: float  # the share of steps on which more play of the same kind would have another value

    @classmethod
    def fit(cls, sample: Batch, field: str) -> "KnownLabels":
        """Values that only one episode has tell how often the next will bring new ones."""
        values, code = numbered(sample.hashes(field))
        counts = np.bincount(code)
        listed = np.argsort(-counts, kind="stable")[:MOST_LABELS]
        piece = sample.episode if sample.episode[0] != sample.episode[-1] else np.arange(len(sample))
        some_row = np.empty(len(values), np.int64)
        some_row[code] = np.arange(len(sample))
        recurs = np.bincount(code, piece != piece[some_row][code]) > 0
        unlisted = 1 - counts[listed[recurs[listed]]].sum() / len(sample)
        return cls(
            field, values[listed], _spelt(sample, field, some_row[listed[:MOST_EXAMPLES]]), float(unlisted)
        )

    def note_on(self, sample: Batch, recording: Recording) -> str | None:
        hashes = sample.hashes(self.field)
        is_unknown = ~np.isin(hashes, self.values)
        overall, of_one = (share + 2 * self.unlisted for share in UNKNOWN_LABELS)
        if not (where := _where(is_unknown, sample, recording, overall, of_one)):
            return None
        _, first, counts = np.unique(hashes[is_unknown], return_index=True, return_counts=True)
        rows = np.flatnonzero(is_unknown)[first[np.argsort(-counts, kind="stable")[:MOST_EXAMPLES]]]
        unknown = _some(_spelt(sample, self.field, rows), len(counts))
        return (
            f"{where}, {self.field} has values that the known play never had: {unknown}. "
            f"That had {_some(self.examples, len(self.values))}."
        )


class KnownNumbers(msgspec.Struct, frozen=True):
    """The values of a number, or of an axis. Another unit would scale both `size` and `change`."""

    field: str
    low: float
    high: float
    size: float  # a large value's, from 0
    change: float  # a usual one's, from one step to the next, or 0 if there is none
    empty: float  # the share of steps

    @classmethod
    def fit(cls, sample: Batch, field: str) -> "KnownNumbers":
        numbers = sample.numbers(field)
        finite = numbers[np.isfinite(numbers)]
        if not len(finite):
            return cls(field, 0.0, 0.0, 0.0, 0.0, 1.0)
        rows = np.arange(1, len(numbers), 1 + len(numbers) // MOST_SUMMARISED)
        rows = rows[sample.depth[rows] > 0]
        with np.errstate(over="ignore", invalid="ignore"):
            size, change = _quantile(numbers[rows], 0.9), _quantile(numbers[rows] - numbers[rows - 1], 0.5)
        return cls(
            field, float(finite.min()), float(finite.max()), size, change, 1 - len(finite) / len(numbers)
        )

    def note_on(self, sample: Batch, recording: Recording) -> str | None:
        if self.low == self.high:
            return None  # nothing was learned from it
        numbers, here, width = sample.numbers(self.field), self.fit(sample, self.field), self.high - self.low
        known = f"In the known play it runs from {self.low:.4g} to {self.high:.4g}."
        is_empty = ~np.isfinite(numbers)
        if not self.empty and (where := _where(is_empty, sample, recording, *ODD_NUMBERS)):
            return f"{where}, {self.field} is empty. {known}"
        is_far = ~is_empty & ((numbers < self.low - 2 * width) | (numbers > self.high + 2 * width))
        if where := _where(is_far, sample, recording, *ODD_NUMBERS):
            farthest = numbers[is_far][np.abs(numbers[is_far] - self.low).argmax()]
            return f"{where}, {self.field} is far out of range, as far as {farthest:.4g}. {known}"
        if self.size and self.change and here.size and here.change:
            ratios = np.array([here.size / self.size, here.change / self.change])
            if (ratios >= OTHER_UNIT).all() or (ratios <= 1 / OTHER_UNIT).all():
                return (
                    f"In {recording.name}, {self.field} runs from {here.low:.4g} to {here.high:.4g}, "
                    f"as if in another unit. {known}"
                )
        return None


class Domain(msgspec.Struct, frozen=True):
    """It is empty where a file of version 1 did not store it."""

    ticks: tuple[float, ...]  # the distinct durations of a step, in seconds
    labels: tuple[KnownLabels, ...]
    numbers: tuple[KnownNumbers, ...]

    @classmethod
    def fit(cls, recording: Recording, sample: Batch, fields: Sequence[str]) -> "Domain":
        """Observations that stay the same throughout each level are left out: a new level would have others."""
        level = recording.episodes.level[sample.episode]
        some_row = np.zeros(level.max() + 1, np.int64)
        some_row[level] = np.arange(len(level))

        def describes_level(name: str) -> bool:
            hashes = sample.hashes(name)
            return bool((hashes == hashes[some_row][level]).all())

        def is_label(name: str) -> bool:
            field = recording.schema.fields[name]
            return field.is_label or (isinstance(field, Action) and field.is_discrete)

        fields = [name for name in fields if name.startswith("act_") or not describes_level(name)]
        return cls(
            tuple(sorted({float(f"{tick:.3g}") for tick in recording.ticks.values()})),
            tuple(KnownLabels.fit(sample, name) for name in fields if is_label(name)),
            tuple(KnownNumbers.fit(sample, name) for name in fields if not is_label(name)),
        )

    @classmethod
    def of(cls, recording: Recording, fields: Sequence[str]) -> "Domain":
        names = [name for name in fields if not recording.schema.fields[name].shape]
        return cls.fit(recording, _sampled(recording, names), names)

    def noted(self, recording: Recording) -> Recording:
        """Return other play, with a note on each way in which it was recorded otherwise than the known play."""
        notes = (*recording.notes, *self._on_ticks(recording), *self._on_values(recording))
        return replace(recording, notes=tuple(dict.fromkeys(notes)))

    def _on_ticks(self, recording: Recording) -> Iterator[str]:
        odd = {
            name: tick
            for name, tick in recording.ticks.items()
            if self.ticks and not any(1 / LIKE_TICKS <= tick / known <= LIKE_TICKS for known in self.ticks)
        }
        if odd:
            whose = "" if len(odd) == len(recording.ticks) else f" in {listing(odd, 3)}"
            here = listing(dict.fromkeys(f"{tick:.3g} s" for tick in odd.values()), 3)
            there = listing((f"{tick:g} s" for tick in self.ticks), 3)
            yield (
                f"In {recording.name}, a step{whose} lasts {here}, but {there} in the known play. "
                "Another tick rate passes for another style, so the result is unreliable. "
                f"Read it with --tick {self.ticks[-1]:g}."
            )

    def _on_values(self, recording: Recording) -> Iterator[str]:
        fields = recording.schema.fields
        checked: list[KnownLabels | KnownNumbers] = [
            *(one for one in self.labels if one.field in fields and not fields[one.field].shape),
            *(
                one
                for one in self.numbers
                if one.field in fields and not (fields[one.field].shape or fields[one.field].is_label)
            ),
        ]
        if not checked:
            return
        sample = _sampled(recording, [one.field for one in checked])
        notes = {one.field: note for one in checked if (note := one.note_on(sample, recording))}
        names = sorted(notes, key=lambda name: not isinstance(fields[name], Action))
        for name in names[:MOST_NOTES]:
            yield f"{notes[name]} If the two were recorded differently, the result is unreliable."
        if rest := names[MOST_NOTES:]:
            yield f"The values of {counted(len(rest), 'more column')} are unlike the known play's: {listing(rest)}."


def _sampled(recording: Recording, names: Sequence[str]) -> Batch:
    everything = Cut(np.zeros(1, np.int64), np.ones(1, np.int64))
    chosen = even_sample(recording.episodes, min(MOST_CHECKED, SAMPLE_CELLS // len(names)), everything, 0)
    return gather(recording.batches(names, title="Checking values"), chosen)


def _where(is_odd: Flags, sample: Batch, recording: Recording, overall: float, of_one: float) -> str:
    """Return the start of a sentence, if the odd steps make up those shares of all the play or of one player's."""
    if not is_odd.any():
        return ""
    if is_odd.mean() >= overall:
        return f"On {is_odd.mean():.0%} of the steps in {recording.name}"
    player = recording.episodes.player[sample.episode]
    odd, steps = np.bincount(player, is_odd), np.bincount(player)
    if len(some := np.flatnonzero(odd >= np.maximum(of_one * steps, LEAST_STEPS))):
        names = listing((recording.players[one] for one in some), 3)
        return f"On {odd[some].sum() / steps[some].sum():.0%} of the steps of {names} in {recording.name}"
    return ""


def _quantile(numbers: Floats, share: float) -> float:
    """Of the sizes of those that are finite and not 0. It is 0 if they are too few to tell."""
    sizes = np.sort(np.abs(numbers[np.isfinite(numbers) & (numbers != 0)]))
    return float(sizes[int(share * len(sizes))]) if len(sizes) >= LEAST_STEPS else 0.0


def _spelt(sample: Batch, name: str, rows: Ints) -> tuple[str, ...]:
    if sample.fields[name].is_label:
        values = sample.table[name].take(rows).to_pylist()
    else:
        values = [None if np.isnan(number) else number for number in sample.numbers(name)[rows]]
    return tuple(spelt(value)[:40] or "(empty)" for value in values)


def _some(examples: Sequence[str], count: int) -> str:
    return listing(examples) + (" and others" if count > len(examples) else "")
