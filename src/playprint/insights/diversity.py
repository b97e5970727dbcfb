"""How many different ways of playing a recording holds."""

from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from playprint.comparison.settings import SIMILARITY
from playprint.insights.embeddings import (
    MOST_PIECES,
    StyleEmbedder,
    noise_gram,
    style_coordinates,
    unbiased_gram,
)
from playprint.insights.results import Diversity
from playprint.recordings.recording import Recording
from playprint.recordings.splits import Cut
from playprint.style.measures import all_pairs
from playprint.support.arrays import Floats, Ints, changes
from playprint.support.errors import PlayprintError

UNITS = ("episode", "session", "player")
MOST_UNITS = MOST_PIECES // 2
HORIZON = 1024  # styles count as different as far as this many steps would tell them apart
ERROR_WIDENING = 12  # squared errors of a point that are added to the kernel's bandwidth
FEW_STEPS = 100  # in the mean unit
NORMAL_QUANTILE = 1.96  # for a 95% interval


def unit_starts(recording: Recording, by: str) -> Ints:
    """Return the first step of each episode, session or player. Refuse too many of them."""
    episodes = recording.episodes
    keys = {"episode": np.arange(len(episodes)), "session": episodes.session, "player": episodes.player}
    starts = episodes.starts[:-1][changes(keys[by])]
    if len(starts) > MOST_UNITS:
        raise PlayprintError(
            f"{recording.name}: it has {len(starts):,} {by}s, and the limit is {MOST_UNITS:,}. "
            "Give a sample of them, or a larger unit with --by."
        )
    return starts


def measure_diversity(embedder: StyleEmbedder, by: str, threshold: float, scale: float | None) -> Diversity:
    """Count the distinct units, and estimate the effective number of styles among them.

    A unit is distinct if its similarity to every earlier one is under `threshold` (Lin, Chiu and Wu, 2024).

    Args:
        scale: The similarity's D. By default, each unit has its own: its mean gap from the others.
    """
    recording, encoder = embedder.recording, embedder.encoder
    starts = unit_starts(recording, by)
    profiles = encoder.profiles(recording, Cut(starts, np.arange(len(starts))), all_scales=True)
    similarity = all_pairs(profiles, len(starts), replace(encoder.measure(SIMILARITY), width=scale)).value

    # A very short unit is all noise, and would drown the styles of the rest.
    lengths = np.diff(starts, append=recording.steps)
    is_long_enough = lengths >= np.median(lengths) / 2
    piece_gram = embedder.piece_gram(starts)[is_long_enough][:, :, is_long_enough]
    points = style_coordinates(unbiased_gram(piece_gram), noise_gram(piece_gram))
    effective, interval = _effective_number(points, _squared_error(piece_gram, points))

    notes = list(recording.notes)
    if recording.steps < FEW_STEPS * len(starts):
        notes.append(f"The {by}s are short, so few styles can show. Try a larger unit with --by.")
    return Diversity(
        by=by,
        count=len(starts),
        distinct=int((np.tril(similarity, -1).max(axis=1) < threshold).sum()),
        threshold=threshold,
        scale=scale,
        effective=effective,
        interval=interval,
        notes=notes,
    )


def _squared_error(piece_gram: Floats, points: Floats) -> float:
    """Return the median squared standard error of a point: the total variance of its pieces, over their number.

    Args:
        piece_gram: Shape (units, pieces, units, pieces).
        points: Principal coordinates, shape (units, components). The pieces are projected onto the same axes.
    """
    projected = piece_gram.mean(axis=3) @ (points / (points**2).sum(axis=0))  # (units, pieces, components)
    return float(np.median(projected.var(axis=1, ddof=1).sum(axis=1)) / projected.shape[1])


def _effective_number(points: Floats, squared_error: float) -> tuple[float, tuple[float, float]]:
    """Return the diversity of order 2 (Leinster and Cobbold, 2012), and a 95% jackknife interval on its logarithm.

    diversity = 1 / mean(Z), where Z[i, j] = exp(-|x[i] - x[j]|^2 / (8 / HORIZON + ERROR_WIDENING * squared_error)).

    With no error, Z approximates the Bhattacharyya coefficient of two styles' runs of `HORIZON` steps. The second
    term keeps two noisy estimates of one style similar.

    Args:
        points: The x, shape (units, components).
    """
    count = len(points)
    if not points.size:
        return 1.0, (1.0, 1.0)
    bandwidth = 8 / HORIZON + ERROR_WIDENING * squared_error
    similarity = np.exp(-cdist(points, points, "sqeuclidean") / bandwidth)
    effective = count**2 / similarity.sum()
    leave_one_out = np.log((count - 1) ** 2 / (similarity.sum() - 2 * similarity.sum(axis=1) + 1))
    factor = np.exp(NORMAL_QUANTILE * np.sqrt((count - 1) * leave_one_out.var()))
    return float(effective), (float(max(effective / factor, 1)), float(min(effective * factor, count)))
