"""Observations that merely say who is playing, such as a seat, a skin, an id or the time of day.

Such a column stays the same through an episode, so it is no behaviour. It follows the player even within a level,
so it does not describe the level. And those who have had several of its values do not all act on them alike.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from playprint.features.actions import ActionCoder
from playprint.features.coding import one_hot
from playprint.recordings.batch import Batch
from playprint.recordings.recording import Recording
from playprint.recordings.schema import sorted_names
from playprint.recordings.splits import choose_sample, gather
from playprint.recordings.values import number_hashes
from playprint.support.arrays import Array, Floats, Ints, changes, first_rows, group_numbers, numbered
from playprint.support.errors import listing
from playprint.support.statistics import SIGNIFICANCE_LEVEL

MOST_CHANGING = 0.1  # the share of episodes within which it may change
LEAST_LOYALTY, LEAST_CLOSENESS = 0.2, 0.5  # see `_Values.tie_to_player`
LEAST_STEPS = 16  # for each player; anything may stay the same through fewer
SHUFFLES = 99
MOST_SHUFFLED = 4000  # episodes
MOST_SITUATIONS = 64
COMPARED_SYMBOLS = 12
_EMPTY = number_hashes(np.array([np.nan]))[0]


@dataclass(frozen=True)
class Identifiers:
    found: tuple[str, ...]
    set_aside: tuple[str, ...]  # those that the user did not ask for

    @classmethod
    def find(
        cls, recording: Recording, sample: Batch, fields: Sequence[str], actions: ActionCoder, seed: int
    ) -> "Identifiers":
        """`sample` is in index order."""
        episodes, schema = recording.episodes, recording.schema
        player, level = episodes.player[sample.episode], episodes.level[sample.episode]
        if player[0] == player[-1] or len(sample) < LEAST_STEPS * changes(player).sum():
            return cls((), ())
        found = tuple(name for name in fields if _says_who(sample, name, player, level, actions, seed))
        asked = recording.named_observations
        return cls(found, tuple(name for name in found if schema.fields[name].column not in asked))

    @classmethod
    def of(cls, recording: Recording, seed: int) -> "Identifiers":
        schema = recording.schema
        fields = sorted_names(field for field in schema.observations if not field.shape)
        if len(recording.players) == 1 or not fields:
            return cls((), ())
        batches = recording.batches([*fields, *sorted_names(schema.actions)], title="Sampling")
        sample = gather(batches, choose_sample(recording, seed))
        return cls.find(recording, sample, fields, ActionCoder.fit(sample, schema), seed)

    def notes(self) -> Iterator[str]:
        if self.set_aside:
            yield (
                f"Set aside, for merely saying who is playing: {listing(self.set_aside)}. "
                "Name a column in --observations to keep it, or in --level-column if it is the level."
            )
        if kept := [name for name in self.found if name not in self.set_aside]:
            yield (
                f"Used as asked, but merely saying who is playing: {listing(kept)}. "
                "Players will be told apart by that, and not by their style. Choose other --observations."
            )


@dataclass(frozen=True)
class _Values:
    """A column's value in each of some episodes. Values are numbered, in their order if they are numbers."""

    value: Ints
    player: Ints
    level: Ints

    def agreement(self) -> tuple[float, float]:
        """How often two episodes of one player agree, and how often two players' do on one level."""
        own = _pairs(self.player)
        across = _pairs(self.level) - _pairs(self.level, self.player)
        agreeing = _pairs(self.level, self.value) - _pairs(self.level, self.player, self.value)
        return _pairs(self.player, self.value) / own if own else 1.0, agreeing / across if across else 1.0

    def tie_to_player(self, random: np.random.Generator) -> float:
        """Return the greater of two kappas, each over the least that counts.

        Loyalty is how much more a player agrees with themself than with others. Closeness is how much more often
        than by chance the next episode in order of value is the same player's, which catches ids that count up.
        """
        own, across = self.agreement()
        if across == 1:
            return 0.0
        in_order = self.player[np.lexsort((random.random(len(self.value)), self.value))]
        chance = _pairs(self.player) / _pairs(np.zeros_like(self.player))
        closeness = (np.mean(in_order[1:] == in_order[:-1]) - chance) / (1 - chance) * (1 - across)
        return max((own - across) / (1 - across) / LEAST_LOYALTY, float(closeness) / LEAST_CLOSENESS)

    def follows_player(self, seed: int) -> bool:
        """Whether the tie is strong, and stronger than whenever the values are shuffled within the levels."""
        random = np.random.default_rng(seed)
        rows = random.permutation(len(self.value))[:MOST_SHUFFLED]
        rows = rows[np.argsort(self.level[rows], kind="stable")]
        value, player, level = self.value[rows], self.player[rows], self.level[rows]
        tie = _Values(value, player, level).tie_to_player(random)
        shuffled = (value[np.lexsort((random.random(len(rows)), level))] for _ in range(SHUFFLES))
        return tie >= 1 and all(_Values(one, player, level).tie_to_player(random) < tie for one in shuffled)


