"""Keeping play back from a learner, and knowing later which play it did see."""

import msgspec
import numpy as np
import pyarrow as pa

from playprint.recordings.episodes import Episodes
from playprint.recordings.recording import Recording
from playprint.recordings.schema import sorted_names
from playprint.recordings.stretches import Stretches
from playprint.recordings.units import split_play
from playprint.recordings.values import content_hashes, joined, number_hashes
from playprint.support.arrays import Hashes, Ints, group_numbers, rows_by_group

HELD_SHARE = 0.2
LEAST_PARTS = 5
OPENING = 256


def hold_out(episodes: Episodes, seed: int) -> Stretches:
    """Keep back a fifth of each player's play on each level.

    That is whole sessions, or else whole episodes. Where both are too few it is the second fifth of each
    episode, so that both how an episode begins and how the player played last are learned.
    """
    begin = (HELD_SHARE * episodes.steps).astype(np.int64)
    end = 2 * begin
    random_key = np.random.default_rng(seed).random(len(episodes))
    for _, own in rows_by_group(group_numbers(episodes.player, episodes.level)):
        split = split_play(episodes.session[own], own, groups=len(own), least_groups=LEAST_PARTS)
        if split.kind != "blocks":
            units = np.unique(episodes.session[own]) if split.kind == "sessions" else own
            is_held = _nearest_share(
                np.bincount(split.group, episodes.steps[own]), np.argsort(random_key[units])
            )
            begin[own] = 0
            end[own] = np.where(is_held[split.group], episodes.steps[own], 0)
    return Stretches(begin, end)


def _nearest_share(sizes: Ints, order: Ints) -> Ints:
    """Take each part in turn if that brings the total nearer to the share."""
    taken, lacking = np.zeros(len(sizes), dtype=bool), HELD_SHARE * sizes.sum()
    for part in order:
        if sizes[part] < 2 * lacking:
            taken[part], lacking = True, lacking - sizes[part]
    return taken


class TrainingManifest(msgspec.Struct, frozen=True):
    """The episodes that were learned from, known by their content so that renaming a file hides nothing."""

    fingerprints: Hashes
    held: Stretches

    @classmethod
    def of(cls, recording: Recording, held: Stretches) -> "TrainingManifest":
        is_used = held.steps < recording.episodes.steps
        return cls(fingerprints(recording)[is_used], Stretches(held.begin[is_used], held.end[is_used]))

    def __add__(self, other: "TrainingManifest") -> "TrainingManifest":
        held = Stretches(
            np.append(self.held.begin, other.held.begin), np.append(self.held.end, other.held.end)
        )
        return TrainingManifest(np.append(self.fingerprints, other.fingerprints), held)

    def held_out(self, recording: Recording) -> Stretches:
        """Return the part of each episode that was not learned from."""
        stretches = zip(self.held.begin.tolist(), self.held.end.tolist(), strict=True)
        known = dict(zip(self.fingerprints.tolist(), stretches, strict=True))
        found = [
            known.get(fingerprint, (0, recording.steps)) for fingerprint in fingerprints(recording).tolist()
        ]
        return Stretches(*np.minimum(np.array(found).T, recording.episodes.steps))


def fingerprints(recording: Recording, opening: int = OPENING) -> Hashes:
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
        np.add.at(totals, batch.episode[step < opening], hashes[step < opening])
    players = content_hashes(pa.array(episodes.players))[episodes.player]
    titles = np.where(episodes.steps < OPENING, content_hashes(pa.array(episodes.names)), np.uint64(0))
    return joined([totals, players, titles], len(episodes))
