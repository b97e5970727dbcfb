"""Which of the known levels a run was played on, and who is known on them."""

import msgspec
import numpy as np
from scipy.sparse import csr_array

from playprint.recordings.episodes import Episodes
from playprint.recordings.splits import Cut
from playprint.style.evidence import Tally
from playprint.support.arrays import Flags, Floats, Ints


class KnownLevels(msgspec.Struct, frozen=True):
    names: tuple[str, ...]
    played: Flags  # (levels, players)
    places: Tally  # each level's steps in the first view

    @classmethod
    def of(cls, episodes: Episodes, places: Tally) -> "KnownLevels":
        shape = max(len(episodes.levels), 1), len(episodes.players)
        return cls(episodes.levels, who_played(episodes.level, episodes.player, shape), places)

    def familiarity(self, episodes: Episodes, cut: Cut, places: Tally) -> Floats:
        """Return the share of each run spent on levels that each player is known on, shape (runs, players)."""
        if len(self.names) <= (0 if episodes.levels else 1):
            return np.ones((cut.owners, self.played.shape[1]))
        if not episodes.levels:
            return self._by_places(places)
        starts = np.union1d(cut.starts, episodes.starts[:-1])
        steps = np.diff(starts, append=episodes.starts[-1])
        number = {name: level for level, name in enumerate(self.names)}
        level = np.array([number.get(name, len(self.names)) for name in episodes.levels])[episodes.level]
        played = np.vstack([self.played, np.zeros_like(self.played[0])])
        return share_on_known_levels(cut.owner_of(starts), level[episodes.at(starts)], steps, played)

    def _by_places(self, places: Tally) -> Floats:
        """A run that names no level is on the one that best explains where it goes, if that beats all mixed."""
        visits = self.places.visits().toarray() + 0.1
        by_level = np.log(visits / visits.sum(axis=1, keepdims=True))
        mixed = np.log(visits.sum(axis=0) / visits.sum())
        fit = places.visits() @ (by_level - mixed).T
        return np.asarray(
            self.played[fit.argmax(axis=1)] * (fit.max(axis=1, keepdims=True) >= 0), dtype=float
        )


def who_played(level: Ints, player: Ints, shape: tuple[int, int]) -> Flags:
    played = np.zeros(shape, dtype=bool)
    played[level, player] = True
    return played


def share_on_known_levels(run: Ints, level: Ints, steps: Ints, played: Flags) -> Floats:
    """`steps[i]` of `run[i]` were played on `level[i]`. Return shape (runs, players)."""
    spent = csr_array((steps, (run, level)), shape=(run.max() + 1, len(played)))
    return np.asarray((spent @ played.astype(np.int64)) / spent.sum(axis=1)[:, None])
