"""The feature pipeline, which turns recorded play into a network's inputs and targets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from playprint.clones.encoding.actions import ActionEncoder
from playprint.clones.encoding.crosses import FeatureCrosses, find_crosses
from playprint.clones.encoding.frames import FrameEncoder
from playprint.clones.encoding.masks import MaskLayout, mask_columns
from playprint.clones.encoding.memory import Memory
from playprint.clones.encoding.observations import ObservationEncoder
from playprint.recordings.batch import Batch
from playprint.recordings.recording import Recording
from playprint.recordings.schema import Field, natural_key, sorted_names
from playprint.recordings.splits import Cut, gather
from playprint.support.arrays import Array, Flags, Floats, Ints
from playprint.support.errors import PlayprintError

_PIXELS_FOR_MEAN_FRAME = 3_750_000
_STEPS_FOR_CROSSES = 30_000
_TARGETS_FOR_CROSSES = 8
_STEPS_IN_A_FOLD = 256


@dataclass(frozen=True, kw_only=True)
class InputDesign:
    """Which inputs a clone method wants, besides the plain features of the observations.

    Attributes:
        ramps: The piecewise-linear encoding of numbers, and of the vectors' lengths, cosines and directions.
        crosses: Flags for combinations of discrete observations, where those help to predict the actions.
        memory: The features of `Memory`. A clone with memory also knows its previous actions, so that it can
            repeat or hold them, and the previous frame, so that it sees motion.
        frame_side: Frames are downsampled until neither side is longer than this.
    """

    ramps: bool
    memory: bool
    frame_side: int
    crosses: bool = False


@dataclass(frozen=True)
class EncodedSteps:
    """Recorded steps. Each array has a row for each. `encoding/actions.py` explains those about actions."""

    index: Ints  # in the recording
    features: Floats  # (steps, FeaturePipeline.feature_size)
    frame_pairs: Array  # (steps, 0) if there is no screen
    allowed: Flags  # (steps, actions, outcomes)
    previous_actions: Floats  # NaN on an episode's first step
    previous_encoded: Floats  # 0 on an episode's first step
    actions: Floats
    outcome: Ints
    encoded: Floats

    @property
    def is_chosen(self) -> Flags:
        """The outcomes one-hot, shape (steps, actions, outcomes)."""
        return np.asarray(self.outcome[..., None] == np.arange(self.allowed.shape[-1]))

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, rows: slice | Array) -> "EncodedSteps":
        return EncodedSteps(*(getattr(self, field.name)[rows] for field in fields(self)))

    @classmethod
    def join(cls, parts: Sequence["EncodedSteps"]) -> "EncodedSteps":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


@dataclass(frozen=True)
class FeaturePipeline:
    """Everything about a clone but its network. The features are plain, expanded, and the memory's."""

    observation_encoder: ObservationEncoder
    frame_encoder: FrameEncoder | None
    action_encoder: ActionEncoder
    memory: Memory | None

    @classmethod
    def fit(cls, recording: Recording, training_play: Cut, design: InputDesign) -> "FeaturePipeline":
        schema = recording.schema
        tabular = [field for field in schema.observations if not field.shape]
        batches = recording.batches(sorted_names([*tabular, *schema.actions]), title="Sampling")
        sample = gather(batches, training_play)
        observation_encoder = ObservationEncoder.fit(sample, tabular, design.ramps)
        action_encoder = ActionEncoder.fit(sample, schema.actions)
        if design.crosses:
            crosses = _fit_crosses(sample, observation_encoder, action_encoder)
            observation_encoder = replace(observation_encoder, crosses=crosses)
        return cls(
            observation_encoder,
            _fit_frame_encoder(recording, sample, design.frame_side) if schema.screens else None,
            action_encoder,
            Memory.design(observation_encoder.plain_size, action_encoder) if design.memory else None,
        )

    @property
    def observations(self) -> tuple[Field, ...]:
        """The fields that are read. The screen, if any, is the last."""
        tabular = self.observation_encoder.fields
        if not self.frame_encoder:
            return tabular
        return (*tabular, Field(self.frame_encoder.column, shape=self.frame_encoder.shape))

    @property
    def field_names(self) -> list[str]:
        """The names of the observations and actions that are read."""
        return [*(field.name for field in self.observations), *self.action_encoder.names]

    @property
    def feature_size(self) -> int:
        size = self.observation_encoder.plain_size + self.observation_encoder.expanded_size
        return size + self.memory.feature_size if self.memory else size

    @property
    def image_size(self) -> int:
        """How many numbers an image has, or 0 if there is no screen."""
        return int(np.prod(self.frame_encoder.image_shape)) if self.frame_encoder else 0

    @property
    def knows_previous_step(self) -> bool:
        """Whether a clone has its previous actions and frame to go by."""
        return self.memory is not None

    def initial_state(self) -> Floats:
        return self.memory.initial_state(1) if self.memory else np.empty((1, 0), np.float32)

    def encode(self, recording: Recording, title: str) -> Iterator[EncodedSteps]:
        """Go through the play with teacher forcing: the memory is fed the player's own actions."""
        masks = [name for name in recording.columns.names if name.startswith("mask_")]
        state = self.initial_state()
        for batch in recording.batches([*self.field_names, *masks], 1, title):
            try:
                steps, state = self.encode_batch(batch, state)
            except PlayprintError as error:
                raise PlayprintError(f"{recording.name}: {error}") from error
            yield steps

    def encode_batch(self, batch: Batch, state: Floats) -> tuple[EncodedSteps, Floats]:
        """`state` is the memory's, after the batch's carried row. Also return it after the last row."""
        action_encoder, fresh = self.action_encoder, batch.fresh
        actions = action_encoder.read(batch)
        previous = batch.earlier(actions, 1, np.nan)
        outcome = action_encoder.outcome_of(actions, previous)
        encoded = action_encoder.encode(outcome, actions, previous)
        allowed = np.tile(action_encoder.possible, (len(batch), 1, 1))
        if masks := mask_columns(batch.table):
            allowed &= MaskLayout.find(action_encoder, masks).allowed(masks)

        raw = self.observation_encoder.read(batch)[fresh]
        plain = self.observation_encoder.plain(raw)
        parts = [plain]
        if self.observation_encoder.expanded_size:
            parts.append(self.observation_encoder.expanded(raw))
        if self.memory:
            remembered, state = self.memory.replay(state, plain, encoded[fresh], batch.depth[fresh])
            parts.append(remembered)

        steps = EncodedSteps(
            index=batch.index[fresh],
            features=np.concatenate(parts, axis=1) if len(parts) > 1 else plain,
            frame_pairs=self._frame_pairs(batch)[fresh],
            allowed=allowed[fresh],
            previous_actions=previous[fresh],
            previous_encoded=batch.earlier(encoded, 1, 0)[fresh],
            actions=actions[fresh],
            outcome=outcome[fresh],
            encoded=encoded[fresh],
        )
        return steps, state

    def _frame_pairs(self, batch: Batch) -> Array:
        if not self.frame_encoder:
            return np.empty((len(batch), 0), np.uint8)
        current = self.frame_encoder.downsample(batch.frames(self.frame_encoder.column))
        previous = current[batch.stacks(2)[:, 0]] if self.knows_previous_step else current
        return self.frame_encoder.frame_pairs(current, previous)


