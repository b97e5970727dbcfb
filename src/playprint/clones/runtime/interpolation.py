"""One program from several that differ only in their numbers, with an input that moves between them."""

from collections.abc import Sequence

import numpy as np

from playprint.clones.runtime.expressions import Op, Vector, join, topological_order


def interpolated(base: Sequence[Vector], others: Sequence[Sequence[Vector]], amounts: Vector) -> list[Vector]:
    """Return the outputs `base`, with each number n in them made n + sum over i of amounts[i] * (others[i]'s - n).

    The inputs stay those of `base`.
    """
    made: dict[Vector, Vector] = {}
    for vector, *twins in zip(*map(topological_order, (base, *others)), strict=True):
        inputs = tuple(made[source] for source in vector.inputs)
        slopes = {}
        if vector.data is not None and vector.op in (Op.CONSTANT, Op.DENSE):
            slopes = {
                number: twin.data - vector.data
                for number, twin in enumerate(twins)
                if twin.data is not None and not np.array_equal(twin.data, vector.data, equal_nan=True)
            }
        if not slopes:
            made[vector] = Vector(vector.op, vector.size, inputs, vector.data) if inputs else vector
        elif vector.op == Op.CONSTANT:
            made[vector] = amounts[list(slopes)].dense(np.array(list(slopes.values())), vector)
        else:
            operand, bias = inputs
            scaled = join([operand, *(operand * amounts[number] for number in slopes)])
            made[vector] = scaled.dense(np.vstack([np.asarray(vector.data), *slopes.values()]), bias)
    return [made.get(output, output) for output in base]
