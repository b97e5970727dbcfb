"""Adam (Kingma and Ba, 2015) for NumPy arrays, with PyTorch's defaults."""

from collections.abc import Mapping

import numpy as np

from playprint.support.arrays import Floats
from playprint.support.compiled import kernel

_FIRST_DECAY, _SECOND_DECAY, _EPSILON = np.float32(0.9), np.float32(0.999), np.float32(1e-8)
_FIRST_GAIN, _SECOND_GAIN = np.float32(0.1), np.float32(0.001)


class Adam:
    """Updates `weights` in place. They are contiguous, and in float32."""

    def __init__(self, weights: Mapping[str, Floats], learning_rate: float) -> None:
        self.weights = {name: values.reshape(-1) for name, values in weights.items()}
        self.moments = {name: np.zeros((2, values.size), np.float32) for name, values in weights.items()}
        self.learning_rate, self.steps = learning_rate, 0

    def step(self, gradients: Mapping[str, Floats]) -> None:
        self.steps += 1
        rate = self.learning_rate / (1 - float(_FIRST_DECAY) ** self.steps)
        correction = 1 / (1 - float(_SECOND_DECAY) ** self.steps)
        for name, weights in self.weights.items():
            _update(weights, gradients[name].ravel(), self.moments[name], rate, correction)


@kernel
def _update(weights: Floats, gradient: Floats, moments: Floats, rate: float, correction: float) -> None:
    for n in range(len(weights)):
        mean = _FIRST_DECAY * moments[0, n] + _FIRST_GAIN * gradient[n]
        square = _SECOND_DECAY * moments[1, n] + _SECOND_GAIN * gradient[n] * gradient[n]
        moments[0, n], moments[1, n] = mean, square
        weights[n] -= np.float32(rate) * mean / (np.sqrt(np.float32(correction) * square) + _EPSILON)
