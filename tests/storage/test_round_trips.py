"""What Playprint writes comes back whole."""

import numpy as np
import pandas as pd
import pytest
from helpers import FIXTURES, scripted, written

import playprint
from playprint.formats.readers import delimited

AWKWARD = {
    "player": ["=cmd()", "=cmd()", 'a "b", c\nd'],
    "episode": ["007", "007", "1"],
    "session": ["monday", "monday", "tuesday"],
    "level": ["cave", "cave", "hill"],
    "obs_label": ["-up", None, "é"],
    "obs_number": [0.1 + 0.2, None, -1e-300],
    "obs_vector": [[1.5, 2.0], None, [3.0, 4.0]],
    "act_fire": [True, False, True],
    "act_stick": [[0.25, -1.0], [0.5, 0.125], [0.0, 1.0]],
    "reward": [0.0, 1.5, -1.0],
    "remark": ["@home", "ok", "+1 for this"],
}


@pytest.mark.parametrize("suffix", ["parquet", "json", "jsonl"])
def test_a_recording_comes_back_whole(tmp_path, suffix):
    playprint.convert(AWKWARD, out=tmp_path / f"play.{suffix}")
    assert playprint.read(tmp_path / f"play.{suffix}").to_table().to_pydict() == AWKWARD | {"step": [0, 1, 0]}


@pytest.mark.parametrize("suffix", ["csv", "tsv"])
def test_in_a_spreadsheet_vectors_are_numbered_and_text_stays_text(tmp_path, suffix):
    path = tmp_path / f"play.{suffix}"
    playprint.convert(AWKWARD, out=path)
    assert pd.read_csv(path, sep="," if suffix == "csv" else "\t").player[0] == "'=cmd()"
    back = playprint.read(path).to_table().to_pydict()
    assert (back["obs_vector_1"], back["act_stick_0"]) == ([2, None, 4], [0.25, 0.5, 0])
    assert all(back[name] == AWKWARD[name] for name in AWKWARD.keys() - {"obs_vector", "act_stick"})


def test_the_native_file_remembers_the_options(tmp_path):
    playprint.convert(
        {"gear": [1, 2], "obs_x": [0, 1]},
        out=tmp_path / "a.parquet",
        actions="gear",
        continuous="gear",
        observations="none",
    )
    summary = playprint.inspect(tmp_path / "a.parquet")
    assert (summary.actions[0].bounds, summary.observations) == ((1, 2), {})


def test_output_is_replaced_only_by_force_and_only_when_complete(tmp_path, monkeypatch):
    path = written(tmp_path, "play.csv", "precious")
    with pytest.raises(playprint.PlayprintError, match="--force"):
        playprint.convert(AWKWARD, out=path)

    def disk_fills(file, *_):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(delimited, "write", disk_fills)
    with pytest.raises(playprint.PlayprintError, match="No space left"):
        playprint.convert(AWKWARD, out=path, force=True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]


def test_a_stored_recording_of_version_1_opens():
    assert playprint.read(FIXTURES / "recording-1.parquet").to_table().to_pydict() == AWKWARD | {
        "step": [0, 1, 0]
    }


def test_a_stored_model_of_version_1_identifies_its_players():
    unknown = scripted(seed=1, episodes=2, ann=0.3, bob=-0.3).assign(
        act_stick=np.linspace(0, 1, 480) * 97 % 1
    )
    for measure in "likelihood", "distance":
        matches = playprint.identify(FIXTURES / "model-1.safetensors", unknown, measure=measure).matches
        assert [match.player for match in matches] == ["ann", "bob"]