def _fit_crosses(
    sample: Batch, observations: ObservationEncoder, action_encoder: ActionEncoder
) -> FeatureCrosses:
    """The targets are the outcomes one-hot. Of many, those that vary most are taken."""
    actions = action_encoder.read(sample)
    rows = slice(None, None, 1 + len(sample) // _STEPS_FOR_CROSSES)
    outcome = action_encoder.outcome_of(actions[rows], sample.earlier(actions, 1, np.nan)[rows])
    one_hot = (outcome[..., None] == np.arange(action_encoder.outcomes)).reshape(len(outcome), -1)
    shares = one_hot.mean(axis=0)
    varied = np.argsort(-shares * (1 - shares), kind="stable")[:_TARGETS_FOR_CROSSES]

    raw = observations.read(sample)[rows]
    for field, labels in enumerate(observations.labels, start=len(observations.numeric_fields)):
        # Exports give an unlisted label another index, so a field that has some takes no part.
        raw[raw[:, field] >= len(labels), field] = np.nan
    positions = list(
        zip(observations.vectors.x_index.tolist(), observations.vectors.y_index.tolist(), strict=True)
    )
    half = sample.index[rows] // _STEPS_IN_A_FOLD % 2
    return find_crosses(raw, positions, one_hot[:, varied] - shares[varied], half)


def _fit_frame_encoder(recording: Recording, sample: Batch, longest_side: int) -> FrameEncoder:
    """Of several screens, take `obs_frames` or else the first. Fit on evenly spaced frames of the sample."""
    screen = min(
        recording.schema.screens, key=lambda field: (field.name != "obs_frames", natural_key(field.name))
    )
    stride = 1 + len(sample) * screen.cells // _PIXELS_FOR_MEAN_FRAME
    is_taken = np.zeros(recording.steps, dtype=np.int64)
    is_taken[sample.index[::stride]] = 1
    taken = gather(recording.batches([screen.name]), Cut(np.arange(recording.steps), is_taken))
    return FrameEncoder.fit(screen.name, taken.frames(screen.name), longest_side)
