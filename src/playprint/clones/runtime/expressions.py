"""Symbolic vectors. Arithmetic on them computes nothing, but builds an expression that can be compiled."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeAlias

import numpy as np

from playprint.support.arrays import Array


class Op(IntEnum):
    """The names and numbers are those of the interpreters in C# and GDScript too."""

    TAKE = 0  # gather elements by index
    DENSE = 1  # vector @ matrix + bias
    TOTAL = 2  # the sum of the elements
    PICK = 3  # argmax, one-hot; the first wins a tie
    # These work element by element.
    ADD = 4
    SUBTRACT = 5
    MULTIPLY = 6
    DIVIDE = 7
    MAX = 8
    MIN = 9
    EQUAL = 10
    KNOWN = 11  # 0 in place of NaN
    EXP = 12
    LOG = 13
    SQRT = 14
    COS = 15
    FLOOR = 16
    # These cost no instruction.
    INPUT = 17
    CONSTANT = 18
    JOIN = 19  # concatenate


Operand: TypeAlias = "Vector | Array | float"


@dataclass(frozen=True, eq=False)
class Vector:
    """The result of applying `op` to `inputs`."""

    op: Op
    size: int
    inputs: tuple["Vector", ...] = ()
    data: Array | None = None  # the values of a constant, the indices to take, or the matrix

    __array_ufunc__ = None  # stops NumPy from taking a vector for an element of an array

    def __getitem__(self, indices: int | slice | Array | Sequence[int]) -> "Vector":
        chosen = np.atleast_1d(np.arange(self.size)[indices])
        if np.array_equal(chosen, np.arange(self.size)):
            return self
        return Vector(Op.TAKE, len(chosen), (self,), chosen)

    def __add__(self, other: Operand) -> "Vector":
        return apply(Op.ADD, self, other)

    def __sub__(self, other: Operand) -> "Vector":
        return apply(Op.SUBTRACT, self, other)

    def __rsub__(self, other: Operand) -> "Vector":
        return apply(Op.SUBTRACT, other, self)

    def __mul__(self, other: Operand) -> "Vector":
        return apply(Op.MULTIPLY, self, other)

    def __truediv__(self, other: Operand) -> "Vector":
        return apply(Op.DIVIDE, self, other)

    def split(self, *sizes: int) -> list["Vector"]:
        """Return parts of these sizes, and then the rest."""
        return [self[part] for part in np.split(np.arange(self.size), np.cumsum(sizes))]

    def dense(self, matrix: Array, bias: Operand = 0) -> "Vector":
        """Return self @ matrix + bias."""
        outputs = matrix.shape[-1]
        if not isinstance(bias, Vector):
            bias = as_vector(np.broadcast_to(bias, outputs))
        matrix = np.asarray(matrix, dtype=np.float32).reshape(self.size, outputs)
        return Vector(Op.DENSE, outputs, (self, bias), matrix) if self.size else bias

    def total(self) -> "Vector":
        if self.size == 0:
            return as_vector(0)
        if self.size == 1:
            return self
        return Vector(Op.TOTAL, 1, (self,))

    def relu(self) -> "Vector":
        return apply(Op.MAX, self, 0)

    def clip(self, low: Operand, high: Operand) -> "Vector":
        return apply(Op.MIN, apply(Op.MAX, self, low), high)


def as_vector(values: Operand) -> Vector:
    if isinstance(values, Vector):
        return values
    return Vector(Op.CONSTANT, np.size(values), data=np.asarray(values, dtype=float).ravel())


def apply(op: Op, *operands: Operand) -> Vector:
    """Apply an operation whose result is as long as its operands. One of size 1 is broadcast."""
    inputs = tuple(map(as_vector, operands))
    (size,) = np.broadcast_shapes(*(vector.size for vector in inputs))
    return Vector(op, size, inputs) if size else as_vector(np.empty(0))


def join(parts: Iterable[Operand]) -> Vector:
    inputs = tuple(part for part in map(as_vector, parts) if part.size)
    if not inputs:
        return as_vector(np.empty(0))
    if len(inputs) == 1:
        return inputs[0]
    return Vector(Op.JOIN, sum(part.size for part in inputs), inputs)


def topological_order(outputs: Iterable[Vector]) -> list[Vector]:
    """Return all the vectors that the outputs need, each after its inputs."""
    done: dict[Vector, None] = {}
    pending = [output for output in outputs if output.size][::-1]
    while pending:
        if waiting := [vector for vector in pending[-1].inputs if vector not in done]:
            pending += waiting[::-1]
        else:
            done[pending.pop()] = None
    return list(done)
