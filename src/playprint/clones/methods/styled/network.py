"""The styled network, which all the players share. A player's *style* is a vector of its gains and biases.

With x the standardised features and f the frame's embedding, and with each gain g and bias b taken from the style:

    h       = relu((x @ first + f) * g + b)                          FiLM (Perez et al., 2018)
    h       = h + (relu(h @ gate + b) * (h @ value + b)) @ back      a residual ReGLU block (Shazeer, 2020)
    a       = h @ pull + b                                           a coefficient for each planar vector, twice
    d       = the two sums of the unit vectors, weighted by a        two directions in the plane: four numbers
    outputs = h @ out + b + d @ steer
    context = h @ intent + b + d @ steer_intent                      for the `Autoregression`

The gated block multiplies pairs of units, which is what aiming takes: where one faces, times where the target is.
The names of the weights are keys in stored files, and so cannot change. `stored_shapes` says what each is.
"""

from itertools import accumulate

from playprint.clones.distribution import AxisRegression
from playprint.clones.encoding.pipeline import FeaturePipeline
from playprint.clones.layers import (
    AnyTensor,
    ArrayBackend,
    Autoregression,
    NamedTensors,
    PatchConvNet,
    PatchLayer,
)
from playprint.clones.weights import CloneWeights, WeightShapes

# These three are for new networks. A stored one keeps its own.
WIDTH = 96
CONTEXT_SIZE = 64
PLAYER_EMBEDDING_SIZE = 8
DIRECTION_SUMS = 2
PATCH_SIDES = (4, 2, 2)
PATCH_CHANNELS = (24, 48, 48)
# The parts of a style, in their order, each with the layer whose outputs it scales or shifts.
STYLE_PARTS = {
    "first_gain": "first",
    **{f"{layer}_bias": layer for layer in ("first", "gate", "value", "intent", "pull", "out")},
}


def stored_shapes(pipeline: FeaturePipeline, stored: CloneWeights) -> WeightShapes:
    width, embedding_size = stored.size_of("first", axis=-1), stored.size_of("manner", axis=0)
    layers = layer_shapes(pipeline, width, stored.size_of("intent", axis=-1))
    style_size = sum(layers[layer][-1] for layer in STYLE_PARTS.values())
    shared = {
        "mean": (pipeline.feature_size,),  # x = (features - mean) * scale
        "scale": (pipeline.feature_size,),
        **AxisRegression.shapes(pipeline),
        **layers,
        "manner": (embedding_size, style_size),  # from a player's embedding to their style
        **convnet_shapes(pipeline, width),
    }
    return WeightShapes(shared, per_player={"style": (style_size,)})


def layer_shapes(pipeline: FeaturePipeline, width: int, context_size: int) -> dict[str, tuple[int, ...]]:
    encoder = pipeline.action_encoder
    coefficients = DIRECTION_SUMS * len(pipeline.observation_encoder.vectors)
    return {
        "first": (pipeline.feature_size, width),  # the input layer
        "gate": (width, width),  # the gated block's gate,
        "value": (width, width),  # its linear branch,
        "back": (width, width),  # and its output projection
        "out": (width, encoder.output_size),  # to the heads
        "intent": (width, context_size),  # to the context
        "pull": (width, coefficients),  # to the vectors' coefficients
        "steer": (2 * DIRECTION_SUMS, encoder.output_size),  # from the summed directions to the heads,
        "steer_intent": (2 * DIRECTION_SUMS, context_size),  # and to the context
        "hear": (len(encoder.heads), encoder.encoded_size, context_size),  # `Autoregression.embedding`
        "follow": (len(encoder.heads), context_size, encoder.head_size),  # `Autoregression.readout`
    }


def convnet_shapes(pipeline: FeaturePipeline, embedding_size: int) -> dict[str, tuple[int, ...]]:
    """The convolutions are "eye0" to "eye2", and the projection after them is "sight"."""
    if not pipeline.frame_encoder:
        return {}
    height, width, channels = pipeline.frame_encoder.image_shape
    shapes: dict[str, tuple[int, ...]] = {}
    for layer, (side, outputs) in enumerate(zip(PATCH_SIDES, PATCH_CHANNELS, strict=True)):
        shapes[f"eye{layer}"] = (side * side * channels, outputs)
        shapes[f"eye{layer}_bias"] = (outputs,)
        height, width, channels = height // side, width // side, outputs
    shapes["sight"] = (height * width * channels, embedding_size)
    return shapes


def style_sizes(weights: NamedTensors) -> dict[str, int]:
    return {part: weights[layer].shape[-1] for part, layer in STYLE_PARTS.items()}


def split_style(weights: NamedTensors, style: AnyTensor) -> dict[str, AnyTensor]:
    """Return views of a style's parts, which lie side by side on its last axis."""
    sizes = style_sizes(weights)
    ends = accumulate(sizes.values())
    return {name: style[..., end - size : end] for (name, size), end in zip(sizes.items(), ends, strict=True)}


def autoregression(weights: NamedTensors) -> Autoregression:
    return Autoregression(embedding=weights["hear"], readout=weights["follow"])


def convnet(weights: NamedTensors) -> PatchConvNet:
    layers = (
        PatchLayer(side, weights[f"eye{layer}"], weights[f"eye{layer}_bias"])
        for layer, side in enumerate(PATCH_SIDES)
    )
    return PatchConvNet(tuple(layers), weights["sight"])


def forward(
    backend: ArrayBackend,
    weights: NamedTensors,
    style: NamedTensors,
    inputs: AnyTensor,
    directions: AnyTensor,
    frame_embedding: AnyTensor | None,
) -> tuple[AnyTensor, AnyTensor]:
    """Evaluate the formulas at the top of this file.

    Args:
        style: Its parts, each of shape (size,), or (steps, size) if the steps are of several players.
        inputs: x, shape (steps, features).
        directions: The unit vectors' x and then y, shape (steps, 2 * vectors).
        frame_embedding: f, shape (steps, width).

    Returns:
        The outputs, shape (steps, output_size), and the context, shape (steps, context_size).
    """
    first = inputs @ weights["first"]
    if frame_embedding is not None:
        first = first + frame_embedding
    hidden = backend.dropout(backend.relu(first * style["first_gain"] + style["first_bias"]))

    gate = backend.relu(backend.dense(hidden, weights["gate"], style["gate_bias"]))
    gated = gate * backend.dense(hidden, weights["value"], style["value_bias"])
    hidden = hidden + backend.dropout(gated) @ weights["back"]

    outputs = backend.dense(hidden, weights["out"], style["out_bias"])
    context = backend.dense(hidden, weights["intent"], style["intent_bias"])
    steps, vectors = len(hidden), directions.shape[-1] // 2
    if vectors:
        coefficients = backend.dense(hidden, weights["pull"], style["pull_bias"])
        terms = coefficients.reshape(steps, 1, DIRECTION_SUMS, vectors) * directions.reshape(
            steps, 2, 1, vectors
        )
        summed = terms.sum(-1).reshape(steps, -1)
        outputs = outputs + summed @ weights["steer"]
        context = context + summed @ weights["steer_intent"]
    return outputs, context
