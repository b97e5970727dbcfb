"""How many different ways of playing a recording holds."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from playprint.comparison.settings import SIMILARITY
from playprint.insights.embeddings import StyleEmbedder
from playprint.insights.results import Diversity
from playprint.insights.separation.separator import Separator
from playprint.recordings.recording import Recording
from playprint.recordings.splits import Cut
from playprint.style.measures import all_pairs
from playprint.support.arrays import Floats, Ints, changes
from playprint.support.errors import PlayprintError

UNITS = ("episode", "session", "player")
MOST_UNITS = 3000
HORIZON = 1024  # styles count as different as far as this many steps would tell them apart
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


def measure_diversity(
    embedder: StyleEmbedder, by: str, threshold: float, scale: float | None, seed: int
) -> Diversity:
    """Count the distinct units, and estimate the effective number of styles among them.

    A unit is distinct if its similarity to every earlier one is under `threshold` (Lin, Chiu and Wu, 2024).

    Args:
        scale: The similarity's D. By default, each unit has its own: its mean gap from the others.
    """
    recording, encoder = embedder.recording, embedder.encoder
    starts = unit_starts(recording, by)
    profiles = encoder.profiles(recording, Cut(starts, np.arange(len(starts))), all_scales=True)
    similarity = all_pairs(profiles, len(starts), replace(encoder.measure(SIMILARITY), width=scale)).value

    separator = Separator.fit(
        [embedder], seed, [np.searchsorted(starts, recording.episodes.starts[:-1], "right") - 1]
    )
    effective, interval, undecided, not_compared = _effective_number(separator)

    notes = [*recording.notes, *separator.notes(by)]
    larger = "" if by == "player" else " Try a larger unit with --by."
    if not_compared > 0.2:
        why = "share no level" if recording.episodes.levels else "have too little play"
        notes.append(f"{not_compared:.0%} of the pairs {why}, and are taken to be like the rest.{larger}")
    if undecided > 0.5 * (1 - not_compared):
        notes.append(
            f"{undecided:.0%} of the pairs are undecided, and count as one style, so there may be more.{larger}"
        )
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


class _EffectiveNumber(NamedTuple):
    """The last two are shares of all the pairs."""

    value: float
    interval: tuple[float, float]
    undecided: float
    not_compared: float


def _effective_number(separator: Separator) -> _EffectiveNumber:
    """Return the diversity of order 2 (Leinster and Cobbold, 2012).

    diversity = 1 / mean(Z), where Z[i, j] = exp(-separation * HORIZON / 8) if the two are different, and else 1. That
    approximates the Bhattacharyya coefficient of two styles' runs of `HORIZON` steps. Pairs that cannot be compared
    are taken to be like the rest.

    The interval is a jackknife's on the logarithm. At its lower end, pairs that cannot be compared have one style.
    At its upper end they have two, and undecided pairs are as far apart as they may be.
    """
    count = separator.items
    sure, least, compared, undecided = np.zeros((4, count))
    for rows, verdicts in separator.in_turn():
        is_compared, is_decided = ~np.isnan(verdicts.value), verdicts.is_different | verdicts.is_alike
        similarity = np.where(verdicts.is_different, _similarity(verdicts.value), 1)
        sure[rows] = similarity.sum(axis=1, where=is_compared)
        least[rows] = np.nansum(np.where(is_decided, similarity, _similarity(verdicts.high)), axis=1)
        compared[rows] = is_compared.sum(axis=1)
        undecided[rows] = (is_compared & ~is_decided).sum(axis=1)
    if not compared.any():
        return _EffectiveNumber(1.0, (1.0, float(count)), 0.0, float(count > 1))

    def diversity(units: int, mean_similarity: Floats) -> Floats:
        return np.asarray(units / (1 + (units - 1) * mean_similarity))

    pairs = count * (count - 1)
    not_compared = float(1 - compared.sum() / pairs)
    effective = float(diversity(count, sure.sum() / compared.sum()))
    fewest, most = diversity(
        count, np.array([sure.sum() / pairs + not_compared, least.sum() / pairs])
    ).tolist()
    others = compared.sum() - 2 * compared
    leave_one_out = diversity(count - 1, (sure.sum() - 2 * sure) / np.maximum(others, 1))[others > 0]
    spread = np.sqrt((count - 1) * np.log(leave_one_out).var()) if len(leave_one_out) else 0.0
    factor = float(np.exp(NORMAL_QUANTILE * spread))
    interval = max(min(effective / factor, fewest), 1.0), min(max(effective * factor, most), float(count))
    return _EffectiveNumber(effective, interval, float(undecided.sum() / pairs), not_compared)


def _similarity(separation: Floats) -> Floats:
    return np.asarray(np.exp(-np.maximum(separation, 0) * HORIZON / 8))
