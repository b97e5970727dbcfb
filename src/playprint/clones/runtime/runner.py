"""Playing a policy step by step: laying a game's columns out as its program's inputs, and running that."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from playprint.clones.encoding.frames import FrameEncoder
from playprint.clones.encoding.masks import MaskLayout
from playprint.clones.encoding.observations import ObservationEncoder
from playprint.clones.runtime.machine import Machine
from playprint.clones.runtime.policy import ClonePolicy
from playprint.clones.runtime.program import build_program
from playprint.clones.runtime.tape import Tape
from playprint.clones.runtime.tuning import Tuning
from playprint.recordings.player import Columns
from playprint.recordings.schema import Field
from playprint.recordings.values import content_hashes
from playprint.support.arrays import Array, Flags, Floats, Ints
from playprint.support.errors import PlayprintError

_SHAPE_REMEDY = "Give each column as an array with a row for each game."


class PolicyRunner:
    def __init__(self, policy: ClonePolicy, tuning: Tuning) -> None:
        self._tuning = tuning
        self._temperature = np.array([float(tuning.temperature)])
        self._mask_layout: MaskLayout | None = None
        self._label_index = lru_cache(4096)(self._look_up_label)
        self.use_policy(policy)
        self.reset(0)

    def use_policy(self, policy: ClonePolicy) -> None:
        """The memory is kept, so a new policy must have the same pipeline."""
        self.policy = policy
        self._machine = Machine(Tape.of(build_program(policy, self._tuning)))

    def reset(self, seed: int) -> None:
        self._random = np.random.default_rng(seed)
        self._games: _RunningGames | None = None

    def act(self, observations: Columns, masks: Columns | None = None) -> dict[str, Array]:
        actions = self.step(observations, self._allowed(masks) if masks else None)
        return self.policy.pipeline.action_encoder.as_columns(actions)

    def act_by_name(self, observations: Columns, masks: Columns) -> dict[str, Array]:
        actions = self.step(observations, self._allowed(masks) if masks else None)
        return self.policy.pipeline.action_encoder.by_name(actions)

    def step(self, observations: Columns, allowed: Array | None) -> Floats:
        """Return the actions, shape (games, actions). `allowed` has a row for each game, as `Program` takes it."""
        pipeline = self.policy.pipeline
        if self._games is None:
            self._games = _RunningGames(pipeline.observation_encoder, self._machine.tape, observations)
        games = self._games
        try:
            parts = [observations[name] for name in games.columns]
            for field, column in enumerate(games.label_columns):
                labels = np.asarray(parts[column], object)
                parts[column] = np.array([self._label_index(field, label) for label in labels])
            if pipeline.frame_encoder:
                frame_pairs = games.frame_pairs(
                    pipeline.frame_encoder, observations, pipeline.knows_previous_step
                )
                parts.append(self.policy.embed_frames(frame_pairs))
            if allowed is None:
                allowed = games.all_allowed
            noise = self._random.random(games.noise_size)
            inputs = np.concatenate(
                [*parts, allowed, self._temperature, noise], None, dtype=float, casting="unsafe"
            )
        except PlayprintError:
            raise
        except KeyError as error:
            raise _lacking(error.args[0]) from error
        except (TypeError, ValueError) as error:
            raise PlayprintError(
                f"The clone cannot read these observations ({error}). {_SHAPE_REMEDY}"
            ) from error
        if len(inputs) != games.input_size:
            raise PlayprintError(
                f"The clone was playing {games.count} games, but these columns differ. Call reset first."
            )
        self._machine.run(inputs, games.layout, games.memory, games.actions)
        return games.actions

    def _look_up_label(self, field: int, label: object) -> int:
        hashes = content_hashes(pa.array([label], from_pandas=True))
        return int(self.policy.pipeline.observation_encoder.vocabularies[field].encode(hashes)[0])

    def _allowed(self, masks: Columns) -> Flags:
        action_encoder = self.policy.pipeline.action_encoder
        if self._mask_layout is None or self._mask_layout.columns != tuple(masks):
            self._mask_layout = MaskLayout.find(action_encoder, masks)
        allowed = self._mask_layout.allowed(masks) & action_encoder.possible
        has_a_choice = allowed.any(axis=2).all(axis=0)
        if not has_a_choice.all():
            name = action_encoder.names[has_a_choice.argmin()]
            raise PlayprintError(f"The mask forbids every value of {name} that the clone knows. Allow one.")
        return np.asarray(allowed[:, action_encoder.possible & ~action_encoder.is_axis[:, None]])


class _FieldLocation(NamedTuple):
    column: str
    element: int


class _RunningGames:
    """The games being played since the last reset: their memory, and the `layout` that `Machine.run` takes.

    The flat inputs are blocks, one after the other: each of `columns`, the frame embeddings, the allowed flags,
    the temperature, and the noise. All but the temperature have a row for each game.
    """

    def __init__(self, encoder: ObservationEncoder, tape: Tape, observations: Columns) -> None:
        locations = [_locate(observations, field) for field in encoder.fields]
        self.columns = list(dict.fromkeys(location.column for location in locations))
        label_locations = locations[len(encoder.numeric_fields) :]
        self.label_columns = [self.columns.index(location.column) for location in label_locations]

        # A clone with no tabular observations counts the games in whatever column it is given.
        counted_columns = self.columns or list(observations)[:1]
        shapes = [np.shape(observations[name]) for name in counted_columns] or [(1,)]
        if len({shape[:1] for shape in shapes}) > 1 or not all(shapes):
            raise PlayprintError(f"The observations have the shapes {shapes}. {_SHAPE_REMEDY}")
        self.count = shapes[0][0]

        sizes = {name: len(registers) for name, registers in tape.inputs.items()}
        self.input_size = 0
        blocks = {
            name: self._next_block(int(np.prod(shape[1:])), self.count)
            for name, shape in zip(self.columns, shapes, strict=False)
        }
        layout = [blocks[column][:, element] for column, element in locations]
        layout.append(self._next_block(sizes["frame_embedding"], self.count))
        layout.append(self._next_block(sizes["allowed"], self.count))
        layout.append(self._next_block(sizes["temperature"], rows=1))
        layout.append(self._next_block(sizes["noise"], self.count))
        self.layout = np.ascontiguousarray(np.column_stack(layout))

        self.all_allowed = np.ones(self.count * sizes["allowed"])
        self.noise_size = self.count * sizes["noise"]
        self.memory: Floats = np.zeros((self.count, sizes["memory"]))
        self.actions: Floats = np.zeros((self.count, len(tape.actions)))
        self._previous_frames: Array | None = None

    def _next_block(self, width: int, rows: int) -> Ints:
        """Return its indices in the flat inputs, shape (games, width)."""
        start = self.input_size
        self.input_size += rows * width
        return np.broadcast_to(np.arange(start, self.input_size).reshape(rows, width), (self.count, width))

    def frame_pairs(self, encoder: FrameEncoder, observations: Columns, keeps_previous: bool) -> Array:
        frames = np.asarray(observations[encoder.column])
        if frames.ndim == 3:
            frames = frames[..., None]
        if frames.shape[1:] != encoder.shape or frames.dtype != np.uint8:
            raise PlayprintError(
                f"The clone learned from frames of {encoder.shape} bytes, but {encoder.column} holds "
                f"{frames.shape[1:]} of {frames.dtype}. Give frames as they were recorded."
            )
        current = encoder.downsample(frames)
        previous = current if self._previous_frames is None else self._previous_frames
        if keeps_previous:
            self._previous_frames = current
        return encoder.frame_pairs(current, previous)


def _locate(observations: Columns, field: Field) -> _FieldLocation:
    """A vector may come whole or as numbered columns, whichever way it was recorded."""

    def width(column: str) -> int:
        return int(np.prod(np.shape(observations[column])[1:]))

    if field.name in observations and width(field.name) == 1:
        return _FieldLocation(field.name, 0)
    column, _, element = field.name.rpartition("_")
    if column in observations and element.isdecimal() and width(column) > int(element):
        return _FieldLocation(column, int(element))
    raise _lacking(field.name)


def _lacking(name: str) -> PlayprintError:
    return PlayprintError(
        f"The clone needs {name}, which it was not given. Use the columns that it learned from."
    )
