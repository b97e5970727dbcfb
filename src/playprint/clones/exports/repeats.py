"""A program in which repeating a discrete action's value is a choice of its own.

A clone adds a bias to the logit of the value that it chose last, and then asks whether it chose that value again. Both
are products of two computed vectors, which cannot be folded into a matrix. So each value gets two places to be picked
in, as a change and as a repeat, and the one that does not apply is shut. The same value wins, and the rest is affine.
"""

from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from playprint.clones.runtime.expressions import Op, Vector, apply, join, topological_order
from playprint.clones.runtime.program import Program

_SHUT = -1e9  # far below even a masked logit


def with_repeats_as_choices(program: Program) -> Program:
    """Rewrite what `ActionSampler._sample_discrete` wrote. The inputs, the actions and the memory stay the same."""
    previous = _previous_picks(program)
    # Of a value's two places, side by side, the first is shut if it was chosen last, and the second if it was not.
    flags = join(previous.values())
    shut = _interleaved(flags, 1 - flags) * _SHUT
    penalties = dict(zip(previous, shut.split(*(2 * pick.size for pick in previous)), strict=False))

    made: dict[Vector, Vector] = {}
    repeated: dict[tuple[Vector, ...], Vector] = {}  # in place of the product of a pick and the previous one
    for vector in topological_order([program.actions, program.memory]):
        if vector in previous:
            terms = _terms(vector.inputs[0])
            (bonus,) = (term for term in terms if previous[vector] in term.inputs)
            bias, _ = bonus.inputs
            logits = reduce(add, (made[term] for term in terms if term is not bonus))
            picked = apply(Op.PICK, _interleaved(logits, logits + made[bias]) + penalties[vector])
            made[vector] = picked[::2] + picked[1::2]
            repeated[vector, previous[vector]] = picked[1::2]
        elif vector.op == Op.MULTIPLY and vector.inputs in repeated:
            made[vector] = repeated[vector.inputs]
        else:
            inputs = tuple(made[source] for source in vector.inputs)
            made[vector] = vector if inputs == vector.inputs else replace(vector, inputs=inputs)
    return Program(program.inputs, made[program.actions], made.get(program.memory, program.memory))


def _previous_picks(program: Program) -> dict[Vector, Vector]:
    """Return each pick that the program remembers, and the part of its memory that holds the last step's."""
    slices = {
        tuple(np.asarray(vector.data)): vector
        for vector in topological_order([program.actions])
        if vector.op == Op.TAKE and vector.inputs == (program.inputs["memory"],)
    }
    parts = program.memory.inputs
    ends = np.cumsum([part.size for part in parts])
    return {
        part: slices[tuple(range(end - part.size, end))]
        for part, end in zip(parts, ends, strict=True)
        if part.op == Op.PICK
    }


def _interleaved(first: Vector, second: Vector) -> Vector:
    return join([first, second])[np.arange(2 * first.size).reshape(2, -1).T.ravel()]


def _terms(total: Vector) -> list[Vector]:
    """Return a, b and c of `a + b + c`. A term that is a sum stays whole, since a mask's must cancel by itself."""
    return [*_terms(total.inputs[0]), total.inputs[1]] if total.op == Op.ADD else [total]
