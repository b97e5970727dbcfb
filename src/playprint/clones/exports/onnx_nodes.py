"""A graph of ONNX nodes of opset 9, which is what Unity's own exporter writes. Each tensor is (batch, size)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from playprint.support.arrays import Array, Ints

OPSET, IR_VERSION = 9, 6
FLOAT, INT64, UINT8 = TensorProto.FLOAT, TensorProto.INT64, TensorProto.UINT8

Shape = Sequence[int | str]


class Graph:
    def __init__(self, for_barracuda: bool = False) -> None:
        """Barracuda, the engine of ML-Agents 2, has fewer operators than Unity's later ones."""
        self.for_barracuda = for_barracuda
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.inputs: list[onnx.ValueInfoProto] = []
        self.outputs: list[onnx.ValueInfoProto] = []
        self._joined: dict[tuple[str, ...], str] = {}

    def input(self, name: str, *shape: int, kind: int = FLOAT) -> str:
        self.inputs.append(helper.make_tensor_value_info(name, kind, ["batch", *shape]))
        return name

    def optional_input(self, name: str, default: float) -> str:
        """Declare one number, for all the batch or for each of its rows."""
        self.inputs.append(helper.make_tensor_value_info(name, FLOAT, [f"{name}_rows", 1]))
        self.constants.append(numpy_helper.from_array(np.full((1, 1), default, np.float32), name))
        return name

    def output(self, name: str, tensor: str, shape: Shape, kind: int = FLOAT) -> None:
        self.nodes.append(helper.make_node("Identity", [tensor], [name]))
        self.outputs.append(helper.make_tensor_value_info(name, kind, shape))

    def constant(self, values: Array | float | Sequence[float], kind: Any = np.float32) -> str:
        self.constants.append(
            numpy_helper.from_array(np.asarray(values, dtype=kind), f"c{len(self.constants)}")
        )
        return self.constants[-1].name

    def node(self, op: str, *inputs: str | Array | float, **attributes: Any) -> str:
        names = [one if isinstance(one, str) else self.constant(one) for one in inputs]
        self.nodes.append(helper.make_node(op, names, [f"t{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def reshape(self, tensor: str, *shape: int) -> str:
        return self.node("Reshape", tensor, self.constant([-1, *shape], np.int64))

    def dense(self, tensor: str, matrix: Array, bias: str | Array | float) -> str:
        """Barracuda 2 takes Gemm's bias for zeros unless it is stored in the file, so a computed one is added after."""
        width = matrix.shape[1]
        if isinstance(bias, str):
            return self.node("Add", self.node("Gemm", tensor, matrix, np.zeros(width)), bias)
        return self.node("Gemm", tensor, matrix, np.broadcast_to(bias, width))

    def repeated(self, column: str, values: Array | Sequence[float]) -> str:
        """Return the values once for each row of `column`, which is any finite tensor of shape (batch, 1)."""
        return self.dense(column, np.zeros((1, len(values))), np.asarray(values))

    def join(self, tensors: Sequence[str]) -> str:
        if len(tensors) > 1 and tuple(tensors) not in self._joined:
            self._joined[tuple(tensors)] = self.node("Concat", *tensors, axis=1)
        return self._joined.get(tuple(tensors), tensors[0])

    def take(self, tensor: str, size: int, places: Ints | Sequence[int]) -> str:
        places = np.asarray(places)
        if not (np.diff(places) == 1).all():
            return self.node("Gather", tensor, self.constant(places, np.int64), axis=1)
        return (
            tensor
            if len(places) == size
            else self.node("Slice", tensor, axes=[1], starts=[int(places[0])], ends=[int(places[-1]) + 1])
        )

    def model(self, notes: Mapping[str, str]) -> onnx.ModelProto:
        graph = helper.make_graph(self.nodes, "clone", self.inputs, self.outputs, self.constants)
        model = helper.make_model(
            graph,
            producer_name="Playprint",
            ir_version=IR_VERSION,
            opset_imports=[helper.make_opsetid("", OPSET)],
        )
        helper.set_model_props(model, dict(notes))
        return model
