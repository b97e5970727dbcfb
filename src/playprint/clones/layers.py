"""Layers that a method's network may use, written once for NumPy, which plays, and torch, which trains."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from playprint.clones.encoding.actions import ALL_HEADS

AnyTensor = Any  # a NumPy array or a torch tensor
NamedTensors = Mapping[str, AnyTensor]


@dataclass(frozen=True)
class ArrayBackend:
    """The few operations that the two libraries spell differently. `relu` may overwrite its argument."""

    dense: Callable[[AnyTensor, AnyTensor, AnyTensor], AnyTensor]  # inputs @ matrix + bias
    relu: Callable[[AnyTensor], AnyTensor]
    exp: Callable[[AnyTensor], AnyTensor]
    dropout: Callable[[AnyTensor], AnyTensor] = lambda hidden: hidden


NUMPY = ArrayBackend(
    dense=lambda inputs, matrix, bias: inputs @ matrix + bias,
    relu=lambda values: np.maximum(values, 0, out=values),
    exp=np.exp,
)


class PatchLayer(NamedTuple):
    """A convolution whose stride equals its kernel's side, followed by a ReLU."""

    side: int
    kernel: AnyTensor  # (side * side * input channels, output channels)
    bias: AnyTensor


@dataclass(frozen=True)
class PatchConvNet:
    """Embeds an image: convolutions over patches that do not overlap, and then a linear projection."""

    layers: tuple[PatchLayer, ...]
    projection: AnyTensor  # (the last layer's height * width * channels, embedding)

    def embed(self, backend: ArrayBackend, images: AnyTensor) -> AnyTensor:
        """Take shape (steps, height, width, channels), and return (steps, embedding)."""
        for side, kernel, bias in self.layers:
            steps, height, width, channels = images.shape
            rows, columns = height // side, width // side
            patches = images.reshape(steps, rows, side, columns, side * channels).swapaxes(2, 3)
            flat = patches.reshape(-1, side * side * channels)
            images = backend.relu(backend.dense(flat, kernel, bias)).reshape(steps, rows, columns, -1)
        return images.reshape(len(images), -1) @ self.projection


@dataclass(frozen=True)
class Autoregression:
    """Conditions each action on those sampled before it in the same step, so that they are drawn jointly.

    With c the network's *context* and e[j] the encoded action j, head i's outputs gain

        relu(c + sum over j < i of e[j] @ embedding[j]) @ readout[i].

    This is the scheme of NADE (Larochelle and Murray, 2011). An encoded action says whether it changed, so a
    method that uses this needs `InputDesign.memory`.
    """

    embedding: AnyTensor  # (actions, encoded_size, context)
    readout: AnyTensor  # (actions, context, head_size)

    def embed(self, encoded: AnyTensor, heads: slice = ALL_HEADS) -> AnyTensor:
        """Take (steps, actions, encoded_size). Return what each adds to the context: (actions, steps, context)."""
        return encoded.swapaxes(0, 1) @ self.embedding[heads]

    def correction(self, backend: ArrayBackend, contexts: AnyTensor, heads: slice = ALL_HEADS) -> AnyTensor:
        """Return what to add to the heads' outputs, shape (steps, actions, head_size)."""
        return (backend.relu(contexts) @ self.readout[heads]).swapaxes(0, 1)

    def teacher_forced(
        self, backend: ArrayBackend, outputs: AnyTensor, context: AnyTensor, encoded: AnyTensor
    ) -> AnyTensor:
        """Return every head's outputs given the recorded actions before it, shape (steps, actions, head_size)."""
        embedded = self.embed(encoded)
        correction = self.correction(backend, context + embedded.cumsum(0) - embedded)
        return outputs.reshape(correction.shape) + correction
