"""The training loop of the `paper` method: behavioural cloning with Adam, for a fixed number of steps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import torch

from playprint.clones.distribution import AxisRegression
from playprint.clones.methods.initialisation import initial_output_bias, random_weights
from playprint.clones.methods.likelihood import TORCH, Minibatch, negative_log_likelihood
from playprint.clones.methods.paper import network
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
        networks_at_once: The networks share nothing, but stacking some makes the matrix products larger and so
            quicker. The weights and Adam's moments of this many still fit in the processor's cache.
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
    with progress.task("Training", len(rows_by_network) * settings.steps) as advance:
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
    initial = _initial_weights(training_set, networks, random)
    weights = {name: torch.from_numpy(values).requires_grad_() for name, values in initial.items()}
    optimiser = torch.optim.Adam(weights.values(), settings.learning_rate, fused=True)
    # The paper has no regression for an axis to start from.
    shared = AxisRegression.neutral(pipeline).as_weights()
    regression = AxisRegression.from_weights(
        {name: torch.from_numpy(values) for name, values in shared.items()}
    )

    all_rows = np.concatenate(rows_by_network)
    sizes = np.array([len(rows) for rows in rows_by_network])[:, None]
    starts = np.cumsum(sizes, axis=0) - sizes
    output_shape = (networks, settings.batch_size, len(pipeline.action_encoder.heads), -1)

    for _ in range(settings.steps):
        draws = (random.random((networks, settings.batch_size)) * sizes).astype(int)
        batch = Minibatch.of(training_set.pipeline, training_set.steps, all_rows[starts + draws])
        inputs = batch.features
        if batch.images is not None:
            inputs = torch.cat([inputs, batch.images.flatten(2)], dim=2)
        outputs = network.forward(TORCH, weights, inputs).view(output_shape)
        loss = negative_log_likelihood(pipeline, regression, outputs, batch).sum() / settings.batch_size
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        advance(networks)
    return CloneWeights(shared, {name: values.detach().numpy() for name, values in weights.items()})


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
