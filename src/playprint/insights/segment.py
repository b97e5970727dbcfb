"""Where the style changes in a recording: from one known player to another, or with nobody known."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import softmax

from playprint.identification.calibration import Evidence
from playprint.identification.folds import USUAL_RUN
from playprint.identification.identifier import Identifier
from playprint.insights import change_points
from playprint.insights.embeddings import StyleEmbedder
from playprint.insights.results import Segment, Segmentation
from playprint.recordings.episodes import Episodes
from playprint.recordings.splits import Cut
from playprint.support import progress
from playprint.support.arrays import Flags, Floats, Ints, changes, offsets, rows_by_group, spans

KNOWN_BLOCK, MOST_SCORES = 64, 20_000_000
BLOCK, MOST_BLOCKS = 40, 400  # of each player
SWITCH_COST, COST_BETWEEN_EPISODES = 2.2, 1.5  # in nats


def find_known_players(
    embedder: StyleEmbedder, identifier: Identifier, players: Sequence[str]
) -> Segmentation:
    recording = embedder.recording
    episodes, calibration = recording.episodes, identifier.calibration
    size = max(KNOWN_BLOCK, recording.steps * len(players) // MOST_SCORES)
    starts, opens = _blocks(episodes, np.full(len(episodes.players), size))

    def weighed(starts: Ints) -> Iterator[Evidence]:
        cut = Cut(starts, np.arange(len(starts)))
        return identifier.evidence(recording, cut, embedder.tallies(cut))

    bonus = calibration.level_bonus / USUAL_RUN
    scores = np.vstack(
        [part.pooled + bonus * part.familiar * part.steps[:, None] for part in weighed(starts)]
    )
    player = episodes.player[episodes.at(starts)]
    costs = np.where(changes(player), 0, np.where(opens, COST_BETWEEN_EPISODES, SWITCH_COST))
    starts = starts[changes(player, change_points.best_path(scores, costs))]
    # Whole, a stretch is weighed as `identify` would weigh it.
    whole = np.vstack([calibration.scores(part) for part in weighed(starts)])
    styles = [players[best] for best in whole.argmax(axis=1)]
    return _segmentation(episodes, starts, styles, softmax(whole, axis=1).max(axis=1), list(recording.notes))


def find_changes(embedder: StyleEmbedder, seed: int) -> Segmentation:
    """Styles are numbered for each player, in the order in which they appear."""
    episodes = embedder.recording.episodes
    starts, opens = _blocks(episodes, np.maximum(episodes.player_steps // MOST_BLOCKS, BLOCK))
    pieces, styles = embedder.pieces(Cut(starts, np.arange(len(starts)))), []
    groups = rows_by_group(episodes.player[episodes.at(starts)])
    for player, blocks in progress.tracked("Finding changes", groups, len(episodes.players)):
        found = change_points.styles(
            pieces.products(blocks), opens[blocks], np.random.default_rng([seed, player])
        )
        styles += [f"style {number + 1}" for number in found]
    notes = [
        *embedder.recording.notes,
        "Styles are numbered for each player. A new level may count as a new style.",
    ]
    return _segmentation(episodes, starts, styles, None, notes)


def _blocks(episodes: Episodes, sizes: Ints) -> tuple[Ints, Flags]:
    """Return where each begins, and whether it opens an episode that is long enough to be a block of its own."""
    size = sizes[episodes.player]
    is_long = episodes.steps >= size
    along = episodes.starts[:-1] - offsets(episodes.player_steps)[episodes.player]
    counts = np.where(is_long, episodes.steps // size, changes(episodes.player, is_long, along // size))
    episode, number = np.repeat(np.arange(len(episodes)), counts), spans(0 * counts, counts)
    return episodes.starts[episode] + number * episodes.steps[episode] // counts[episode], (
        number == 0
    ) & is_long[episode]


def _segmentation(
    episodes: Episodes, starts: Ints, styles: list[str], probability: Floats | None, notes: list[str]
) -> Segmentation:
    segments = list(_segments(episodes, starts, styles, probability))
    steps: dict[str, Counter[str]] = defaultdict(Counter)
    for one in segments:
        steps[one.player][one.style] += one.end - one.start
    mix = {
        name: {style: count / own.total() for style, count in own.most_common()}
        for name, own in steps.items()
    }
    return Segmentation(segments=segments, mix=mix, changes=len(segments) - len(episodes), notes=notes)


def _segments(
    episodes: Episodes, starts: Ints, styles: list[str], probability: Floats | None
) -> Iterator[Segment]:
    edges = np.union1d(starts, episodes.starts[:-1])
    stretch, episode = np.searchsorted(starts, edges, side="right") - 1, episodes.at(edges)
    kept = changes(episode, np.array(styles)[stretch])
    ends = np.append(edges[kept][1:], episodes.starts[-1])
    for start, end, own, one in zip(edges[kept], ends, stretch[kept], episode[kept], strict=True):
        yield Segment(
            player=episodes.players[episodes.player[one]],
            episode=episodes.names[one],
            start=int(start - episodes.starts[one]),
            end=int(end - episodes.starts[one]),
            style=styles[own],
            probability=None if probability is None else float(probability[own]),
        )
