"""What clones learn, and how they act when left to themselves."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from helpers import FIXTURES, chased, left_to_play, piloted, scripted

import playprint
from playprint import Clones, PlayprintError
from playprint.clones.methods import training_set
from playprint.recordings import recording

PILOTS = {"ann": (40, 3), "bob": (-20, 7)}
TARGETS = {"obs_target": np.random.default_rng(1).uniform(-1, 1, (300, 40))}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clones")
    playprint.clone(piloted(**PILOTS), out=folder)
    return folder


@pytest.fixture(scope="module")
def flown(folder):
    return {name: left_to_play(Clones.load(folder).player(name), TARGETS) for name in PILOTS}


@pytest.mark.parametrize("name", PILOTS)
def test_a_button_keeps_its_rate_and_its_hold(flown, name):
    horn, hold = flown[name]["act_horn"], PILOTS[name][1]
    edges = np.diff(np.pad(horn.T.astype(int), [(0, 0), (1, 1)]).ravel())
    holds = np.flatnonzero(edges < 0) - np.flatnonzero(edges > 0)
    assert horn.dtype == bool
    assert np.mean(holds == hold) > 0.8
    assert horn.mean() == pytest.approx(piloted(**PILOTS).groupby("player").act_horn.mean()[name], rel=0.2)


@pytest.mark.parametrize("name", PILOTS)
def test_an_axis_keeps_its_units_its_noise_and_its_rest(flown, name):
    steer, target = flown[name]["act_steer"], TARGETS["obs_target"]
    assert np.mean(steer[abs(target) < 0.2] == 0) > 0.95
    misses = abs(steer - PILOTS[name][0] * target)[abs(target) > 0.4]
    assert 0.4 < np.median(misses) < 2


def test_actions_are_drawn_jointly(flown):
    assert np.mean(flown["ann"]["act_horn"] != (flown["ann"]["act_gear"] == "boost")) < 0.005


def test_the_papers_clone_has_no_memory_and_draws_each_action_alone():
    clone = playprint.clone(piloted(ann=(40, 7)), method="paper", train_steps=500).player("ann")
    flown = left_to_play(clone, TARGETS)
    horn = flown["act_horn"]
    assert horn[1:][horn[:-1]].mean() == pytest.approx(horn.mean(), abs=0.05)
    assert np.mean(horn != (flown["act_gear"] == "boost")) > 0.2
    assert np.corrcoef(flown["act_steer"].ravel(), TARGETS["obs_target"].ravel())[0, 1] > 0.9


def test_playing_and_scoring_agree_however_the_batches_fall(folder, tmp_path, monkeypatch):
    clones = Clones.load(folder)
    seen = {"obs_target": TARGETS["obs_target"][:60, :3]}
    flown = left_to_play(clones.player("bob", temperature=0), seen)
    columns = {name: rows.T.ravel() for name, rows in (seen | flown).items()}
    play = pd.DataFrame({"player": "bob", "episode": np.repeat(range(3), 60)} | columns)
    monkeypatch.setattr(recording, "BATCH_STEPS", 17)
    playprint.score(clones, play, predictions=tmp_path / "guesses.parquet")
    pd.testing.assert_frame_equal(
        pd.read_parquet(tmp_path / "guesses.parquet")[list(flown)], play[list(flown)], atol=0.01
    )


@pytest.mark.parametrize("method", ["styled", "paper"])
def test_they_also_agree_on_vectors_labels_and_gaps(method, tmp_path):
    def sights(shape):
        names = "obs_x", "obs_y", "obs_foe_x", "obs_foe_y", "obs_gap"
        seen = {name: random.normal(size=shape) for name in names}
        seen["obs_gap"][seen["obs_gap"] > 1], seen["obs_y"][seen["obs_y"] > 2] = np.nan, np.inf
        return seen | {"obs_tile": random.choice(["grass", "road", "1"], shape)}

    random = np.random.default_rng(0)
    actions = {
        "act_turn": random.normal(size=600).round(1),
        "act_a": random.integers(5, size=600),
        "act_b": random.integers(2, size=600),
    }
    clones = playprint.clone(sights(600) | actions | {"player": ["ann"] * 600}, method=method, train_steps=1)
    for weights in (*clones.weights.shared.values(), *clones.weights.per_player.values()):
        weights += random.normal(0, 0.05, weights.shape).astype(np.float32) * (weights.ndim > 1)
    seen = sights((80, 1))
    flown = left_to_play(clones.player("ann", temperature=0), seen)
    play = pd.DataFrame({name: rows.ravel() for name, rows in (seen | flown).items()}).assign(player="ann")
    playprint.score(clones, play, predictions=tmp_path / "guesses.parquet")
    assert play.act_a.nunique() > 1 < play.act_turn.nunique()
    pd.testing.assert_frame_equal(
        pd.read_parquet(tmp_path / "guesses.parquet")[list(flown)], play[list(flown)]
    )


def test_the_same_seed_gives_the_same_clones_and_the_same_play(tmp_path):
    play = piloted(episodes=2, **PILOTS)
    for name, seed in ("a", 0), ("b", 0), ("c", 1):
        clone = playprint.clone(play, out=tmp_path / name, train_steps=20, seed=seed).player("ann")
    first, second, third = ((tmp_path / name / "clones.safetensors").read_bytes() for name in "abc")
    assert first == second != third
    runs = [clone.reset(seed) or left_to_play(clone, TARGETS)["act_steer"].tolist() for seed in (4, 4, 5)]
    assert runs[0] == runs[1] != runs[2]


@pytest.mark.parametrize("method", ["styled", "paper"])
def test_a_newcomer_is_added_and_no_other_clone_changes(tmp_path, method):
    def left_rates(clones, name):
        keys = left_to_play(clones.player(name), {"obs_place": np.tile([0, 1], (200, 1))})["act_key"]
        return (keys == "left").mean(axis=0).tolist()

    settings = {"out": tmp_path, "train_steps": 2000 if method == "paper" else 300}
    before = playprint.clone(scripted(ann=0.4, cy=0, dee=-0.2), method=method, **settings)
    playprint.clone(scripted(seed=1, episodes=4, ann=-0.4, bob=-0.45), add=True, **settings)
    after = Clones.load(tmp_path)
    assert after.players == ("ann", "bob", "cy", "dee")
    assert "ann were kept" in after.notes[-1]
    for name in (*before.players, None):
        assert left_rates(after, name) == left_rates(before, name)
    assert left_rates(after, "bob") == pytest.approx([0.95, 0.05], abs=0.25)
    with pytest.raises(PlayprintError, match="clones of ann already"):
        playprint.clone(scripted(ann=-0.4), add=True, **settings)
    again = playprint.clone(scripted(ann=-0.4), add=True, force=True, **settings)
    assert left_rates(again, "ann") == pytest.approx([0.9, 0.1], abs=0.25)


@pytest.mark.parametrize("method", ["styled", "paper"])
def test_frames(method):
    play = chased(steps=600, ann=(0, 1), bob=(0, 3))
    clones = playprint.clone(play, method=method, train_steps=250)
    other = chased(seed=1, ann=(0, 1), bob=(0, 3))
    assert playprint.score(clones, other).mean.change_accuracy > 0.9
    keys = left_to_play(clones.player("bob"), {"obs_frames": other["obs_frames"][300:, None]})["act_key"]
    assert np.mean(keys[:, 0] == other["act_key"][300:]) > 0.85
    with pytest.raises(PlayprintError, match=r"frames of \(32, 32, 3\)"):
        clones.player("bob").act({"obs_frames": other["obs_frames"][:1, :16]})


@pytest.mark.parametrize("spelling", ["vector", "numbered", "named"])
def test_masks_are_honoured(spelling):
    def masks(barred):
        allowed = barred[..., None] != np.arange(3)
        return (
            {"mask_move": allowed}
            if spelling == "vector"
            else {f"mask_move_{v}": allowed[..., n] for n, v in enumerate(values)}
        )

    values = np.array(["a", "b", "c"] if spelling == "named" else [0, 1, 2])
    random = np.random.default_rng(0)
    barred = random.integers(3, size=1500)
    play = {"act_move": values[(barred + random.integers(1, 3, size=1500)) % 3], "obs_one": np.ones(1500)}
    clones = playprint.clone(play | masks(barred), train_steps=50)
    barred = barred.reshape(-1, 5)
    moves = left_to_play(clones.player(None), {"obs_one": np.ones(barred.shape)}, masks(barred))["act_move"]
    assert set(moves.ravel()) == set(values)
    assert not (moves == values[barred]).any()
    scores = playprint.score(clones, play | masks(barred.ravel()))
    assert [scores.mean.nll, scores.baselines["commonest"].nll] == pytest.approx([np.log(2)] * 2, abs=0.03)
    with pytest.raises(PlayprintError, match="True must mean allowed"):
        playprint.clone(play | {name: ~rows for name, rows in masks(barred.ravel()).items()})


@pytest.mark.parametrize(
    "columns",
    [
        {"act_key": ["a"]},
        {"act_key": ["a", None] * 20, "obs_tile": ["x", None, "y", "z"] * 10},
        {"act_axis": [0.5] * 39 + [None], "obs_gap": [None, 1.5] * 20},
        {"act_stick": np.linspace(0, 1, 80).reshape(40, 2), "obs_ray": np.arange(120.0).reshape(40, 3)},
        {"act_key": [1, 0] * 20, "obs_x": [1e30, -1e30] * 20, "obs_y": [np.inf, 0] * 20},
        {"act_key": [1, 0] * 20, "episode": range(40)},
    ],
    ids=["one step", "empty labels", "empty numbers", "vectors", "huge numbers", "one-step episodes"],
)
@pytest.mark.parametrize("method", ["styled", "paper"])
def test_odd_play_is_cloned_scored_and_played(columns, method, tmp_path):
    play = playprint.read(columns)
    clones = playprint.clone(play, method=method, train_steps=5)
    assert np.isfinite(playprint.score(clones, play, predictions=tmp_path / "guesses.parquet").mean.nll)
    chosen = clones.player(None).act(
        {name: np.array(rows[:1]) for name, rows in columns.items() if "obs" in name}
    )
    assert {name: rows.shape for name, rows in chosen.items()} == {
        name: np.shape(rows[:1]) for name, rows in columns.items() if "act" in name
    }


def test_play_too_large_for_memory_is_sampled_from_everyone(monkeypatch):
    monkeypatch.setattr(training_set, "MAX_STEPS", 100)
    clones = playprint.clone(scripted(ann=0.4, bob=-0.4, cy=0), method="paper", train_steps=300)
    assert "120 of 2,880 steps" in clones.notes[0]
    scores = playprint.score(clones, scripted(seed=1, ann=0.4, bob=-0.4))
    assert [score.best_clone for score in scores.players.values()] == ["ann", "bob"]


def test_a_saved_clone_acts_without_torch(folder):
    code = (
        "import sys, playprint; clone = playprint.Clones.load(sys.argv[1]).player('ann', temperature=0);"
        "print(clone.act({'obs_target': [0.0]})['act_steer'], 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code, folder], text=True).strip() == "[0.] False"


@pytest.mark.parametrize(("method", "steer"), [("styled", 24.895), ("paper", 32.021)])
def test_clones_of_version_1_open(method, steer):
    clones = Clones.load(FIXTURES / f"clones-1-{method}.safetensors")
    chosen = clones.player("ann", temperature=0).act({"obs_target": np.array([0, 0.8])})
    assert chosen["act_steer"] == pytest.approx([0, steer], abs=0.01)
    assert playprint.score(clones, piloted(seed=1, episodes=1, **PILOTS)).players["bob"].best_clone == "bob"


@pytest.mark.parametrize("method", ["styled", "paper"])
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda weights: weights.pop("out"), "lacks the weights out"),
        (lambda weights: weights.pop("first"), "lacks the weights first"),
        (lambda weights: weights.update(spare=np.zeros((3, 1), np.float32)), "no use for the weights spare"),
        (lambda weights: weights.update(out=weights["out"][..., :1].copy()), "the weight out has the shape"),
    ],
    ids=["missing", "missing its width", "extra", "misshapen"],
)
def test_weights_load_strictly(method, damage, message, tmp_path):
    clones = Clones.load(FIXTURES / f"clones-1-{method}.safetensors")
    damage(clones.weights.shared if method == "styled" else clones.weights.per_player)
    clones.save(tmp_path)
    with pytest.raises(PlayprintError, match=message):
        Clones.load(tmp_path)


def test_bad_requests_say_why_and_lose_nothing(folder, tmp_path):
    saved, play = (folder / "clones.safetensors").read_bytes(), scripted(eve=0)
    clone = Clones.load(folder).player("ann")
    clone.act({"obs_target": [0.1]})
    for call, message in [
        (lambda: playprint.clone(play, out=folder), "already exists"),
        (lambda: playprint.clone(play, out=folder, add=True), "lacks obs_target"),
        (lambda: playprint.clone(play, out=folder, add=True, method="paper"), "styled method"),
        (lambda: playprint.clone(play, method="stiled"), "Did you mean 'styled'"),
        (lambda: playprint.clone(play, out=tmp_path, add=True), "holds no clones"),
        (lambda: Clones.load(FIXTURES / "model-1.safetensors"), "it holds a model"),
        (lambda: Clones.load(folder).player("anne"), "Did you mean 'ann'"),
        (lambda: clone.act({"obs_other": [1]}), "needs obs_target"),
        (lambda: Clones.load(folder).player(None).act({"obs_target": 0.5}), "a row for each game"),
        (lambda: clone.act({"obs_target": [1, 2]}), "Call reset"),
        (
            lambda: clone.act({"obs_target": [1]}, {"mask_gear_boost": [0], "mask_gear_cruise": [0]}),
            "forbids every",
        ),
        (lambda: playprint.record("picaboo", player=folder, out=tmp_path / "a.csv"), "cannot play picaboo"),
    ]:
        with pytest.raises(PlayprintError, match=message):
            call()
    assert (folder / "clones.safetensors").read_bytes() == saved
