"""Ways to cut a recording into samples, runs and resampling blocks. None cuts out single steps."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from playprint.recordings.batch import Batch
from playprint.recordings.episodes import Episodes
from playprint.recordings.recording import Recording
from playprint.support.arrays import Ints, first_rows, group_numbers, offsets, spans

SAMPLE_STEPS = 300_000
SAMPLE_FRAMES = 60_000
SAMPLE_CELLS = 20_000_000
SAMPLE_PLAYERS = 128
SAMPLE_STRETCH = 1024
BLOCKS_PER_PLAYER, BLOCKS_FOR_ALL, FEWEST_BLOCKS = 128, 32_000, 16
SHORTEST_BLOCK = 16
WINDOWS_PER_PLAYER = 8


@dataclass(frozen=True)
class Cut:
    """Gives every step an *owner*: the steps from `starts[i]` up to the next start belong to `owner[i]`.

    An owner is whatever statistics are summed for: a player, a run, a block or a window.
    """

    starts: Ints
    owner: Ints

    @property
    def owners(self) -> int:
        return int(self.owner.max()) + 1

    def owner_of(self, index: Ints) -> Ints:
        return self.owner[np.searchsorted(self.starts, index, side="right") - 1]

    def steps(self, total: int) -> Ints:
        """Return how many each owner has, in a recording of `total`."""
        return np.bincount(self.owner, np.diff(self.starts, append=total)).astype(np.int64)

    def __and__(self, other: "Cut") -> "Cut":
        """Of two cuts that choose steps with owner 1, return the one that chooses what both do."""
        starts = np.union1d(self.starts, other.starts)
        return Cut(starts, self.owner_of(starts) & other.owner_of(starts))


@dataclass(frozen=True)
class Runs:
    """Consecutive steps of one player each. `start` counts along all of that player's play."""

    cut: Cut
    player: Ints
    start: Ints
    steps: Ints


@dataclass(frozen=True)
class Blocks:
    """The smallest parts of the play that resampling may move, sorted by player.

    Each lies within one level. `session` and `episode` number the groups that it belongs to: a single
    session or episode, or several consecutive ones where they are many or short.
    """

    cut: Cut
    player: Ints
    level: Ints
    session: Ints
    episode: Ints
    steps: Ints


@dataclass(frozen=True)
class Windows:
    """Stretches of one length, a few for each player. In `cut` they come first, and then each player's other play."""

    cut: Cut
    player: Ints

    @classmethod
    def of(
        cls,
        episodes: Episodes,
        length: int,
        seed: int,
        most_players: int | None = None,
        among: Ints | None = None,
    ) -> "Windows":
        totals = episodes.player_steps
        able = np.flatnonzero(totals >= length) if among is None else among
        chosen = np.sort(np.random.default_rng(seed).permutation(able)[:most_players])
        counts = np.minimum(totals[chosen] // length, WINDOWS_PER_PLAYER)
        player, firsts = np.repeat(chosen, counts), offsets(totals)[:-1]
        starts = firsts[player] + spans(np.zeros_like(counts), counts) * totals[player] // np.repeat(
            counts, counts
        )
        edges = np.concatenate([starts + length, firsts, starts])
        owner = np.concatenate(
            [len(player) + player, len(player) + np.arange(len(totals)), np.arange(len(player))]
        )
        order = np.argsort(edges, kind="stable")
        return cls(Cut(edges[order], owner[order]), player)


