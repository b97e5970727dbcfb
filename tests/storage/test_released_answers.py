"""Stored models and clones give the answers that their release gave, and these tests notice if they don't."""

from dataclasses import asdict
from typing import get_args

import msgspec
import numpy as np
import pytest
from released import answers_of, differences, expected_answers, unpacked

from playprint.clones.encoding.observations import ObservationEncoder
from playprint.features import frame_features
from playprint.features.context import ContextCoder, Group
from playprint.features.observations import ObservationCoder
from playprint.identification.evidence.priors import Priors
from playprint.recordings import values
from playprint.storage.forms import model_2

VERSIONS = [1, 2]
EXPECTED = {version: expected_answers(version) for version in VERSIONS}


@pytest.fixture
def changed_answers(tmp_path):
    def changed(name, version=1):
        return differences(answers_of(unpacked(version, name, tmp_path)), EXPECTED[version][name], name)

    return changed


@pytest.mark.parametrize(
    ("version", "name"), [(version, name) for version in VERSIONS for name in EXPECTED[version]]
)
def test_a_stored_file_gives_the_answers_of_its_release(changed_answers, version, name):
    assert changed_answers(name, version) == []


@pytest.mark.parametrize("prior", asdict(Priors()))
def test_a_prior_that_changes_by_a_hundredth_is_noticed(changed_answers, monkeypatch, prior):
    priors = model_2.PRIORS_OF_VERSION_1
    changed = msgspec.structs.replace(priors, **{prior: 1.01 * getattr(priors, prior)})
    monkeypatch.setattr(model_2, "PRIORS_OF_VERSION_1", changed)
    assert changed_answers("table-trees.model")


@pytest.mark.parametrize(
    "name", ["table-trees.model", "keys-exact.model", "frames-exact.model", "table-styled.clones"]
)
@pytest.mark.parametrize("part", ["_digest", "_scrambled"])
def test_another_hash_is_noticed(changed_answers, monkeypatch, part, name):
    original = getattr(values, part)
    monkeypatch.setattr(values, part, lambda given: original(given) ^ 1)
    assert changed_answers(name)


@pytest.mark.parametrize("group", get_args(Group))
@pytest.mark.parametrize("change", [np.zeros_like, np.fliplr], ids=["zeroed", "reversed"])
def test_a_change_in_any_group_of_features_is_noticed(changed_answers, monkeypatch, group, change):
    original = ContextCoder.encode

    def encode(coder, batch):
        context = original(coder, batch)
        context.groups[group] = change(context.groups[group])
        return context

    monkeypatch.setattr(ContextCoder, "encode", encode)
    assert changed_answers("table-trees.model")


@pytest.mark.parametrize(
    ("owner", "function", "name"),
    [
        (ObservationCoder, "spread", "axes-vqvae.model"),
        (frame_features, "motion", "frames-hsd.model"),
        (ObservationEncoder, "plain", "table-paper.clones"),
        (ObservationEncoder, "expanded", "table-styled.clones"),
    ],
)
def test_another_order_of_a_networks_features_is_noticed(changed_answers, monkeypatch, owner, function, name):
    original = getattr(owner, function)
    monkeypatch.setattr(owner, function, lambda *given: np.roll(original(*given), 1, axis=1))
    assert changed_answers(name)
