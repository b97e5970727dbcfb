"""A multilayer perceptron with two hidden layers. It sees the plain features, and a small frame's pixels."""

from playprint.clones.encoding.pipeline import FeaturePipeline
from playprint.clones.layers import AnyTensor, ArrayBackend, NamedTensors

WIDTH = 128


def layer_shapes(pipeline: FeaturePipeline, width: int = WIDTH) -> dict[str, tuple[int, ...]]:
    """One player's weights. A bias is a row, so that it broadcasts when several networks are stacked."""
    outputs = pipeline.action_encoder.output_size
    return {
        "first": (pipeline.feature_size + pipeline.image_size, width),
        "first_bias": (1, width),
        "second": (width, width),
        "second_bias": (1, width),
        "out": (width, outputs),
        "out_bias": (1, outputs),
    }


def forward(backend: ArrayBackend, weights: NamedTensors, inputs: AnyTensor) -> AnyTensor:
    """Take shape (..., steps, inputs), and return (..., steps, output_size)."""
    hidden = backend.relu(backend.dense(inputs, weights["first"], weights["first_bias"]))
    hidden = backend.relu(backend.dense(hidden, weights["second"], weights["second_bias"]))
    return backend.dense(hidden, weights["out"], weights["out_bias"])
