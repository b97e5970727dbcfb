"""Which of the known levels a run was played on, and who is known on them."""

import msgspec
import numpy as np
from scipy.sparse import csr_array

from playprint.identification.evidence.counts import StateCounts
from playprint.recordings.episodes import Episodes
from playprint.recordings.splits import Cut
from playprint.support.arrays import Flags, Floats, Ints


class KnownLevels(msgspec.Struct, frozen=True):
    names: tuple[str, ...]
    played: Flags  # (levels, players)
    counts: StateCounts  # the first view's, with a row for each level

    @classmethod
    def of(cls, episodes: Episodes, counts: StateCounts) -> "KnownLevels":
        shape = max(len(episodes.levels), 1), len(episodes.players)
        return cls(episodes.levels, who_played(episodes.level, episodes.player, shape), counts)

    def with_more(
        self,
        old_places: Ints,
        players: int,
        names: tuple[str, ...],
        level: Ints,
        player: Ints,
        counts: StateCounts,
    ) -> "KnownLevels":
        """Each row of `counts` has a `level` among `names`, and a `player`. No level counts as a nameless one."""
        old, new = self.names or ("",), names or ("",)
        number = {name: place for place, name in enumerate(dict.fromkeys([*old, *new]))}
        level = np.array([number[name] for name in new])[level]
        played = who_played(level, player, (len(number), players))
        played[: len(old), old_places] |= self.played
        earlier = self.counts.regrouped(np.arange(len(old)), len(number))
        all_names = tuple(number) if self.names or names else ()
        return KnownLevels(all_names, played, earlier + counts.regrouped(level, len(number)))

    def familiarity(self, episodes: Episodes, cut: Cut, counts: StateCounts, runs: Ints) -> Floats:
        """Return the share of each run spent on levels that each player is known on, shape (runs, players).

        Args:
            counts: The first view's, with a row for each owner in `cut`.
            runs: Some consecutive owners.
        """
        if not self.names or (len(self.names) == 1 and not episodes.levels):
            return np.ones((len(runs), self.played.shape[1]))
        if not episodes.levels:
            return self._by_states_visited(counts.of_owners(runs))

        starts = np.union1d(cut.starts, episodes.starts[:-1])
        steps = np.diff(starts, append=episodes.starts[-1])
        run = cut.owner_of(starts) - runs[0]
        is_wanted = (run >= 0) & (run < len(runs))
        # Any new level gets one more row, which nobody has played.
        number = {name: level for level, name in enumerate(self.names)}
        level = np.array([number.get(name, len(self.names)) for name in episodes.levels])[episodes.level]
        played = np.vstack([self.played, np.zeros_like(self.played[0])])
        return share_on_known_levels(
            run[is_wanted], level[episodes.at(starts[is_wanted])], steps[is_wanted], played
        )

    def _by_states_visited(self, runs: StateCounts) -> Floats:
        """Place runs that name no level by multinomial naive Bayes on their states.

        A run is on the level that makes its visits likeliest, if that beats all the levels mixed. Otherwise it is new.
        """
        visits = self.counts.visits().toarray() + 0.1
        by_level = np.log(visits / visits.sum(axis=1, keepdims=True))
        mixed = np.log(visits.sum(axis=0) / visits.sum())
        log_ratios = runs.visits() @ (by_level - mixed).T
        is_known = log_ratios.max(axis=1, keepdims=True) >= 0
        return np.asarray(self.played[log_ratios.argmax(axis=1)] & is_known, dtype=float)


def who_played(level: Ints, player: Ints, shape: tuple[int, int]) -> Flags:
    played = np.zeros(shape, dtype=bool)
    played[level, player] = True
    return played


def share_on_known_levels(run: Ints, level: Ints, steps: Ints, played: Flags) -> Floats:
    """`steps[i]` of `run[i]` were played on `level[i]`. Return shape (runs, players)."""
    spent = csr_array((steps, (run, level)), shape=(run.max() + 1, len(played)))
    return np.asarray((spent @ played.astype(np.int64)) / spent.sum(axis=1)[:, None])
