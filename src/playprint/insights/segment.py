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

# With known players.
KNOWN_BLOCK_STEPS = 64
MOST_SCORES = 20_000_000  # blocks times known players
SWITCH_COST = 2.2  # in nats
SWITCH_COST_BETWEEN_EPISODES = 1.5

# With nobody known.
BLOCK_STEPS = 40
BLOCKS_PER_PLAYER = 400  # beyond which the blocks grow


def find_known_players(
    embedder: StyleEmbedder, identifier: Identifier, players: Sequence[str]
) -> Segmentation:
    """Decode which known player played each block, as in a hidden Markov model. Then identify each stretch whole."""
    recording = embedder.recording
    episodes, calibration = recording.episodes, identifier.calibration
    size = max(KNOWN_BLOCK_STEPS, recording.steps * len(players) // MOST_SCORES)
    starts, opens_episode = _blocks(episodes, np.full(len(episodes.players), size))

    def evidence(starts: Ints) -> Iterator[Evidence]:
        cut = Cut(starts, np.arange(len(starts)))
        return identifier.evidence(recording, cut, embedder.counts(cut))

    # Scores must add up along a path, so the level's bonus is spread over the steps.
    bonus_per_step = calibration.level_bonus / USUAL_RUN
    scores = np.vstack(
        [part.pooled + bonus_per_step * part.familiar * part.steps[:, None] for part in evidence(starts)]
    )
    player = episodes.player[episodes.at(starts)]
    costs = np.where(opens_episode, SWITCH_COST_BETWEEN_EPISODES, SWITCH_COST)
    costs[changes(player)] = 0
    starts = starts[changes(player, change_points.best_path(scores, costs))]

    stretch_scores = np.vstack([calibration.scores(part) for part in evidence(starts)])
    styles = [players[best] for best in stretch_scores.argmax(axis=1)]
    probability = softmax(stretch_scores, axis=1).max(axis=1)
    return _segmentation(episodes, starts, styles, probability, list(recording.notes))


def find_changes(embedder: StyleEmbedder, seed: int) -> Segmentation:
    """Find change points in each player's own play. Their styles are numbered in the order in which they appear."""
    episodes = embedder.recording.episodes
    sizes = np.maximum(episodes.player_steps // BLOCKS_PER_PLAYER, BLOCK_STEPS)
    starts, opens_episode = _blocks(episodes, sizes)
    embeddings = embedder.embed(Cut(starts, np.arange(len(starts))))
    blocks_by_player = rows_by_group(episodes.player[episodes.at(starts)])
    styles = []
    for player, blocks in progress.tracked("Finding changes", blocks_by_player, len(episodes.players)):
        random = np.random.default_rng([seed, player])
        labels = change_points.label_styles(embeddings.gram(blocks), opens_episode[blocks], random)
        styles += [f"style {label + 1}" for label in labels]
    notes = [
        *embedder.recording.notes,
        "Styles are numbered for each player. A new level may count as a new style.",
    ]
    return _segmentation(episodes, starts, styles, None, notes)


def _blocks(episodes: Episodes, sizes: Ints) -> tuple[Ints, Flags]:
    """Cut long episodes into equal blocks, and join consecutive short ones into blocks.

    Args:
        sizes: The steps wanted in a block, shape (players,).

    Returns:
        Each block's first step, and whether it opens a long episode. Both have shape (blocks,).
    """
    size = sizes[episodes.player]
    is_long = episodes.steps >= size
    steps_before = episodes.starts[:-1] - offsets(episodes.player_steps)[episodes.player]
    starts_a_block = changes(episodes.player, is_long, steps_before // size)
    counts = np.where(is_long, episodes.steps // size, starts_a_block)
    episode = np.repeat(np.arange(len(episodes)), counts)
    number = spans(np.zeros_like(counts), counts)
    starts = episodes.starts[episode] + number * episodes.steps[episode] // counts[episode]
    return starts, (number == 0) & is_long[episode]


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
    """Cut the stretches that begin at `starts` where episodes end, and join neighbours of one style."""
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
