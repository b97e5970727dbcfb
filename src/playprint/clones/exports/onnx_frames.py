"""`Eyes` and `ClonePolicy.sight` as ONNX nodes."""

import numpy as np

from playprint.clones.exports.onnx_nodes import Graph
from playprint.clones.network import PATCHES
from playprint.clones.runtime.policy import ClonePolicy


def memory_size(policy: ClonePolicy) -> int:
    """The last frame in grey, plus one so that zeros mean there was none."""
    frame_encoder = policy.pipeline.frame_encoder
    return frame_encoder.backdrop[..., 0].size if frame_encoder and policy.pipeline.memory else 0


def sight(graph: Graph, policy: ClonePolicy, frames: str, memory: str | None) -> tuple[str, str]:
    """Take frames of 0 to 255, shape (batch, channels, height, width). Return the sight and the next memory."""
    frame_encoder, weights, node = policy.pipeline.frame_encoder, policy.weights, graph.node
    assert frame_encoder
    (height, width, channels), factor = frame_encoder.backdrop.shape, frame_encoder.shrinkage
    margins = height * factor - frame_encoder.shape[0], width * factor - frame_encoder.shape[1]
    padded = node("Pad", frames, pads=[0] * 6 + list(margins)) if any(margins) else frames
    means = node("AveragePool", padded, kernel_shape=[factor] * 2, strides=[factor] * 2)
    now = node("Floor", node("Add", means, 0.5 / factor**2))
    grey = node("Floor", node("Add", node("ReduceMean", now, axes=[1]), 1 + 0.5 / channels))
    before = graph.reshape(memory, 1, height, width) if memory else grey
    moved = node("Mul", node("Sub", grey, before), node("Min", before, 1))
    pictures = node(
        "Div",
        graph.join([node("Sub", now, np.moveaxis(frame_encoder.backdrop, 2, 0)[None]), moved]),
        frame_encoder.spread,
    )
    for layer, side in enumerate(PATCHES if memory else ()):
        kernel = (
            weights[f"eye{layer}"]
            .reshape(side, side, -1, weights[f"eye{layer}"].shape[1])
            .transpose(3, 2, 0, 1)
        )
        pictures = node(
            "Relu",
            node(
                "Conv",
                pictures,
                kernel,
                weights[f"eye{layer}_bias"],
                kernel_shape=[side] * 2,
                strides=[side] * 2,
            ),
        )
    flat = node("Flatten", node("Transpose", pictures, perm=[0, 2, 3, 1]))
    return node("Gemm", flat, weights["sight"], np.zeros(policy.sight_size)) if memory else flat, node(
        "Flatten", grey
    )
