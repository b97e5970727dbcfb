"""Running a tape in Python, for one game or many."""

import math

import numpy as np

from playprint.clones.runtime.graph import Op
from playprint.clones.runtime.tape import Tape
from playprint.support.arrays import Floats, Ints
from playprint.support.compiled import inlined, kernel


class Machine:
    def __init__(self, tape: Tape) -> None:
        self.tape, self.registers = tape, tape.registers.copy()
        self.sums = np.empty(tape.code[:, 2].max(), np.float32)
        self.starts = (
            tape.inputs["reading"].start,
            tape.actions.start,
            tape.inputs["memory"].start,
            tape.memory.start,
        )

    def run(self, given: Floats, layout: Ints, memory: Floats, actions: Floats) -> None:
        """Each row of `layout` says where in `given` one game's inputs are, all but its `memory`, which is updated."""
        tape = self.tape
        _run(
            tape.code,
            tape.places,
            tape.weights,
            self.registers,
            self.sums,
            *self.starts,
            given,
            layout,
            memory,
            actions,
        )


@kernel
def _run(
    code: Ints, places: Ints, weights: Floats, registers: Floats, sums: Floats,
    first_input: int, first_action: int, old_memory: int, new_memory: int,
    given: Floats, layout: Ints, memory: Floats, actions: Floats,
) -> None:  # fmt: skip
    for game in range(len(layout)):
        for i in range(layout.shape[1]):
            registers[first_input + i] = given[layout[game, i]]
        for i in range(memory.shape[1]):
            registers[old_memory + i] = memory[game, i]
        for line in range(len(code)):
            op, size, count, data = code[line, 0], code[line, 2], code[line, 5], code[line, 6]
            out, a, b = (
                registers[code[line, 1] :][:size],
                registers[code[line, 3] :],
                registers[code[line, 4] :],
            )
            if op == Op.TAKE:
                for i in range(size):
                    out[i] = registers[places[data + i]]
            elif op == Op.DENSE:
                _dense(out, a[:count], b, weights[data:], sums)
            elif op == Op.TOTAL:
                out[0] = 0
                for i in range(count):
                    out[0] += a[i]
            elif op == Op.PICK:
                best = 0
                for i in range(count):
                    out[i], best = 0, i if a[i] > a[best] else best
                out[best] = 1
            else:
                _each(op, out, a, b)
        for i in range(memory.shape[1]):
            memory[game, i] = registers[new_memory + i]
        for i in range(actions.shape[1]):
            actions[game, i] = registers[first_action + i]


@inlined
def _dense(out: Floats, inputs: Floats, bias: Floats, matrix: Floats, sums: Floats) -> None:
    size = len(out)
    for j in range(size):
        sums[j] = 0
    for i in range(len(inputs)):
        if inputs[i] != 0:
            factor, row = np.float32(inputs[i]), matrix[i * size :]
            for j in range(size):
                sums[j] += factor * row[j]
    for j in range(size):
        out[j] = bias[j] + sums[j]


@inlined
def _each(op: int, out: Floats, a: Floats, b: Floats) -> None:
    for i in range(len(out)):
        x, y = a[i], b[i]
        if op <= Op.DIVIDE:
            out[i] = (
                x + y
                if op == Op.ADD
                else x - y
                if op == Op.SUBTRACT
                else x * y
                if op == Op.MULTIPLY
                else x / y
            )
        elif op <= Op.EQUAL:
            out[i] = max(x, y) if op == Op.MAX else min(x, y) if op == Op.MIN else 1.0 * (x == y)
        elif op <= Op.LOG:
            out[i] = (
                (x if x == x else 0.0) if op == Op.KNOWN else math.exp(x) if op == Op.EXP else math.log(x)
            )
        else:
            out[i] = math.sqrt(x) if op == Op.SQRT else math.cos(x) if op == Op.COS else np.floor(x)
