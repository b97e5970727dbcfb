"""Freitas's clones: a feed-forward network for each player, at the defaults of ML-Agents' behavioural cloning."""

from collections.abc import Sequence
from functools import reduce
from operator import add

import numpy as np
import torch

from playprint.clones import network
from playprint.clones.methods.likelihood import TORCH, Minibatch, surprises
from playprint.clones.methods.training_set import TrainingSet
from playprint.clones.network import random_weights
from playprint.clones.networks import Networks
from playprint.support import progress
from playprint.support.arrays import Ints

WIDTH, BATCH, LEARNING_RATE, STEPS = 128, 64, 3e-4, 10_000
AT_ONCE = 8  # networks, whose weights and moments then stay in the processor's cache


def train(training_set: TrainingSet, steps: int | None, seed: int, with_population: bool = True) -> Networks:
    random, steps = np.random.default_rng(seed), steps or STEPS
    rows = training_set.learned_by_player + [training_set.learned] * with_population
    with progress.task("Training", len(rows) * steps) as advance:
        groups = (rows[start : start + AT_ONCE] for start in range(0, len(rows), AT_ONCE))
        return reduce(add, (_side_by_side(training_set, group, steps, random, advance) for group in groups))


def _side_by_side(
    training_set: TrainingSet,
    rows: Sequence[Ints],
    steps: int,
    random: np.random.Generator,
    advance: progress.Advance,
) -> Networks:
    """The networks share nothing. Stacking them only makes the matrix products larger, and so quicker."""
    pipeline, count, actions = (
        training_set.pipeline,
        len(rows),
        len(training_set.pipeline.action_encoder.each),
    )
    inputs = training_set.steps.features.shape[1] + training_set.steps.glimpses[0].size
    first = {
        "first": random_weights(random, count, inputs, WIDTH),
        "first_bias": np.zeros((count, 1, WIDTH), np.float32),
        "second": random_weights(random, count, WIDTH, WIDTH),
        "second_bias": np.zeros((count, 1, WIDTH), np.float32),
        "out": random_weights(random, count, WIDTH, actions * pipeline.action_encoder.outputs, size=0.05),
        "out_bias": np.tile(training_set.starting_bias(), (count, 1, 1)),
    }
    # As in the paper, an axis gets no linear guess to start from.
    guess = {
        "drift": np.zeros((training_set.steps.features.shape[1], actions), np.float32),
        "drift_bias": np.zeros(actions, np.float32),
        "reach": np.ones(actions, np.float32),
    }
    fixed = {name: torch.from_numpy(values) for name, values in guess.items()}
    weights = {name: torch.from_numpy(values).requires_grad_() for name, values in first.items()}
    optimiser = torch.optim.Adam(weights.values(), LEARNING_RATE, fused=True)
    pool, sizes = np.concatenate(rows), np.array([len(own) for own in rows])[:, None]
    starts = np.cumsum(sizes, axis=0) - sizes
    for _ in range(steps):
        examples = Minibatch.of(
            pipeline, training_set.steps, pool[starts + (random.random((count, BATCH)) * sizes).astype(int)]
        )
        features = examples.features
        if examples.pictures is not None:
            features = torch.cat([features, examples.pictures.flatten(2)], dim=2)
        outputs = network.paper_outputs(TORCH, weights, features).view(count, BATCH, actions, -1)
        optimiser.zero_grad()
        (surprises(pipeline, fixed, outputs, examples).sum() / BATCH).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        advance(count)
    return Networks(guess, {name: values.detach().numpy() for name, values in weights.items()})
