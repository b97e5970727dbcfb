"""Identification by likelihood: views of the known players' play, and how far to trust each."""

from collections.abc import Iterator, Sequence

import msgspec
import numpy as np

from playprint.comparison.encoder import Encoder
from playprint.features.context import Context
from playprint.identification.calibration import Calibration, Evidence, Rehearsal
from playprint.identification.evidence.dirichlet import StateCounts
from playprint.identification.folds import Labels, make_folds
from playprint.identification.levels import KnownLevels, share_on_known_levels, who_played
from playprint.identification.views.design import View
from playprint.identification.views.ensemble import ViewEnsemble
from playprint.recordings.recording import Recording
from playprint.recordings.splits import Cut, runs
from playprint.support import progress, workers
from playprint.support.arrays import Floats, Ints, first_rows, group_numbers
from playprint.support.compiled import thread_count

LEAST_REHEARSED_RUNS = 8
SCORES_AT_ONCE = 1_250_000


class Identifier(msgspec.Struct, frozen=True, rename={"ensemble": "viewer"}):
    ensemble: ViewEnsemble
    known: tuple[StateCounts, ...]  # for each view, with a row for each player
    levels: KnownLevels
    calibration: Calibration
    rehearsed_runs: float

    @classmethod
    def fit(cls, recording: Recording, encoder: Encoder, seed: int) -> "Identifier":
        ensemble, sample, whole = ViewEnsemble.fit(recording, encoder, seed)
        episodes, views = recording.episodes, ensemble.views
        labels = Labels.of(sample.batch, episodes)
        rehearsal = _rehearse(sample, views, labels)
        places = (
            views[0]
            .encode(sample)
            .tally(np.arange(len(labels.level)), labels.level, max(len(episodes.levels), 1))
        )
        tied = np.repeat(
            [view.is_tied_to_levels for view in views], [view.kinds_of_evidence for view in views]
        )
        return cls(
            ensemble,
            ensemble.tallies(recording, encoder, runs(episodes).cut, whole),
            KnownLevels.of(episodes, places),
            Calibration.fit(rehearsal, tied) if rehearsal else Calibration.default(tied),
            float(rehearsal.weight.sum()) if rehearsal else 0.0,
        )

    def with_more(
        self, recording: Recording, encoder: Encoder, old_places: Ints, new_places: Ints
    ) -> "Identifier":
        """Count more play. The places say where the known players, and the recording's, stand among all of them."""
        episodes, players = recording.episodes, int(max(old_places.max(), new_places.max())) + 1
        group = group_numbers(episodes.player, episodes.level)
        opener = first_rows(group)
        tallies = self.ensemble.tallies(recording, encoder, Cut(episodes.starts[:-1], group))
        player = new_places[episodes.player[opener]]
        return msgspec.structs.replace(
            self,
            known=tuple(
                old.regrouped(old_places, players) + new.regrouped(player, players)
                for old, new in zip(self.known, tallies, strict=True)
            ),
            levels=self.levels.with_more(
                old_places, players, episodes.levels, episodes.level[opener], player, tallies[0]
            ),
        )

    def evidence(self, recording: Recording, cut: Cut, tallies: Sequence[StateCounts]) -> Iterator[Evidence]:
        """Weigh the owners in `cut` against the known players, some at a time. No run has any effect on another."""
        edges = np.cumsum([view.kinds_of_evidence for view in self.ensemble.views])[:-1]
        weights, steps = (
            np.split(self.calibration.weights.reshape(2, -1).T, edges),
            cut.steps(recording.steps),
        )

        def weigh(rows: Ints) -> Evidence:
            familiar = self.levels.familiarity(recording.episodes, cut, tallies[0], rows)
            pooled, misfit = np.zeros((2, *familiar.shape))
            for view, known, tally, own in zip(
                self.ensemble.views, self.known, tallies, weights, strict=True
            ):
                weighed = view.weigh(known, tally.of_owners(rows))
                here, elsewhere = ((weighed[..., 1:] * column).sum(axis=2) for column in own.T)
                pooled += familiar * here + (1 - familiar) * elsewhere
                misfit += np.log1p(weighed[..., 0]) / len(tallies)
            return Evidence(pooled, misfit, familiar, steps[rows])

        parts = min(
            len(steps),
            max(-(-len(steps) * self.known[0].owners // SCORES_AT_ONCE), 1 + (recording.steps > 20_000)),
        )
        return workers.each("Weighing evidence", weigh, np.array_split(np.arange(len(steps)), parts))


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
        np.dstack([view[..., 1:] for view in ratios]),
        np.mean([np.log1p(view[..., 0]) for view in ratios], axis=0),
        np.vstack(familiar),
        np.concatenate([fold.lengths for fold in folds]),
        np.vstack(candidates),
        np.concatenate([fold.truth for fold in folds]),
        np.concatenate([fold.weight for fold in folds]),
    )
