"""`score`, against scikit-learn and against sums done by hand."""

import numpy as np
import pandas as pd
import pytest
from helpers import piloted, scripted
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import playprint
from playprint.clones.predictions import predict
from playprint.recordings.holdout import hold_out
from playprint.recordings.stretches import Stretches

PILOTS = {"ann": (40, 3), "bob": (-20, 7)}


@pytest.fixture(scope="module")
def clones():
    return playprint.clone(piloted(**PILOTS), train_steps=100)


def test_the_metrics_are_those_of_the_predictions(clones, tmp_path):
    play = piloted(seed=1, episodes=3, **PILOTS)
    scores = playprint.score(
        clones, play.sample(frac=1, random_state=0), predictions=tmp_path / "guesses.parquet"
    )
    guesses = pd.read_parquet(tmp_path / "guesses.parquet").astype({"episode": int})
    both = play.merge(guesses, on=["player", "episode", "step"], suffixes=("", "_guess"), validate="1:1")
    assert len(both) == len(play)
    for name, own in both.groupby("player"):
        score, buttons = scores.players[name], ["act_horn", "act_gear"]
        pairs = [(own[button], own[f"{button}_guess"]) for button in buttons]
        for button, pair in zip(buttons, pairs, strict=True):
            choice = score.choices[button]
            assert choice.confusion == metrics.confusion_matrix(*pair).tolist()
            expected = metrics.precision_recall_fscore_support(*pair, zero_division=0)[:3]
            np.testing.assert_allclose([choice.precision, choice.recall, choice.f1], expected)
        is_wrong = np.array([true != guess for true, guess in pairs])
        assert score.macro_f1 == pytest.approx(
            np.mean([metrics.f1_score(*pair, average="macro") for pair in pairs])
        )
        assert score.micro_f1 == pytest.approx(
            np.mean([metrics.f1_score(*pair, average="micro") for pair in pairs])
        )
        assert (score.hamming_loss, score.perfect_match) == pytest.approx(
            (is_wrong.mean(), 1 - is_wrong.any(axis=0).mean())
        )
        assert score.axis_errors == pytest.approx(
            {"act_steer": abs(own.act_steer - own.act_steer_guess).mean()}
        )
        assert [match.episodes for match in score.matches] == [["0"], ["1"], ["2"]]
        assert np.mean([match.nll[scores.clones.index(name)] for match in score.matches]) == pytest.approx(
            score.nll
        )
        assert score.best_clone == name


def test_a_prediction_never_sees_its_own_step(clones, tmp_path):
    play = piloted(seed=1, episodes=1, steps=30, ann=(40, 3))
    altered = play.copy()
    altered.loc[29, ["act_steer", "act_horn", "act_gear"]] = -9.0, not play.act_horn[29], "unheard of"
    for name, table in ("a", play), ("b", altered):
        assert np.isfinite(playprint.score(clones, table, predictions=tmp_path / f"{name}.parquet").mean.nll)
    assert pd.read_parquet(tmp_path / "a.parquet").equals(pd.read_parquet(tmp_path / "b.parquet"))


@pytest.mark.parametrize("method", ["styled", "paper"])
def test_the_likelihood_is_that_of_the_clones_own_draws(method):
    clones = playprint.clone(piloted(**PILOTS), method=method, train_steps=30)
    drawn = clones.player("ann").act({"obs_target": np.full(30_000, 0.32)})
    play = playprint.read(drawn | {"obs_target": np.full(30_000, 0.32), "episode": np.arange(30_000)})
    (steps,) = clones.pipeline.encode(play, "")
    _, outcome, counts = np.unique(
        clones.action_bins.of(steps.actions), axis=0, return_inverse=True, return_counts=True
    )
    chances = predict(clones.policy_of("ann"), clones.action_bins, steps).probability.prod(axis=1)
    assert len(counts) > 20
    np.testing.assert_allclose(chances, counts[outcome] / 30_000, atol=0.01)