def _says_who(sample: Batch, name: str, player: Ints, level: Ints, actions: ActionCoder, seed: int) -> bool:
    hashes = sample.hashes(name)
    is_filled = hashes != _EMPTY
    # A cell may be empty until the player has spawned. An episode that has nothing else has that for its value.
    rows = np.flatnonzero(is_filled | (np.bincount(sample.episode, is_filled) == 0)[sample.episode])
    opens = changes(sample.episode[rows])
    starts = np.flatnonzero(opens)
    lengths = np.diff(starts, append=len(rows))
    is_changing = np.logical_or.reduceat(changes(hashes[rows]) & ~opens, starts)
    first, is_label = rows[starts], sample.fields[name].is_label
    if is_changing.sum() > MOST_CHANGING * (lengths > 1).sum():
        return not is_label and _is_clock(sample.numbers(name)[rows], opens, player[first], level[first])

    first = first[~is_changing]
    value = np.unique((hashes if is_label else sample.numbers(name))[first], return_inverse=True)[1]
    values = _Values(value, player[first], _telling_levels(player[first], level[first]))
    own, across = values.agreement()
    if across == 1 or own == 1:
        return across < 1 and not _is_rare_event(value, is_changing)
    if np.median(lengths) < 2 and own < 1 - MOST_CHANGING:
        return False  # anything stays the same through one step
    return values.follows_player(seed) and not _is_acted_on(sample, first, values, actions)


def _is_rare_event(value: Ints, is_changing: Array) -> bool:
    """Whether it changes within at least as many episodes as have an unusual value throughout."""
    return bool(is_changing.sum() >= len(value) - np.bincount(value).max())


def _telling_levels(player: Ints, level: Ints) -> Ints:
    """Levels that nobody shares cannot account for what a player keeps from one to the next."""
    is_shared = _pairs(level) > _pairs(level, player)
    return level if is_shared or _pairs(player) == _pairs(level, player) else np.zeros_like(level)


def _is_clock(numbers: Floats, opens: Array, player: Ints, level: Ints) -> bool:
    """Whether it only ever rises, and no two players have the same stretch of it, though they share a level."""
    if ((numbers[1:] < numbers[:-1]) & ~opens[1:]).any():
        return False
    low, high = numbers[opens], numbers[np.roll(opens, -1)]
    order = np.argsort(low, kind="stable")
    is_apart = low[order][1:] > np.maximum.accumulate(high[order])[:-1]
    level = _telling_levels(player, level)
    return bool(is_apart[changes(player[order])[1:]].all() and _pairs(level) > _pairs(level, player))


def _is_acted_on(sample: Batch, first: Ints, values: _Values, actions: ActionCoder) -> bool:
    """Test whether players change their actions with the value in the same way, as they would with a map.

    It is a two-way analysis of variance of each player's mean action under each value.
    """
    from scipy.special import fdtrc

    cell = group_numbers(values.player, values.value)
    player, value = (numbered(key[first_rows(cell)])[1] for key in (values.player, values.value))
    if value.max() >= MOST_SITUATIONS:
        return False
    cell_of_episode = np.full(sample.episode.max() + 1, -1)
    cell_of_episode[sample.episode[first]] = cell
    cell = cell_of_episode[sample.episode]
    acted = np.column_stack([one_hot(actions.symbols(sample), COMPARED_SYMBOLS), actions.axis_ranks(sample)])
    means = _means(acted[cell >= 0], cell[cell >= 0])
    outcome, design = (one - _means(one, player)[player] for one in (means, one_hot(value, value.max() + 1)))
    weights, _, rank, _ = np.linalg.lstsq(design, outcome, rcond=1e-9)
    freedom = len(player) - (player.max() + 1) - rank
    if not rank or freedom < 1:
        return False
    explained, left = np.sum((design @ weights) ** 2), np.sum((outcome - design @ weights) ** 2) + 1e-12
    return bool(fdtrc(rank, freedom, explained / rank / (left / freedom)) < SIGNIFICANCE_LEVEL)


def _means(matrix: Array, group: Ints) -> Floats:
    return np.column_stack([np.bincount(group, column) for column in matrix.T]) / np.bincount(group)[:, None]


def _pairs(*keys: Ints) -> int:
    """Count the ordered pairs of rows that agree in every key."""
    sizes = np.bincount(group_numbers(*keys))
    return int(sizes @ (sizes - 1))
