"""Keeping play back from a learner, and knowing later which play it did see."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec
import numpy as np
import pyarrow as pa

from playprint.recordings.episodes import Episodes
from playprint.recordings.recording import Part, Recording
from playprint.recordings.schema import sorted_names
from playprint.recordings.splits import Cut
from playprint.recordings.values import content_hashes, joined, number_hashes
from playprint.support.arrays import Hashes, Ints, group_numbers, offsets, spans

HELD_SHARE = 0.2
LEAST_PARTS = 5
OPENING = 256


def hold_out(episodes: Episodes, seed: int) -> Ints:
    """Return how many of each episode's first steps may be learned from.

    A fifth of each player's play on each level is kept back: whole sessions, or else whole episodes, or,
    where both are too few, the end of each episode.
    """
    learned = episodes.steps - (HELD_SHARE * episodes.steps).astype(np.int64)
    luck = np.random.default_rng(seed).random(len(episodes))
    group = group_numbers(episodes.player, episodes.level)
    for own in np.split(np.argsort(group, kind="stable"), offsets(np.bincount(group))[1:-1]):
        for unit in episodes.session[own], own:
            units, part = np.unique(unit, return_inverse=True)
            if len(units) >= LEAST_PARTS:
                is_held = _nearest_share(np.bincount(part, episodes.steps[own]), np.argsort(luck[units]))
                learned[own] = np.where(is_held[part], 0, episodes.steps[own])
                break
    return learned


def _nearest_share(sizes: Ints, order: Ints) -> Ints:
    """Take each part in turn if that brings the total nearer to the share."""
    taken, lacking = np.zeros(len(sizes), dtype=bool), HELD_SHARE * sizes.sum()
    for part in order:
        if sizes[part] < 2 * lacking:
            taken[part], lacking = True, lacking - sizes[part]
    return taken


def openings(episodes: Episodes, steps: Ints) -> Cut:
    """Give owner 1 the first `steps` of each episode, and owner 0 the rest."""
    firsts = episodes.starts[:-1]
    return Cut(np.column_stack([firsts, firsts + steps]).ravel(), np.tile([1, 0], len(episodes)))


def without_openings(recording: Recording, steps: Ints) -> Recording:
    """Leave out the first `steps` of each episode, and the episodes and players that then have nothing."""
    old, left = recording.episodes, recording.episodes.steps - steps
    kept = np.flatnonzero(left).tolist()
    episodes, _ = Episodes.sort(
        [old.players[player] for player in old.player[kept]],
        [old.names[episode] for episode in kept],
        None if old.session_names is None else [old.session_names[episode] for episode in kept],
        [old.levels[level] for level in old.level[kept]] if old.levels else None,
        left[kept],
    )
    return replace(
        recording, episodes=episodes, parts=[_trimmed(part, old, steps) for part in recording.parts]
    )


def _trimmed(part: Part, episodes: Episodes, steps: Ints) -> Part:
    ends = part.first_steps + part.lengths
    first = episodes.at(part.first_steps)
    counts = episodes.at(ends - 1) - first + 1
    episode, stretch = spans(first, counts), np.repeat(np.arange(len(counts)), counts)
    begins = np.maximum(episodes.starts[episode] + steps[episode], part.first_steps[stretch])
    lengths = np.minimum(episodes.starts[episode + 1], ends[stretch]) - begins
    episode, stretch, begins, lengths = (
        values[lengths > 0] for values in (episode, stretch, begins, lengths)
    )
    rows = offsets(part.lengths)[stretch] + begins - part.first_steps[stretch]
    edges = np.column_stack([rows, rows + lengths]).ravel()

    def stream(columns: Sequence[str]) -> Iterator[pa.Table]:
        done = 0
        for table in part.stream(columns):
            is_kept = np.searchsorted(edges, np.arange(done, done + len(table)), side="right") % 2 == 1
            done += len(table)
            yield table.filter(is_kept)

    return Part(stream, begins - np.cumsum(steps)[episode], lengths)


class Studied(msgspec.Struct, frozen=True):
    """The episodes that were learned from, known by their content so that renaming a file hides nothing."""

    fingerprints: Hashes
    steps: Ints

    @classmethod
    def of(cls, recording: Recording, steps: Ints) -> "Studied":
        return cls(_fingerprints(recording)[steps > 0], steps[steps > 0])

    def __add__(self, other: "Studied") -> "Studied":
        return Studied(np.append(self.fingerprints, other.fingerprints), np.append(self.steps, other.steps))

    def steps_in(self, recording: Recording) -> Ints:
        """Return how many of each episode's first steps were learned from."""
        known = dict(sorted(zip(self.fingerprints.tolist(), self.steps.tolist(), strict=True)))
        found = [known.get(fingerprint, 0) for fingerprint in _fingerprints(recording).tolist()]
        return np.minimum(found, recording.episodes.steps)


def _fingerprints(recording: Recording) -> Hashes:
    """Hash the player and the opening actions. Short episodes often agree in those, so their names count too."""
    episodes, names = recording.episodes, sorted_names(recording.schema.actions)
    totals = np.zeros(len(episodes), dtype=np.uint64)
    for batch in recording.batches(names):
        step = batch.index - episodes.starts[batch.episode]
        actions = (
            batch.hashes(name)
            if batch.fields[name].is_label
            else number_hashes(batch.numbers(name).astype(np.float32).astype(float))
            for name in names
        )
        hashes = joined([step.astype(np.uint64), *actions], len(batch))
        np.add.at(totals, batch.episode[step < OPENING], hashes[step < OPENING])
    players = content_hashes(pa.array(episodes.players))[episodes.player]
    titles = content_hashes(pa.array(episodes.names)) * (episodes.steps < OPENING)
    return joined([totals, players, titles], len(episodes))
