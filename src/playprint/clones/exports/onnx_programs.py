"""A program as ONNX nodes, and as few as can be, since each costs more time than its arithmetic does."""

from collections.abc import Mapping, Sequence

import numpy as np

from playprint.clones.exports.affine_forms import WEIGHTS_PER_NODE, Affine, Folding
from playprint.clones.exports.onnx_nodes import FLOAT, Graph
from playprint.clones.runtime.expressions import Op, Vector
from playprint.clones.runtime.program import Program
from playprint.support.arrays import Array, Ints

_PLAIN = {
    Op.ADD: "Add", Op.SUBTRACT: "Sub", Op.MULTIPLY: "Mul", Op.DIVIDE: "Div", Op.MAX: "Max", Op.MIN: "Min",
    Op.EXP: "Exp", Op.LOG: "Log", Op.SQRT: "Sqrt", Op.COS: "Cos", Op.FLOOR: "Floor",
}  # fmt: skip
# Gathering so many elements, or joining so many tensors, takes about as long as a node does.
_GATHERED_ELEMENTS, _JOINED_TENSORS = 64, 10


def translated(
    graph: Graph, program: Program, given: Mapping[str, str], wanted: Mapping[str, Vector], column: str
) -> dict[str, str]:
    """Add the nodes that compute `wanted`, and return a tensor for each that is not empty.

    Args:
        given: A tensor for each of the program's inputs but its noise.
        column: Any tensor of shape (batch, 1) that is finite.
    """
    inputs = program.inputs
    tensors = {inputs[name]: tensor for name, tensor in given.items()}
    like_noise = graph.take(column, 1, np.zeros(inputs["noise"].size, int))
    tensors[inputs["noise"]] = graph.node("RandomUniformLike", like_noise)
    folding = Folding(list(wanted.values()), unbounded_inputs=[inputs["observations"], inputs["skill"]])
    translator = _Translator(graph, folding, tensors, column)
    return {name: translator.tensor(vector) for name, vector in wanted.items() if vector.size}


class _Translator:
    def __init__(self, graph: Graph, folding: Folding, given: Mapping[Vector, str], column: str) -> None:
        self.graph, self.folding, self.tensors, self.column = graph, folding, dict(given), column

    def tensor(self, one: Vector) -> str:
        if one not in self.tensors:
            form = self.folding.forms.get(one)
            if form and not self._is_one_step(one, form):
                self.tensors[one] = self._affine(form)
            else:
                self.tensors[one] = self._operation(one)
        return self.tensors[one]

    def _is_one_step(self, one: Vector, form: Affine) -> bool:
        """Whether nothing was folded into it, so that its own operator does as well as a product."""
        varying = [source for source in one.inputs if self._constant(source) is None]
        return one.op not in (Op.TAKE, Op.JOIN) and bool(varying) and set(varying) <= set(form.anchors)

    def _constant(self, one: Vector) -> Array | None:
        form = self.folding.forms.get(one)
        return form.offset if form and not form.anchors else None

    def _operands(self, one: Vector) -> list[str | Array]:
        """A constant needs no batch, as long as another operand gives the result one."""
        constants = list(map(self._constant, one.inputs))
        has_batch = any(values is None for values in constants)
        return [
            values[None] if values is not None and has_batch else self.tensor(source)
            for source, values in zip(one.inputs, constants, strict=True)
        ]

    def _operation(self, one: Vector) -> str:
        graph, node = self.graph, self.graph.node
        match one.op, one.inputs:
            case Op.DENSE, [source, bias]:
                assert one.data is not None
                offset = self._constant(bias)
                return graph.dense(
                    self.tensor(source), one.data, self.tensor(bias) if offset is None else offset
                )
            case Op.TOTAL, [source]:
                return node("ReduceSum", self.tensor(source), axes=[1])
            case Op.PICK, [source] if graph.for_barracuda:
                return node(
                    "Gather", np.eye(one.size), node("ArgMax", self.tensor(source), axis=1, keepdims=0)
                )
            case Op.PICK, [source]:
                return node("Hardmax", self.tensor(source))
            case Op.EQUAL, _:
                # Before opset 11, Equal takes only whole numbers.
                gap = node("Abs", node("Sub", *self._operands(one)))
                return node("Cast", node("Less", gap, 1e-30), to=FLOAT)
            case Op.KNOWN, [source]:
                return node("Where", node("IsNaN", self.tensor(source)), 0, self.tensor(source))
            case Op.MAX, [source, low] if source.size == one.size and self._number(low) == 0:
                return node("Relu", self.tensor(source))
            case Op.MIN, [Vector(op=Op.MAX, inputs=[source, low]), high] if source.size == one.size:
                limits = {"min": self._number(low), "max": self._number(high)}
                if None not in limits.values():
                    return node("Clip", self.tensor(source), **limits)
        return node(_PLAIN[one.op], *self._operands(one))

    def _number(self, one: Vector) -> float | None:
        """Return the value of a constant whose elements are all the same."""
        values = self._constant(one)
        return float(values[0]) if values is not None and (values == values[0]).all() else None

    def _affine(self, form: Affine) -> str:
        """Elements that are only copied get no weights, unless a few more in a product save the nodes that copy."""
        is_copied = form.is_copied
        needs_product = form.weights > 0 and self.folding.unbounded.isdisjoint(form.anchors)
        if not is_copied.any() or (needs_product and form.reads * is_copied.sum() <= WEIGHTS_PER_NODE):
            return self._product(form)
        copied, computed = form[np.flatnonzero(is_copied)], form[np.flatnonzero(~is_copied)]
        parts = [(self.tensor(anchor), anchor.size) for anchor in copied.anchors]
        places = np.empty(form.size, int)
        places[is_copied], places[~is_copied] = copied.matrix.indices, copied.reads + np.arange(computed.size)
        if computed.size:
            parts.append((self._product(computed), computed.size))
        return self._taken(parts, places)

    def _product(self, form: Affine) -> str:
        if not form.anchors:
            return self.graph.repeated(self.column, form.offset)
        anchors = sorted(form.anchors, key=self.tensor)  # so that the same ones share a Concat
        joined = self.graph.join([self.tensor(anchor) for anchor in anchors])
        return self.graph.dense(joined, form.matrix_over(anchors).toarray(), form.offset)

    def _taken(self, parts: Sequence[tuple[str, int]], places: Ints) -> str:
        """Take from tensors and their sizes, laid end to end: by one Gather, or by slices if they are quicker."""
        tensors, sizes = zip(*parts, strict=True)
        starts = np.cumsum([0, *sizes])
        owners = np.searchsorted(starts, places, "right") - 1
        breaks = 1 + np.flatnonzero((np.diff(places) != 1) | (np.diff(owners) != 0))
        runs = list(zip(owners[np.append(0, breaks)], np.split(places, breaks), strict=True))
        slices = sum(len(run) < sizes[owner] for owner, run in runs)
        if slices + len(runs) / _JOINED_TENSORS < (len(parts) > 1) + len(places) / _GATHERED_ELEMENTS:
            return self.graph.join(
                [self.graph.take(tensors[owner], sizes[owner], run - starts[owner]) for owner, run in runs]
            )
        return self.graph.take(self.graph.join(tensors), sum(sizes), places)
