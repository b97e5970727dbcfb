"""What an ONNX policy does for itself, and what it leaves to its caller, as read from its graph.

Unity's policies take pixels of 0 to 1. Those of Stable-Baselines3 take 0 to 255 and divide them themselves, and if
they squash their actions, as SAC and TD3 do, they leave it to the caller to stretch those to the game's bounds.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

# These pass on the values of their first input, in another shape or type.
_REARRANGING = {"Cast", "CastLike", "Flatten", "Identity", "Reshape", "Squeeze", "Transpose", "Unsqueeze"}


@dataclass(frozen=True)
class Conventions:
    takes_bytes: frozenset[str]  # the inputs that the graph divides by 255
    is_squashed: bool  # whether the first output comes from a tanh

    @classmethod
    def of(cls, graph: Any) -> "Conventions":
        makers = {name: node for node in graph.node for name in node.output}
        stored = {tensor.name: tensor for tensor in graph.initializer}

        def source(name: str) -> str:
            while name in makers and makers[name].op_type in _REARRANGING:
                name = makers[name].input[0]
            return name

        def equals(name: str, number: float) -> bool:
            values = _constant(source(name), makers, stored)
            return values is not None and bool(np.allclose(values, number, rtol=1e-3))

        divided = set()
        for node in graph.node:
            if node.op_type == "Div" and equals(node.input[1], 255):
                divided.add(source(node.input[0]))
            elif node.op_type == "Mul" and any(equals(name, 1 / 255) for name in node.input):
                divided.update(map(source, node.input))
        last = makers.get(source(graph.output[0].name)) if graph.output else None
        return cls(frozenset(divided), last is not None and last.op_type == "Tanh")


def _constant(name: str, makers: dict[str, Any], stored: dict[str, Any]) -> Any:
    from onnx import TensorProto, helper, numpy_helper

    value = stored.get(name)
    if name in makers and makers[name].op_type == "Constant":
        value = helper.get_attribute_value(makers[name].attribute[0])
    return numpy_helper.to_array(value) if isinstance(value, TensorProto) else value
