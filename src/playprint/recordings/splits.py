"""Ways to cut a recording into samples, runs and resampling blocks. None cuts out single steps."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from playprint.recordings.batch import Batch
from playprint.recordings.episodes import Episodes
from playprint.recordings.recording import Recording
from playprint.support.arrays import Ints, first_rows, group_numbers, offsets, spans

SAMPLE_STEPS = 300_000
SAMPLE_CELLS = 20_000_000
SAMPLE_PLAYERS = 128
SAMPLE_STRETCH = 1024
BLOCKS_PER_PLAYER = 128
SHORTEST_BLOCK = 16


@dataclass(frozen=True)
class Cut:
    """Gives every step an owner: the steps from `starts[i]` up to the next start belong to `owner[i]`."""

    starts: Ints
    owner: Ints

    @property
    def owners(self) -> int:
        return int(self.owner.max()) + 1

    def owner_of(self, index: Ints) -> Ints:
        return self.owner[np.searchsorted(self.starts, index, side="right") - 1]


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


def resampling_blocks(episodes: Episodes) -> Blocks:
    """Cut each player's play into about `BLOCKS_PER_PLAYER` blocks that respect sessions and levels."""
    size = np.maximum(episodes.player_steps // BLOCKS_PER_PLAYER, SHORTEST_BLOCK)[episodes.player]
    stretch = (episodes.starts[:-1] - offsets(episodes.player_steps)[episodes.player]) // size
    session_openers = first_rows(episodes.session)
    many_sessions = np.bincount(episodes.player[session_openers])[episodes.player] > BLOCKS_PER_PLAYER
    merged = np.where(many_sessions, stretch[session_openers][episodes.session], episodes.session)
    session_group = group_numbers(episodes.player, merged)
    episode_group = group_numbers(session_group, stretch, episodes.level)

    episode, number, starts = _pieces(episodes, np.maximum(episodes.steps // size, 1))
    block = group_numbers(episode_group[episode], number)
    opener = episode[first_rows(block)]
    return Blocks(
        Cut(starts, block),
        player=episodes.player[opener],
        level=episodes.level[opener],
        session=session_group[opener],
        episode=episode_group[opener],
        steps=np.bincount(block, np.diff(starts, append=episodes.starts[-1])).astype(np.int64),
    )


def sample(recording: Recording, fields: Iterable[str], seed: int, most: int = SAMPLE_STEPS) -> Batch:
    """Return play to learn from, in index order: all of it if it is small, else random long stretches."""
    fields = list(fields)
    episodes = recording.episodes
    episode, _, starts = _pieces(episodes, -(-episodes.steps // SAMPLE_STRETCH))
    lengths = np.diff(starts, append=recording.steps)

    random = np.random.default_rng(seed)
    # Few players with much play each tell more about how players differ than a glimpse of everyone.
    crowd = random.permutation(len(episodes.players))[episodes.player[episode]] // SAMPLE_PLAYERS
    order = np.lexsort((random.random(len(starts)), crowd))
    room = min(most, SAMPLE_CELLS // max(len(fields), 1))
    chosen = np.zeros(len(starts), dtype=np.int64)
    chosen[order[offsets(lengths[order])[:-1] < room]] = 1

    cut = Cut(starts, chosen)
    batches = recording.batches(fields, title="Sampling")
    kept = Batch.join([batch.take(np.flatnonzero(cut.owner_of(batch.index))) for batch in batches])
    return kept.take(np.argsort(kept.index))


def _pieces(episodes: Episodes, counts: Ints) -> tuple[Ints, Ints, Ints]:
    """Cut each episode into equal pieces. Return each piece's episode, number in it, and first index."""
    episode = np.repeat(np.arange(len(episodes)), counts)
    number = spans(np.zeros_like(counts), counts)
    return episode, number, episodes.starts[episode] + number * episodes.steps[episode] // counts[episode]