def test_baselines_and_a_clone_that_loses_to_one():
    def holding(episodes):
        keys = np.tile(["a"] * 30 + ["b"] * 10, episodes)
        return {"player": ["ann"] * len(keys), "episode": np.repeat(range(episodes), 40), "act_key": keys}

    clones = playprint.clone(holding(50), method="paper", train_steps=50)
    scores = playprint.score(clones, holding(1) | {"episode": ["new"] * 40})
    commonest, repeating = scores.baselines["commonest"], scores.baselines["repeat_last"]
    assert (commonest.hamming_loss, commonest.macro_f1) == pytest.approx((1 / 4, 3 / 7))
    assert commonest.nll == pytest.approx(-0.75 * np.log(0.75) - 0.25 * np.log(0.25), abs=1e-3)
    assert (repeating.hamming_loss, repeating.change_accuracy) == (1 / 40, 0)
    assert repeating.change_nll == pytest.approx(np.log(39), abs=0.02)
    assert scores.players["ann"].loses_to["repeat_last"] == ["nll", "macro_f1", "hamming_loss"]
    assert "Repeating the last action beats the clone of ann on likelihood." in scores.warnings


def test_learned_play_is_left_out_under_any_name(tmp_path):
    """Episodes that are long enough are known by their content."""
    play = piloted(steps=300, **PILOTS)
    play.to_csv(tmp_path / "first.csv", index=False)
    clones = playprint.clone(tmp_path / "first.csv", train_steps=1)
    renamed = play.assign(episode=[f"take {9 - number}" for number in play.episode])
    renamed.to_parquet(tmp_path / "second.parquet")
    scores = playprint.score(clones, tmp_path / "second.parquet")
    assert [score.steps for score in scores.players.values()] == [600, 600]
    assert "learned from 4,800 of the 6,000 steps" in scores.notes[0]
    assert scores.mean.nll == pytest.approx(playprint.score(clones, play).mean.nll)

    fresh = playprint.score(clones, piloted(seed=1, steps=300, **PILOTS))
    assert [score.steps for score in fresh.players.values()] == [3000, 3000]


def test_all_play_includes_what_was_learned_and_says_so(clones):
    scores = playprint.score(clones, piloted(**PILOTS), all_play=True)
    assert scores.players["ann"].steps == 2000
    assert "flatters" in scores.notes[0]


def test_paper_clones_of_frames_and_an_axis_are_scored():
    random = np.random.default_rng(0)
    frames = random.integers(256, size=(100, 8, 8, 1), dtype=np.uint8)
    play = playprint.Recording.from_arrays(frames, random.normal(size=100))
    scores = playprint.score(playprint.clone(play, method="paper", train_steps=1), play)
    assert 0 < scores.mean.nll < 10


def test_play_by_someone_with_no_clone_gets_the_nearest(clones):
    score = playprint.score(clones, piloted(seed=1, episodes=1, who=(-20, 7))).players["who"]
    assert (score.best_clone, score.nll) == ("bob", None)


@pytest.mark.parametrize(
    ("episodes", "per_session", "expected"),
    [(20, 4, [(0, 50)] * 4), (10, 5, [(0, 50)] * 2), (3, 1, [(10, 20)] * 3)],
    ids=["sessions", "episodes", "stretches"],
)
def test_the_largest_unit_is_held_out(episodes, per_session, expected):
    play = scripted(episodes=episodes, steps=50, ann=0)
    index = playprint.read(play.assign(session=play.episode // per_session)).episodes
    held = hold_out(index, seed=0)
    assert list(zip(held.begin[held.steps > 0], held.end[held.steps > 0], strict=True)) == expected
    assert episodes != 20 or len(set(index.session[held.steps > 0])) == 1


@given(
    st.lists(st.lists(st.integers(0, 6), min_size=2, max_size=2).map(sorted), min_size=6, max_size=6),
    st.booleans(),
)
def test_stretches_keep_exactly_their_steps(bounds, is_shuffled):
    bounds[4] = [1, 3]
    play = scripted(episodes=3, steps=6, ann=0, bob=0).assign(obs_row=range(36))
    given = play.sample(frac=1, random_state=0) if is_shuffled else play
    kept = Stretches(*np.array(bounds).T).of(
        playprint.read([given[given.episode == 1], given[given.episode != 1]])
    )
    table = kept.to_table().to_pandas().sort_values(["player", "episode", "step"])
    assert table.obs_row.tolist() == [6 * n + step for n, pair in enumerate(bounds) for step in range(*pair)]
    assert table.player.tolist() == play.player[table.obs_row].tolist()
