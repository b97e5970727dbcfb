"""Frames and states as ordinary columns, so that identification treats every game as a table."""

from collections.abc import Iterator

import msgspec
import numpy as np
import pyarrow as pa

from playprint.comparison.encoder import Encoder
from playprint.features import frame_features, history
from playprint.features.frame_features import Projection, Trajectories, thumbnails
from playprint.identification.views.implied_columns import ImpliedColumns
from playprint.recordings.batch import Batch
from playprint.recordings.recording import Recording
from playprint.recordings.schema import Field
from playprint.recordings.splits import Cut, chosen_rows
from playprint.recordings.tables import as_column
from playprint.states.exact import ExactStates
from playprint.states.hsd.states import LearnedStates
from playprint.support.arrays import Array

# Stored models refer to the columns by name, so these and the names below cannot change.
TEMPO, WHITENED = "tempo", "details"
OBSERVED = "seen"  # starts the name of each column that counts as an observation

COMPONENTS_FOR_TREES = 12


def state_column(scale: int) -> str:
    return f"state {scale}"


class FrameFeatures(msgspec.Struct, frozen=True):
    """What is computed from the column of frames `screen`, besides a network's codes.

    Attributes:
        projection: A thumbnail's leading principal components.
        trajectories: Known play in those components, by which a step's tempo is measured.
        whitening: Of the thumbnails of the frame and of its motion together, for cues.
    """

    screen: str
    projection: Projection
    trajectories: Trajectories
    whitening: Projection

    @classmethod
    def fit(cls, recording: Recording, chosen: Cut, screen: str) -> "FrameFeatures":
        indices, stills, motions = [], [], []
        for batch in chosen_rows(recording.batches([screen], title="Sampling frames"), chosen):
            if len(batch):
                frames = batch.frames(screen)
                indices.append(batch.index)
                stills.append(thumbnails(frames))
                motions.append(frame_features.motion(batch, frames))
        order = np.argsort(np.concatenate(indices))
        index, still, motion = (np.concatenate(pieces)[order] for pieces in (indices, stills, motions))
        projection = Projection.fit(still, frame_features.COMPONENTS)
        components = np.concatenate([projection.encode(piece) for piece in stills])[order]
        steps = Batch(pa.table({}), {}, recording.episodes.at(index), index)
        whitening = Projection.whitening(np.hstack([still, motion]), frame_features.WHITENED_COMPONENTS)
        return cls(screen, projection, Trajectories.fit(steps, components), whitening)

    def columns(self, batch: Batch) -> dict[str, Array]:
        frames = batch.frames(self.screen)
        still = thumbnails(frames)
        components = self.projection.encode(still)
        whitened = self.whitening.encode(np.hstack([still, frame_features.motion(batch, frames)]))
        return {
            WHITENED: frame_features.with_novelty(batch, whitened),
            TEMPO: self.trajectories.tempo(batch, components),
            **_observed("glance", components[:, :COMPONENTS_FOR_TREES]),
        }


class DerivedColumns(msgspec.Struct, frozen=True):
    tabular: tuple[str, ...]  # the recording's own observations that are used
    frame_features: FrameFeatures | None
    implied: ImpliedColumns

    @classmethod
    def fit(
        cls, recording: Recording, chosen: Cut, encoder: Encoder, tabular: tuple[str, ...]
    ) -> "DerivedColumns":
        is_exact = isinstance(encoder.states, ExactStates)
        implied = ImpliedColumns() if is_exact else ImpliedColumns.fit(recording, chosen, encoder.actions)
        if isinstance(encoder.states, LearnedStates) and encoder.screens:
            return cls(tabular, FrameFeatures.fit(recording, chosen, *encoder.screens), implied)
        return cls(tabular, None, implied)

    def batches(self, recording: Recording, encoder: Encoder) -> Iterator[Batch]:
        """Yield the recording without its frames, and with the derived columns."""
        lookback = history.LOOKBACK + encoder.lookback
        if self.frame_features:
            lookback += frame_features.TEMPO_STEPS
        names = [*encoder.fields, *self.tabular, *self.implied.available_in(recording)]
        for batch in recording.batches(names, lookback, "Encoding"):
            derived = self._columns(batch, encoder)
            table = batch.table.drop_columns(list(encoder.screens))
            for name, values in derived.items():
                table = table.append_column(name, as_column(values))
            fields = {**batch.fields, **{name: Field(name) for name in derived}}
            yield self.implied.added_to(Batch(table, fields, batch.episode, batch.index, batch.carried))

    def _columns(self, batch: Batch, encoder: Encoder) -> dict[str, Array]:
        states = encoder.states
        if isinstance(states, ExactStates):
            return {state_column(0): states.encode(batch)[:, 0]}
        if not isinstance(states, LearnedStates):
            return {}  # the views grow trees of their own
        output = states.read(batch, encoder.device, all_scales=True)
        columns = {state_column(scale): hashes for scale, hashes in enumerate(output.states.T[:-1])}
        if self.frame_features:
            columns |= self.frame_features.columns(batch)
            columns |= _observed("latent", states.components(output.latents))
        return columns


def _observed(name: str, components: Array) -> dict[str, Array]:
    return {f"{OBSERVED} {name} {number}": values for number, values in enumerate(components.T)}
