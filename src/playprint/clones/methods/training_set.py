"""The play that clones learn from, encoded and held in memory."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from playprint.clones.encoding.actions import UNKNOWN
from playprint.clones.encoding.pipeline import EncodedSteps, FeaturePipeline, InputDesign
from playprint.recordings.holdout import hold_out
from playprint.recordings.recording import Recording
from playprint.recordings.splits import Cut, even_sample
from playprint.recordings.stretches import Stretches
from playprint.support.arrays import Flags, Ints, rows_by_group
from playprint.support.errors import PlayprintError, counted

MAX_STEPS = 500_000
MAX_FRAMES = 50_000
MAX_CELLS = 40_000_000  # steps times fields
MAX_BROKEN_MASKS = 0.2  # of the steps


@dataclass(frozen=True)
class TrainingSet:
    pipeline: FeaturePipeline
    steps: EncodedSteps
    player: Ints  # of each step
    is_training: Flags  # the other steps are held out, for validation
    players: int

    @cached_property
    def training_rows(self) -> Ints:
        return np.flatnonzero(self.is_training)

    @cached_property
    def validation_rows(self) -> Ints:
        return np.flatnonzero(~self.is_training)

    @cached_property
    def training_rows_by_player(self) -> list[Ints]:
        return [self.training_rows[rows] for _, rows in rows_by_group(self.player[self.training_rows])]


@dataclass(frozen=True)
class PreparedPlay:
    training_set: TrainingSet
    held_out: Stretches
    notes: list[str]


def prepare(recording: Recording, inputs: InputDesign | FeaturePipeline, seed: int) -> PreparedPlay:
    """Hold out some play, and encode as much as fits in memory.

    `inputs` is the pipeline to use, or the design of one to fit. That is fitted on the training steps only.
    """
    episodes, schema = recording.episodes, recording.schema
    max_steps = min(MAX_FRAMES if schema.screens else MAX_STEPS, MAX_CELLS // len(schema.fields))
    held_out = hold_out(episodes, seed)
    training_play = held_out.cut(episodes, inside=0)
    sample = even_sample(episodes, max_steps, training_play, seed)
    if isinstance(inputs, FeaturePipeline):
        pipeline = inputs
    else:
        pipeline = FeaturePipeline.fit(recording, training_play & sample, inputs)
    steps = _encode_sample(pipeline, recording, sample)

    notes = []
    if len(steps) < recording.steps:
        notes.append(
            f"To fit in memory, {len(steps):,} of {recording.steps:,} steps were used, evenly among players."
        )
    if pipeline.frame_encoder and len(schema.screens) > 1:
        notes.append(f"Of the columns of frames, the clones look only at {pipeline.frame_encoder.column}.")
    if broken := int((steps.is_chosen & ~steps.allowed).any(axis=(1, 2)).sum()):
        if broken > MAX_BROKEN_MASKS * len(steps):
            raise PlayprintError(
                f"{recording.name}: on {broken / len(steps):.0%} of steps the masks forbid what the player did. "
                "True must mean allowed: invert them, or use --masks none."
            )
        notes.append(
            f"On {broken:,} of {len(steps):,} steps a mask forbids what the player did. It was allowed there."
        )
        steps = replace(steps, allowed=steps.allowed | steps.is_chosen)
    unlisted_steps = (steps.outcome == UNKNOWN).sum(axis=0)
    for name, count in zip(pipeline.action_encoder.names, unlisted_steps, strict=True):
        if count:
            notes.append(f"On {counted(count, 'step')}, {name} has a value that the clones cannot choose.")

    training_set = TrainingSet(
        pipeline,
        steps,
        player=episodes.player[episodes.at(steps.index)],
        is_training=training_play.owner_of(steps.index) == 1,
        players=len(episodes.players),
    )
    return PreparedPlay(training_set, held_out, notes)


def _encode_sample(pipeline: FeaturePipeline, recording: Recording, sample: Cut) -> EncodedSteps:
    """Return the sampled steps in order, with their features in half precision to save memory."""
    parts = []
    for batch in pipeline.encode(recording, "Reading play"):
        part = batch[sample.owner_of(batch.index) == 1]
        parts.append(replace(part, features=part.features.astype(np.float16)))
    steps = EncodedSteps.join(parts)
    del parts
    if (np.diff(steps.index) < 0).any():
        return steps[np.argsort(steps.index)]
    return steps