def runs(episodes: Episodes, window: int | None = None) -> Runs:
    """Return each player's play whole, or in windows. Steps left over join the player's last window."""
    totals = episodes.player_steps
    length = min(window or episodes.starts[-1], episodes.starts[-1])
    counts = np.maximum(totals // length, 1)
    player = np.repeat(np.arange(len(totals)), counts)
    start = spans(np.zeros_like(counts), counts) * length
    starts = offsets(totals)[player] + start
    steps = np.diff(starts, append=episodes.starts[-1])
    return Runs(Cut(starts, np.arange(len(starts))), player, start, steps)


def divided(whole: Runs, counts: Ints) -> Cut:
    """Cut each run into its count of equal parts."""
    run = np.repeat(np.arange(len(counts)), counts)
    starts = whole.cut.starts[run] + spans(np.zeros_like(counts), counts) * whole.steps[run] // counts[run]
    return Cut(starts, np.arange(len(starts)))


def resampling_blocks(episodes: Episodes) -> Blocks:
    """Cut each player's play into about `BLOCKS_PER_PLAYER` blocks that respect sessions and levels."""
    most = int(np.clip(BLOCKS_FOR_ALL // len(episodes.players), FEWEST_BLOCKS, BLOCKS_PER_PLAYER))
    size = np.maximum(episodes.player_steps // most, SHORTEST_BLOCK)[episodes.player]
    stretch = (episodes.starts[:-1] - offsets(episodes.player_steps)[episodes.player]) // size
    session_openers = first_rows(episodes.session)
    many_sessions = np.bincount(episodes.player[session_openers])[episodes.player] > most
    merged = np.where(many_sessions, stretch[session_openers][episodes.session], episodes.session)
    session_group = group_numbers(episodes.player, merged)
    episode_group = group_numbers(session_group, stretch, episodes.level)

    episode, number, starts = _pieces(episodes, np.maximum(episodes.steps // size, 1))
    block = group_numbers(episode_group[episode], number)
    opener = episode[first_rows(block)]
    cut = Cut(starts, block)
    return Blocks(
        cut,
        player=episodes.player[opener],
        level=episodes.level[opener],
        session=session_group[opener],
        episode=episode_group[opener],
        steps=cut.steps(int(episodes.starts[-1])),
    )


def choose_sample(recording: Recording, seed: int) -> Cut:
    """Give owner 1 the play to learn from: all of it if it is small, else random long stretches."""
    episodes, schema = recording.episodes, recording.schema
    episode, _, starts = _pieces(episodes, -(-episodes.steps // SAMPLE_STRETCH))
    lengths = np.diff(starts, append=recording.steps)

    random = np.random.default_rng(seed)
    # Few players with much play each tell more about how players differ than a glimpse of everyone.
    crowd = random.permutation(len(episodes.players))[episodes.player[episode]] // SAMPLE_PLAYERS
    order = np.lexsort((random.random(len(starts)), crowd))
    room = min(SAMPLE_FRAMES if schema.screens else SAMPLE_STEPS, SAMPLE_CELLS // len(schema.fields))
    chosen = np.zeros(len(starts), dtype=np.int64)
    chosen[order[offsets(lengths[order])[:-1] < room]] = 1
    return Cut(starts, chosen)


def even_sample(episodes: Episodes, room: int, first_from: Cut, seed: int) -> Cut:
    """Give owner 1 about `room` steps, in random long stretches, which the players take turns to add.

    Everyone gets one turn at least, with a stretch that begins among those that `first_from` chooses.
    """
    stretch = int(np.clip(room // len(episodes.players), SHORTEST_BLOCK, SAMPLE_STRETCH))
    episode, _, starts = _pieces(episodes, -(-episodes.steps // stretch))
    lengths, player = np.diff(starts, append=episodes.starts[-1]), episodes.player[episode]
    random_key = np.random.default_rng(seed).random(len(starts))
    eligible = np.flatnonzero(first_from.owner_of(starts))
    random_key[eligible[first_rows(player[eligible])]] = -1
    shuffled = np.lexsort((random_key, player))
    had = offsets(lengths[shuffled])[:-1] - offsets(episodes.player_steps)[player[shuffled]]
    turns = np.argsort(had, kind="stable")
    fits = (offsets(lengths[shuffled[turns]])[:-1] < room) | (had[turns] == 0)
    chosen = np.zeros(len(starts), dtype=np.int64)
    chosen[shuffled[turns[fits]]] = 1
    return Cut(starts, chosen)


def chosen_rows(batches: Iterable[Batch], chosen: Cut) -> Iterator[Batch]:
    return (
        batch.take(batch.carried + np.flatnonzero(chosen.owner_of(batch.index[batch.fresh])))
        for batch in batches
    )


def gather(batches: Iterable[Batch], chosen: Cut) -> Batch:
    """Return the chosen steps in index order."""
    kept = Batch.join(list(chosen_rows(batches, chosen)))
    return kept.take(np.argsort(kept.index))


def _pieces(episodes: Episodes, counts: Ints) -> tuple[Ints, Ints, Ints]:
    """Cut each episode into equal pieces. Return each piece's episode, number in it, and first index."""
    episode = np.repeat(np.arange(len(episodes)), counts)
    number = spans(np.zeros_like(counts), counts)
    return episode, number, episodes.starts[episode] + number * episodes.steps[episode] // counts[episode]
