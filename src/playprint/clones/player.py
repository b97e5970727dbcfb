"""A clone in a seat."""

from functools import lru_cache

import numpy as np
import pyarrow as pa

from playprint.clones.brain import Brain
from playprint.clones.eyes import Eyes
from playprint.clones.masks import Gates
from playprint.clones.program.machine import Machine
from playprint.clones.program.step import program
from playprint.clones.program.tape import Tape
from playprint.clones.tuning import Tuning
from playprint.recordings.player import Columns
from playprint.recordings.schema import Field
from playprint.recordings.values import content_hashes
from playprint.support.arrays import Array, Flags, Floats
from playprint.support.errors import PlayprintError

_SHAPE = "Give each column as an array with a row for each game."


class Clone:
    """Plays like one player. Its public members are `reset` and `act`."""

    def __init__(self, brain: Brain, tuning: Tuning) -> None:
        self._tuning, self._temperature = tuning, np.array([float(tuning.temperature)])
        self._gates: Gates | None = None
        self._code_of = lru_cache(4096)(self._look_up)
        self.learn(brain)
        self.reset(0)

    def learn(self, brain: Brain) -> None:
        """Play on with other weights for the same body."""
        self.brain, self._machine = brain, Machine(Tape.of(program(brain, self._tuning)))

    def reset(self, seed: int) -> None:
        """Forget the past, before an episode. The same seed gives the same choices."""
        self._random = np.random.default_rng(seed)
        self._games: _Games | None = None

    def act(self, observations: Columns, masks: Columns | None = None) -> dict[str, Array]:
        """Return the `act_*` columns chosen on seeing these `obs_*` and `mask_*` columns.

        Each has a row for each game being played. Keep to the same games and columns until the next `reset`.
        """
        return self.brain.body.controls.as_columns(
            self.readings(observations, self._allowed(masks) if masks else None)
        )

    def readings(self, observations: Columns, allowed: Array | None) -> Floats:
        body = self.brain.body
        games = self._games = self._games or _Games(self.brain, self._machine.tape, observations)
        try:
            parts = [observations[name] for name in games.columns]
            for place, field in games.labels:
                parts[place] = np.array(
                    [self._code_of(field, label) for label in np.asarray(parts[place], object)]
                )
            if body.eyes:
                parts.append(self.brain.sight(games.glimpse(body.eyes, observations, bool(body.memory))))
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
        return int(self.brain.body.senses.vocabularies[field].encode(hashes)[0])

    def _allowed(self, masks: Columns) -> Flags:
        controls = self.brain.body.controls
        if self._gates is None or self._gates.columns != tuple(masks):
            self._gates = Gates.find(controls, masks)
        allowed = self._gates.allowed(masks) & controls.possible
        for barred in np.flatnonzero(~allowed.any(axis=2).all(axis=0)):
            raise PlayprintError(
                f"The mask forbids every value of {controls.each[barred].action.name} that the clone knows. Allow one."
            )
        return np.asarray(allowed[:, controls.possible & ~controls.is_axis[:, None]])


class _Games:
    """The games being played: their memory, and where each one's inputs lie once all are laid end to end."""

    def __init__(self, brain: Brain, tape: Tape, observations: Columns) -> None:
        senses = brain.body.senses
        sources = [_source(observations, field) for field in senses.fields]
        self.columns = list(dict.fromkeys(column for column, _ in sources))
        self.labels = [
            (self.columns.index(column), n) for n, (column, _) in enumerate(sources[senses.numbers :])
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

    def glimpse(self, eyes: Eyes, observations: Columns, remembers: bool) -> Array:
        frames = np.asarray(observations[eyes.column])
        frames = frames[..., None] if frames.ndim == 3 else frames
        if frames.shape[1:] != eyes.shape or frames.dtype != np.uint8:
            raise PlayprintError(
                f"The clone learned from frames of {eyes.shape} bytes, but {eyes.column} holds "
                f"{frames.shape[1:]} of {frames.dtype}. Give frames as they were recorded."
            )
        now = eyes.shrink(frames)
        before, self.frame = now if self.frame is None or not remembers else self.frame, now
        return eyes.glimpses(now, before)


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
