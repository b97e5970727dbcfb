"""Frames and states as ordinary columns, so that identification treats every game as a table."""

from collections.abc import Iterator

import msgspec
import numpy as np
import pyarrow as pa

from playprint.comparison.encoder import Encoder
from playprint.features import frame_features, history
from playprint.features.frame_features import Projection, Routes, thumbnails
from playprint.recordings.batch import Batch
from playprint.recordings.recording import Recording
from playprint.recordings.schema import Field
from playprint.recordings.splits import Cut, chosen_rows
from playprint.recordings.tables import as_column
from playprint.states.hsd.states import LearnedStates
from playprint.states.trees import TreeStates
from playprint.support.arrays import Array

TEMPO, DETAILS = "tempo", "details"
SEEN = "seen"  # starts the name of each column that counts as an observation
GLANCE_COMPONENTS = 12


def state_column(scale: int) -> str:
    return f"state {scale}"


class Sight(msgspec.Struct, frozen=True):
    screen: str
    projection: Projection
    routes: Routes
    details: Projection

    @classmethod
    def fit(cls, recording: Recording, chosen: Cut, screen: str) -> "Sight":
        pieces = [
            (
                batch.index,
                thumbnails(batch.frames(screen)),
                frame_features.motion(batch, batch.frames(screen)),
            )
            for batch in chosen_rows(recording.batches([screen], title="Sampling frames"), chosen)
            if len(batch)
        ]
        index, small, moving = map(np.concatenate, zip(*pieces, strict=True))
        order = np.argsort(index)
        projection = Projection.fit(small[order], frame_features.COMPONENTS)
        glances = np.concatenate([projection.encode(piece) for _, piece, _ in pieces])[order]
        steps = Batch(pa.table({}), {}, recording.episodes.at(index[order]), index[order])
        return cls(
            screen,
            projection,
            Routes.fit(steps, glances),
            Projection.whitening(np.hstack([small, moving])[order], frame_features.DETAILS),
        )


class Perception(msgspec.Struct, frozen=True):
    tabular: tuple[str, ...]  # the recording's own observations that are used
    sight: Sight | None

    @classmethod
    def fit(
        cls, recording: Recording, chosen: Cut, encoder: Encoder, tabular: tuple[str, ...]
    ) -> "Perception":
        sees = isinstance(encoder.states, LearnedStates) and encoder.screens
        return cls(tabular, Sight.fit(recording, chosen, *encoder.screens) if sees else None)

    def batches(self, recording: Recording, encoder: Encoder) -> Iterator[Batch]:
        """Yield the recording without its frames, and with what was made of them."""
        lookback = history.LOOKBACK + encoder.lookback + (frame_features.TEMPO_STEPS if self.sight else 0)
        for batch in recording.batches([*encoder.fields, *self.tabular], lookback, "Encoding"):
            made = self._columns(batch, encoder)
            table = batch.table.drop_columns(list(encoder.screens))
            for name, values in made.items():
                table = table.append_column(name, as_column(values))
            yield Batch(
                table,
                {**batch.fields, **{name: Field(name) for name in made}},
                batch.episode,
                batch.index,
                batch.carried,
            )

    def _columns(self, batch: Batch, encoder: Encoder) -> dict[str, Array]:
        states = encoder.states
        if isinstance(states, TreeStates):
            return {}
        if not isinstance(states, LearnedStates):
            return {state_column(0): states.encode(batch)[:, 0]}
        reading = states.read(batch, encoder.device, all_scales=True)
        columns = {state_column(scale): hashes for scale, hashes in enumerate(reading.states.T[:-1])}
        if self.sight:
            small = thumbnails(frames := batch.frames(self.sight.screen))
            glances = self.sight.projection.encode(small)
            details = self.sight.details.encode(np.hstack([small, frame_features.motion(batch, frames)]))
            columns[DETAILS] = frame_features.with_novelty(batch, details)
            columns[TEMPO] = self.sight.routes.tempo(batch, glances)
            columns |= {f"{SEEN} glance {n}": one for n, one in enumerate(glances.T[:GLANCE_COMPONENTS])}
            columns |= {
                f"{SEEN} latent {n}": one for n, one in enumerate(states.components(reading.latents).T)
            }
        return columns
