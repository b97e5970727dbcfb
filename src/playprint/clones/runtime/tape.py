"""A program as flat arrays, which a machine of a few dozen lines can run in any language."""

from dataclasses import dataclass

import numpy as np

from playprint.clones.runtime.graph import Op, Vector, in_order
from playprint.clones.runtime.step import Program
from playprint.support.arrays import Array, Floats, Ints, offsets


@dataclass(frozen=True)
class Tape:
    """An instruction is (op, out, size, a, b, count, data).

    It writes `size` registers from `out` on, and reads those from `a` and `b` on. DENSE, TOTAL and PICK read
    `count` from `a`. `data` is where DENSE's matrix begins in `weights`, or TAKE's registers in `places`.
    """

    code: Ints
    places: Ints
    weights: Floats
    registers: Floats  # as they are before the first step
    constants: int  # how many registers at the start never change
    inputs: dict[str, range]
    actions: range
    memory: range  # to be copied to the input of that name

    @classmethod
    def of(cls, program: Program) -> "Tape":
        return _Assembler(program).tape()


class _Assembler:
    """Taking and joining only shuffle addresses. They become an instruction when arithmetic needs them in a row."""

    def __init__(self, program: Program) -> None:
        self.program, self.vectors = program, in_order([program.actions, program.memory])
        self.code: list[tuple[int, ...]] = []
        self.places: list[int] = []
        self.weights: list[Array] = []
        self.addresses: dict[Vector, Ints] = {}
        self.used = 0

    def tape(self) -> Tape:
        constants = [one for one in self.vectors if one.op == Op.CONSTANT]
        for one in (*constants, *self.program.inputs.values()):
            self.addresses[one] = np.array(self._fresh(one.size), dtype=np.int64)
        for one in self.vectors:
            if one not in self.addresses:
                self.addresses[one] = self._computed(one)
        actions, memory = (
            self._copied(self.addresses.get(one, np.empty(0, np.int64)))
            for one in (self.program.actions, self.program.memory)
        )
        values = np.concatenate([one.data for one in constants])
        edges = (len(values) + offsets(np.array([one.size for one in self.program.inputs.values()]))).tolist()
        return Tape(
            np.array(self.code, dtype=np.int32),
            np.array(self.places, dtype=np.int32),
            np.concatenate(self.weights),
            np.pad(values, (0, self.used - len(values))),
            len(values),
            dict(zip(self.program.inputs, map(range, edges, edges[1:]), strict=True)),
            actions,
            memory,
        )

    def _computed(self, one: Vector) -> Ints:
        inputs = [self.addresses[source] for source in one.inputs]
        if one.op == Op.JOIN:
            return np.concatenate(inputs)
        if one.op == Op.TAKE:
            return inputs[0][one.data]
        if one.op >= Op.ADD:
            inputs = [np.broadcast_to(addresses, one.size) for addresses in inputs]
        firsts, out = [self._in_a_row(addresses) for addresses in inputs], self._fresh(one.size)
        self.code.append(
            (one.op, out.start, one.size, firsts[0], firsts[-1], len(inputs[0]), sum(map(len, self.weights)))
        )
        if one.data is not None:
            self.weights.append(one.data.ravel())
        return np.array(out)

    def _in_a_row(self, addresses: Ints) -> int:
        return int(addresses[0]) if (np.diff(addresses) == 1).all() else self._copied(addresses).start

    def _copied(self, addresses: Ints) -> range:
        out = self._fresh(len(addresses))
        self.code.append((Op.TAKE, out.start, len(out), 0, 0, 0, len(self.places)))
        self.places += addresses.tolist()
        return out

    def _fresh(self, size: int) -> range:
        self.used += size
        return range(self.used - size, self.used)
