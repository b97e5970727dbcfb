import numpy as np
import pytest
import torch
from helpers import chased

import playprint
from playprint.clones.distribution import AxisRegression
from playprint.clones.methods.likelihood import Minibatch, negative_log_likelihood
from playprint.clones.methods.paper import network
from playprint.clones.methods.paper.adam import Adam
from playprint.clones.methods.paper.gradients import gradients
from playprint.clones.methods.paper.method import PaperMethod
from playprint.clones.methods.training_set import prepare


def keys_and_axes(random):
    key = random.integers(3, size=400)
    return {
        "obs_place": random.normal(size=(400, 3)),
        "act_key": key,
        "mask_key": (key[:, None] + 1) % 3 != np.arange(3),
        "act_stick": np.repeat(random.normal(size=200), 2) * (random.random(400) < 0.7),
        "act_pedal": random.random(400),
    }


def by_autograd(pipeline, weights, steps, rows):
    tensors = {name: torch.tensor(values, requires_grad=True) for name, values in weights.items()}
    batch = Minibatch.of(pipeline, steps, rows)
    signal = batch.features
    if batch.images is not None:
        signal = torch.cat([signal, batch.images.flatten(2)], dim=2)
    for layer in "first", "second":
        signal = (signal @ tensors[layer] + tensors[f"{layer}_bias"]).relu()
    outputs = (signal @ tensors["out"] + tensors["out_bias"]).view(*batch.outcome.shape, -1)
    neutral = AxisRegression.neutral(pipeline).as_weights()
    regression = AxisRegression.from_weights({name: torch.tensor(values) for name, values in neutral.items()})
    (negative_log_likelihood(pipeline, regression, outputs, batch).sum() / rows.shape[1]).backward()
    return {name: tensor.grad.numpy() for name, tensor in tensors.items()}


@pytest.mark.parametrize("play", [keys_and_axes, lambda _: chased(steps=120, ann=(0, 1))])
def test_the_written_gradients_are_those_of_the_shared_loss(play):
    random = np.random.default_rng(0)
    training_set = prepare(playprint.read(play(random)), PaperMethod.inputs, 0).training_set
    pipeline, steps = training_set.pipeline, training_set.steps
    steps.outcome[::7, 0] = -1  # a value that is not listed
    weights = {
        name: random.normal(0, 0.1, (2, *shape)).astype(np.float32)
        for name, shape in network.layer_shapes(pipeline).items()
    }
    rows = random.integers(len(steps), size=(2, 48))
    written = gradients(pipeline, weights, steps, rows)
    for name, expected in by_autograd(pipeline, weights, steps, rows).items():
        assert np.abs(expected).max() > 0.01
        np.testing.assert_allclose(written[name], expected, rtol=1e-3, atol=1e-5)


def test_adam_moves_weights_as_pytorchs_does():
    random = np.random.default_rng(0)
    weights = random.normal(size=(2, 5, 3)).astype(np.float32)
    tensor = torch.tensor(weights)
    ours, theirs = Adam({"layer": weights}, 0.01), torch.optim.Adam([tensor], 0.01)
    for _ in range(30):
        gradient = random.normal(0.2, 1, weights.shape).astype(np.float32)
        ours.step({"layer": gradient})
        tensor.grad = torch.tensor(gradient)
        theirs.step()
    np.testing.assert_allclose(weights, tensor.numpy(), atol=1e-5)
