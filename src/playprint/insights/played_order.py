"""Play in the order in which it happened.

A recording's episode has one level. So reading divides an episode whose level changes, and gathers its visits to each
level under a name of their own. A timeline needs them back in order, under the name that the player knows.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from playprint.recordings.episodes import Episodes
from playprint.recordings.recording import Recording
from playprint.recordings.splits import Cut
from playprint.support.arrays import Floats, Ints, changes, run_numbers, spans

LONGEST_PAUSE = 2.5  # in usual steps, between two levels of one episode


@dataclass(frozen=True)
class PlayedOrder:
    """A *visit* is an unbroken stay on one level in one episode. A *position* counts steps along all the visits.

    Attributes:
        visits: In the order of play. The visits of one episode have its name.
        first_index: Where each visit starts in the recording, shape (visits,).
    """

    visits: Episodes
    first_index: Ints

    @classmethod
    def of(cls, recording: Recording) -> "PlayedOrder":
        episodes = recording.episodes
        divided = _divided_episodes(episodes)
        moments = _moments(recording) if divided else None
        if moments is None:
            return cls(episodes, episodes.starts[:-1])
        visits = {
            one: [(name, episodes.starts[one], episodes.steps[one])]
            for one, name in enumerate(episodes.names)
        }
        for name, parts in divided:
            index = spans(episodes.starts[parts], episodes.steps[parts])
            index = index[np.argsort(moments[index], kind="stable")]
            openers = np.flatnonzero(changes(episodes.at(index)))
            if _runs_on(moments[index], openers):
                visits |= {one: [] for one in parts}
                lengths = np.diff(openers, append=len(index))
                visits[parts[0]] = [(name, *visit) for visit in zip(index[openers], lengths, strict=True)]
        names, first_index, steps = zip(*(visit for own in visits.values() for visit in own), strict=True)
        source = episodes.at(np.array(first_index))
        ordered, place = Episodes.sort(
            [episodes.players[player] for player in episodes.player[source]],
            names,
            None if episodes.session_names is None else [episodes.session_names[one] for one in source],
            [episodes.levels[level] for level in episodes.level[source]],
            np.array(steps),
        )
        return cls(ordered, np.array(first_index)[np.argsort(place)])

    @property
    def episode(self) -> Ints:
        """The number of each visit's episode."""
        return run_numbers(self.visits.session, np.array(self.visits.names))

    def cut(self, positions: Ints) -> Cut:
        """Give the steps from each of these rising positions up to the next an owner of their own."""
        edges = np.union1d(positions, self.visits.starts[:-1])
        visit = self.visits.at(edges)
        index = self.first_index[visit] + edges - self.visits.starts[visit]
        order = np.argsort(index)
        return Cut(index[order], np.searchsorted(positions, edges[order], side="right") - 1)


def _divided_episodes(episodes: Episodes) -> list[tuple[str, list[int]]]:
    """Return each name that reading has put several levels in front of, with the episodes that it made."""
    if len(episodes.levels) < 2:
        return []
    namesakes = defaultdict(list)
    for one, name in enumerate(episodes.names):
        plain = f"/{name}".replace(f"/{episodes.levels[episodes.level[one]]}/", "/", 1)[1:]
        session = None if episodes.session_names is None else episodes.session[one]
        namesakes[episodes.player[one], session, plain].append(one)
    return [(name, parts) for (_, _, name), parts in namesakes.items() if len(parts) > 1]


def _moments(recording: Recording) -> Floats | None:
    """Return each step's number as it was recorded, or else its time. Shape (steps,)."""
    for name in "step", "time":
        kind = recording.columns.field(name).type if name in recording.columns.names else pa.null()
        if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_timestamp(kind):
            moments = np.zeros(recording.steps)
            for batch in recording.batches([name]):
                moments[batch.index] = batch.table[name].to_numpy().astype(float)
            return moments
    return None


def _runs_on(moments: Floats, openers: Ints) -> bool:
    """Episodes that merely share a number have clocks that start again, or that are far apart."""
    gaps = np.diff(moments)
    between = gaps[openers[1:] - 1]
    usual = np.median(gaps)
    is_interleaved = 2 * len(openers) > len(moments)
    return bool(not is_interleaved and (between > 0).all() and (between <= LONGEST_PAUSE * usual).all())
