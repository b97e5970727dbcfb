"""Identification by likelihood: views of the known players' play, and how far to trust each."""

from collections.abc import Sequence

import msgspec
import numpy as np

from playprint.analysis.calibration import Calibration, Evidence, Rehearsal
from playprint.analysis.encoder import Encoder
from playprint.analysis.folds import Labels, make_folds
from playprint.analysis.levels import KnownLevels, share_on_known_levels, who_played
from playprint.analysis.views import View, learn_views
from playprint.features.context import Context, ContextCoder
from playprint.features.history import LOOKBACK
from playprint.features.observations import ObservationCoder
from playprint.recordings.batch import Batch
from playprint.recordings.recording import Recording
from playprint.recordings.splits import Cut, runs
from playprint.states.trees import TreeStates
from playprint.style.evidence import Tally
from playprint.support import progress
from playprint.support.arrays import Floats
from playprint.support.compiled import thread_count

LEAST_REHEARSED_RUNS = 8


class Identifier(msgspec.Struct, frozen=True):
    coder: ContextCoder
    views: tuple[View, ...]
    known: tuple[Tally, ...]  # for each view, with a row for each player
    levels: KnownLevels
    calibration: Calibration
    rehearsed_runs: float

    @classmethod
    def fit(cls, recording: Recording, sample: Batch, encoder: Encoder, seed: int) -> "Identifier":
        states = encoder.states
        observations = states.observations if isinstance(states, TreeStates) else ObservationCoder(())
        coder = ContextCoder.fit(sample, observations, encoder.actions)
        context = coder.encode(sample)
        views = learn_views(context, coder, encoder, seed)

        episodes = recording.episodes
        labels = Labels.of(sample, episodes)
        rehearsal = _rehearse(context, views, encoder, labels)
        places = (
            views[0]
            .encode(context, encoder)
            .tally(np.arange(len(sample)), labels.level, max(len(episodes.levels), 1))
        )
        tied = np.array([view.is_tied_to_levels for view in views])
        return cls(
            coder,
            views,
            _tallies(recording, runs(episodes).cut, coder, views, encoder),
            KnownLevels.of(episodes, places),
            Calibration.fit(rehearsal, tied) if rehearsal else Calibration.default(tied),
            float(rehearsal.weight.sum()) if rehearsal else 0.0,
        )

    def evidence(self, recording: Recording, cut: Cut, encoder: Encoder) -> Evidence:
        """Weigh each owner in `cut` against the known players. No run has any effect on another."""
        tallies = _tallies(recording, cut, self.coder, self.views, encoder)

        def weigh(view: int) -> Floats:
            return self.views[view].weigh(self.known[view], tallies[view])

        ratios = progress.in_threads("Weighing evidence", weigh, range(len(self.views)), thread_count())
        steps = np.bincount(cut.owner, np.diff(cut.starts, append=recording.steps)).astype(np.int64)
        return Evidence.of(ratios, self.levels.familiarity(recording.episodes, cut, tallies[0]), steps)


def _tallies(
    recording: Recording, cut: Cut, coder: ContextCoder, views: Sequence[View], encoder: Encoder
) -> tuple[Tally, ...]:
    totals: list[Tally] = []
    for batch in recording.batches(encoder.fields, LOOKBACK, "Encoding"):
        context = coder.encode(batch)
        rows = np.arange(batch.carried, len(batch))
        owner = cut.owner_of(batch.index[rows])
        counted = [view.encode(context, encoder).tally(rows, owner, cut.owners) for view in views]
        totals = [Tally.sum(pair) for pair in zip(totals, counted, strict=True)] if totals else counted
    return tuple(totals)


def _rehearse(context: Context, views: Sequence[View], encoder: Encoder, labels: Labels) -> Rehearsal | None:
    """Identify held-out runs of the known play, where at least two players are left to choose from."""
    folds = [fold for fold in make_folds(labels) if len(np.unique(labels.player[fold.learned])) > 1]
    if not folds:
        return None

    def weigh(view: View) -> Floats:
        encoded = view.encode(context, encoder)
        ratios = [
            view.weigh(
                encoded.tally(fold.learned, labels.player[fold.learned], labels.players),
                encoded.tally(fold.rows, fold.run_of_row, len(fold.lengths)),
            )
            for fold in folds
        ]
        return np.concatenate(ratios, axis=1)

    ratios = progress.in_threads("Rehearsing on known play", weigh, views, thread_count())
    familiar, candidates = [], []
    for fold in folds:
        shape = int(labels.level.max()) + 1, labels.players
        played = who_played(labels.level[fold.learned], labels.player[fold.learned], shape)
        familiar.append(
            share_on_known_levels(fold.run_of_row, labels.level[fold.rows], np.ones_like(fold.rows), played)
        )
        candidates.append(np.tile(played.any(axis=0), (len(fold.lengths), 1)))
    return Rehearsal(
        Evidence.of(ratios, np.vstack(familiar), np.concatenate([fold.lengths for fold in folds])),
        np.vstack(candidates),
        np.concatenate([fold.truth for fold in folds]),
        np.concatenate([fold.weight for fold in folds]),
    )
