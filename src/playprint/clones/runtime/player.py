"""A clone in a seat."""

from functools import lru_cache

import numpy as np
import pyarrow as pa

from playprint.clones.encoding.frames import FrameEncoder
from playprint.clones.encoding.masks import Gates
from playprint.clones.runtime.machine import Machine
from playprint.clones.runtime.policy import ClonePolicy
from playprint.clones.runtime.step import program
from playprint.clones.runtime.tape import Tape
from playprint.clones.runtime.tuning import Tuning
from playprint.recordings.player import Columns
from playprint.recordings.schema import Field
from playprint.recordings.values import content_hashes
from playprint.support.arrays import Array, Flags, Floats
from playprint.support.errors import PlayprintError

_SHAPE = "Give each column as an array with a row for each game."


class Clone:
    """Plays like one player. Its public members are `reset` and `act`."""

    def __init__(self, policy: ClonePolicy, tuning: Tuning) -> None:
        self._tuning, self._temperature = tuning, np.array([float(tuning.temperature)])
        self._gates: Gates | None = None
        self._code_of = lru_cache(4096)(self._look_up)
        self.learn(policy)
        self.reset(0)

    def learn(self, policy: ClonePolicy) -> None:
        """Play on with other weights for the same body."""
        self.policy, self._machine = policy, Machine(Tape.of(program(policy, self._tuning)))

    def reset(self, seed: int) -> None:
        """Forget the past, before an episode. The same seed gives the same choices."""
        self._random = np.random.default_rng(seed)
        self._games: _Games | None = None

    def act(self, observations: Columns, masks: Columns | None = None) -> dict[str, Array]:
        """Return the `act_*` columns chosen on seeing these `obs_*` and `mask_*` columns.

        Each has a row for each game being played. Keep to the same games and columns until the next `reset`.
        """
        return self.policy.pipeline.action_encoder.as_columns(
            self.readings(observations, self._allowed(masks) if masks else None)
        )

    def readings(self, observations: Columns, allowed: Array | None) -> Floats:
        pipeline = self.policy.pipeline
        games = self._games = self._games or _Games(self.policy, self._machine.tape, observations)
        try:
            parts = [observations[name] for name in games.columns]
            for place, field in games.labels:
                parts[place] = np.array(
                    [self._code_of(field, label) for label in np.asarray(parts[place], object)]
                )
            if pipeline.frame_encoder:
                parts.append(
                    self.policy.sight(
                        games.glimpse(pipeline.frame_encoder, observations, bool(pipeline.memory))
                    )
                )
            allowed = games.all_allowed if allowed is None else allowed
            given = np.concatenate(
                [*parts, allowed, self._temperature, self._random.random(games.draws)],
                None,
                dtype=float,
                casting="unsafe",
            )
        except PlayprintError:
            raise
        except KeyError as error:
            raise _lacking(error.args[0]) from error
        except (TypeError, ValueError) as error:
            raise PlayprintError(f"The clone cannot read these observations ({error}). {_SHAPE}") from error
        if len(given) != games.size:
            raise PlayprintError(
                f"The clone was playing {len(games.memory)} games, but these columns differ. Call reset first."
            )
        self._machine.run(given, games.layout, games.memory, games.actions)
        return games.actions

    def _look_up(self, field: int, label: object) -> int:
        hashes = content_hashes(pa.array([label], from_pandas=True))
        return int(self.policy.pipeline.observation_encoder.vocabularies[field].encode(hashes)[0])

    def _allowed(self, masks: Columns) -> Flags:
        action_encoder = self.policy.pipeline.action_encoder
        if self._gates is None or self._gates.columns != tuple(masks):
            self._gates = Gates.find(action_encoder, masks)
        allowed = self._gates.allowed(masks) & action_encoder.possible
        for barred in np.flatnonzero(~allowed.any(axis=2).all(axis=0)):
            name = action_encoder.each[barred].action.name
            raise PlayprintError(f"The mask forbids every value of {name} that the clone knows. Allow one.")
        return np.asarray(allowed[:, action_encoder.possible & ~action_encoder.is_axis[:, None]])


class _Games:
    """The games being played: their memory, and where each one's inputs lie once all are laid end to end."""

    def __init__(self, policy: ClonePolicy, tape: Tape, observations: Columns) -> None:
        observation_encoder = policy.pipeline.observation_encoder
        sources = [_source(observations, field) for field in observation_encoder.fields]
        self.columns = list(dict.fromkeys(column for column, _ in sources))
        self.labels = [
            (self.columns.index(column), n)
            for n, (column, _) in enumerate(sources[observation_encoder.numbers :])
        ]
        shapes = [np.shape(observations[name]) for name in self.columns or list(observations)[:1]] or [(1,)]
        if len({shape[:1] for shape in shapes}) > 1 or not all(shapes):
            raise PlayprintError(f"The observations have the shapes {shapes}. {_SHAPE}")
        count, sizes = shapes[0][0], {name: len(registers) for name, registers in tape.inputs.items()}

        def block(width: int, rows: int = count) -> Array:
            self.size += rows * width
            return np.broadcast_to(
                np.arange(self.size - rows * width, self.size).reshape(rows, width), (count, width)
            )

        self.size = 0
        blocks = {
            name: block(int(np.prod(shape[1:]))) for name, shape in zip(self.columns, shapes, strict=False)
        }
        rest = block(sizes["sight"]), block(sizes["allowed"]), block(1, rows=1), block(sizes["noise"])
        self.layout = np.ascontiguousarray(
            np.column_stack([*(blocks[column][:, index] for column, index in sources), *rest])
        )
        self.all_allowed, self.draws = np.ones(count * sizes["allowed"]), count * sizes["noise"]
        self.memory: Floats = np.zeros((count, sizes["memory"]))
        self.actions: Floats = np.zeros((count, len(tape.actions)))
        self.frame: Array | None = None

    def glimpse(self, frame_encoder: FrameEncoder, observations: Columns, remembers: bool) -> Array:
        frames = np.asarray(observations[frame_encoder.column])
        frames = frames[..., None] if frames.ndim == 3 else frames
        if frames.shape[1:] != frame_encoder.shape or frames.dtype != np.uint8:
            raise PlayprintError(
                f"The clone learned from frames of {frame_encoder.shape} bytes, but {frame_encoder.column} holds "
                f"{frames.shape[1:]} of {frames.dtype}. Give frames as they were recorded."
            )
        now = frame_encoder.shrink(frames)
        before, self.frame = now if self.frame is None or not remembers else self.frame, now
        return frame_encoder.glimpses(now, before)


def _source(observations: Columns, field: Field) -> tuple[str, int]:
    """A vector may come whole or as numbered columns, whichever way it was recorded."""
    if field.name in observations and np.prod(np.shape(observations[field.name])[1:]) == 1:
        return field.name, 0
    column, _, index = field.name.rpartition("_")
    if (
        column in observations
        and index.isdecimal()
        and np.prod(np.shape(observations[column])[1:]) > int(index)
    ):
        return column, int(index)
    raise _lacking(field.name)


def _lacking(name: str) -> PlayprintError:
    return PlayprintError(
        f"The clone needs {name}, which it was not given. Use the columns that it learned from."
    )
