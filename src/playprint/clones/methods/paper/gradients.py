"""Backpropagation through the `paper` network, written out in NumPy.

The network is so small that autograd's bookkeeping would take twice as long as the arithmetic.
Every array begins with an axis of networks, which share nothing.
"""

import numpy as np

from playprint.clones.distribution import MAX_LOG_STD, axis_mixture, outcome_logits
from playprint.clones.encoding.actions import AXIS_VALUE, UNKNOWN
from playprint.clones.encoding.pipeline import EncodedSteps, FeaturePipeline
from playprint.clones.layers import NUMPY, NamedTensors
from playprint.clones.methods.paper import network
from playprint.support.arrays import Floats, Ints


def gradients(
    pipeline: FeaturePipeline, weights: NamedTensors, steps: EncodedSteps, rows: Ints
) -> dict[str, Floats]:
    """Of `negative_log_likelihood`, summed over actions and averaged over `rows`, of shape (networks, batch)."""
    inputs = steps.features.take(rows, axis=0).astype(np.float32, copy=False)
    if pipeline.frame_encoder:
        images = pipeline.frame_encoder.images(steps.frame_pairs[rows])
        inputs = np.concatenate([inputs, images.reshape(*rows.shape, -1)], axis=2, dtype=np.float32)
    first, second, outputs = network.activations(weights, inputs)

    by_head = outputs.reshape(*rows.shape, len(pipeline.action_encoder.heads), -1)
    error = _output_gradient(pipeline, by_head, steps, rows).reshape(outputs.shape) / rows.shape[1]
    found = {}
    for layer, below in ("out", second), ("second", first), ("first", inputs):
        found[layer] = below.swapaxes(1, 2) @ error
        found[f"{layer}_bias"] = error.sum(axis=1, keepdims=True)
        if below is not inputs:
            error = error @ weights[layer].swapaxes(1, 2)
            error *= below > 0
    return found


def _output_gradient(pipeline: FeaturePipeline, outputs: Floats, steps: EncodedSteps, rows: Ints) -> Floats:
    """For a logit, this is its probability, less 1 if its outcome was the recorded one."""
    encoder = pipeline.action_encoder
    outcome = steps.outcome.take(rows, axis=0)[..., None]
    # A clone with no memory cannot hold an axis, so it learns each hold as a move, which is the next outcome.
    outcome += outcome == encoder.hold
    logits = outcome_logits(encoder, outputs, None, steps.allowed.take(rows, axis=0).astype(np.float32))
    is_chosen = outcome == np.arange(encoder.outcomes)
    gradient = np.zeros_like(outputs)
    gradient[..., : encoder.outcomes] = (_softmax(logits) - is_chosen) * (outcome != UNKNOWN)
    if encoder.components:
        values = steps.encoded[rows, :, AXIS_VALUE, None]
        is_move = outcome > encoder.hold
        gradient[..., encoder.outcomes + 1 :] = _mixture_gradient(pipeline, outputs, values) * is_move
    return gradient


def _mixture_gradient(pipeline: FeaturePipeline, outputs: Floats, values: Floats) -> Floats:
    """For the logits, means and log-deviations, from each component's responsibility (Bishop, 1994)."""
    encoder = pipeline.action_encoder
    min_std = encoder.min_component_std
    mixture = axis_mixture(NUMPY, encoder, outputs, np.zeros_like(min_std), np.ones_like(min_std), min_std)
    z_scores = (values - mixture.means) / mixture.stds
    responsibility = _softmax(mixture.logits - z_scores**2 / 2 - np.log(mixture.stds))
    pull = responsibility / mixture.stds
    std_slope = (mixture.stds - min_std[:, None]) * (outputs[..., -encoder.components :] <= MAX_LOG_STD)
    return np.concatenate(
        [_softmax(mixture.logits) - responsibility, -pull * z_scores, pull * (1 - z_scores**2) * std_slope],
        axis=-1,
    )


def _softmax(logits: Floats) -> Floats:
    """With the few outcomes on the first axis, NumPy reduces whole rows of steps, several times faster."""
    by_outcome = logits.T.copy()
    np.exp(by_outcome - by_outcome.max(axis=0), out=by_outcome)
    return np.asarray(by_outcome / by_outcome.sum(axis=0)).T
