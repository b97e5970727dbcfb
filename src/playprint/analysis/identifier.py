"""Identification by likelihood: views of the known players' play, and how far to trust each."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec
import numpy as np

from playprint.analysis.calibration import Calibration, Evidence, Rehearsal
from playprint.analysis.encoder import Encoder, require_fields
from playprint.analysis.folds import Labels, make_folds
from playprint.analysis.levels import KnownLevels, share_on_known_levels, who_played
from playprint.analysis.perception import SEEN, Perception
from playprint.analysis.views import View, learn_views
from playprint.features.context import Context, ContextCoder
from playprint.features.observations import ObservationCoder
from playprint.recordings.recording import Recording
from playprint.recordings.schema import sorted_names
from playprint.recordings.splits import Cut, choose_sample, gather, runs
from playprint.states.exact import ExactStates
from playprint.style.evidence import Tally
from playprint.support import progress
from playprint.support.arrays import Floats
from playprint.support.compiled import thread_count

LEAST_REHEARSED_RUNS = 8
MOST_KEPT_STEPS = 400_000


class Identifier(msgspec.Struct, frozen=True):
    perception: Perception
    coder: ContextCoder
    views: tuple[View, ...]
    known: tuple[Tally, ...]  # for each view, with a row for each player
    levels: KnownLevels
    calibration: Calibration
    rehearsed_runs: float

    @classmethod
    def fit(cls, recording: Recording, encoder: Encoder, seed: int) -> "Identifier":
        chosen = choose_sample(recording, seed)
        with_trees = not isinstance(encoder.states, ExactStates)
        tabular = sorted_names(
            field for field in recording.schema.observations if with_trees and not field.shape
        )
        perception = Perception.fit(recording, chosen, encoder, tabular)
        # Frames cost far more to look at twice than what is made of them costs to keep.
        kept = (
            list(perception.batches(recording, encoder))
            if encoder.screens and recording.steps <= MOST_KEPT_STEPS
            else None
        )
        sample = gather(kept or perception.batches(recording, encoder), chosen)
        seen = [name for name in sample.fields if name.startswith(SEEN)]
        observations = ObservationCoder.fit(sample, [*tabular, *seen])
        perception = msgspec.structs.replace(
            perception, tabular=tuple(name for name in observations.fields if name in tabular)
        )
        coder = ContextCoder.fit(sample, observations, encoder.actions)
        context = coder.encode(sample)
        player = recording.episodes.player[sample.episode]
        views = tuple(
            view.with_trends(context, player)
            for view in learn_views(context, coder, player, with_trees, seed)
        )

        episodes = recording.episodes
        labels = Labels.of(sample, episodes)
        rehearsal = _rehearse(context, views, labels)
        places = (
            views[0].encode(context).tally(np.arange(len(sample)), labels.level, max(len(episodes.levels), 1))
        )
        is_whole = len(sample) == recording.steps
        contexts = (
            [context] if is_whole else map(coder.encode, kept or perception.batches(recording, encoder))
        )
        tied = np.repeat(
            [view.is_tied_to_levels for view in views], [view.kinds_of_evidence for view in views]
        )
        return cls(
            perception,
            coder,
            views,
            _tallies(contexts, runs(episodes).cut, views),
            KnownLevels.of(episodes, places),
            Calibration.fit(rehearsal, tied) if rehearsal else Calibration.default(tied),
            float(rehearsal.weight.sum()) if rehearsal else 0.0,
        )

    def contexts(self, recording: Recording, encoder: Encoder) -> Iterator[Context]:
        tabular = self.perception.tabular
        numeric = tuple(name for name in self.coder.observations.number_fields if name in tabular)
        require_fields(recording, tabular, numeric, {})
        return map(self.coder.encode, self.perception.batches(recording, encoder))

    def evidence(self, recording: Recording, contexts: Iterable[Context], cut: Cut) -> Evidence:
        """Weigh each owner in `cut` against the known players. No run has any effect on another."""
        tallies = _tallies(contexts, cut, self.views)

        def weigh(view: int) -> Floats:
            return self.views[view].weigh(self.known[view], tallies[view])

        ratios = progress.in_threads("Weighing evidence", weigh, range(len(self.views)), thread_count())
        steps = np.bincount(cut.owner, np.diff(cut.starts, append=recording.steps)).astype(np.int64)
        return Evidence.of(ratios, self.levels.familiarity(recording.episodes, cut, tallies[0]), steps)


def _tallies(contexts: Iterable[Context], cut: Cut, views: Sequence[View]) -> tuple[Tally, ...]:
    totals: list[Tally] = []
    for context in contexts:
        rows = np.arange(context.batch.carried, len(context.batch))
        owner = cut.owner_of(context.batch.index[rows])
        counted = [view.encode(context).tally(rows, owner, cut.owners) for view in views]
        totals = [Tally.sum(pair) for pair in zip(totals, counted, strict=True)] if totals else counted
    return tuple(totals)


def _rehearse(context: Context, views: Sequence[View], labels: Labels) -> Rehearsal | None:
    """Identify held-out runs of the known play, where at least two players are left to choose from."""
    folds = [fold for fold in make_folds(labels) if len(np.unique(labels.player[fold.learned])) > 1]
    if not folds:
        return None

    def weigh(view: View) -> Floats:
        encoded = view.encode(context)
        ratios = [
            view.weigh(
                encoded.tally(fold.learned, labels.player[fold.learned], labels.players),
                encoded.tally(fold.rows, fold.run_of_row, len(fold.lengths)),
            )
            for fold in folds
        ]
        return np.concatenate(ratios)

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
