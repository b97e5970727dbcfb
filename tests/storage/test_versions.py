"""Earlier versions are migrated, later ones refused, and a file says what features it was made with."""

import json

import msgspec
import pytest
import safetensors
from helpers import FIXTURES, scripted, written
from released import answers_of, differences, expected_answers, play_for, unpacked

import playprint
from playprint import Clones, Model, PlayprintError
from playprint.identification.evidence.priors import Priors
from playprint.storage import features
from playprint.storage.versions import StoredFormat

VERSION_1 = expected_answers(1)
PLAY = scripted(episodes=2, ann=0.3, bob=-0.3)


def envelope(path):
    with safetensors.safe_open(path, "numpy") as file:
        return json.loads(file.metadata()["playprint"])


@pytest.mark.parametrize("name", VERSION_1)
def test_a_file_of_version_1_that_is_saved_again_keeps_its_answers(name, tmp_path):
    path = unpacked(1, name, tmp_path)
    assert envelope(path)["version"] == 1
    if name.endswith(".model"):
        Model.load(path).save(path, force=True)
    else:
        Clones.load(path).save(tmp_path)
        (tmp_path / "clones.safetensors").replace(path)
    assert envelope(path)["version"] > 1
    assert differences(answers_of(path), VERSION_1[name], name) == []


def test_a_model_of_version_1_still_knows_its_episodes(tmp_path):
    path = unpacked(1, "table-trees.model", tmp_path)
    with pytest.raises(PlayprintError, match="all of its episodes already"):
        playprint.fit(play_for(path.name, "known"), out=path, add=True)


def test_other_priors_change_new_models_and_not_stored_ones(tmp_path, monkeypatch):
    playprint.fit(PLAY, out=tmp_path / "before.model")
    before = playprint.identify(tmp_path / "before.model", PLAY)
    monkeypatch.setattr(Priors.__init__, "__defaults__", (1.0, 10.0, 2.0, 0.1, 3.0))
    assert playprint.identify(PLAY, PLAY) != before
    assert playprint.identify(tmp_path / "before.model", PLAY) == before
    name = "table-trees.model"
    assert differences(answers_of(unpacked(1, name, tmp_path)), VERSION_1[name], name) == []


def test_what_is_added_to_a_file_keeps_the_features_that_it_was_made_with(tmp_path, monkeypatch):
    model, clones = unpacked(1, "table-trees.model", tmp_path), tmp_path / "clones.safetensors"
    unpacked(1, "table-paper.clones", tmp_path).rename(clones)
    newcomer = play_for(model.name, "unknown").query("player == 'ann'").assign(player="dee")
    monkeypatch.setitem(features.LATEST_FEATURES, "hashes", 2)
    playprint.fit(newcomer, out=model, add=True)
    playprint.clone(newcomer, out=tmp_path, add=True, train_steps=1)
    playprint.fit(newcomer, out=tmp_path / "new.model")
    versions = [
        envelope(path)["content"]["features"]["hashes"] for path in (model, clones, tmp_path / "new.model")
    ]
    assert versions == [1, 1, 2]


def test_features_of_a_later_version_are_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setitem(features.LATEST_FEATURES, "hashes", 99)
        playprint.fit(PLAY, out=tmp_path / "a.model")
        playprint.clone(PLAY, out=tmp_path, train_steps=1)
    for load, path in (Model.load, tmp_path / "a.model"), (Clones.load, tmp_path):
        with pytest.raises(PlayprintError, match=r"'hashes' features of version 99.*Upgrade"):
            load(path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"method": "psychic"}, "method 'psychic'.*Upgrade"),
        ({"features": features.features_of_new_clones() | {"scent": 1}}, "'scent' features.*Upgrade"),
        ({"features": {}}, "no version of its 'hashes' features"),
    ],
)
def test_clones_that_need_what_is_unknown_here_are_refused(change, message, tmp_path):
    msgspec.structs.replace(playprint.clone(PLAY, train_steps=1), **change).save(tmp_path)
    with pytest.raises(PlayprintError, match=message):
        Clones.load(tmp_path)


def test_every_format_of_a_later_version_is_refused_alike(tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(StoredFormat, "version", 99)
        playprint.convert(PLAY, out=tmp_path / "a.parquet")
        playprint.fit(PLAY, out=tmp_path / "a.model")
        playprint.clone(PLAY, out=tmp_path / "clones", train_steps=1)
    answer = json.loads((FIXTURES / "answers-1.jsonl").read_text(encoding="utf-8"))
    written(tmp_path, "answers.jsonl", json.dumps(answer | {"version": 99, "colour": "mauve"}))
    for load, name in [
        (playprint.read, "a.parquet"),
        (Model.load, "a.model"),
        (Clones.load, "clones"),
        (playprint.survey_results, "answers.jsonl"),
    ]:
        with pytest.raises(
            PlayprintError, match=r"of version 99, and this Playprint reads up to \d\. Upgrade"
        ):
            load(tmp_path / name)
