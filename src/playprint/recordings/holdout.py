"""Keeping play back from a learner, and knowing later which play it did see."""

from collections.abc import Sequence

import msgspec
import numpy as np

from playprint.recordings.episodes import Episodes
from playprint.recordings.fingerprints import Fingerprints, fingerprints_of_version_1
from playprint.recordings.recording import Recording
from playprint.recordings.stretches import Stretches
from playprint.recordings.units import split_play
from playprint.support.arrays import Flags, Ints, group_numbers, rows_by_group

HELD_SHARE = 0.2
LEAST_PARTS = 5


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
    """The episodes that were learned from. Each `version` is that of the clones' feature "fingerprints"."""

    episodes: Fingerprints
    held: Stretches

    @classmethod
    def of(
        cls, recording: Recording, held: Stretches, fields: Sequence[str], version: int
    ) -> "TrainingManifest":
        if version > 1:
            return cls(Fingerprints.of(recording, fields), held)
        is_used = held.steps < recording.episodes.steps
        episodes = Fingerprints.of_version_1(fingerprints_of_version_1(recording)[is_used])
        return cls(episodes, Stretches(held.begin[is_used], held.end[is_used]))

    def followed_by(self, other: "TrainingManifest", version: int) -> "TrainingManifest":
        """Play that is learned again is held out as it was the last time."""
        episodes, begin, end = self.episodes, self.held.begin, self.held.end
        if version > 1:
            is_kept = ~np.isin(episodes.whole, other.episodes.whole)
            episodes, begin, end = episodes.only(is_kept), begin[is_kept], end[is_kept]
        held = Stretches(np.append(begin, other.held.begin), np.append(end, other.held.end))
        return TrainingManifest(episodes + other.episodes, held)

    def held_out(self, recording: Recording, version: int) -> tuple[Stretches, Flags]:
        """Return the part of each episode that was not learned from, and whether training held that part out.

        Of an episode that has grown, it is the new steps, unless more were held out.
        """
        steps = recording.episodes.steps
        if version == 1:
            place = {whole: place for place, whole in enumerate(self.episodes.whole.tolist())}
            twin = np.array([place.get(whole, -1) for whole in fingerprints_of_version_1(recording).tolist()])
            known = np.where(twin >= 0, steps, 0)
        else:
            twin, known = self.episodes.find(recording, preference=self.held.steps)
        begin, end = (
            np.minimum(np.append(edge, 0)[twin], known) for edge in (self.held.begin, self.held.end)
        )
        is_held = (twin >= 0) & (end - begin >= steps - known)
        goes_on = (end == known) & (begin < end)
        fair = Stretches(np.where(is_held | goes_on, begin, known), np.where(is_held & ~goes_on, end, steps))
        return fair, is_held | goes_on
