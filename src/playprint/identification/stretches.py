"""Weighing runs of any length, in stretches of the lengths that cross-validation saw.

Whole, a long run's rarest moves would outweigh its habits. One player's stretches are far from independent, so their
evidence does not add up: the score of a run of k stretches is sqrt(k) times their mean score.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from playprint.comparison.encoder import Encoder
from playprint.features.context import Context
from playprint.identification.evidence.counts import StateCounts
from playprint.identification.folds import RUN_LENGTHS
from playprint.identification.identifier import Identifier
from playprint.recordings.recording import Recording
from playprint.recordings.splits import Runs, divided
from playprint.support.arrays import Floats, Ints

MOST_STRETCHES = 32


class WeighedRun(NamedTuple):
    scores: Floats  # (players,)
    familiar: float  # the share of it on levels that someone is known on
    known_log_odds: float  # log p(run | a known player) - log p(run | a stranger)


class _MeanEvidence(NamedTuple):
    scores: Floats
    familiar: float
    log_ratios: Floats  # against a stranger; empty unless they were asked for


def weighed_runs(
    unknown: Recording, runs: Runs, encoder: Encoder, identifier: Identifier, cached: Sequence[Context] | None
) -> Iterator[WeighedRun]:
    """Where the known play had only short runs to learn from, strangers are judged on parts of the stretches."""
    stretches = np.clip(runs.steps // max(RUN_LENGTHS), 1, MOST_STRETCHES)
    parts_per_stretch = identifier.strangers.parts(runs.steps // stretches)
    parts = stretches * parts_per_stretch
    counts = identifier.ensemble.counts(unknown, encoder, divided(runs, parts), cached)

    def known_log_odds(run: int, mean: _MeanEvidence) -> float:
        steps = runs.steps[run] // parts[run]
        return identifier.strangers.known_log_odds(
            mean.log_ratios, mean.familiar, steps, parts_per_stretch[run]
        )

    over_parts = _mean_evidence(unknown, runs, identifier, parts, counts, for_strangers=True)
    means_and_odds: Iterator[tuple[_MeanEvidence, float]]
    if (parts == stretches).all():
        means_and_odds = ((mean, known_log_odds(run, mean)) for run, mean in enumerate(over_parts))
    else:
        all_odds = [known_log_odds(run, mean) for run, mean in enumerate(over_parts)]
        stretch_of_part = np.repeat(np.arange(stretches.sum()), np.repeat(parts_per_stretch, stretches))
        counts = tuple(view.regrouped(stretch_of_part, int(stretches.sum())) for view in counts)
        over_stretches = _mean_evidence(unknown, runs, identifier, stretches, counts, for_strangers=False)
        means_and_odds = zip(over_stretches, all_odds, strict=True)
    for count, (mean, odds) in zip(stretches, means_and_odds, strict=True):
        yield WeighedRun(mean.scores * np.sqrt(count), mean.familiar, odds)


def _mean_evidence(
    unknown: Recording,
    runs: Runs,
    identifier: Identifier,
    pieces_per_run: Ints,
    counts: Sequence[StateCounts],
    for_strangers: bool,
) -> Iterator[_MeanEvidence]:
    """Yield each run's mean over its pieces. `counts` has a row for each piece."""

    def each_piece() -> Iterator[tuple[Floats, ...]]:
        for evidence in identifier.evidence(unknown, divided(runs, pieces_per_run), counts, for_strangers):
            scores = identifier.calibration.scores(evidence)
            log_ratios = identifier.strangers.log_ratios(scores, evidence) if for_strangers else scores[:, :0]
            yield from zip(scores, evidence.familiar.max(axis=1), log_ratios, strict=True)

    pieces = each_piece()
    for count in pieces_per_run:
        yield _MeanEvidence(*(np.mean(one, axis=0) for one in zip(*islice(pieces, count), strict=True)))
