"""An agent's network, which chooses as `predict(observation, deterministic=True)` does."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from playprint.games.policies import Policy
from playprint.recordings.schema import Action
from playprint.support.arrays import Array
from playprint.support.errors import PlayprintError, counted, listing

# By the name of torch's module, with its default arguments, since a policy gives it no others.
ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "Tanh": np.tanh,
    "ReLU": lambda values: np.maximum(values, 0),
    "LeakyReLU": lambda values: np.maximum(values, 0.01 * values),
    "ELU": lambda values: np.maximum(values, 0) + np.expm1(np.minimum(values, 0)),
}
_USE_ITS_GAME = "Give the game that it was trained on, with the same wrappers."


@dataclass(frozen=True)
class Choices:
    """The outputs are a score for each choice of each branch."""

    sizes: Sequence[int]

    def __str__(self) -> str:
        return _in_words(map(_choice, self.sizes))

    def fit(self, actions: Sequence[Action]) -> bool:
        return [action.choices for action in actions] == list(self.sizes)

    def chosen(self, outputs: Array) -> Array:
        return np.array([scores.argmax() for scores in np.split(outputs, np.cumsum(self.sizes)[:-1])])


@dataclass(frozen=True)
class Axes:
    """The outputs are clipped to the bounds, or else squashed by a tanh and stretched to them.

    Attributes:
        limit: The largest size of an output before it is squashed.
    """

    low: Array
    high: Array
    is_squashed: bool
    limit: float

    def __str__(self) -> str:
        return _in_words(map(_range, self.low, self.high))

    def fit(self, actions: Sequence[Action]) -> bool:
        bounds = [action.bounds for action in actions if action.bounds]
        own = np.column_stack([self.low, self.high])
        return len(bounds) == len(actions) == len(own) and np.allclose(bounds, own)

    def chosen(self, outputs: Array) -> Array:
        if self.is_squashed:
            squashed = np.tanh(outputs.clip(-self.limit, self.limit))
            outputs = self.low + (squashed + 1) / 2 * (self.high - self.low)
        return outputs.clip(self.low, self.high)


@dataclass(frozen=True)
class Agent:
    """`layers` has each one's weights and biases, and `activation` comes between them."""

    path: Path
    layers: Sequence[tuple[Array, Array]]
    activation: str
    actions: Choices | Axes

    def require_actions(self, actions: Sequence[Action]) -> None:
        if not self.actions.fit(actions):
            wanted = (
                _range(*action.bounds) if action.bounds else _choice(action.choices) for action in actions
            )
            raise PlayprintError(
                f"{self.path} has {self.actions}, but the game has {_in_words(wanted)}. {_USE_ITS_GAME}"
            )

    def policy(self) -> Policy:
        return Policy(self.decide, self.path.stem)

    def decide(self, observation: Any) -> Array:
        values = self._inputs(observation)
        for depth, (weights, biases) in enumerate(self.layers):
            values = weights @ (ACTIVATIONS[self.activation](values) if depth else values) + biases
        return self.actions.chosen(values)

    def _inputs(self, observation: Any) -> Array:
        size = self.layers[0][0].shape[1]
        is_composite = isinstance(observation, dict | tuple)
        if is_composite or np.shape(observation) != (size,):
            shown = "several observations" if is_composite else f"the shape {np.shape(observation)}"
            raise PlayprintError(
                f"{self.path} observes {counted(size, 'number')}, but the game shows {shown}. {_USE_ITS_GAME}"
            )
        return np.asarray(observation, np.float32)


def _in_words(actions: Iterable[str]) -> str:
    return listing(f"{counted(len(list(alike)), 'action')} {kind}" for kind, alike in groupby(actions))


def _choice(size: int | None) -> str:
    return f"with {size} choices"


def _range(low: float, high: float) -> str:
    return f"from {low:g} to {high:g}"
