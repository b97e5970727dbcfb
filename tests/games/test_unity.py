"""`record` and `verify` in a live game, against a stand-in for Unity."""

import json
import re
import shlex
import socket
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import ROOT, require, written

import playprint
from playprint import PlayprintError

STAND_IN = [str(ROOT / ".venv" / "unity" / "bin" / "python"), str(ROOT / "tests" / "unity_stand_in.py")]


@pytest.fixture
def build(tmp_path, monkeypatch):
    """Return a function that makes a GAME."""
    require((ROOT / ".venv" / "unity").exists(), "Unity's messages are missing: run make test")
    monkeypatch.setenv("STAND_IN_FACTS", str(tmp_path / "facts.json"))

    def made(*words):
        path = written(tmp_path, "my game", f'#!/bin/sh\nexec {shlex.join([*STAND_IN, *words])} "$@"\n')
        path.chmod(0o755)
        return f"unity:{path}"

    return made


def leaning(gain):
    return lambda seen: [gain * seen["obs_target"][0], (seen["obs_target"][1] + 1 + (gain < 0)) % 3]


def test_record_clone_verify_and_export(build, tmp_path):
    options = {"steps": 600, "behaviour": "Seeker"}
    playprint.record(
        build(), player={"keen": leaning(1), "shy": leaning(-0.5)}, out=tmp_path / "people.parquet", **options
    )
    assert json.loads((tmp_path / "facts.json").read_text()) == {"resets": 3, "setting": [8, 2, 20]}
    play = pd.read_parquet(tmp_path / "people.parquet")
    for (name, _), own in play.groupby(["player", "episode"]):
        assert len(own) == 40
        assert (own.reward[:-1] == {"keen": 1, "shy": -0.5}[name]).all()
        assert not (own.terminated | own.truncated)[:-1].any()
    assert (play.terminated.sum(), play.truncated.sum()) == (16, 8)
    assert (np.stack(play.mask_discrete_0).argmin(axis=1) == np.stack(play.obs_target)[:, 1]).all()

    clones = playprint.clone(tmp_path / "people.parquet", train_steps=200)
    verdicts = playprint.verify(clones, tmp_path / "people.parquet", game=build(), seed=1, **options).players
    assert [one.identified_as for one in verdicts.values()] == ["keen", "shy"]
    assert verdicts["keen"].clone.reward > 0.9
    playprint.export(clones, player="keen", target="unity", out=tmp_path / "keen.onnx")
    playprint.record(build(), player=tmp_path / "keen.onnx", out=tmp_path / "onnx.parquet", **options)
    assert pd.read_parquet(tmp_path / "onnx.parquet").reward.mean() > 0.9


def test_clones_of_a_csv_log_are_matched_by_order(build, tmp_path):
    side = np.tile([1, -1, -1], 200)
    log = {
        "obs_side": side,
        "obs_wall": np.arange(600) % 3,
        "act_move": np.arange(600) // 7 % 3,
        "act_lean": 0.75 * side + np.linspace(0, 0.1, 600),
    }
    summary = playprint.record(
        build(),
        player=playprint.clone(log, train_steps=100),
        steps=90,
        behaviour="Seeker",
        out=tmp_path / "a.csv",
    )
    assert (list(summary.observations), [action.name for action in summary.actions]) == (
        ["obs_side", "obs_wall"],
        ["act_lean", "act_move"],
    )


def test_a_clone_gives_back_the_minus_one_that_the_game_wrote(build, tmp_path):
    options = {"steps": 90, "behaviour": "Seeker"}
    playprint.record(build(), player=leaning(1), out=tmp_path / "people.parquet", **options)
    table = pq.read_table(tmp_path / "people.parquet")
    place = table.column_names.index("act_discrete")
    idle = pa.array([[-1]] * len(table), table["act_discrete"].type)
    pq.write_table(table.set_column(place, "act_discrete", idle), tmp_path / "idle.parquet")
    clones = playprint.clone(tmp_path / "idle.parquet", train_steps=5)
    playprint.record(build(), player=clones, out=tmp_path / "clone.parquet", **options)
    assert (np.stack(pd.read_parquet(tmp_path / "clone.parquet").act_discrete) == -1).all()


def test_the_editor_dials_in(build, tmp_path):
    words = [
        sys.executable,
        "-m",
        "playprint",
        "record",
        "unity",
        "--port",
        "0",
        "--behaviour",
        "Guard",
        "--steps",
        "50",
        "--out",
        tmp_path / "a.csv",
    ]
    with subprocess.Popen(words, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as server:
        port = re.search(r"port (\d+)", server.stderr.readline())[1]
        subprocess.run([*STAND_IN, "--mlagents-port", port], check=True, timeout=60)
        assert server.wait(60) == 0
    assert pd.read_csv(tmp_path / "a.csv").groupby("episode").size().tolist() == [40, 10]


def test_what_goes_wrong_is_named(build, tmp_path):
    def refused(game, message, **options):
        with pytest.raises(PlayprintError, match=message):
            playprint.record(game, out=tmp_path / "a.parquet", **options)

    refused(build(), "Seeker, Guard|Guard, Seeker")
    refused(build("--quits-after", "9"), "stopped before", behaviour="Guard")
    refused(build("--quits-after", "never"), "ended with status 2")
    refused(f"unity:{tmp_path / 'absent'}", "cannot be started")
    refused("picaboo", "are for Unity", time_scale=2)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused("unity", "cannot be used", port=taken.getsockname()[1])
