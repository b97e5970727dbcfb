"""Weights to start training from, and those that are fitted once beforehand."""

import numpy as np

from playprint.clones.distribution import AxisRegression
from playprint.clones.encoding.actions import AXIS_VALUE, UNKNOWN
from playprint.clones.methods.training_set import TrainingSet
from playprint.support.arrays import Array, Floats, Ints

MIN_FEATURE_STD = 0.4
RIDGE = 1e-3
_ROWS_FOR_STATISTICS = 50_000


def random_weights(random: np.random.Generator, shape: tuple[int, ...], gain: float = 1.0) -> Array:
    """Draw from a normal distribution with a standard deviation of gain / sqrt(inputs). `shape[-2]` is the inputs."""
    return random.standard_normal(shape, dtype=np.float32) * np.float32(gain / max(shape[-2], 1) ** 0.5)


def feature_standardisation(training_set: TrainingSet) -> tuple[Floats, Floats]:
    """Return each feature's mean, and 1 / max(std, MIN_FEATURE_STD), which does not blow up a rare flag."""
    features = training_set.steps.features[_thinned(training_set.training_rows)].astype(np.float32)
    return features.mean(axis=0), 1 / np.maximum(features.std(axis=0), MIN_FEATURE_STD)


def initial_output_bias(training_set: TrainingSet) -> Floats:
    """Start each logit at its outcome's log-frequency, and set the mixture's means apart. Shape (output_size,)."""
    encoder = training_set.pipeline.action_encoder
    bias = np.zeros((len(encoder.heads), encoder.head_size), dtype=np.float32)
    for row, outcome in zip(bias, training_set.steps.outcome[training_set.training_rows].T, strict=True):
        counts = np.bincount(outcome[outcome != UNKNOWN], minlength=encoder.outcomes) + 0.5
        row[: encoder.outcomes] = np.log(counts / counts.sum())
    first_mean = encoder.outcomes + 1 + encoder.components
    bias[:, first_mean : first_mean + encoder.components] = np.linspace(-0.6, 0.6, encoder.components)
    return bias.ravel()


def fit_axis_regression(training_set: TrainingSet) -> AxisRegression:
    """Fit where each axis moves to by ridge regression, so that a network need only learn the rest.

    On the n training steps where it moves, with X the centred features and y its standardised value,

        slopes = inverse(X'X + (RIDGE * n + 1) I) X'y.

    An axis with at most four such steps for each feature keeps the neutral regression.
    """
    pipeline, steps = training_set.pipeline, training_set.steps
    encoder, size = pipeline.action_encoder, pipeline.feature_size
    regression = AxisRegression.neutral(pipeline)
    for axis in np.flatnonzero(encoder.is_axis):
        moves = steps.outcome[:, axis] > encoder.hold
        rows = _thinned(np.flatnonzero(training_set.is_training & moves))
        if len(rows) <= 4 * size:
            continue
        features = steps.features[rows].astype(float)
        values = steps.encoded[rows, axis, AXIS_VALUE]
        mean = features.mean(axis=0)
        features -= mean
        penalty = (RIDGE * len(rows) + 1) * np.eye(size)
        slopes = np.linalg.solve(features.T @ features + penalty, features.T @ values)
        regression.slopes[:, axis] = slopes
        regression.intercepts[axis] = values.mean() - mean @ slopes
        regression.residual_std[axis] = (values - features @ slopes).std() + encoder.min_component_std[axis]
    return regression


def _thinned(rows: Ints) -> Ints:
    return rows[:: 1 + len(rows) // _ROWS_FOR_STATISTICS]
