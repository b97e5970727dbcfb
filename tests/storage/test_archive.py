"""Models and clones are opened strictly, or refused with the reason."""

import hashlib
import json

import numpy as np
import pytest
import safetensors.numpy
from helpers import FIXTURES
from released import unpacked

import playprint


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: data[:-1] + bytes([data[-1] ^ 1]), lambda data: b""]
)
def test_a_damaged_model_is_refused(tmp_path, damage):
    (tmp_path / "a.model").write_bytes(damage((FIXTURES / "model-1.safetensors").read_bytes()))
    with pytest.raises(playprint.PlayprintError, match="damaged"):
        playprint.Model.load(tmp_path / "a.model")


def rewritten(path, edit):
    """Edit a stored file's JSON and arrays, and give it the checksum that they then have."""
    arrays = safetensors.numpy.load_file(path)
    with safetensors.safe_open(path, "numpy") as file:
        envelope = json.loads(file.metadata()["playprint"])
    edit(envelope["content"], arrays)
    digest = hashlib.sha256(json.dumps(envelope["content"]).encode())
    for name in sorted(arrays):
        digest.update(arrays[name].tobytes())
    safetensors.numpy.save_file(
        arrays, path, {"playprint": json.dumps(envelope | {"checksum": digest.hexdigest()})}
    )
    return path


def weights(content):
    return content["encoder"]["states"]["weights"]


def nothing(content, arrays):
    pass


def drop_a_weight(content, arrays):
    del arrays[weights(content).pop("base.encoder.0.bias")]


def add_a_weight(content, arrays):
    weights(content)["policy.0.bias"], arrays["more"] = "more", np.zeros(256, np.float32)


def shorten_a_weight(content, arrays):
    arrays[weights(content)["base.encoder.0.bias"]] = np.zeros(1, np.float32)


def add_a_key(content, arrays):
    content["encoder"]["sharpness"] = 2


def add_an_array(content, arrays):
    arrays["more"] = np.zeros(1)


def test_a_file_that_is_only_written_again_opens(tmp_path):
    path = rewritten(unpacked(1, "axes-vqvae.model", tmp_path), nothing)
    assert playprint.Model.load(path).players == ("ann", "bob", "cyd")


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (drop_a_weight, "lacks the weights base.encoder.0.bias"),
        (add_a_weight, "no use for the weights policy.0.bias"),
        (shorten_a_weight, r"shape \(1,\), and should have \(256,\)"),
        (add_a_key, "unknown field `sharpness`"),
        (add_an_array, "belong to nothing"),
    ],
)
def test_a_model_must_hold_exactly_what_its_form_and_network_need(tmp_path, edit, cause):
    with pytest.raises(playprint.PlayprintError, match=f"damaged.*{cause}"):
        playprint.Model.load(rewritten(unpacked(1, "axes-vqvae.model", tmp_path), edit))


def test_clones_are_not_taken_for_a_model():
    with pytest.raises(playprint.PlayprintError, match="holds a set of clones"):
        playprint.Model.load(FIXTURES / "clones-1-paper.safetensors")
