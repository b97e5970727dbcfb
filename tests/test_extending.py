"""The code in the guides to extending Playprint is installed and run as written."""

import re
import sys
import tomllib
from importlib import invalidate_caches

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from helpers import chased, left_to_play, piloted, scripted, written
from test_guides import follow, page

import playprint
from playprint.clones.methods.registry import METHODS
from playprint.formats import plugins

FORMATS, GAMES, CLONE_METHODS = (
    page(f"extending/{name}.md") for name in ("formats", "games", "clone-methods")
)
BROKEN_CODE = "raise ImportError('a library is missing')\n"


def block(guide, language):
    (code,) = re.findall(rf"```{language}\n(.*?)```", guide, re.S)
    return code


@pytest.fixture(autouse=True)
def install(tmp_path, monkeypatch):
    """Return a function that leaves a guide's package on the path, as pip would. It may get another name or code."""
    site = tmp_path / "site-packages"
    site.mkdir()
    monkeypatch.syspath_prepend(site)
    monkeypatch.chdir(tmp_path)
    modules = []

    def install_package(guide, name=None, code=None):
        project = tomllib.loads(block(guide, "toml"))["project"]
        name = name or project["name"]
        ((group, entry_points),) = project["entry-points"].items()
        lines = [f"{key} = {value.replace(project['name'], name)}" for key, value in entry_points.items()]
        metadata = site / f"{name}-{project['version']}.dist-info"
        written(metadata, "METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {project['version']}\n")
        written(metadata, "entry_points.txt", "\n".join([f"[{group}]", *lines]))
        written(site, f"{name}.py", code or block(guide, "python"))
        modules.append(name)
        invalidate_caches()
        plugins.installed.cache_clear()

    yield install_package
    plugins.installed.cache_clear()
    for name in modules:
        sys.modules.pop(name, None)


@pytest.fixture
def runlog(tmp_path):
    return written(tmp_path, "first.runlog", block(FORMATS, "text"))


def assert_other_formats_are_read():
    scripted(episodes=1, ann=0).to_csv("other.csv", index=False)
    assert playprint.read("other.csv").steps == 120


def assert_other_games_are_played():
    playprint.record("CartPole-v1", steps=20, out="other.parquet")
    assert playprint.read("other.parquet").steps == 20


def test_the_format_is_read(install, runlog):
    install(FORMATS)

    assert "3 steps" in follow(FORMATS)
    for path in runlog, "first.parquet":
        recording = playprint.read(path)
        assert recording.players == ("ann",)
        assert recording.to_table().select(["obs_gap", "act_key"]).to_pydict() == {
            "obs_gap": [4.0, 1.5, 3.5],
            "act_key": ["run", "jump", "run"],
        }


def test_an_entry_point_may_be_a_function_for_a_suffix_in_two_parts(install, runlog, tmp_path):
    install(FORMATS)
    entry_points = next(tmp_path.glob("site-packages/*/entry_points.txt"))
    entry_points.write_text("[playprint.formats]\nrun.log = runlog:read")

    assert playprint.read(runlog.rename("first.run.log")).steps == 3


def test_a_reader_that_returns_text_for_a_column_is_refused(install, runlog):
    install(FORMATS, code="def read(path):\n    return {'player': 'ann', 'act_key': [1, 2, 3]}")

    with pytest.raises(playprint.PlayprintError, match="'ann' is one value"):
        playprint.read(runlog)


def test_a_readers_complaint_is_passed_on(install, tmp_path):
    install(FORMATS)

    with pytest.raises(playprint.PlayprintError, match=r"bad\.runlog: .*package runlog .*line 1 must be"):
        playprint.read(written(tmp_path, "bad.runlog", "4.0 run\n"))


def test_a_broken_format_fails_only_on_its_own_files(install, runlog):
    install(FORMATS, code=BROKEN_CODE)

    with pytest.raises(playprint.PlayprintError, match=r"runlog cannot be loaded .*a library is missing"):
        playprint.read(runlog)
    assert_other_formats_are_read()


def test_two_packages_that_claim_one_suffix_are_both_named(install, runlog):
    install(FORMATS)
    install(FORMATS, name="rival")

    with pytest.raises(playprint.PlayprintError, match=r"package rival and .*package runlog\. Uninstall"):
        playprint.read(runlog)
    assert_other_formats_are_read()


