"""A program as ONNX nodes of opset 9, which is what Unity's own exporter writes. Each tensor is (batch, size)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from playprint.clones.runtime.expressions import Op, Vector
from playprint.support.arrays import Array, Ints

OPSET, IR_VERSION = 9, 6
FLOAT, INT64, UINT8 = TensorProto.FLOAT, TensorProto.INT64, TensorProto.UINT8
_PLAIN = {
    Op.ADD: "Add", Op.SUBTRACT: "Sub", Op.MULTIPLY: "Mul", Op.DIVIDE: "Div", Op.MAX: "Max", Op.MIN: "Min",
    Op.EXP: "Exp", Op.LOG: "Log", Op.SQRT: "Sqrt", Op.COS: "Cos", Op.FLOOR: "Floor",
}  # fmt: skip

Shape = Sequence[int | str]


class Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.inputs: list[onnx.ValueInfoProto] = []
        self.outputs: list[onnx.ValueInfoProto] = []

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
        return tensors[0] if len(tensors) == 1 else self.node("Concat", *tensors, axis=1)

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


class Translator:
    """Each node costs more time than its arithmetic does, so takes and joins are merged wherever they can be."""

    def __init__(self, graph: Graph, given: Mapping[Vector, str], noise: Vector, column: str) -> None:
        """`column` is any tensor of shape (batch, 1) that is finite."""
        self.graph, self.tensors, self.noise, self.column = graph, dict(given), noise, column
        self.joined: dict[tuple[Vector, ...], str] = {}

    def tensor(self, one: Vector) -> str:
        if one not in self.tensors:
            self.tensors[one] = self._translated(one)
        return self.tensors[one]

    def _operand(self, one: Vector) -> str:
        """A constant needs no batch."""
        return self.graph.constant(_values(one)[None]) if _is_constant(one) else self.tensor(one)

    def _operands(self, one: Vector) -> list[str]:
        """One of them must have a batch, for the result to have it."""
        return list(map(self.tensor if all(map(_is_constant, one.inputs)) else self._operand, one.inputs))

    def _side_by_side(self, sources: tuple[Vector, ...]) -> str:
        if sources not in self.joined:
            self.joined[sources] = self.graph.join([self.tensor(source) for source in sources])
        return self.joined[sources]

    def _translated(self, one: Vector) -> str:
        graph, node = self.graph, self.graph.node
        first, last = (one.inputs or (one,))[0], (one.inputs or (one,))[-1]
        if one is self.noise:
            return node("RandomUniformLike", graph.take(self.column, 1, np.zeros(one.size, int)))
        match one.op:
            case Op.CONSTANT:
                assert one.data is not None
                return graph.repeated(self.column, one.data)
            case Op.TAKE | Op.JOIN:
                sources, places = _origins(one)
                if len(sources) > 1 and (np.diff(places) != 1).sum() <= 1 and one.op == Op.JOIN:
                    return graph.join([self.tensor(part) for part in one.inputs])
                return graph.take(self._side_by_side(sources), sum(source.size for source in sources), places)
            case Op.DENSE:
                assert one.data is not None
                return self._dense(first, one.data, last)
            case Op.TOTAL:
                return node("ReduceSum", self.tensor(first), axes=[1])
            case Op.PICK:
                return node(
                    "Gather", np.eye(one.size), node("ArgMax", self.tensor(first), axis=1, keepdims=0)
                )
            case Op.EQUAL:
                # Before opset 11, Equal takes only whole numbers.
                gap = node("Abs", node("Sub", *self._operands(one)))
                return node("Cast", node("Less", gap, 1e-30), to=FLOAT)
            case Op.KNOWN:
                return node("Where", node("IsNaN", self.tensor(first)), 0, self.tensor(first))
            case Op.MAX if last.op == Op.CONSTANT and not np.any(last.data):
                return node("Relu", self.tensor(first))
        return node(_PLAIN[one.op], *self._operands(one))

    def _dense(self, inputs: Vector, matrix: Array, bias: Vector) -> str:
        """Rows of zeros pass over what was not taken, and constants that add nothing are left out."""
        sources, places = _origins(inputs)
        whole = np.zeros((sum(source.size for source in sources), matrix.shape[1]))
        np.add.at(whole, places, matrix)
        is_constant = np.concatenate([np.full(source.size, source.op == Op.CONSTANT) for source in sources])
        constants = np.concatenate([[], *(source.data for source in sources if source.op == Op.CONSTANT)])
        offset = _values(bias) if _is_constant(bias) else self.tensor(bias)
        if len(whole) > 1.5 * len(matrix) + 16 or is_constant.all() or (constants @ whole[is_constant]).any():
            return self.graph.dense(self.tensor(inputs), matrix, offset)
        varying = tuple(source for source in sources if source.op != Op.CONSTANT)
        return self.graph.dense(self._side_by_side(varying), whole[~is_constant], offset)


def _is_constant(one: Vector) -> bool:
    return all(source.op == Op.CONSTANT for source in _origins(one)[0])


def _values(constant: Vector) -> Array:
    sources, places = _origins(constant)
    return np.asarray(np.concatenate([source.data for source in sources])[places])


def _origins(one: Vector) -> tuple[tuple[Vector, ...], Ints]:
    """Return the computed vectors behind takes and joins, and each element's place in them, laid end to end."""

    def elements(part: Vector) -> list[tuple[Vector, int]]:
        if part.op not in (Op.TAKE, Op.JOIN):
            return [(part, place) for place in range(part.size)]
        found = [element for source in part.inputs for element in elements(source)]
        return found if part.data is None else [found[place] for place in part.data]

    found = elements(one)
    sources = tuple(dict.fromkeys(source for source, _ in found))
    starts = dict(zip(sources, np.cumsum([0, *(source.size for source in sources)]).tolist(), strict=False))
    return sources, np.array([starts[source] + place for source, place in found])
