"""`FrameEncoder` and `ClonePolicy.embed_frames` as ONNX nodes."""

import numpy as np

from playprint.clones.exports.onnx_nodes import Graph
from playprint.clones.runtime.policy import ClonePolicy


def memory_size(policy: ClonePolicy) -> int:
    """The memory is the last frame in grey, plus one so that zeros mean there was none."""
    encoder = policy.pipeline.frame_encoder
    return encoder.mean_frame[..., 0].size if encoder and policy.pipeline.knows_previous_step else 0


def embed_frames(graph: Graph, policy: ClonePolicy, frames: str, memory: str | None) -> tuple[str, str]:
    """Take frames of 0 to 255, shape (batch, channels, height, width). Return the embedding and the next memory."""
    encoder, convnet, node = policy.pipeline.frame_encoder, policy.convnet, graph.node
    assert encoder
    (height, width, channels), factor = encoder.mean_frame.shape, encoder.factor
    margins = height * factor - encoder.shape[0], width * factor - encoder.shape[1]
    padded = node("Pad", frames, pads=[0] * 6 + list(margins)) if any(margins) else frames
    means = node("AveragePool", padded, kernel_shape=[factor] * 2, strides=[factor] * 2)
    current = node("Floor", node("Add", means, 0.5 / factor**2))
    grey = node("Floor", node("Add", node("ReduceMean", current, axes=[1]), 1 + 0.5 / channels))
    previous = graph.reshape(memory, 1, height, width) if memory else grey
    motion = node("Mul", node("Sub", grey, previous), node("Min", previous, 1))
    centred = node("Sub", current, np.moveaxis(encoder.mean_frame, 2, 0)[None])
    images = node("Div", graph.join([centred, motion]), encoder.std)

    for side, kernel, bias in convnet.layers if convnet else ():
        filters = kernel.reshape(side, side, -1, kernel.shape[1]).transpose(3, 2, 0, 1)
        images = node(
            "Relu", node("Conv", images, filters, bias, kernel_shape=[side] * 2, strides=[side] * 2)
        )
    embedding = node("Flatten", node("Transpose", images, perm=[0, 2, 3, 1]))
    if convnet:
        embedding = graph.dense(embedding, convnet.projection, 0)
    return embedding, node("Flatten", grey)
