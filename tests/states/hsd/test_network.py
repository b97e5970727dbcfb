"""HSD's network and its losses."""

import runpy

import numpy as np
import pytest
import torch
from helpers import ROOT

from playprint.states.hsd import training
from playprint.states.hsd.design import Design, Level
from playprint.states.hsd.inference import HsdEncoder, encoder_weights
from playprint.states.hsd.network import TrainingBatch
from playprint.states.hsd.pixels import as_blocks

RANDOM = np.random.default_rng(0)


def examples(frames, levels=1, place=0, blend=0.5):
    """`frames` has shape (steps, 4, height, width, channels)."""
    blocks = torch.from_numpy(as_blocks(frames.reshape(-1, *frames.shape[2:]), frames.shape[2:])).unflatten(
        0, (-1, 4)
    )
    steps = len(frames)
    return TrainingBatch(
        blocks.movedim(1, -2).flatten(-2).float(),
        place,
        blocks[:, place],
        torch.zeros(steps, dtype=int),
        torch.ones(steps, 2),
        torch.full((levels, steps, 1), blend),
    )


def reached(loss, blend=0.5):
    network = training.new_network(Design((16, 16, 1), (Level(4, 8), Level(2, 5)), 3, 2), 0)
    frames = RANDOM.integers(256, size=(4, 4, 16, 16, 1), dtype=np.uint8)
    network(examples(frames, levels=2, blend=blend)).losses[loss].backward()
    parts = {
        "encoder 0": [network.base.first, network.base.second],
        "redraw": [network.base.widen, network.base.draw],
        "policy": [network.policy],
        **{f"codebook {number}": [codebook] for number, codebook in enumerate(network.codebooks)},
    }
    for number, level in enumerate(network.levels, start=1):
        parts |= {f"encoder {number}": [level.hidden, level.output], f"decoder {number}": [level.decoder]}
    return {
        name
        for name, modules in parts.items()
        if any(
            weight.grad is not None and weight.grad.any()
            for module in modules
            for weight in module.parameters()
        )
    }


def test_which_loss_reaches_which_weights():
    encoders, decoders = {"encoder 0", "encoder 1", "encoder 2"}, {"decoder 1", "decoder 2"}
    assert reached("reconstruction") == encoders | decoders | {"redraw"}
    assert reached("policy") == encoders | decoders | {"policy"}
    assert reached("codebook") == {"codebook 0", "codebook 1", "codebook 2"}
    assert reached("commitment") == encoders


def test_the_blend_shares_out_the_gradient_and_no_level_sends_any_down():
    assert reached("policy", blend=1.0) == {"encoder 0", "policy"}
    assert reached("policy", blend=0.0) == {"encoder 2", "decoder 2", "decoder 1", "policy"}


def test_the_tuned_network_computes_the_plain_ones_loss_and_gradient():
    plain = runpy.run_path(ROOT / "benchmarks" / "plain_hsd.py")["PlainHsd"](16, 24, 3, 2)
    tuned = training.new_network(Design((16, 24, 3), (Level(2, 20),), 0, 2), 0)

    def on_blocks(kernel):
        return kernel.reshape(16, 4, 3, 2, 4, 2, 4).permute(0, 1, 4, 6, 2, 3, 5).reshape(16, 192, 2, 2)

    level, base = tuned.levels[0], tuned.base
    for ours, theirs in [
        (base.second, plain.encoder[2]),
        (level.hidden[0], plain.up[0]),
        (level.output, plain.up[2]),
        (level.decoder, plain.down),
        (level.codebook, plain.top_quantiser),
        (tuned.base_codebook, plain.base_quantiser),
        (base.widen, plain.decoder[0]),
        (tuned.policy, plain.policy),
    ]:
        ours.load_state_dict(theirs.state_dict())
    base.first.load_state_dict({"weight": on_blocks(plain.encoder[0].weight), "bias": plain.encoder[0].bias})
    draw = plain.decoder[2]
    base.draw.load_state_dict(
        {
            "weight": on_blocks(draw.weight).transpose(0, 1).flip(2, 3),
            "bias": draw.bias.view(4, 1, 3).expand(4, 16, 3).flatten(),
        }
    )

    frames = RANDOM.integers(256, size=(5, 4, 16, 24, 3), dtype=np.uint8)
    stacks = torch.from_numpy(frames).permute(0, 1, 4, 2, 3).flatten(1, 2) / 255
    expected = plain.loss(stacks, stacks, torch.ones(5, 2), 0.5)
    loss = sum(tuned(examples(frames, place=place)).loss for place in range(4)) / 4
    (expected + loss).backward()
    torch.testing.assert_close(loss, expected)
    torch.testing.assert_close(
        base.first.weight.grad, on_blocks(plain.encoder[0].weight.grad), atol=1e-8, rtol=1e-3
    )
    torch.testing.assert_close(base.widen.weight.grad, plain.decoder[0].weight.grad, atol=1e-9, rtol=1e-3)


@pytest.mark.parametrize("shape", [(84, 84, 1), (20, 32, 3)])
def test_reading_a_sequence_agrees_with_reading_its_stacks(shape):
    design = Design(shape, (Level(2, 20),), 2, 0)
    reader = HsdEncoder(design, encoder_weights(training.new_network(design, 0)), "cpu")
    blocks = as_blocks(
        RANDOM.integers(256, size=(150, 1, 1, 1), dtype=np.uint8) * np.ones(shape, np.uint8), shape
    )
    depth = np.arange(150) % 70
    stacks = np.arange(150)[:, None] - np.minimum([3, 2, 1, 0], depth[:, None])
    (_, by_stack), (_, in_sequence) = (
        reader.top_level(blocks, stacks),
        reader.read(blocks, depth == 0, False),
    )
    assert (
        np.abs(in_sequence - by_stack).max() < 0.2 * np.abs(by_stack[1:] - by_stack[:-1]).max(axis=1).mean()
    )


def test_dead_codes_and_stuck_cells_are_revived():
    network = training.new_network(Design((16, 16, 1), (Level(2, 20),), 0, 2), 0)
    batch = examples(
        RANDOM.integers(256, size=(64, 4, 1, 1, 1), dtype=np.uint8) * np.ones((16, 16, 1), np.uint8)
    )

    def variety(outcome):
        return len(outcome.codes[0].unique()), len(outcome.codes[1].unique(dim=0))

    outcome = network(batch)
    training.restart_dead_codes(network, outcome, training._counted([], network, outcome), RANDOM)
    before, after = variety(outcome), variety(network(batch))
    assert after[0] > 3 * before[0]
    assert after[1] > 1.5 * before[1]
