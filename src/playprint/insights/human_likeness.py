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

FOLDS, PARTS, RESAMPLES = 5, 4, 2000


def human_likeness(
    encoder: Encoder, people: Recording, theirs: Windows, suspects: Recording, own: Windows, seed: int
) -> dict[int, Likeness]:
    """Each window is measured in parts, so that even a single one gives an interval."""
    random = np.random.default_rng(seed)
    person, suspect = np.repeat(theirs.player, PARTS), np.repeat(own.player, PARTS)
    human, suspected = _parts(encoder, people, theirs), _parts(encoder, suspects, own)
    fold = np.unique(person, return_inverse=True)[1] % FOLDS
    folds, measure = fold.max() + 1, encoder.measure(DISTANCE)
    references = Profiles.sum(
        human.rows(fold[human.owner] != one).regrouped(np.full(len(fold), one)) for one in range(folds)
    )

    def measured(profiles: Profiles, count: int) -> Floats:
        """Return the distance to each reference and the share of steps compared, shape (2, count, folds)."""
        both = profiles + msgspec.structs.replace(references, owner=references.owner + count)
        shares = [
            visited_share(profiles, references.rows(references.owner == one), measure.threshold)
            for one in range(folds)
        ]
        return np.stack([against(both, count, folds, measure).value, np.column_stack(shares)])

    held_out, peoples_overlap = measured(human, len(person))[:, np.arange(len(person)), fold]
    at_random = measured(_at_random(human, random), len(person))[0, np.arange(len(person)), fold]
    each_person = _defined(np.array([_mean(held_out[rows]) for _, rows in rows_by_group(person)]))
    usual, (distances, overlaps) = _mean(each_person), measured(suspected, len(suspect))
    found = {}
    for one, rows in rows_by_group(suspect):
        parts = _defined(np.array([_mean(row) for row in distances[rows]]))
        interval = None
        if len(parts) and usual > 0:
            tops, bottoms = (
                random.choice(values, (RESAMPLES, len(values))).mean(axis=1)
                for values in (parts, each_person)
            )
            low, high = np.quantile(tops / np.maximum(bottoms, 1e-12), [0.025, 0.975])
            interval = float(low), float(high)
        found[one] = Likeness(
            ratio=interval and _mean(parts) / usual,
            interval=interval,
            overlap=float(overlaps[rows].mean()),
            peoples_overlap=float(peoples_overlap.mean()),
            random=_mean(at_random) / usual if usual > 0 else None,
        )
    return found


def _parts(encoder: Encoder, recording: Recording, windows: Windows) -> Profiles:
    cut, count = windows.cut, len(windows.player)
    pieces = np.where(cut.owner < count, PARTS, 1)
    stretch, number = np.repeat(np.arange(len(pieces)), pieces), spans(0 * pieces, pieces)
    starts = cut.starts[stretch] + number * np.diff(cut.starts, append=recording.steps)[stretch] // PARTS
    profiles = encoder.profiles(
        recording, Cut(starts, np.minimum(cut.owner[stretch], count) * PARTS + number), all_scales=False
    )
    return profiles.rows(profiles.owner < count * PARTS)


def _at_random(profiles: Profiles, random: np.random.Generator) -> Profiles:
    """In the same states, take every choice equally often, and spread the axes as they are overall."""
    rows: Ints = np.repeat(np.arange(len(profiles.count)), profiles.count)
    centre = profiles.mean[rows].mean(axis=0)
    spread = np.sqrt(profiles.mean[rows].var(axis=0) + profiles.scatter.sum(axis=0).diagonal() / len(rows))
    axes = random.normal(centre, spread, (len(rows), len(centre)))
    return Profiles.of_steps(
        profiles.owner[rows],
        profiles.state[rows, None],
        random.choice(np.unique(profiles.choice), len(rows)),
        axes,
    )


def _defined(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def _mean(values: Floats) -> float:
    return float(defined.mean()) if len(defined := _defined(values)) else np.nan
