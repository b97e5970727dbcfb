"""Human-likeness: a suspect's playstyle distance to people, over that of people who were held out."""

import msgspec
import numpy as np

from playprint.comparison.encoder import Encoder
from playprint.comparison.settings import DISTANCE
from playprint.insights.results import Likeness
from playprint.recordings.recording import Recording
from playprint.recordings.splits import Cut, Windows
from playprint.style.measures import against
from playprint.style.profiles import Profiles, visited_share
from playprint.support.arrays import Floats, Ints, rows_by_group, spans

FOLDS = 5
PARTS = 4  # of each window, so that even a single window gives an interval
RESAMPLES = 2000
INTERVAL_QUANTILES = (0.025, 0.975)


def human_likeness(
    encoder: Encoder,
    people: Recording,
    peoples_windows: Windows,
    suspects: Recording,
    suspects_windows: Windows,
    seed: int,
) -> dict[int, Likeness]:
    """Return the likeness of each suspect who has windows, by their number.

    The people are dealt into folds, and each fold's *reference* is the pooled profile of those outside it.

    ratio = the mean distance from the suspect's parts to all the references, over the mean across people of the
    distance from their parts to their own fold's reference. The distance is that of Lin, Chiu and Wu (2021). A part
    that shares no state with a reference has none, and is left out.
    """
    random = np.random.default_rng(seed)
    person = np.repeat(peoples_windows.player, PARTS)
    suspect = np.repeat(suspects_windows.player, PARTS)
    peoples_parts = _part_profiles(encoder, people, peoples_windows)
    suspects_parts = _part_profiles(encoder, suspects, suspects_windows)
    fold = np.unique(person, return_inverse=True)[1] % FOLDS
    folds, measure = fold.max() + 1, encoder.measure(DISTANCE)
    references = Profiles.sum(
        peoples_parts.rows(fold[peoples_parts.owner] != one).regrouped(np.full(len(fold), one))
        for one in range(folds)
    )

    def distances(parts: Profiles, count: int) -> Floats:
        """Return shape (count, folds)."""
        both = parts + msgspec.structs.replace(references, owner=references.owner + count)
        return against(both, count, folds, measure).value

    def overlaps(parts: Profiles) -> Floats:
        """Return the share of each part's steps in states that each reference visits, shape (parts, folds)."""
        each = (references.rows(references.owner == one) for one in range(folds))
        return np.column_stack([visited_share(parts, reference, measure.threshold) for reference in each])

    own_fold = np.arange(len(person)), fold
    held_out = distances(peoples_parts, len(person))[own_fold]
    at_random = distances(_with_random_actions(peoples_parts, random), len(person))[own_fold]
    by_person = _defined(np.array([_mean(held_out[rows]) for _, rows in rows_by_group(person)]))
    baseline = _mean(by_person)
    peoples_overlap = float(overlaps(peoples_parts)[own_fold].mean())

    suspects_distances, suspects_overlaps = distances(suspects_parts, len(suspect)), overlaps(suspects_parts)
    found = {}
    for one, rows in rows_by_group(suspect):
        by_part = _defined(np.array([_mean(row) for row in suspects_distances[rows]]))
        ratio, interval = None, None
        if len(by_part) and baseline > 0:
            ratio = _mean(by_part) / baseline
            interval = _ratio_interval(by_part, by_person, random)
        found[one] = Likeness(
            ratio=ratio,
            interval=interval,
            overlap=float(suspects_overlaps[rows].mean()),
            peoples_overlap=peoples_overlap,
            random=_mean(at_random) / baseline if baseline > 0 else None,
        )
    return found


def _ratio_interval(above: Floats, below: Floats, random: np.random.Generator) -> tuple[float, float]:
    """Return a percentile bootstrap interval (Efron and Tibshirani, 1993) of mean(above) / mean(below).

    The two are one-dimensional, and are resampled independently.
    """
    numerators = random.choice(above, (RESAMPLES, len(above))).mean(axis=1)
    denominators = random.choice(below, (RESAMPLES, len(below))).mean(axis=1)
    low, high = np.quantile(numerators / np.maximum(denominators, 1e-12), INTERVAL_QUANTILES)
    return float(low), float(high)


def _part_profiles(encoder: Encoder, recording: Recording, windows: Windows) -> Profiles:
    """Return the profiles of the windows' parts. Part p of window w has the owner w * PARTS + p."""
    cut, count = windows.cut, len(windows.player)
    parts = np.where(cut.owner < count, PARTS, 1)
    stretch = np.repeat(np.arange(len(parts)), parts)
    number = spans(np.zeros_like(parts), parts)
    starts = cut.starts[stretch] + number * np.diff(cut.starts, append=recording.steps)[stretch] // PARTS
    # All play outside the windows gets one last owner, which is then dropped.
    owner = np.minimum(cut.owner[stretch], count) * PARTS + number
    profiles = encoder.profiles(recording, Cut(starts, owner), all_scales=False)
    return profiles.rows(profiles.owner < count * PARTS)


def _with_random_actions(profiles: Profiles, random: np.random.Generator) -> Profiles:
    """In the same states, draw choices uniformly, and each axis from a normal with its overall mean and variance."""
    rows: Ints = np.repeat(np.arange(len(profiles.count)), profiles.count)
    centre = profiles.mean[rows].mean(axis=0)
    spread = np.sqrt(profiles.mean[rows].var(axis=0) + profiles.scatter.sum(axis=0).diagonal() / len(rows))
    axes = random.normal(centre, spread, (len(rows), len(centre)))
    choices = random.choice(np.unique(profiles.choice), len(rows))
    return Profiles.of_steps(profiles.owner[rows], profiles.state[rows, None], choices, axes)


def _defined(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def _mean(values: Floats) -> float:
    """Like `np.nanmean`, but with no warning if no value is defined."""
    defined = _defined(values)
    return float(defined.mean()) if len(defined) else np.nan
