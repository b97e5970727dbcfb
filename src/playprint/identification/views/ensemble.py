"""All the views of a game together: from a recording to tallies."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from playprint.comparison.encoder import Encoder
from playprint.features.context import Context, ContextCoder
from playprint.features.observations import ObservationCoder
from playprint.identification.evidence.dirichlet import StateCounts, added
from playprint.identification.views.derived_columns import SEEN, Perception
from playprint.identification.views.design import TREES_PER_VIEW, View, learn_views
from playprint.recordings.compatibility import require_fields
from playprint.recordings.recording import Recording
from playprint.recordings.schema import sorted_names
from playprint.recordings.splits import Cut, choose_sample, gather
from playprint.states.exact import ExactStates
from playprint.support import workers

MOST_KEPT_STEPS = 400_000
TREES_FOR_ALL, FEWEST_TREES = 12_000, 2  # every player has counts in each, so a crowd gets fewer


class Fitted(NamedTuple):
    viewer: "ViewEnsemble"
    sample: Context
    whole: list[Context] | None  # all the play, where that is at hand already


class ViewEnsemble(msgspec.Struct, frozen=True):
    perception: Perception
    coder: ContextCoder
    views: tuple[View, ...]

    @classmethod
    def fit(cls, recording: Recording, encoder: Encoder, seed: int, trees: int = TREES_PER_VIEW) -> Fitted:
        chosen = choose_sample(recording, seed)
        with_trees = not isinstance(encoder.states, ExactStates)
        tabular = sorted_names(
            field for field in recording.schema.observations if with_trees and not field.shape
        )
        perception = Perception.fit(recording, chosen, encoder, tabular)
        # Frames cost far more to look at twice than what is made of them costs to keep.
        is_kept = encoder.screens and recording.steps <= MOST_KEPT_STEPS
        kept = list(perception.batches(recording, encoder)) if is_kept else None
        sample = gather(kept or perception.batches(recording, encoder), chosen)
        seen = [name for name in sample.fields if name.startswith(SEEN)]
        observations = ObservationCoder.fit(sample, [*tabular, *seen])
        perception = msgspec.structs.replace(
            perception, tabular=tuple(name for name in observations.fields if name in tabular)
        )
        coder = ContextCoder.fit(sample, observations, encoder.actions)
        context, player = coder.encode(sample), recording.episodes.player[sample.episode]
        trees = min(trees, max(TREES_FOR_ALL // len(recording.players), FEWEST_TREES))
        views = learn_views(context, coder, player, trees * with_trees, seed)
        viewer = cls(perception, coder, tuple(view.with_trends(context, player) for view in views))
        whole = (
            [context] if len(sample) == recording.steps else list(map(coder.encode, kept)) if kept else None
        )
        return Fitted(viewer, context, whole)

    def contexts(self, recording: Recording, encoder: Encoder) -> Iterator[Context]:
        tabular = self.perception.tabular
        numeric = tuple(name for name in self.coder.observations.number_fields if name in tabular)
        require_fields(recording, tabular, numeric, {})
        return map(self.coder.encode, self.perception.batches(recording, encoder))

    def tallies(
        self, recording: Recording, encoder: Encoder, cut: Cut, kept: Sequence[Context] | None = None
    ) -> tuple[StateCounts, ...]:
        """`kept` is all of the recording's contexts, if they are at hand."""
        owners = cut.owners

        def of_context(context: Context) -> list[StateCounts]:
            rows = np.arange(context.batch.carried, len(context.batch))
            owner = cut.owner_of(context.batch.index[rows])
            return [view.encode(context).tally(rows, owner, owners) for view in self.views]

        def of_shard(shard: Recording) -> tuple[StateCounts, ...]:
            return added(map(of_context, self.contexts(shard, encoder)))

        if kept:
            return added(map(of_context, kept))
        return added(
            workers.each("Counting habits", of_shard, recording.shards(), in_turn=bool(encoder.screens))
        )
