"""Identifying held-out runs of the known play, which gives the calibration evidence with known answers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from playprint.features.context import Context
from playprint.identification.folds import SampleLabels, make_folds
from playprint.identification.levels import share_on_known_levels, who_played
from playprint.identification.views.view import View, ViewEvidence
from playprint.support import progress
from playprint.support.arrays import Flags, Floats, Ints
from playprint.support.compiled import thread_count


@dataclass(frozen=True)
class CrossValidation:
    """The held-out runs of all the folds, end to end.

    Attributes:
        log_ratios: Shape (runs, players, kinds): every view's kinds of evidence, side by side.
        chi_squared: Shape (runs, players): the mean over the views of log(1 + reduced chi-squared).
        familiar: Shape (runs, players): the share of the run on levels that the player is known on in its fold.
        is_candidate: Shape (runs, players): who had play left in that fold to be known by.
        prior: Shape (runs, players): how likely each player is, from the run's fold and length alone.
        steps, player, weight: Shape (runs,): each run's length, its true player, and its weight in the loss.
    """

    log_ratios: Floats
    chi_squared: Floats
    familiar: Floats
    is_candidate: Flags
    prior: Floats
    steps: Ints
    player: Ints
    weight: Floats


def cross_validate(sample: Context, views: Sequence[View], labels: SampleLabels) -> CrossValidation | None:
    """Return None if no fold leaves two players to choose from.

    Whatever sees who played is learned anew in each fold. The trees that do not are kept.
    """
    folds = [fold for fold in make_folds(labels) if len(np.unique(labels.player[fold.training_rows])) > 1]
    if not folds:
        return None

    def weigh(view: View) -> ViewEvidence:
        encoded = view.encode(sample)
        by_fold = []
        for fold in folds:
            player = np.full(len(labels.player), -1)
            player[fold.training_rows] = labels.player[fold.training_rows]
            refitted = view.refitted(encoded, sample, player)
            known = refitted.count(fold.training_rows, player[fold.training_rows], labels.players)
            runs = refitted.count(fold.run_rows, fold.run_of_row, len(fold.lengths))
            by_fold.append(refitted.view.weigh(known, runs))
        return ViewEvidence(
            np.concatenate([one.log_ratios for one in by_fold]),
            np.concatenate([one.chi_squared for one in by_fold]),
        )

    by_view = progress.in_threads("Cross-validating", weigh, views, thread_count())
    familiar, is_candidate = [], []
    for fold in folds:
        shape = int(labels.level.max()) + 1, labels.players
        played = who_played(labels.level[fold.training_rows], labels.player[fold.training_rows], shape)
        one_step_each = np.ones_like(fold.run_rows)
        familiar.append(
            share_on_known_levels(fold.run_of_row, labels.level[fold.run_rows], one_step_each, played)
        )
        is_candidate.append(np.tile(played.any(axis=0), (len(fold.lengths), 1)))
    return CrossValidation(
        log_ratios=np.dstack([view.log_ratios for view in by_view]),
        chi_squared=np.mean([np.log1p(view.chi_squared) for view in by_view], axis=0),
        familiar=np.vstack(familiar),
        is_candidate=np.vstack(is_candidate),
        prior=np.vstack([fold.prior(labels.players) for fold in folds]),
        steps=np.concatenate([fold.lengths for fold in folds]),
        player=np.concatenate([fold.player for fold in folds]),
        weight=np.concatenate([fold.weight for fold in folds]),
    )
