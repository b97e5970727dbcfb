import runpy

import numpy as np
import pandas as pd
import pytest
from helpers import scripted, shared

import playprint

LEANINGS = {"ann": 0.25, "bob": 0.0, "cy": -0.25}


@pytest.fixture(scope="module")
def model():
    return playprint.fit(scripted(**LEANINGS))


def players(result):
    return [match.player for match in result.matches]


def test_players_with_equal_action_counts_are_told_apart(model):
    result = playprint.identify(model, scripted(seed=1, episodes=3, **LEANINGS))
    assert players(result) == list(LEANINGS)
    for match in result.matches:
        assert match.probability > 0.8 > 0.5 > match.stranger_probability
        assert sum(candidate.probability for candidate in match.candidates) == pytest.approx(1)


def test_rhythm_is_enough_without_observations():
    def holds(seed):
        random = np.random.default_rng(seed)
        return pd.concat(
            pd.DataFrame({"player": name, "act_key": np.cumsum(random.random(1500) < rate) % 2})
            for name, rate in (("slow", 0.1), ("steady", 0.25), ("twitchy", 0.5))
        )

    assert players(playprint.identify(holds(0), holds(1))) == ["slow", "steady", "twitchy"]


def test_a_habit_in_a_spiky_axis_is_found():
    def bets(seed):
        random = np.random.default_rng(seed)
        tables = []
        for name, share in ("a", 0.5), ("b", 0.55), ("c", 0.6):
            pot = np.exp(random.uniform(3, 9, 800))
            tables.append(
                pd.DataFrame(
                    {"player": name, "obs_pot": pot, "act_bet": pot * share * (random.random(800) < 0.3)}
                )
            )
        return pd.concat(tables)

    result = playprint.identify(bets(0), bets(1), window=100)
    assert players(result) == [match.unknown for match in result.matches]


def test_windows_cover_the_play(model):
    result = playprint.identify(model, scripted(episodes=1, steps=250, u=0.25), window=100)
    assert [(m.unknown, m.start, m.steps) for m in result.matches] == [("u", 0, 100), ("u", 100, 150)]


def test_a_run_gives_the_same_result_alone_or_among_others(model):
    unknown = scripted(seed=1, episodes=1, u=0.1, v=0.4, w=-0.1)
    alone = playprint.identify(model, unknown[unknown.player == "v"]).matches[0]
    assert alone == playprint.identify(model, unknown).matches[1]


@pytest.mark.parametrize(("episodes", "most_caution"), [(8, 0.25), (96, 0.07)])
def test_probabilities_start_cautious_and_grow_exact_with_more_known_play(episodes, most_caution):
    known, unknown = scripted(episodes=episodes, **LEANINGS), scripted(seed=2, episodes=40, **LEANINGS)
    matches = playprint.identify(known, unknown, window=30).matches
    right = np.mean([match.player == match.unknown for match in matches])
    assert right - most_caution < np.mean([match.probability for match in matches]) < right + 0.02


def test_a_stranger_is_noticed_and_the_prior_shifts_the_odds(model):
    stranger = scripted(episodes=3, u=0).assign(
        act_key=lambda play: np.where(play.obs_place < 3, "left", "right")
    )
    even, sceptical = (
        playprint.identify(model, stranger, stranger_prior=prior).matches[0].stranger_probability
        for prior in (0.5, 0.1)
    )
    assert even > 0.8
    assert sceptical / (1 - sceptical) == pytest.approx(even / (1 - even) / 9)


@pytest.mark.parametrize("measure", ["likelihood", "distance", "similarity"])
def test_a_saved_model_stands_for_the_known_play(model, tmp_path, measure):
    model.save(tmp_path / "known.model")
    unknown = scripted(seed=1, episodes=1, **LEANINGS)
    direct = playprint.identify(scripted(**LEANINGS), unknown, measure=measure)
    assert playprint.identify(tmp_path / "known.model", unknown, measure=measure) == direct


@pytest.mark.parametrize("states", ["none", "exact", "trees"])
@pytest.mark.parametrize(
    "known",
    [
        {"player": ["a"], "obs_x": [1.5], "act_key": ["up"]},
        {"player": list("aabb"), "obs_x": [1.0] * 4, "act_key": ["up"] * 4},
        {
            "player": list("aabb"),
            "obs_x": [None, np.inf, -np.inf, 2.0],
            "act_key": ["up", None, "left", "up"],
        },
        {"player": list("aabb"), "obs_x": [None] * 4, "act_key": [0.5, 0.25, None, 1e30]},
    ],
)
def test_scant_or_odd_play_gives_a_result(known, states):
    unknown = {"obs_x": [7.0], "act_key": ["never seen" if known["act_key"][0] == "up" else 0.3]}
    result = playprint.identify(known, unknown, states=states)
    assert 0 < result.matches[0].probability <= 1
    assert any("rough" in note for note in result.notes)
    assert playprint.compare(known, states=states, threshold=1).distance[0, 0] == 0


def test_unknown_play_must_have_the_known_columns(model):
    with pytest.raises(playprint.PlayprintError, match="lacks obs_place"):
        playprint.identify(model, {"act_key": ["left"]})


def test_a_new_level_is_noticed_by_name():
    known = scripted(**LEANINGS).assign(level=lambda play: play.episode % 2)
    notes = playprint.identify(known, scripted(seed=1, u=0.25).assign(level="moon")).notes
    assert "seems to lack the levels of 1 run" in notes[0]


def test_people_are_identified_from_real_play(tmp_path):
    runpy.run_path(shared("tasks.py"))["build"]("poker", tmp_path, dev=True)
    answers = pd.read_csv(tmp_path / "poker" / "answers.csv").set_index("unknown").player
    result = playprint.identify(tmp_path / "poker" / "known.parquet", tmp_path / "poker" / "unknown.parquet")
    assert np.mean([match.player == answers[match.unknown] for match in result.matches]) > 0.9


def test_a_long_run_is_judged_by_its_stretches():
    model, long = (
        playprint.fit(scripted(ann=0.2, bob=-0.2)),
        scripted(seed=1, episodes=9, steps=1024, who=0.1),
    )
    (whole,), parts = (playprint.identify(model, long, window=window).matches for window in (None, 1024))
    assert whole.candidates[0].score == pytest.approx(
        3 * np.mean([part.candidates[0].score for part in parts])
    )
    strangers = [part.stranger_probability for part in parts]
    assert min(strangers) < whole.stranger_probability < max(strangers)