def test_the_game_is_recorded_cloned_and_verified(install):
    install(GAMES)

    printed = follow(GAMES)

    assert re.search(r"early +early", printed)
    assert re.search(r"late +late", printed)
    runs = pd.read_parquet("runs.parquet")
    assert set(runs.level) == {"track"}
    assert runs[runs.act_key == 1].groupby("player").obs_gap.max().to_dict() == {"early": 3, "late": 1}


def test_a_games_refusal_of_a_level_is_passed_on(install):
    install(GAMES)

    with pytest.raises(playprint.PlayprintError, match=r"level 'moon' .*the levels are park, track"):
        playprint.record("hurdles", level="moon", out="runs.parquet")


def test_a_broken_game_fails_only_when_it_is_opened(install):
    install(GAMES, code=BROKEN_CODE)

    with pytest.raises(
        playprint.PlayprintError, match=r"'hurdles' .*cannot be loaded .*a library is missing"
    ):
        playprint.record("hurdles", out="runs.parquet")
    assert_other_games_are_played()


def test_two_packages_that_claim_one_game_are_both_named(install):
    install(GAMES)
    install(GAMES, name="rival")

    with pytest.raises(playprint.PlayprintError, match=r"\(hurdles:Hurdles\).*\(rival:Hurdles\)\. Uninstall"):
        playprint.record("hurdles", out="runs.parquet")
    assert_other_games_are_played()


@pytest.fixture
def linear_method(monkeypatch):
    module = {}
    exec(block(CLONE_METHODS, "python"), module)
    monkeypatch.setitem(METHODS, "linear", module["LinearMethod"]())


def likeliest_keys(player, places):
    clone = playprint.Clones.load("clones").player(player, temperature=0)
    clone.reset(seed=0)
    return left_to_play(clone, {"obs_place": np.reshape(places, (-1, 1))})["act_key"].ravel().tolist()


@pytest.mark.usefixtures("linear_method")
def test_the_clone_method_trains_and_is_stored_scored_played_and_exported():
    # Ann goes left on 90% of the steps in odd places and 10% in even ones. Bob does the opposite.
    play = scripted(ann=0.4, bob=-0.4)
    play.to_parquet("play.parquet")

    assert "by the linear method" in follow(CLONE_METHODS)

    scores = playprint.score("clones", play, all_play=True, predictions="predictions.parquet")
    # The best possible is -0.9 ln 0.9 - 0.1 ln 0.1 = 0.33, and a coin gives ln 2 = 0.69.
    assert scores.players["ann"].nll < 0.5
    assert scores.players["bob"].nll < 0.5

    assert likeliest_keys("ann", range(4)) == ["right", "left", "right", "left"]
    assert likeliest_keys("bob", range(4)) == ["left", "right", "left", "right"]
    predicted = pd.read_parquet("predictions.parquet").act_key[:100].tolist()
    assert likeliest_keys("ann", play.obs_place[:100]) == predicted

    playprint.export("clones", target="onnx", player="ann", temperature=0, out="ann.onnx", force=True)
    session = onnxruntime.InferenceSession("ann.onnx", providers=["CPUExecutionProvider"])
    inputs = {one.name: np.ones((4, *one.shape[1:]), np.float32) for one in session.get_inputs()}
    inputs["obs_place"] = np.arange(4, dtype=np.float32).reshape(inputs["obs_place"].shape)
    (codes,) = session.run(["act_key"], inputs)
    assert codes.ravel().tolist() == [1, 0, 1, 0]  # left is 0

    playprint.clone(scripted(cyd=0.4), out="clones", add=True, train_steps=60)
    assert likeliest_keys("cyd", range(4)) == ["right", "left", "right", "left"]
    assert likeliest_keys("bob", range(4)) == ["left", "right", "left", "right"]


@pytest.mark.usefixtures("linear_method")
@pytest.mark.parametrize("kind", ["axes", "frames"])
def test_the_clone_method_takes_axes_and_frames(kind):
    play = piloted(episodes=2, ann=(30, 4)) if kind == "axes" else chased(steps=60, ann=(0, 1))
    playprint.clone(play, method="linear", train_steps=5, out="clones")

    assert np.isfinite(playprint.score("clones", play).players["ann"].nll)
    playprint.export("clones", target="onnx", player="ann", out="ann.onnx")
    assert onnxruntime.InferenceSession("ann.onnx", providers=["CPUExecutionProvider"]).get_outputs()
