"""Who played each unknown run."""

from collections.abc import Iterable

import msgspec
import numpy as np
from scipy.special import expit, logit, softmax

from playprint.analysis.coverage import notes_on_sharing
from playprint.analysis.encoder import Encoder
from playprint.analysis.folds import RUN_LENGTHS
from playprint.analysis.identifier import LEAST_REHEARSED_RUNS, Identifier
from playprint.analysis.results import Candidate, Identification, Match
from playprint.features.context import Context
from playprint.recordings import splits
from playprint.recordings.recording import Recording
from playprint.recordings.splits import Runs
from playprint.style.frechet import frechet_distances
from playprint.style.measures import Measure, against
from playprint.style.profiles import Profiles
from playprint.support.arrays import Floats, offsets
from playprint.support.errors import counted

MOST_CANDIDATES = 100
MOST_STRETCHES = 32


def by_likelihood(
    unknown: Recording,
    runs: Runs,
    players: tuple[str, ...],
    contexts: Iterable[Context],
    identifier: Identifier,
    prior: float,
) -> Identification:
    """A long run is weighed in stretches like those rehearsed. Whole, its rarest moves would outweigh its habits."""
    counts = np.clip(runs.steps // max(RUN_LENGTHS), 1, MOST_STRETCHES)
    evidence = identifier.evidence(unknown, contexts, splits.divided(runs, counts))

    def mean(values: Floats) -> Floats:
        return np.asarray(np.add.reduceat(values, offsets(counts)[:-1]) / counts[:, None])

    # One player's stretches are far from independent, so their evidence does not simply add up.
    scores = mean(identifier.calibration.scores(evidence)) * np.sqrt(counts)[:, None]
    stranger = expit(logit(prior) - mean(identifier.calibration.acquaintance(evidence)[:, None])[:, 0])
    notes = list(unknown.notes)
    if identifier.rehearsed_runs < LEAST_REHEARSED_RUNS:
        notes.append("There is too little known play to check the probabilities on. Take them as rough.")
    if new := np.count_nonzero(mean(evidence.familiar).max(axis=1) < 0.5):
        notes.append(
            f"The known play seems to lack the levels of {counted(new, 'run')}, "
            "so only habits that carry across levels count there."
        )
    matches = _matches(unknown, runs, players, scores, -scores, softmax(scores, axis=1), stranger)
    return Identification(
        matches=matches, players=list(players), measure="likelihood", stranger_prior=prior, notes=notes
    )


def by_measure(
    unknown: Recording,
    runs: Runs,
    players: tuple[str, ...],
    encoder: Encoder,
    known: Profiles,
    measure: Measure,
) -> Identification:
    """The papers' rule: the nearest known player. An undefined distance ranks last, and ties go to the first."""
    queries = runs.cut.owners
    profiles = encoder.profiles(unknown, runs.cut, all_scales=not measure.is_distance)
    profiles += msgspec.structs.replace(known, owner=known.owner + queries)
    measured = against(profiles, queries, len(players), measure)
    notes = list(notes_on_sharing(encoder, measured, np.ones(measured.value.shape, dtype=bool)))
    values = measured.value
    return _nearest(
        unknown, runs, players, measure.name, values, values if measure.is_distance else -values, notes
    )


def by_latents(unknown: Recording, runs: Runs, known: Recording, encoder: Encoder) -> Identification:
    candidates = encoder.gaussians(known, splits.runs(known.episodes).cut)
    distances = frechet_distances(encoder.gaussians(unknown, runs.cut), candidates)
    return _nearest(unknown, runs, known.players, "fid", distances, distances, [])


def _nearest(
    unknown: Recording,
    runs: Runs,
    players: tuple[str, ...],
    measure: str,
    values: Floats,
    cost: Floats,
    notes: list[str],
) -> Identification:
    undefined = np.full(values.shape, np.nan)
    # Rounding keeps true ties tied, whatever order their sums were taken in.
    matches = _matches(unknown, runs, players, values, cost.astype(np.float32), undefined, undefined[:, 0])
    return Identification(
        matches=matches,
        players=list(players),
        measure=measure,
        stranger_prior=None,
        notes=[*unknown.notes, *notes],
    )


def _matches(
    unknown: Recording,
    runs: Runs,
    players: tuple[str, ...],
    scores: Floats,
    cost: Floats,
    probabilities: Floats,
    stranger: Floats,
) -> list[Match]:
    matches = []
    for run, ranking in enumerate(np.argsort(cost, axis=1, kind="stable")[:, :MOST_CANDIDATES]):
        candidates = [
            Candidate(
                player=players[known],
                probability=_defined(probabilities[run, known]),
                score=_defined(scores[run, known]),
            )
            for known in ranking
        ]
        matches.append(
            Match(
                unknown=unknown.players[runs.player[run]],
                start=int(runs.start[run]),
                steps=int(runs.steps[run]),
                player=candidates[0].player,
                probability=candidates[0].probability,
                stranger_probability=_defined(stranger[run]),
                candidates=candidates,
            )
        )
    return matches


def _defined(number: float) -> float | None:
    return None if np.isnan(number) else float(number)
