"""What the runtime of Unity's ML-Agents asks of an ONNX model, at version 3 of its contract."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper

from playprint.support.arrays import Array
from playprint.support.errors import listing

OPSETS = range(7, 16)
_TOLERATED = ("action_masks", "recurrent_in", "prev_action", "epsilon", "sequence_length")
_UNSUPPORTED = {
    "GRU",
    "RNN",
    "CumSum",
    "If",
    "Loop",
    "Scan",
}  # by at least one release of Barracuda or Sentis

_BARRACUDA_2_0 = "ML-Agents 2.0 and 2.1 (Barracuda 2.0)"
_LATER_BARRACUDA = "ML-Agents 2.2 and 2.3 (Barracuda 2.3 and 3.0)"
_SENTIS = "ML-Agents 3.0 (Sentis 2.1)"
# Some that the importer of Barracuda 3.0, its last release, does not have.
_NOT_IN_BARRACUDA = {
    "Einsum",
    "GatherElements",
    "GatherND",
    "GreaterOrEqual",
    "Hardmax",
    "IsInf",
    "IsNaN",
    "Mod",
}

Dimensions = tuple[int | None, ...]


@dataclass(frozen=True)
class Contract:
    """What a model declares, and where it breaks the contract."""

    sensors: list[list[int]]
    continuous: int
    branches: list[int]
    memory: int
    problems: list[str]
    versions: list[str] = field(default_factory=list)  # of ML-Agents, that it suits
    notes: list[str] = field(default_factory=list)


def examine(model: onnx.ModelProto) -> Contract:
    try:
        onnx.checker.check_model(model, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
        return Contract([], 0, [], 0, [f"it is not valid ONNX: {str(error).splitlines()[0]}"])
    tensors = _Tensors(model)
    memory, continuous, branches = map(
        tensors.sizes, ("memory_size", "continuous_action_output_shape", "discrete_action_output_shape")
    )
    sensors = [
        [size or 0 for size in tensors.shape(name)[1:]] for name in tensors.sensors if name in tensors.inputs
    ]
    problems = [
        *_of_graph(model),
        *_of_inputs(tensors, sum(branches), sum(memory)),
        *_of_outputs(tensors, sum(continuous), branches, sum(memory)),
    ]
    return Contract(sensors, sum(continuous), branches, sum(memory), problems, *_versions(model, tensors))


class _Tensors:
    def __init__(self, model: onnx.ModelProto) -> None:
        graph = model.graph
        self.stored = {one.name: one for one in graph.initializer}
        self.makers = {name: node for node in graph.node for name in node.output}
        self.inputs = {one.name: one for one in graph.input if one.name not in self.stored}
        self.outputs = {one.name: one for one in graph.output}
        self.sensors = [
            f"obs_{n}" for n in range(sum(bool(re.fullmatch(r"obs_\d+", name)) for name in self.inputs))
        ]

    def shape(self, name: str) -> Dimensions:
        return tuple(
            size.dim_value or None for size in (self.inputs | self.outputs)[name].type.tensor_type.shape.dim
        )

    def constant(self, name: str) -> Array | None:
        while name in self.makers and self.makers[name].op_type == "Identity":
            name = self.makers[name].input[0]
        if name in self.makers and self.makers[name].op_type == "Constant":
            return numpy_helper.to_array(self.makers[name].attribute[0].t)
        return numpy_helper.to_array(self.stored[name]) if name in self.stored else None

    def sizes(self, name: str) -> list[int]:
        values = self.constant(name)
        return [] if values is None else [int(size) for size in np.nan_to_num(values).ravel()]

    def faults(self, name: str, shape: Dimensions, kind: int = TensorProto.FLOAT) -> Iterator[str]:
        """A size of None in `shape` may be anything."""
        if (tensor := (self.inputs | self.outputs).get(name)) is None:
            yield f"it lacks {name}"
        elif tensor.type.tensor_type.elem_type != kind:
            yield f"{name} must be {TensorProto.DataType.Name(kind).lower()}"
        elif len(own := self.shape(name)) != len(shape) or any(
            size not in (None, other) for size, other in zip(shape, own, strict=True)
        ):
            yield f"{name} must have the shape [{listing(size or 'batch' for size in shape)}]"
        elif name in self.inputs and own[0] is not None:
            yield f"the batch of {name} must be left open"


def _versions(model: onnx.ModelProto, tensors: _Tensors) -> tuple[list[str], list[str]]:
    """Return the versions that the model suits, and why it does not suit the others."""
    nodes = model.graph.node
    if lacking := _NOT_IN_BARRACUDA.intersection(node.op_type for node in nodes):
        return [_SENTIS], [f"It does not suit ML-Agents 2, since Barracuda lacks {listing(sorted(lacking))}."]
    operands = (name for node in nodes if node.op_type == "Gemm" for name in node.input[1:] if name)
    if any(tensors.constant(name) is None for name in operands):
        return [_LATER_BARRACUDA, _SENTIS], [
            f"It does not suit {_BARRACUDA_2_0}: a Gemm has a computed bias or matrix, and such a bias is taken "
            "there for zeros, with no warning. If it is a clone, export it again."
        ]
    return [_BARRACUDA_2_0, _LATER_BARRACUDA, _SENTIS], []


def _of_graph(model: onnx.ModelProto) -> Iterator[str]:
    for opset in model.opset_import:
        if opset.domain not in ("", "ai.onnx") or opset.version not in OPSETS:
            yield f"it needs the opset {opset.domain} {opset.version}, and Unity reads the standard ones from 7 to 15"
    if unsupported := _UNSUPPORTED.intersection(node.op_type for node in model.graph.node):
        yield f"Unity may not run {listing(sorted(unsupported))}"


def _of_inputs(tensors: _Tensors, choices: int, memory: int) -> Iterator[str]:
    if strangers := [name for name in tensors.inputs if name not in (*tensors.sensors, *_TOLERATED)]:
        yield f"Unity cannot fill {listing(strangers)}: sensors are named obs_0, obs_1 and so on"
    for name in tensors.inputs.keys() & tensors.sensors:
        yield from tensors.faults(name, (None, *(size or -1 for size in tensors.shape(name)[1:])))
    if choices:
        yield from tensors.faults("action_masks", (None, choices))
    if memory or "recurrent_in" in tensors.inputs:
        yield from tensors.faults("recurrent_in", (None, 1, memory))


def _of_outputs(tensors: _Tensors, continuous: int, branches: list[int], memory: int) -> Iterator[str]:
    wanted: dict[str, Dimensions] = {"version_number": (1,), "memory_size": (1,)}
    for kind, count, number_type in (
        ("continuous", continuous, TensorProto.FLOAT),
        ("discrete", len(branches), TensorProto.INT64),
    ):
        if count or f"{kind}_actions" in tensors.outputs:
            wanted[f"{kind}_action_output_shape"] = (1,) if kind == "continuous" else (1, count)
            for name in {f"{kind}_actions"} | ({f"deterministic_{kind}_actions"} & tensors.outputs.keys()):
                yield from tensors.faults(name, (None, count), number_type)
    if len(wanted) == 2:
        yield "it has neither continuous_actions nor discrete_actions"
    for name, shape in wanted.items():
        if faults := list(tensors.faults(name, shape)):
            yield from faults
        elif tensors.constant(name) is None:
            yield f"{name} must be a constant"
    if (version := tensors.constant("version_number")) is not None and version.ravel().tolist() != [3]:
        yield f"its version_number is {listing(version.ravel())}, not 3"
    if memory:
        yield from tensors.faults("recurrent_out", (None, 1, memory))
