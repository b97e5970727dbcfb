import runpy

import numpy as np
import pytest
import torch
from helpers import ROOT, chased, scripted
from scipy.linalg import sqrtm

import playprint
from playprint.states.hsd import training
from playprint.states.hsd.design import Design, Level
from playprint.states.hsd.inference import Reader
from playprint.states.hsd.network import TrainingBatch
from playprint.states.hsd.pixels import as_blocks
from playprint.style.frechet import frechet_distances, gaussians

CAST = {"ann": (0, 1), "bob": (2, 3), "cy": (0, 2)}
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
    reader = Reader(design, training.weights_of(training.new_network(design, 0)), "cpu")
    blocks = as_blocks(
        RANDOM.integers(256, size=(150, 1, 1, 1), dtype=np.uint8) * np.ones(shape, np.uint8), shape
    )
    depth = np.arange(150) % 70
    stacks = np.arange(150)[:, None] - np.minimum([3, 2, 1, 0], depth[:, None])
    (_, by_stack), (_, in_sequence) = (
        reader.survey(blocks, stacks),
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
    training.revive(network, outcome, training._counted([], network, outcome), RANDOM)
    before, after = variety(outcome), variety(network(batch))
    assert after[0] > 3 * before[0]
    assert after[1] > 1.5 * before[1]


@pytest.fixture(scope="module")
def model():
    return playprint.fit(chased(**CAST), train_steps=120)


def test_players_are_told_apart_from_frames_alone(model, tmp_path):
    model.save(tmp_path / "model")
    for measure in "likelihood", "distance", "similarity":
        result = playprint.identify(tmp_path / "model", chased(seed=1, **CAST), measure=measure)
        assert [match.player for match in result.matches] == list(CAST)
    comparison = playprint.compare(chased(seed=1, twin=CAST["ann"], **CAST), model=model)
    assert comparison.states == "hsd"
    assert comparison.distance[0, 1] > 4 * comparison.distance[0, 3]


def test_a_run_of_frames_gives_the_same_result_alone_or_among_others(model):
    unknown = chased(seed=2, steps=150, **CAST)
    alone = {name: cells[150:300] for name, cells in unknown.items()}
    assert playprint.identify(model, alone).matches[0] == playprint.identify(model, unknown).matches[1]


def test_frames_of_another_size_are_refused(model):
    with pytest.raises(
        playprint.PlayprintError, match=r"frames of \(40, 40, 3\), but frames of \(32, 32, 3\)"
    ):
        playprint.identify(model, chased(side=40, **CAST))


def test_fid_goes_by_what_was_seen(model):
    play = chased(seed=1, **CAST)
    play["obs_frames"][600:] //= 3
    distance = playprint.compare(play, model=model, measure="fid").distance
    assert distance[0, 2] > 3 * distance[0, 1]
    assert playprint.identify(play, play, model=model, measure="fid").matches[2].player == "cy"


def test_the_frechet_distance_against_its_formula():
    a, b = RANDOM.normal(size=(40, 5)), RANDOM.normal(1, 2, size=(30, 5))
    first, second = np.cov(a.T), np.cov(b.T)
    expected = (
        np.sum((a.mean(0) - b.mean(0)) ** 2) + np.trace(first + second - 2 * sqrtm(first @ second)).real
    )
    pieces = [(np.zeros(3, int), a[:3]), (np.repeat([0, 1], [37, 30]), np.vstack([a[3:], b]))]
    assert frechet_distances(gaussians(pieces))[0, 1] == pytest.approx(expected)


@pytest.mark.parametrize("options", [{"states": "hsd"}, {"states": "vqvae"}, {"code_space": "8^4,3^2"}])
def test_vectors_can_be_encoded_too(options):
    result = playprint.compare(scripted(a=0.4, b=0.4, c=-0.4), train_steps=100, **options)
    assert result.distance[0, 2] > 3 * result.distance[0, 1]


def test_large_frames_are_shrunk_and_a_collapse_is_reported():
    play = {
        "player": list("ab") * 4,
        "obs_frames": np.zeros((8, 210, 161, 3), np.uint8),
        "act_key": [0, 1] * 4,
    }
    assert "collapsed" in playprint.compare(play, train_steps=2).notes[0]
    assert any("collapsed" in note for note in playprint.identify(play, play, train_steps=2).notes)


def test_observations_that_the_states_ignore_are_named():
    play = chased(steps=12, **CAST)
    play |= {"obs_depth": 0 * play["obs_frames"], "obs_health": np.arange(36)}
    notes = playprint.compare(play, train_steps=2).notes
    assert "The states come from obs_frames alone, and not from obs_depth, obs_health." in notes


def test_interrupted_training_resumes_to_the_same_model(tmp_path, monkeypatch):
    play, revivals = chased(steps=60, **CAST), []
    revive = training.revive

    def interrupted_once(*arguments):
        revivals.append(True)
        if len(revivals) == 2:
            raise KeyboardInterrupt
        revive(*arguments)

    playprint.fit(play, out=tmp_path / "straight", train_steps=150)
    monkeypatch.setattr(training, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(training, "revive", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        playprint.fit(play, out=tmp_path / "resumed", train_steps=150)
    playprint.fit(play, out=tmp_path / "resumed", train_steps=150)
    assert len(revivals) == 3  # at step 50, and twice at step 100
    assert (tmp_path / "resumed").read_bytes() == (tmp_path / "straight").read_bytes()
    assert sorted(file.name for file in tmp_path.iterdir()) == ["resumed", "straight"]


def test_training_stops_when_its_minutes_are_up_and_leaves_torch_alone():
    before = torch.get_rng_state(), torch.get_num_threads()
    model = playprint.fit(scripted(a=0.4), states="hsd", train_minutes=1e-9, train_steps=10**9)
    assert model.encoder.states.trained_steps == 1
    assert torch.equal(before[0], torch.get_rng_state())
    assert before[1] == torch.get_num_threads()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"code_space": "1^20"}, r"K\^B"),
        ({"states": "hsd", "device": "cuda:99"}, "no such GPU"),
        ({"states": "trees", "measure": "fid"}, "--states hsd"),
        ({"train_steps": 5}, "nothing to train"),
        ({"device": "cuda:200"}, "--device cannot"),
        ({"states": "downsample"}, "no frames"),
        ({"states": "hsd", "observations": "none"}, "nothing to learn"),
    ],
)
def test_options_that_cannot_work_are_refused(options, message):
    with pytest.raises(playprint.PlayprintError, match=message):
        playprint.compare(scripted(a=0.4), **options)
