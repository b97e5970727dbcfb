"""The training loop of the `paper` method: behavioural cloning with Adam, for a fixed number of steps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
from threadpoolctl import threadpool_limits

from playprint.clones.distribution import AxisRegression
from playprint.clones.methods.initialisation import initial_output_bias, random_weights
from playprint.clones.methods.paper import network
from playprint.clones.methods.paper.adam import Adam
from playprint.clones.methods.paper.gradients import gradients
from playprint.clones.methods.training_set import TrainingSet
from playprint.clones.weights import CloneWeights
from playprint.support import progress
from playprint.support.arrays import Array, Ints


@dataclass(frozen=True, kw_only=True)
class PaperSettings:
    """The paper's, which are the defaults of ML-Agents' behavioural cloning but for the number of steps.

    Attributes:
        steps: Minibatches for each network.
        batch_size: Recorded steps in each, drawn with replacement.
        learning_rate: Adam's, which is constant.
        networks_at_once: The networks share nothing, but stacking some spreads the cost of each call
            to NumPy. The weights and Adam's moments of this many still fit in the processor's cache.
    """

    steps: int = 10_000
    batch_size: int = 64
    learning_rate: float = 3e-4
    networks_at_once: int = 8


def train(
    training_set: TrainingSet, rows_by_network: Sequence[Ints], steps: int | None, seed: int
) -> CloneWeights:
    """Train one network on each of these sets of rows."""
    settings = PaperSettings()
    if steps:
        settings = replace(settings, steps=steps)
    random = np.random.default_rng(seed)
    stacks = []
    total = len(rows_by_network) * settings.steps
    with progress.task("Training", total) as advance, threadpool_limits(1, "blas"):
        for start in range(0, len(rows_by_network), settings.networks_at_once):
            group = rows_by_network[start : start + settings.networks_at_once]
            stacks.append(_train_stack(training_set, group, settings, random, advance))
    return reduce(CloneWeights.followed_by, stacks)


def _train_stack(
    training_set: TrainingSet,
    rows_by_network: Sequence[Ints],
    settings: PaperSettings,
    random: np.random.Generator,
    advance: progress.Advance,
) -> CloneWeights:
    pipeline, networks = training_set.pipeline, len(rows_by_network)
    weights = _initial_weights(training_set, networks, random)
    optimiser = Adam(weights, settings.learning_rate)
    all_rows = np.concatenate(rows_by_network)
    sizes = np.array([len(rows) for rows in rows_by_network])[:, None]
    starts = np.cumsum(sizes, axis=0) - sizes

    for _ in range(settings.steps):
        draws = (random.random((networks, settings.batch_size)) * sizes).astype(int)
        optimiser.step(gradients(pipeline, weights, training_set.steps, all_rows[starts + draws]))
        advance(networks)
    # The paper has no regression for an axis to start from.
    return CloneWeights(AxisRegression.neutral(pipeline).as_weights(), weights)


def _initial_weights(
    training_set: TrainingSet, networks: int, random: np.random.Generator
) -> dict[str, Array]:
    shapes = {name: (networks, *shape) for name, shape in network.layer_shapes(training_set.pipeline).items()}
    return {
        "first": random_weights(random, shapes["first"]),
        "first_bias": np.zeros(shapes["first_bias"], np.float32),
        "second": random_weights(random, shapes["second"]),
        "second_bias": np.zeros(shapes["second_bias"], np.float32),
        "out": random_weights(random, shapes["out"], gain=0.05),
        "out_bias": np.tile(initial_output_bias(training_set), (networks, 1, 1)),
    }
