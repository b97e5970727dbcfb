"""The interpreter of a tape, for one game or many. The templates in `exports/` hold those for C# and GDScript."""

import math

import numpy as np

from playprint.clones.runtime.expressions import Op
from playprint.clones.runtime.tape import Tape
from playprint.support.arrays import Floats, Ints
from playprint.support.compiled import inlined, kernel


class Machine:
    def __init__(self, tape: Tape) -> None:
        self.tape = tape
        self.registers = tape.registers.copy()
        self.sums = np.empty(max(instruction.size for instruction in tape.instructions), np.float32)
        self.starts = (
            tape.inputs["observations"].start,
            tape.actions.start,
            tape.inputs["memory"].start,
            tape.memory.start,
        )

    def run(self, inputs: Floats, layout: Ints, memory: Floats, actions: Floats) -> None:
        """Make one decision in each game.

        Args:
            inputs: All the games' inputs but their memory, in one flat array.
            layout: Where in `inputs` each game's are, in the program's order. Shape (games, inputs).
            memory: Shape (games, memory). It is updated.
            actions: Shape (games, actions). It is filled in.
        """
        tape = self.tape
        _run(
            tape.code, tape.addresses, tape.weights, self.registers, self.sums,
            *self.starts,
            inputs, layout, memory, actions,
        )  # fmt: skip


@kernel
def _run(
    code: Ints, addresses: Ints, weights: Floats, registers: Floats, sums: Floats,
    first_input: int, first_action: int, old_memory: int, new_memory: int,
    inputs: Floats, layout: Ints, memory: Floats, actions: Floats,
) -> None:  # fmt: skip
    for game in range(len(layout)):
        for i in range(layout.shape[1]):
            registers[first_input + i] = inputs[layout[game, i]]
        for i in range(memory.shape[1]):
            registers[old_memory + i] = memory[game, i]
        for line in range(len(code)):
            # The columns are the fields of `Instruction`.
            op = code[line, 0]
            size = code[line, 2]
            out = registers[code[line, 1] :][:size]
            a = registers[code[line, 3] :]
            b = registers[code[line, 4] :]
            a_size = code[line, 5]
            data = code[line, 6]
            if op == Op.TAKE:
                for i in range(size):
                    out[i] = registers[addresses[data + i]]
            elif op == Op.DENSE:
                _dense(out, a[:a_size], b, weights[data:], sums)
            elif op == Op.TOTAL:
                out[0] = 0
                for i in range(a_size):
                    out[0] += a[i]
            elif op == Op.PICK:
                best = 0
                for i in range(a_size):
                    out[i] = 0
                    if a[i] > a[best]:
                        best = i
                out[best] = 1
            else:
                _elementwise(op, out, a, b)
        for i in range(memory.shape[1]):
            memory[game, i] = registers[new_memory + i]
        for i in range(actions.shape[1]):
            actions[game, i] = registers[first_action + i]


@inlined
def _dense(out: Floats, inputs: Floats, bias: Floats, matrix: Floats, sums: Floats) -> None:
    """Sum in single precision, and pass over the many inputs that are zero."""
    size = len(out)
    for j in range(size):
        sums[j] = 0
    for i in range(len(inputs)):
        if inputs[i] != 0:
            factor = np.float32(inputs[i])
            row = matrix[i * size :]
            for j in range(size):
                sums[j] += factor * row[j]
    for j in range(size):
        out[j] = bias[j] + sums[j]


@inlined
def _elementwise(op: int, out: Floats, a: Floats, b: Floats) -> None:
    for i in range(len(out)):
        x, y = a[i], b[i]
        if op == Op.ADD:
            out[i] = x + y
        elif op == Op.SUBTRACT:
            out[i] = x - y
        elif op == Op.MULTIPLY:
            out[i] = x * y
        elif op == Op.DIVIDE:
            out[i] = x / y
        elif op == Op.MAX:
            out[i] = max(x, y)
        elif op == Op.MIN:
            out[i] = min(x, y)
        elif op == Op.EQUAL:
            out[i] = 1.0 if x == y else 0.0
        elif op == Op.KNOWN:
            out[i] = x if x == x else 0.0
        elif op == Op.EXP:
            out[i] = math.exp(x)
        elif op == Op.LOG:
            out[i] = math.log(x)
        elif op == Op.SQRT:
            out[i] = math.sqrt(x)
        elif op == Op.COS:
            out[i] = math.cos(x)
        else:
            out[i] = np.floor(x)
