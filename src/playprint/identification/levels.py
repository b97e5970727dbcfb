"""Which of the known levels a run was played on, and who is known on them."""

import msgspec
import numpy as np
from scipy.sparse import csr_array

from playprint.identification.evidence.dirichlet import StateCounts
from playprint.recordings.episodes import Episodes
from playprint.recordings.splits import Cut
from playprint.support.arrays import Flags, Floats, Ints


class KnownLevels(msgspec.Struct, frozen=True):
    names: tuple[str, ...]
    played: Flags  # (levels, players)
    places: StateCounts  # each level's steps in the first view

    @classmethod
    def of(cls, episodes: Episodes, places: StateCounts) -> "KnownLevels":
        shape = max(len(episodes.levels), 1), len(episodes.players)
        return cls(episodes.levels, who_played(episodes.level, episodes.player, shape), places)

    def with_more(
        self,
        old_places: Ints,
        players: int,
        names: tuple[str, ...],
        level: Ints,
        player: Ints,
        places: StateCounts,
    ) -> "KnownLevels":
        """Each owner in `places` has a `level` among `names`, and a `player`. No level counts as a nameless one."""
        old, new = self.names or ("",), names or ("",)
        number = {name: place for place, name in enumerate(dict.fromkeys([*old, *new]))}
        level = np.array([number[name] for name in new])[level]
        played = who_played(level, player, (len(number), players))
        played[: len(old), old_places] |= self.played
        counted = self.places.regrouped(np.arange(len(old)), len(number)) + places.regrouped(
            level, len(number)
        )
        return KnownLevels(tuple(number) if self.names or names else (), played, counted)

    def familiarity(self, episodes: Episodes, cut: Cut, places: StateCounts, runs: Ints) -> Floats:
        """Return the share of each of some consecutive runs spent on levels that each player is known on."""
        if len(self.names) <= (0 if episodes.levels else 1):
            return np.ones((len(runs), self.played.shape[1]))
        if not episodes.levels:
            return self._by_places(places.of_owners(runs))
        starts = np.union1d(cut.starts, episodes.starts[:-1])
        steps, run = np.diff(starts, append=episodes.starts[-1]), cut.owner_of(starts) - runs[0]
        number = {name: level for level, name in enumerate(self.names)}
        level = np.array([number.get(name, len(self.names)) for name in episodes.levels])[episodes.level]
        played, kept = np.vstack([self.played, np.zeros_like(self.played[0])]), (run >= 0) & (run < len(runs))
        return share_on_known_levels(run[kept], level[episodes.at(starts[kept])], steps[kept], played)

    def _by_places(self, places: StateCounts) -> Floats:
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
