"""Knowing an episode again by its content, whatever it is called, and even if it has grown or been cut since."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from playprint.recordings.batch import Batch
from playprint.recordings.recording import Recording
from playprint.recordings.schema import sorted_names
from playprint.recordings.values import content_hashes, joined, number_hashes
from playprint.support import workers
from playprint.support.arrays import Flags, Hashes, Ints, changes, rows_by_group

SHORT = 16  # episodes of fewer steps may well agree by chance
MARKS_PER_DOUBLING = 16
OPENING_OF_VERSION_1 = 256


class Found(NamedTuple):
    """For each episode of a recording."""

    twin: Ints  # the known episode that it is, or -1
    steps: Ints  # how many of its first steps are that one's


class Fingerprints(msgspec.Struct, frozen=True):
    """Of some known episodes. Version 1 has only `whole`, as `fingerprints_of_version_1` computes it.

    Attributes:
        fields: What is hashed, besides the player.
        whole, player, steps: Each episode's hash, its player's, and its length.
        openings: The hashes of an episode's first 16, 32, 48... steps, if no other episode opens so.
        opened: The episode of each opening.
    """

    fields: tuple[str, ...]
    whole: Hashes
    player: Hashes
    steps: Ints
    openings: Hashes
    opened: Ints

    @classmethod
    def of(cls, recording: Recording, fields: Sequence[str]) -> "Fingerprints":
        """Frames are left out of `fields`, since they are slow to read and video does not keep them exactly."""
        episodes, known = recording.episodes, recording.schema.fields
        names = sorted_names(known[name] for name in fields if not known[name].shape)

        def of_shard(shard: Recording) -> list[tuple[Ints, Ints, Hashes]]:
            kept = []
            for episode, length, hashes in _openings(shard, names):
                rows = (length == episodes.steps[episode]) | (length % _stride(length) == 0)
                kept.append((episode[rows], length[rows], hashes[rows]))
            return kept

        parts = chain.from_iterable(workers.each("Fingerprinting", of_shard, recording.shards()))
        episode, length, hashes = map(np.concatenate, zip(*parts, strict=True))
        is_last, is_marked = length == episodes.steps[episode], length % _stride(length) == 0
        whole = hashes[is_last][np.argsort(episode[is_last])]
        openings, first, counts = np.unique(hashes[is_marked], return_index=True, return_counts=True)
        opened = episode[is_marked][first[counts == 1]]
        return cls(names, whole, _players(recording), episodes.steps, openings[counts == 1], opened)

    @classmethod
    def of_version_1(cls, whole: Hashes) -> "Fingerprints":
        no_hashes, no_numbers = np.empty(0, np.uint64), np.empty(0, np.int64)
        return cls((), whole, no_hashes, no_numbers, no_hashes, no_numbers)

    def __add__(self, other: "Fingerprints") -> "Fingerprints":
        return Fingerprints(
            self.fields,
            np.append(self.whole, other.whole),
            np.append(self.player, other.player),
            np.append(self.steps, other.steps),
            np.append(self.openings, other.openings),
            np.append(self.opened, other.opened + len(self.whole)),
        )

    def only(self, is_kept: Flags) -> "Fingerprints":
        stays = is_kept[self.opened]
        return Fingerprints(
            self.fields,
            self.whole[is_kept],
            self.player[is_kept],
            self.steps[is_kept],
            self.openings[stays],
            (np.cumsum(is_kept) - 1)[self.opened[stays]],
        )

    def find(self, recording: Recording, preference: Ints | None = None) -> Found:
        """Find each episode that is a known one, or one cut short, or one that has gone on since.

        Args:
            preference: Of known episodes with the same content, the one for which this is least is found.
        """
        steps = recording.episodes.steps
        order = np.arange(len(self.whole)) if preference is None else np.argsort(preference, kind="stable")
        listed, first = np.unique(np.append(self.whole[order], self.openings), return_index=True)
        owner = np.append(order, self.opened)[first]
        known_lengths = np.unique(self.steps[self.steps >= SHORT])
        whole = np.zeros(len(steps), np.uint64)
        twin, matched = np.full(len(steps), -1), np.zeros_like(steps)
        for episode, length, hashes in _openings(recording, self.fields):
            is_last = length == steps[episode]
            whole[episode[is_last]] = hashes[is_last]
            rows = np.flatnonzero(np.isin(length, known_lengths) | (length % _stride(length) == 0))
            place = np.zeros_like(length)
            place[rows] = np.searchsorted(listed, hashes[rows]) % len(listed)
            rows = rows[listed[place[rows]] == hashes[rows]]
            np.maximum.at(matched, episode[rows], length[rows])
            rows = rows[length[rows] == matched[episode[rows]]]
            twin[episode[rows]] = owner[place[rows]]

        # One that could have matched the next mark, and did not, only opens like the known episode.
        known_steps, stride = self.steps[twin], _stride(matched)
        next_mark = np.minimum((matched // stride + 1) * stride, known_steps)
        twin[(matched < known_steps) & (next_mark <= steps)] = -1
        short = np.flatnonzero(steps < SHORT)
        twin[short] = self._short_twins(whole[short], _players(recording)[short], steps[short])
        return Found(twin, np.where(twin >= 0, np.minimum(self.steps[twin], steps), 0))

    def _short_twins(self, whole: Hashes, player: Hashes, steps: Ints) -> Ints:
        """Pair short episodes one to one with known ones, if all of those are there, or more than chance would give.

        For each player and length, the chance is the share of the known ones that agree with another.
        """
        twin = np.full(len(whole), -1)
        known = np.flatnonzero(self.steps < SHORT)
        kinds = self.player[known].view(np.int64) + self.steps[known]
        known_of = {kind: known[rows] for kind, rows in rows_by_group(kinds)}
        for kind, rows in rows_by_group(player.view(np.int64) + steps):
            if (own := known_of.get(kind)) is None:
                continue
            pairs = _places(_numbered_copies(whole[rows]), _numbered_copies(self.whole[own]))
            counts = np.unique(self.whole[own], return_counts=True)[1]
            chance = counts[counts > 1].sum() / len(own)
            margin = 3 * np.sqrt(chance * (1 - chance) * (1 / len(own) + 1 / len(rows)))
            if (pairs >= 0).sum() == len(own) or np.isin(
                whole[rows], self.whole[own]
            ).mean() > chance + margin:
                twin[rows] = np.where(pairs >= 0, own[pairs], -1)
        return twin


def step_hashes(batch: Batch, fields: Sequence[str], step: Ints) -> Hashes:
    """Hash each step with its number. Single precision is all that survives every format."""

    def of_field(name: str) -> Hashes:
        if batch.fields[name].is_label:
            return batch.hashes(name)
        with np.errstate(over="ignore"):
            return number_hashes(batch.numbers(name).astype(np.float32).astype(float))

    return joined([step.astype(np.uint64), *map(of_field, fields)], len(batch))


def fingerprints_of_version_1(recording: Recording, opening: int = OPENING_OF_VERSION_1) -> Hashes:
    """Hash the player and the opening actions, and the name of a short episode."""
    episodes, names = recording.episodes, sorted_names(recording.schema.actions)
    totals = np.zeros(len(episodes), dtype=np.uint64)
    for batch in recording.batches(names):
        step = batch.index - episodes.starts[batch.episode]
        np.add.at(totals, batch.episode[step < opening], step_hashes(batch, names, step)[step < opening])
    is_short = episodes.steps < OPENING_OF_VERSION_1
    titles = np.where(is_short, content_hashes(pa.array(episodes.names)), np.uint64(0))
    return joined([totals, _players(recording), titles], len(episodes))


def _openings(recording: Recording, fields: Sequence[str]) -> Iterator[tuple[Ints, Ints, Hashes]]:
    """Yield each step's episode, how many steps of it there are so far, and the hash of all those and the player."""
    totals = joined([_players(recording)], len(recording.episodes))
    for batch in recording.batches(fields):
        step = batch.index - recording.episodes.starts[batch.episode]
        order = np.argsort(batch.index, kind="stable")
        episode, hashes = batch.episode[order], step_hashes(batch, fields, step)[order]
        sums, opens = np.cumsum(hashes), changes(episode)
        sums += totals[episode] - (sums - hashes)[opens][np.cumsum(opens) - 1]
        closes = np.roll(opens, -1)
        totals[episode[closes]] = sums[closes]
        yield episode, step[order] + 1, sums


def _stride(length: Ints) -> Ints:
    """How far apart the openings that are kept lie, around this length."""
    power_of_two = 1 << (np.frexp(np.maximum(length, 1))[1].astype(np.int64) - 1)
    return np.asarray(np.maximum(power_of_two // MARKS_PER_DOUBLING, SHORT))


def _players(recording: Recording) -> Hashes:
    return content_hashes(pa.array(recording.players))[recording.episodes.player]


def _numbered_copies(hashes: Hashes) -> Hashes:
    """Make the second of equal hashes differ from the first, and so on."""
    order = np.argsort(hashes, kind="stable")
    copy = np.empty(len(hashes), np.uint64)
    copy[order] = np.arange(len(hashes)) - np.searchsorted(hashes[order], hashes[order])
    return joined([hashes, copy], len(hashes))


def _places(hashes: Hashes, listed: Hashes) -> Ints:
    """Return where each is first listed, or -1."""
    return np.asarray(pc.index_in(hashes, pa.array(listed)).fill_null(-1))
