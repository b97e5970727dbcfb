"""Everything about a clone but its network, and recorded play as that network would have met it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

import msgspec
import numpy as np

from playprint.clones.encoding.actions import ActionEncoder
from playprint.clones.encoding.frames import FrameEncoder
from playprint.clones.encoding.masks import Gates, mask_columns
from playprint.clones.encoding.memory import Memory
from playprint.clones.encoding.observations import ObservationEncoder
from playprint.recordings.batch import Batch
from playprint.recordings.recording import Recording
from playprint.recordings.schema import Field, natural_key, sorted_names
from playprint.recordings.splits import Cut, gather
from playprint.support.arrays import Array, Flags, Floats, Ints
from playprint.support.errors import PlayprintError

LONGEST_SIDE, LONGEST_PAPER_SIDE = 64, 16
_PIXELS_FOR_BACKDROP = 30_000_000


@dataclass(frozen=True)
class EncodedSteps:
    """Each array has a row for each step. `Moves` describes the actions."""

    index: Ints
    features: Floats
    glimpses: Array  # with no pixels if there is no screen
    allowed: Flags  # (steps, actions, outcomes)
    before: Floats
    last_said: Floats
    reading: Floats
    outcome: Ints
    said: Floats

    @property
    def was_done(self) -> Flags:
        return np.asarray(self.outcome[..., None] == np.arange(self.allowed.shape[-1]))

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, rows: slice | Array) -> "EncodedSteps":
        return EncodedSteps(*(getattr(self, field.name)[rows] for field in fields(self)))

    @classmethod
    def join(cls, parts: Sequence["EncodedSteps"]) -> "EncodedSteps":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


class FeaturePipeline(msgspec.Struct, frozen=True):
    observation_encoder: ObservationEncoder
    frame_encoder: FrameEncoder | None
    action_encoder: ActionEncoder
    memory: Memory | None

    @classmethod
    def fit(cls, recording: Recording, learned: Cut, is_styled: bool) -> "FeaturePipeline":
        schema = recording.schema
        tabular = [field for field in schema.observations if not field.shape]
        sample = gather(
            recording.batches(sorted_names([*tabular, *schema.actions]), title="Sampling"), learned
        )
        observation_encoder = ObservationEncoder.fit(sample, tabular, with_ramps=is_styled)
        action_encoder = ActionEncoder.fit(sample, schema.actions)
        frame_encoder = None
        if schema.screens:
            screen = min(
                schema.screens, key=lambda field: (field.name != "obs_frames", natural_key(field.name))
            )
            few = np.zeros(recording.steps, dtype=np.int64)
            few[sample.index[:: 1 + len(sample) * 8 * screen.cells // _PIXELS_FOR_BACKDROP]] = 1
            frames = gather(recording.batches([screen.name]), Cut(np.arange(len(few)), few)).frames(
                screen.name
            )
            frame_encoder = FrameEncoder.fit(
                screen.name, frames, LONGEST_SIDE if is_styled else LONGEST_PAPER_SIDE
            )
        return cls(
            observation_encoder,
            frame_encoder,
            action_encoder,
            Memory.design(observation_encoder.plain_size, action_encoder) if is_styled else None,
        )

    @property
    def observations(self) -> tuple[Field, ...]:
        screens = (
            [Field(self.frame_encoder.column, shape=self.frame_encoder.shape)] if self.frame_encoder else []
        )
        return (*self.observation_encoder.fields, *screens)

    def steps(self, recording: Recording, title: str) -> Iterator[EncodedSteps]:
        """Go through the play with the memory that the player's own actions leave."""
        names = [
            field.name for field in (*self.observations, *(one.action for one in self.action_encoder.each))
        ]
        names += [name for name in recording.columns.names if name.startswith("mask_")]
        cells = self.memory.blank(1) if self.memory else np.empty((1, 0), np.float32)
        for batch in recording.batches(names, 1, title):
            try:
                steps, cells = self.steps_of(batch, cells)
            except PlayprintError as error:
                raise PlayprintError(f"{recording.name}: {error}") from error
            yield steps

    def steps_of(self, batch: Batch, cells: Floats) -> tuple[EncodedSteps, Floats]:
        """`cells` is the memory after the batch's carried row. Also return it after the last."""
        action_encoder, fresh = self.action_encoder, batch.fresh
        reading = action_encoder.read(batch)
        before = batch.earlier(reading, 1, np.nan)
        moves = action_encoder.moves(reading, before)
        allowed = np.tile(action_encoder.possible, (len(batch), 1, 1))
        if masks := mask_columns(batch.table):
            allowed &= Gates.find(action_encoder, masks).allowed(masks)

        seen = self.observation_encoder.read(batch)[fresh]
        features = self.observation_encoder.plain(seen)
        if self.memory:
            recalled, cells = _remembered(self.memory, features, moves.said[fresh], batch.depth[fresh], cells)
            features = np.concatenate([features, self.observation_encoder.ramps(seen), recalled], axis=1)
        glimpses = np.empty((len(batch), 0), np.uint8)
        if self.frame_encoder:
            small = self.frame_encoder.shrink(batch.frames(self.frame_encoder.column))
            glimpses = self.frame_encoder.glimpses(
                small, small[batch.stacks(2)[:, 0]] if self.memory else small
            )
        steps = EncodedSteps(
            batch.index[fresh],
            features,
            glimpses[fresh],
            allowed[fresh],
            before[fresh],
            batch.earlier(moves.said, 1, 0)[fresh],
            reading[fresh],
            moves.outcome[fresh],
            moves.said[fresh],
        )
        return steps, cells


def _remembered(
    memory: Memory, seen: Floats, said: Floats, depth: Ints, cells: Floats
) -> tuple[Floats, Floats]:
    """Step through all the batch's episodes side by side, the longest first."""
    starts = np.union1d([0], np.flatnonzero(depth == 0))
    lengths = np.diff(starts, append=len(depth))
    order = np.argsort(-lengths, kind="stable")
    starts, running = starts[order], memory.blank(len(starts))
    running[starts == 0] = cells * (depth[0] > 0)
    recalled = np.empty((len(seen), len(memory.signal) - 1), dtype=np.float32)
    for step, count in enumerate(np.searchsorted(-lengths[order], -np.arange(lengths.max()))):
        rows, now = starts[:count] + step, running[:count]
        change, shown = memory.recall(now, seen[rows])
        recalled[rows] = np.concatenate([change, shown], axis=1)
        running[:count] = memory.updated(now, seen[rows], change, said[rows])
    return recalled, running[[starts.argmax()]]
