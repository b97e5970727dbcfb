"""A program compiled to flat arrays, which an interpreter of a few dozen lines can run in any language."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from playprint.clones.runtime.expressions import Op, Vector, topological_order
from playprint.clones.runtime.program import Program
from playprint.support.arrays import Array, Floats, Ints


class Instruction(NamedTuple):
    """Writes `size` registers from `out` on, and reads those from `a` and `b` on."""

    op: int
    out: int
    size: int
    a: int
    b: int
    a_size: int  # how many registers DENSE, TOTAL and PICK read from `a` on
    data: int  # where DENSE's matrix begins in `Tape.weights`, or TAKE's addresses in `Tape.addresses`


@dataclass(frozen=True)
class Tape:
    code: Ints  # a row for each `Instruction`
    addresses: Ints
    weights: Floats
    registers: Floats  # as they are before the first step
    constants: int  # how many registers at the start never change
    inputs: dict[str, range]
    actions: range
    memory: range  # to be copied to the input of that name

    @classmethod
    def of(cls, program: Program) -> "Tape":
        return _Assembler(program).tape()

    @property
    def instructions(self) -> list[Instruction]:
        return [Instruction(*row) for row in self.code.tolist()]


class _Assembler:
    """Taking and joining only shuffle addresses. They cost an instruction when arithmetic needs them in a row."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.code: list[Instruction] = []
        self.taken: list[int] = []
        self.weights: list[Array] = []
        self.addresses: dict[Vector, Ints] = {}
        self.register_count = 0

    def tape(self) -> Tape:
        program = self.program
        vectors = topological_order([program.actions, program.memory])
        constants = [vector for vector in vectors if vector.op == Op.CONSTANT]
        for constant in constants:
            self._place(constant)
        inputs = {name: self._place(vector) for name, vector in program.inputs.items()}
        for vector in vectors:
            if vector not in self.addresses:
                self.addresses[vector] = self._compile(vector)
        nothing = np.empty(0, np.int64)
        actions = self._copy(self.addresses.get(program.actions, nothing))
        memory = self._copy(self.addresses.get(program.memory, nothing))
        values = np.concatenate([constant.data for constant in constants])
        return Tape(
            code=np.array(self.code, dtype=np.int32),
            addresses=np.array(self.taken, dtype=np.int32),
            weights=np.concatenate(self.weights),
            registers=np.pad(values, (0, self.register_count - len(values))),
            constants=len(values),
            inputs=inputs,
            actions=actions,
            memory=memory,
        )

    def _place(self, vector: Vector) -> range:
        registers = self._allocate(vector.size)
        self.addresses[vector] = np.array(registers, dtype=np.int64)
        return registers

    def _compile(self, vector: Vector) -> Ints:
        """Return the address of each of its elements."""
        operands = [self.addresses[source] for source in vector.inputs]
        if vector.op == Op.JOIN:
            return np.concatenate(operands)
        if vector.op == Op.TAKE:
            return operands[0][vector.data]
        is_elementwise = vector.op >= Op.ADD
        if is_elementwise:
            operands = [np.broadcast_to(addresses, vector.size) for addresses in operands]
        starts = [self._contiguous(addresses) for addresses in operands]
        out = self._allocate(vector.size)
        self.code.append(
            Instruction(
                vector.op,
                out.start,
                vector.size,
                a=starts[0],
                b=starts[-1],
                a_size=len(operands[0]),
                data=sum(map(len, self.weights)),
            )
        )
        if vector.data is not None:
            self.weights.append(vector.data.ravel())
        return np.array(out)

    def _contiguous(self, addresses: Ints) -> int:
        """Return the first of consecutive registers that hold these values."""
        if (np.diff(addresses) == 1).all():
            return int(addresses[0])
        return self._copy(addresses).start

    def _copy(self, addresses: Ints) -> range:
        out = self._allocate(len(addresses))
        self.code.append(Instruction(Op.TAKE, out.start, len(out), a=0, b=0, a_size=0, data=len(self.taken)))
        self.taken += addresses.tolist()
        return out

    def _allocate(self, size: int) -> range:
        self.register_count += size
        return range(self.register_count - size, self.register_count)
