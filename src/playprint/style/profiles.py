"""Profiles: raw, sparse statistics of what each owner did in each state."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import msgspec
import numpy as np

from playprint.support.arrays import Array, Floats, Hashes, Ints, changes, numbered, sorting_order

_ROWS_AT_ONCE = 2**19


class Profiles(msgspec.Struct, frozen=True):
    """One row for each owner, state and joint choice that occurred, sorted in that order.

    An owner is a player, or any part of their play. Each row has the number of steps, and the mean
    (rows, axes) and scatter (rows, axes, axes) of the continuous axes over them. Profiles add up: the
    sum over any division of the steps is the profile of them all.
    """

    owner: Ints
    state: Hashes
    choice: Hashes
    count: Ints
    mean: Floats
    scatter: Floats

    def __post_init__(self) -> None:
        rows, axes = self.mean.shape
        lengths = {len(self.owner), len(self.state), len(self.choice), len(self.count)}
        if lengths != {rows} or self.scatter.shape != (rows, axes, axes) or self.owner.min(initial=0) < 0:
            raise ValueError("the profiles are malformed")

    @classmethod
    def of_steps(cls, owner: Ints, states: Hashes, choice: Hashes, axes: Floats) -> "Profiles":
        """Count each step once in each of its states, shape (steps, scales). Scales must not share states."""
        steps = np.repeat(np.arange(len(owner)), states.shape[1])
        scatter = np.zeros((len(steps), axes.shape[1], axes.shape[1]))
        count = np.ones(len(steps), dtype=np.int64)
        return cls(owner[steps], states.ravel(), choice[steps], count, axes[steps], scatter)._merged()

    @classmethod
    def sum(cls, parts: Iterable["Profiles"]) -> "Profiles":
        """Add up profiles, holding little more than the result in memory."""
        held: list[Profiles] = []
        for part in parts:
            held.append(part)
            if sum(len(one.count) for one in held) > max(2 * len(held[0].count), 2_000_000):
                held = [cls._added(held)]
        return held[0] if len(held) == 1 else cls._added(held)

    def __add__(self, other: "Profiles") -> "Profiles":
        return Profiles.sum([self, other])

    def regrouped(self, new_owner: Ints) -> "Profiles":
        """Hand the steps of each owner i to `new_owner[i]`."""
        return self.renumbered(new_owner)._merged()

    def renumbered(self, new_owner: Ints) -> "Profiles":
        """The same where `new_owner` rises, so that nothing needs merging."""
        return msgspec.structs.replace(self, owner=new_owner[self.owner])

    def rows(self, chosen: Array | slice) -> "Profiles":
        return Profiles(*(column[chosen] for column in msgspec.structs.astuple(self)))

    @classmethod
    def _added(cls, parts: Sequence["Profiles"]) -> "Profiles":
        """Merging needs several times the room of its rows, so it takes a range of owners at a time."""
        owners = np.sort(np.concatenate([part.owner[::1024] for part in parts]))
        edges = [
            0,
            *np.unique(owners[_ROWS_AT_ONCE // 1024 :: _ROWS_AT_ONCE // 1024]),
            np.iinfo(np.int64).max,
        ]
        ranges = (
            [part.rows(slice(*np.searchsorted(part.owner, pair))) for part in parts]
            for pair in pairwise(edges)
        )
        return cls._stacked([cls._stacked(own)._merged() for own in ranges])

    @classmethod
    def _stacked(cls, parts: Sequence["Profiles"]) -> "Profiles":
        return cls(*map(np.concatenate, zip(*map(msgspec.structs.astuple, parts), strict=True)))

    def _merged(self) -> "Profiles":
        """Sort, and join equal rows by the pairwise update of Chan, Golub and LeVeque (1979).

        Rows of n_i steps give mean = sum n_i mean_i / n, and scatter = sum (scatter_i + n_i d_i d_i^T),
        where d_i = mean_i - mean.
        """
        if not len(self.owner):
            return self
        states, state = numbered(self.state)
        choices, choice = numbered(self.choice)
        if (int(self.owner.max()) + 1) * len(states) * len(choices) < 2**63:
            rows = self.rows(
                sorting_order((self.owner.astype(np.int64) * len(states) + state) * len(choices) + choice)
            )
        else:
            rows = self.rows(np.lexsort((choice, state, self.owner)))
        starts = np.flatnonzero(changes(rows.owner, rows.state, rows.choice))
        count = np.add.reduceat(rows.count, starts)
        keys = rows.owner[starts], rows.state[starts], rows.choice[starts]
        if len(starts) == len(rows.count) or not rows.mean.shape[1]:
            return Profiles(*keys, count, rows.mean[starts], rows.scatter[starts])
        mean = np.add.reduceat(rows.count[:, None] * rows.mean, starts) / count[:, None]
        away = rows.mean - np.repeat(mean, np.diff(starts, append=len(rows.count)), axis=0)
        between = rows.count[:, None, None] * away[:, :, None] * away[:, None, :]
        scatter = np.add.reduceat(rows.scatter + between, starts)
        return Profiles(*keys, count, mean, scatter)


def visited_share(profiles: Profiles, reference: Profiles, least: int) -> Floats:
    """Return the share of each owner's steps that are in states which the reference visited `least` times."""
    states, state = numbered(reference.state)
    is_shared = np.isin(profiles.state, states[np.bincount(state, reference.count) >= least])
    return np.asarray(
        np.bincount(profiles.owner, profiles.count * is_shared)
        / np.maximum(np.bincount(profiles.owner, profiles.count), 1)
    )
