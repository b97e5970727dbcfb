"""How many different ways of playing a recording holds."""

from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from playprint.comparison.settings import SIMILARITY
from playprint.insights.embeddings import (
    MOST_PIECES,
    StyleEmbedder,
    chance_products,
    coordinates,
    mean_products,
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
BLURS = 12
BRIEF = 100


def unit_starts(recording: Recording, by: str) -> Ints:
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
    recording, encoder = embedder.recording, embedder.encoder
    starts = unit_starts(recording, by)
    profiles = encoder.profiles(recording, Cut(starts, np.arange(len(starts))), all_scales=True)
    similarity = all_pairs(profiles, len(starts), replace(encoder.measure(SIMILARITY), width=scale)).value
    # A scrap of play is all noise, and would drown the styles of the rest.
    lengths = np.diff(starts, append=recording.steps)
    is_ample = lengths >= np.median(lengths) / 2
    products = embedder.products(starts)[is_ample][:, :, is_ample]
    places = coordinates(mean_products(products), chance_products(products))
    effective, interval = _effective_number(places, _blur(products, places))
    notes = [f"The {by}s are short, so few styles can show. Try a larger unit with --by."] * (
        recording.steps < BRIEF * len(starts)
    )
    return Diversity(
        by=by,
        count=len(starts),
        distinct=int((np.tril(similarity, -1).max(axis=1) < threshold).sum()),
        threshold=threshold,
        scale=scale,
        effective=effective,
        interval=interval,
        notes=[*recording.notes, *notes],
    )


def _blur(products: Floats, places: Floats) -> float:
    """Return the typical squared error of a place, from how its pieces scatter."""
    pieces = products.mean(axis=3) @ (places / (places**2).sum(axis=0))
    return float(np.median(pieces.var(axis=1, ddof=1).sum(axis=1)) / pieces.shape[1])


def _effective_number(places: Floats, blur: float) -> tuple[float, tuple[float, float]]:
    """One over the mean likeness of two of them (Leinster and Cobbold, 2012, of order 2), with a jackknife's interval.

    Two styles' likeness is the Bhattacharyya coefficient of their runs of `HORIZON` steps.
    It is widened so that two blurred places of one style stay alike.
    """
    count = len(places)
    if not places.size:
        return 1.0, (1.0, 1.0)
    likeness = np.exp(-cdist(places, places, "sqeuclidean") / (8 / HORIZON + BLURS * blur))
    effective = count**2 / likeness.sum()
    without = np.log((count - 1) ** 2 / (likeness.sum() - 2 * likeness.sum(axis=1) + 1))
    margin = np.exp(1.96 * np.sqrt((count - 1) * without.var()))
    return float(effective), (float(max(effective / margin, 1)), float(min(effective * margin, count)))
