"""Arithmetic on vectors, written down and not yet done."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeAlias

import numpy as np

from playprint.support.arrays import Array


class Op(IntEnum):
    """The numbers are those that the machines in Python, C# and GDScript go by."""

    TAKE = 0
    DENSE = 1
    TOTAL = 2
    PICK = 3  # 1 at the first of the largest, and 0 elsewhere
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
    JOIN = 19


Operand: TypeAlias = "Vector | Array | float"


@dataclass(frozen=True, eq=False)
class Vector:
    op: Op
    size: int
    inputs: tuple["Vector", ...] = ()
    data: Array | None = None  # the values of a constant, the places to take, or the matrix

    __array_ufunc__ = None  # so that `array * vector` comes here

    def __getitem__(self, places: int | slice | Array | Sequence[int]) -> "Vector":
        chosen = np.atleast_1d(np.arange(self.size)[places])
        return (
            self
            if np.array_equal(chosen, np.arange(self.size))
            else Vector(Op.TAKE, len(chosen), (self,), chosen)
        )

    def __add__(self, other: Operand) -> "Vector":
        return each(Op.ADD, self, other)

    def __sub__(self, other: Operand) -> "Vector":
        return each(Op.SUBTRACT, self, other)

    def __rsub__(self, other: Operand) -> "Vector":
        return each(Op.SUBTRACT, other, self)

    def __mul__(self, other: Operand) -> "Vector":
        return each(Op.MULTIPLY, self, other)

    def __truediv__(self, other: Operand) -> "Vector":
        return each(Op.DIVIDE, self, other)

    def split(self, *sizes: int) -> list["Vector"]:
        """Return parts of these sizes, and then the rest."""
        return [self[part] for part in np.split(np.arange(self.size), np.cumsum(sizes))]

    def dense(self, matrix: Array, bias: Operand = 0) -> "Vector":
        matrix = np.asarray(matrix, dtype=np.float32).reshape(self.size, matrix.shape[-1])
        bias = bias if isinstance(bias, Vector) else vector(np.broadcast_to(bias, matrix.shape[1]))
        return Vector(Op.DENSE, matrix.shape[1], (self, bias), matrix) if self.size else bias

    def total(self) -> "Vector":
        return Vector(Op.TOTAL, 1, (self,)) if self.size > 1 else self if self.size else vector(0)

    def relu(self) -> "Vector":
        return each(Op.MAX, self, 0)

    def clip(self, low: Operand, high: Operand) -> "Vector":
        return each(Op.MIN, each(Op.MAX, self, low), high)


def vector(values: Operand) -> Vector:
    if isinstance(values, Vector):
        return values
    return Vector(Op.CONSTANT, np.size(values), data=np.asarray(values, dtype=float).ravel())


def each(op: Op, *operands: Operand) -> Vector:
    """Apply an operation element by element. An operand of size 1 stands for all."""
    inputs = tuple(map(vector, operands))
    (size,) = np.broadcast_shapes(*(one.size for one in inputs))
    return Vector(op, size, inputs) if size else vector(np.empty(0))


def join(parts: Iterable[Operand]) -> Vector:
    inputs = tuple(part for part in map(vector, parts) if part.size)
    if len(inputs) < 2:
        return inputs[0] if inputs else vector(np.empty(0))
    return Vector(Op.JOIN, sum(part.size for part in inputs), inputs)


def in_order(outputs: Iterable[Vector]) -> list[Vector]:
    """Return all that the outputs need, each after its inputs."""
    done: dict[Vector, None] = {}
    pending = [output for output in outputs if output.size][::-1]
    while pending:
        if waiting := [one for one in pending[-1].inputs if one not in done]:
            pending += waiting[::-1]
        else:
            done[pending.pop()] = None
    return list(done)
