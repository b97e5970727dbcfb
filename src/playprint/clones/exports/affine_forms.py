"""A program's vectors as affine functions of a few *anchors*, so that a chain of steps becomes one matrix product.

In an ONNX runtime, a node takes as long as thousands of weights do, however little it computes.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from playprint.clones.runtime.expressions import Op, Vector, topological_order
from playprint.support.arrays import Array, Flags, Ints

WEIGHTS_PER_NODE = 3000  # more would suit one game as well, but not a batch of them
# A larger offset, such as a mask's, must cancel before it meets numbers that it would round away.
_MAX_FOLDED_OFFSET = 1000
_REARRANGING = (Op.CONSTANT, Op.TAKE, Op.JOIN)


@dataclass(frozen=True)
class Affine:
    """join(anchors) @ matrix + offset."""

    anchors: tuple[Vector, ...]
    matrix: sparse.csc_array
    offset: Array

    @classmethod
    def of_anchor(cls, anchor: Vector) -> "Affine":
        return cls((anchor,), sparse.eye_array(anchor.size, format="csc"), np.zeros(anchor.size))

    @classmethod
    def of_constant(cls, values: Array) -> "Affine":
        return cls((), sparse.csc_array((0, len(values))), values)

    @classmethod
    def joined(cls, parts: Sequence["Affine"]) -> "Affine":
        anchors = tuple(dict.fromkeys(anchor for part in parts for anchor in part.anchors))
        matrix = sparse.hstack([part.matrix_over(anchors) for part in parts], format="csc")
        return cls(anchors, matrix, np.concatenate([part.offset for part in parts]))

    def __getitem__(self, places: Ints) -> "Affine":
        return Affine(self.anchors, self.matrix[:, places], self.offset[places])._pruned()

    def __matmul__(self, matrix: Array) -> "Affine":
        return Affine(self.anchors, self.matrix @ sparse.csc_array(matrix), self.offset @ matrix)._pruned()

    def __mul__(self, factors: Array | float) -> "Affine":
        scaled = self.matrix @ sparse.diags_array(np.full(self.size, factors, float), format="csc")
        return Affine(self.anchors, scaled, self.offset * factors)._pruned()

    def __add__(self, other: "Affine") -> "Affine":
        anchors = tuple(dict.fromkeys(self.anchors + other.anchors))
        return Affine(
            anchors, self.matrix_over(anchors) + other.matrix_over(anchors), self.offset + other.offset
        )

    @property
    def size(self) -> int:
        return len(self.offset)

    @property
    def reads(self) -> int:
        return int(self.matrix.shape[0])

    @property
    def is_copied(self) -> Flags:
        """Which of its elements are just an anchor's."""
        is_alone = np.diff(self.matrix.indptr) == 1
        return np.asarray(is_alone & (self.matrix.sum(axis=0) == 1) & (self.offset == 0))

    @property
    def weights(self) -> int:
        """How many it takes to compute the elements that are neither copied nor constant."""
        return self.reads * int(((np.diff(self.matrix.indptr) > 0) & ~self.is_copied).sum())

    def matrix_over(self, anchors: Sequence[Vector]) -> sparse.csc_array:
        """Return the matrix with its rows laid out for these anchors, which include all that it reads."""
        sizes = [anchor.size for anchor in anchors]
        starts = dict(zip(anchors, np.cumsum([0, *sizes]), strict=False))
        rows = [starts.get(anchor, 0) + np.arange(anchor.size) for anchor in self.anchors]
        moved = np.concatenate([np.empty(0, int), *rows])[self.matrix.indices]
        return sparse.csc_array(
            (self.matrix.data, moved, self.matrix.indptr), (sum(sizes), self.size), copy=True
        )

    def _pruned(self) -> "Affine":
        owners = np.repeat(np.arange(len(self.anchors)), [anchor.size for anchor in self.anchors])
        anchors = tuple(self.anchors[number] for number in np.unique(owners[self.matrix.indices]))
        return Affine(anchors, self.matrix_over(anchors), self.offset)


class Folding:
    """Chooses the anchors: the inputs, what is not affine, and what would take too many weights to fold.

    Attributes:
        forms: For each vector that is best computed from earlier anchors at once.
        unbounded: The vectors that may be NaN or infinite. They would spoil a product even at a weight of 0.
    """

    def __init__(self, outputs: Sequence[Vector], unbounded_inputs: Sequence[Vector]) -> None:
        self.forms: dict[Vector, Affine] = {}
        self.unbounded = set(unbounded_inputs)
        vectors = topological_order(outputs)
        self._whole_uses = Counter(source for one in vectors if one.op != Op.TAKE for source in one.inputs)
        for vector in vectors:
            is_bounded_here = vector.op in (Op.MIN, Op.EQUAL)  # a clip ends in a minimum
            if not is_bounded_here and self.unbounded.intersection(vector.inputs):
                self.unbounded.add(vector)
            if form := self._form(vector):
                self.forms[vector] = form

    def _form(self, vector: Vector) -> Affine | None:
        operands = [self._operand(source) for source in vector.inputs]
        if vector.op in _REARRANGING:
            return _applied(vector, operands)
        if vector in self.unbounded or not (form := _applied(vector, operands)):
            return None
        own_weights = 0 if vector.data is None else vector.data.size
        unfolded_weights = own_weights + sum(operand.weights for operand in operands)
        return form if form.weights <= unfolded_weights + WEIGHTS_PER_NODE else None

    def _operand(self, vector: Vector) -> Affine:
        form = self.forms.get(vector)
        return form if form and self._is_folded(vector, form) else Affine.of_anchor(vector)

    def _is_folded(self, vector: Vector, form: Affine) -> bool:
        if vector.op in _REARRANGING or not form.anchors:
            return True
        repeated_weights = (self._whole_uses[vector] - 1) * form.weights
        return bool(repeated_weights <= WEIGHTS_PER_NODE and np.abs(form.offset).max() <= _MAX_FOLDED_OFFSET)


def _applied(vector: Vector, operands: Sequence[Affine]) -> Affine | None:
    """Return None if the operation is not affine. A division is left alone, since a reciprocal rounds differently."""
    data = np.asarray(vector.data)
    if vector.op in (Op.ADD, Op.SUBTRACT, Op.MULTIPLY):
        operands = [one if one.size == vector.size else one[np.zeros(vector.size, int)] for one in operands]
    match vector.op, operands:
        case Op.CONSTANT, _:
            return Affine.of_constant(data)
        case Op.TAKE, [source]:
            return source[data]
        case Op.JOIN, _:
            return Affine.joined(operands)
        case Op.DENSE, [source, bias]:
            return source @ data + bias
        case Op.TOTAL, [source]:
            return source @ np.ones((source.size, 1))
        case Op.ADD, [first, second]:
            return first + second
        case Op.SUBTRACT, [first, second]:
            return first + second * -1
        case Op.MULTIPLY, [first, second] if not (first.anchors and second.anchors):
            return first * second.offset if first.anchors else second * first.offset
    return None
