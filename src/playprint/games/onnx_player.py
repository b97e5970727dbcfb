"""An ONNX policy as a player: one of Unity's, or any graph from observations to actions."""

import math
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from playprint.games.onnx_conventions import Conventions
from playprint.recordings.player import Columns
from playprint.recordings.schema import Action, natural_key
from playprint.support.arrays import Array
from playprint.support.errors import PlayprintError, listing
from playprint.support.extras import extra

_TYPES = {
    "tensor(float)": np.float32,
    "tensor(double)": np.float64,
    "tensor(int64)": np.int64,
    "tensor(int32)": np.int32,
    "tensor(uint8)": np.uint8,
    "tensor(bool)": np.bool_,
}
_MASKS = "action_masks"
_MEMORIES = {"recurrent_in": "recurrent_out", "memory": "next_memory"}


class OnnxPlayer:
    """An input that is named like a column gets that. The rest share the game's observations, in order."""

    def __init__(self, path: Path, observed: Sequence[str], actions: Sequence[Action]) -> None:
        self.path, self.observed, self.actions = path, observed, actions
        self.session: Any = None
        self.conventions = Conventions(frozenset(), False)
        self.memory: dict[str, Array] = {}
        self.stacks: dict[str, deque[Array]] = {}

    def reset(self, seed: int) -> None:
        if self.session is None:
            model = load_model(self.path)
            self.session = _session(self.path, model, seed)
            self.conventions = Conventions.of(model.graph)
        self.memory, self.stacks = {}, {}

    def act(self, observations: Columns, masks: Columns | None = None) -> Columns:
        inputs = self._inputs(observations, masks or {})
        try:
            outputs = dict(
                zip(
                    (one.name for one in self.session.get_outputs()),
                    self.session.run(None, inputs),
                    strict=True,
                )
            )
        except Exception as error:  # ONNX Runtime's errors share no other base
            raise PlayprintError(f"{self.path} cannot be run ({error}). Export it again.") from error
        self.memory = {name: outputs[source] for name, source in _MEMORIES.items() if name in inputs}
        return dict(
            zip((action.name for action in self.actions), self._chosen(outputs, masks or {}), strict=True)
        )

    def _inputs(self, observations: Columns, masks: Columns) -> dict[str, Array]:
        inputs = sorted(self.session.get_inputs(), key=lambda one: natural_key(one.name))
        shapes = {one.name: [size if isinstance(size, int) else 1 for size in one.shape] for one in inputs}
        seen = [observations[name] for name in self.observed]
        frames = [column for column in seen if column.ndim == 4]
        numbers = np.concatenate([[], *(column for column in seen if column.ndim < 4)], axis=None)
        is_by_name = all(
            name in observations and observations[name].size == math.prod(shapes[name])
            for name in shapes
            if name.startswith("obs_")
        )
        given: dict[str, Array] = {}
        used = 0
        for one in inputs:
            shape, kind = shapes[one.name], _TYPES.get(one.type, np.float32)
            if one.name in _MEMORIES:
                values = self.memory.get(one.name, np.zeros(shape))
            elif one.name == "sample":
                values = np.ones(shape)
            elif one.name == _MASKS:
                values = np.concatenate(list(masks.values()), axis=None) if masks else np.ones(shape)
            elif frames and (len(shape) >= 4 or shape[1:] == [*frames[0].shape[1:3]]):
                values = self._laid_out(one.name, frames.pop(0)[0], shape[1:])
                if np.issubdtype(kind, np.floating) and one.name not in self.conventions.takes_bytes:
                    values = values / 255
            elif is_by_name and one.name in observations:
                values, used = observations[one.name], len(numbers)
            else:
                values, used = numbers[used : used + math.prod(shape)], used + math.prod(shape)
            given[one.name] = values.astype(kind)
        if used not in (0, len(numbers)) or any(
            given[name].size != math.prod(shape) for name, shape in shapes.items()
        ):
            raise PlayprintError(
                f"{self.path} takes {listing(f'{name} {shape}' for name, shape in shapes.items())}, but the game shows "
                f"{listing(self.observed)}. Use a policy for this game, or another --observe."
            )
        return {name: values.reshape(shapes[name]) for name, values in given.items()}

    def _laid_out(self, name: str, frame: Array, shape: list[int]) -> Array:
        """Take (height, width, channels). An input with room for several gets the latest frames, oldest first."""
        depth = max(math.prod(shape) // frame.size, 1)
        stack = self.stacks.setdefault(name, deque([frame] * depth, depth))
        stack.append(frame)
        if shape[-3:-1] != [*frame.shape[:2]]:
            return np.moveaxis(np.array(stack), 3, 1)
        return np.concatenate(stack, axis=2) if len(shape) == 3 else np.array(stack)

    def _axis(self, action: Action, value: Array) -> Array:
        low, high = action.bounds or (0, 0)
        return low + (value + 1) / 2 * (high - low) if self.conventions.is_squashed and low < high else value

    def _chosen(self, outputs: dict[str, Array], masks: Columns) -> list[Array]:
        if all(action.column in outputs for action in self.actions):
            return [outputs[action.column][:, action.index or 0] for action in self.actions]
        unity = [outputs.get(f"{kind}_actions") for kind in ("discrete", "continuous")]
        first = next(iter(outputs.values())).ravel()
        sizes = [action.choices or 1 for action in self.actions]
        if any(part is not None for part in unity):
            choices, axes = ([] if part is None else part.ravel().tolist() for part in unity)
            if (len(choices), len(choices) + len(axes)) == (
                sum(action.is_discrete for action in self.actions),
                len(sizes),
            ):
                return [
                    np.array([(choices if action.is_discrete else axes).pop(0)]) for action in self.actions
                ]
        elif len(first) == len(sizes):
            return [
                value.round() if action.is_discrete else self._axis(action, value)
                for action, value in zip(self.actions, first[:, None], strict=True)
            ]
        elif len(first) == sum(sizes):
            first = (
                np.where(np.concatenate(list(masks.values()), axis=None), first, -np.inf) if masks else first
            )
            parts = zip(self.actions, np.split(first, np.cumsum(sizes)[:-1]), strict=True)
            return [
                part.argmax(0, keepdims=True) if action.is_discrete else self._axis(action, part)
                for action, part in parts
            ]
        raise PlayprintError(
            f"{self.path} gives {listing(f'{name} {list(values.shape)}' for name, values in outputs.items())}, but "
            "the game "
            f"needs {listing(action.name for action in self.actions)}: a number for each, or a score for each choice."
        )


def load_model(path: Path) -> Any:
    import onnx
    from google.protobuf.message import DecodeError

    try:
        return onnx.load(path, format="protobuf")
    except (OSError, DecodeError, ValueError, onnx.checker.ValidationError) as error:
        raise PlayprintError(f"{path} is not a readable ONNX file ({error}). Check the path.") from error


def _session(path: Path, model: Any, seed: int) -> Any:
    import onnx

    runtime = extra("onnxruntime", "onnx")
    for place, node in enumerate(model.graph.node):
        if node.op_type.startswith(("Random", "Multinomial", "Bernoulli")):
            kept = [one for one in node.attribute if one.name != "seed"]
            del node.attribute[:]
            node.attribute.extend([*kept, onnx.helper.make_attribute("seed", float((seed + place) % 2**24))])
    options = runtime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    try:
        return runtime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )
    except Exception as error:  # ONNX Runtime's errors share no other base
        raise PlayprintError(
            f"{path} is not a policy that ONNX Runtime can run ({error}). Export it again."
        ) from error
