"""Where the style changes in a recording: from one known player to another, or with nobody known."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import softmax

from playprint.features import history
from playprint.identification.calibration import Evidence
from playprint.identification.folds import USUAL_RUN
from playprint.identification.identifier import Identifier
from playprint.insights import change_points
from playprint.insights.block_similarity import BlockCounts
from playprint.insights.embeddings import StyleEmbedder
from playprint.insights.played_order import PlayedOrder
from playprint.insights.results import Segment, Segmentation
from playprint.recordings.episodes import Episodes
from playprint.recordings.recording import Recording
from playprint.support import progress
from playprint.support.arrays import Flags, Floats, Ints, changes, first_rows, offsets, rows_by_group, spans
from playprint.support.errors import listing

# With known players.
KNOWN_BLOCK_STEPS = 64
MOST_SCORES = 20_000_000  # blocks times known players
SWITCH_COST = 4.0  # in nats
SWITCH_COST_BETWEEN_VISITS = 3.0

# With nobody known.
BLOCK_STEPS = 40
INPUTS_PER_BLOCK = 5  # at least, on average, so that blocks outlast holds
BLOCKS_PER_PLAYER = 400  # beyond which the blocks grow


def find_known_players(
    embedder: StyleEmbedder, identifier: Identifier, players: Sequence[str]
) -> Segmentation:
    """Decode which known player played each block, as in a hidden Markov model. Then identify each stretch whole."""
    recording, calibration = embedder.recording, identifier.calibration
    order = PlayedOrder.of(recording)
    visits = order.visits
    size = max(KNOWN_BLOCK_STEPS, recording.steps * len(players) // MOST_SCORES)
    starts, opens_visit = _blocks(visits, np.full(len(visits.players), size))

    def evidence(starts: Ints) -> Iterator[Evidence]:
        cut = order.cut(starts)
        return identifier.evidence(recording, cut, embedder.counts(cut))

    # Scores must add up along a path, so the level's bonus is spread over the steps.
    bonus_per_step = calibration.level_bonus / USUAL_RUN
    scores = np.vstack(
        [part.pooled + bonus_per_step * part.familiar * part.steps[:, None] for part in evidence(starts)]
    )
    player = visits.player[visits.at(starts)]
    costs = np.where(opens_visit, SWITCH_COST_BETWEEN_VISITS, SWITCH_COST)
    costs[changes(player)] = 0
    starts = starts[changes(player, change_points.best_path(scores, costs))]

    stretch_scores = np.vstack([calibration.scores(part) for part in evidence(starts)])
    styles = [players[best] for best in stretch_scores.argmax(axis=1)]
    probability = softmax(stretch_scores, axis=1).max(axis=1)
    return _segmentation(order, starts, styles, probability, list(recording.notes))


def find_changes(embedder: StyleEmbedder, seed: int) -> Segmentation:
    """Find the styles in each player's own play. They are numbered in the order in which they appear."""
    recording = embedder.recording
    order = PlayedOrder.of(recording)
    visits = order.visits
    outlasting_holds = INPUTS_PER_BLOCK * visits.player_steps // np.maximum(_new_inputs(recording), 1)
    sizes = np.maximum(np.maximum(visits.player_steps // BLOCKS_PER_PLAYER, outlasting_holds), BLOCK_STEPS)
    starts, _ = _blocks(visits, sizes)
    counts = BlockCounts.of(embedder, order, starts, seed)
    styles, too_short = [], []
    for player, blocks in progress.tracked(
        "Finding changes", rows_by_group(visits.player[counts.visit]), len(sizes)
    ):
        styles += [f"style {label + 1}" for label in change_points.label_styles(blocks, counts.similarity)]
        if len(blocks) < 2 * change_points.FEWEST_BLOCKS:
            too_short.append(visits.players[player])
    notes = [*recording.notes, "Styles are numbered for each player."]
    if too_short:
        notes.append(f"There is too little play to find a change in: {listing(too_short, 6)}.")
    if len(np.unique(np.column_stack([visits.player, visits.level]), axis=0)) > len(sizes):
        notes.append(
            "Play is compared within each level, so a style that changes only with the level is not found."
        )
    return _segmentation(order, starts, styles, None, notes)


def _new_inputs(recording: Recording) -> Ints:
    """Return on how many steps each player changed any action, shape (players,)."""
    episodes, names = recording.episodes, [field.name for field in recording.schema.actions]
    counts = np.zeros(len(episodes.players), np.int64)
    for batch in recording.batches(names, lookback=1):
        is_new = np.any([history.changed(batch, name) for name in names], axis=0)[batch.carried :]
        counts += np.bincount(episodes.player[batch.episode[batch.carried :][is_new]], minlength=len(counts))
    return counts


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
    order: PlayedOrder, starts: Ints, styles: list[str], probability: Floats | None, notes: list[str]
) -> Segmentation:
    segments = list(_segments(order, starts, styles, probability))
    steps: dict[str, Counter[str]] = defaultdict(Counter)
    for one in segments:
        steps[one.player][one.style] += one.end - one.start
    mix = {
        name: {style: count / own.total() for style, count in own.most_common()}
        for name, own in steps.items()
    }
    return Segmentation(
        segments=segments, mix=mix, changes=sum(one.start > 0 for one in segments), notes=notes
    )


def _segments(
    order: PlayedOrder, starts: Ints, styles: list[str], probability: Floats | None
) -> Iterator[Segment]:
    """Cut the stretches that begin at `starts` where episodes end, and join neighbours of one style."""
    visits, episode = order.visits, order.episode
    episode_start = visits.starts[first_rows(episode)][episode]
    edges = np.union1d(starts, episode_start)
    stretch, visit = np.searchsorted(starts, edges, side="right") - 1, visits.at(edges)
    kept = changes(episode[visit], np.array(styles)[stretch])
    ends = np.append(edges[kept][1:], visits.starts[-1])
    for start, end, own, one in zip(edges[kept], ends, stretch[kept], visit[kept], strict=True):
        yield Segment(
            player=visits.players[visits.player[one]],
            episode=visits.names[one],
            start=int(start - episode_start[one]),
            end=int(end - episode_start[one]),
            style=styles[own],
            probability=None if probability is None else float(probability[own]),
        )
