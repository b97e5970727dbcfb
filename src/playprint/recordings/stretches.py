"""One stretch of each episode, and the recording that has nothing else."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec
import numpy as np
import pyarrow as pa

from playprint.recordings.episodes import Episodes
from playprint.recordings.recording import Part, Recording
from playprint.recordings.splits import Cut
from playprint.support.arrays import Flags, Ints, offsets, spans


class Stretches(msgspec.Struct, frozen=True):
    """Steps counted from each episode's start, with the end excluded. A stretch may be empty."""

    begin: Ints
    end: Ints

    @classmethod
    def whole(cls, episodes: Episodes, is_chosen: Flags) -> "Stretches":
        return cls(np.zeros_like(episodes.steps), np.where(is_chosen, episodes.steps, 0))

    @property
    def steps(self) -> Ints:
        return self.end - self.begin

    def cut(self, episodes: Episodes, inside: int = 1) -> Cut:
        """Give the stretches the owner `inside`, which is 0 or 1, and all else the other."""
        firsts = episodes.starts[:-1]
        starts = np.column_stack([firsts, firsts + self.begin, firsts + self.end]).ravel()
        return Cut(starts, np.tile([1 - inside, inside, 1 - inside], len(episodes)))

    def of(self, recording: Recording) -> Recording:
        """The episodes and players that are left with nothing are dropped."""
        old, kept = recording.episodes, np.flatnonzero(self.steps).tolist()
        episodes, _ = Episodes.sort(
            [old.players[player] for player in old.player[kept]],
            [old.names[episode] for episode in kept],
            None if old.session_names is None else [old.session_names[episode] for episode in kept],
            [old.levels[level] for level in old.level[kept]] if old.levels else None,
            self.steps[kept],
        )
        begins = old.starts[:-1] + self.begin
        shifts = begins - offsets(self.steps)[:-1]
        parts = [_trimmed(part, old, begins, begins + self.steps, shifts) for part in recording.parts]
        return replace(recording, episodes=episodes, parts=[part for part in parts if len(part.lengths)])


def renamed(
    recording: Recording, players: Sequence[str], names: Sequence[str], sessions: Sequence[str] | None
) -> Recording:
    """Give each episode a new player, name and session."""
    old = recording.episodes
    levels = [old.levels[level] for level in old.level] if old.levels else None
    episodes, place = Episodes.sort(players, names, sessions, levels, old.steps)
    begins, ends = old.starts[:-1], old.starts[1:]
    parts = [_trimmed(part, old, begins, ends, begins - episodes.starts[place]) for part in recording.parts]
    return replace(recording, episodes=episodes, parts=parts)


def only(recording: Recording, is_wanted: Flags) -> Recording:
    """Keep the players who are wanted."""
    return Stretches.whole(recording.episodes, is_wanted[recording.episodes.player]).of(recording)


def _trimmed(part: Part, episodes: Episodes, begins: Ints, ends: Ints, shifts: Ints) -> Part:
    """Keep each episode's steps from the index `begins` to `ends`, and lower their index by `shifts`."""
    lasts = part.first_steps + part.lengths - 1
    counts = episodes.at(lasts) - episodes.at(part.first_steps) + 1
    episode, piece = spans(episodes.at(part.first_steps), counts), np.repeat(np.arange(len(counts)), counts)
    firsts = np.maximum(begins[episode], part.first_steps[piece])
    lengths = np.minimum(ends[episode], lasts[piece] + 1) - firsts
    episode, piece, firsts, lengths = (values[lengths > 0] for values in (episode, piece, firsts, lengths))
    rows = offsets(part.lengths)[piece] + firsts - part.first_steps[piece]
    edges = np.column_stack([rows, rows + lengths]).ravel()

    def stream(columns: Sequence[str]) -> Iterator[pa.Table]:
        done = 0
        for table in part.stream(columns):
            yield table.filter(
                np.searchsorted(edges, np.arange(done, done + len(table)), side="right") % 2 == 1
            )
            done += len(table)

    return Part(stream, firsts - shifts[episode], lengths)
