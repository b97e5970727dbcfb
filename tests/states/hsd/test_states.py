"""States that HSD learns, through the public functions."""

import numpy as np
import pytest
import torch
from helpers import chased, scripted

import playprint
from playprint.states.hsd import training

CAST = {"ann": (0, 1), "bob": (2, 3), "cy": (0, 2)}
RANDOM = np.random.default_rng(0)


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
    revive = training.restart_dead_codes

    def interrupted_once(*arguments):
        revivals.append(True)
        if len(revivals) == 2:
            raise KeyboardInterrupt
        revive(*arguments)

    playprint.fit(play, out=tmp_path / "straight", train_steps=150)
    monkeypatch.setattr(training, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(training, "restart_dead_codes", interrupted_once)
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
