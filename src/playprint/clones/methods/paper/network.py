"""A multilayer perceptron with two hidden layers. It sees the plain features, and a small frame's pixels."""

from playprint.clones.encoding.pipeline import FeaturePipeline
from playprint.clones.layers import NUMPY, NamedTensors
from playprint.support.arrays import Floats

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


def activations(weights: NamedTensors, inputs: Floats) -> tuple[Floats, Floats, Floats]:
    """Take shape (..., steps, inputs). Return the two hidden layers, and outputs of (..., steps, output_size)."""
    first = NUMPY.relu(NUMPY.dense(inputs, weights["first"], weights["first_bias"]))
    second = NUMPY.relu(NUMPY.dense(first, weights["second"], weights["second_bias"]))
    return first, second, NUMPY.dense(second, weights["out"], weights["out_bias"])
