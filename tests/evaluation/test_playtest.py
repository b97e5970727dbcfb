"""`playtest`, on scripted walkers in a game whose difficulty is known."""

from pathlib import Path

import gymnasium
import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster
from gymnasium import spaces
from serving import opened

import playprint
from playprint import PlayprintError
from playprint.evaluation.playtesting.calibration import Calibration

CARE = {"ann": 0.9, "bob": 0.6}
KNOWN, NEW = [1, 3, 5], [2, 8]


class Walker:
    """It steps over a hole this often, and otherwise walks."""

    def __init__(self, care):
        self.care = care

    def reset(self, seed):
        self.random = np.random.default_rng(seed)

    def act(self, observations, masks=None):
        return {"act_0": np.array([int(observations["obs_hole"][0] and self.random.random() < self.care)])}


class Holes(gymnasium.Env):
    """The level is the number of holes, in the first squares of ten. Walking into one is fatal half the time."""

    observation_space = spaces.Dict({name: spaces.Box(0, 99, ()) for name in ("x", "y", "hole")})
    action_space = spaces.Discrete(2)
    danger, row = 0.5, 0

    def __init__(self, level: int = 1):
        if level > 9:
            raise ValueError("too many holes")
        self.holes = level
        self.scripted_players = {name: Walker(care) for name, care in CARE.items()}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.x = 0
        return self.show(), {}

    def step(self, action):
        has_fallen = self.x < self.holes and not action and self.np_random.random() < self.danger
        self.x += not has_fallen
        return self.show(), float(self.x == 10), bool(has_fallen or self.x == 10), False, {}

    def show(self):
        return {"x": float(self.x), "y": float(self.row + self.x % 2), "hole": float(self.x < self.holes)}


class Deadlier(Holes):
    danger = 1.0


class Elsewhere(Holes):
    row = 50


def true_success(name, level, danger=0.5):
    return (1 - danger * (1 - CARE[name])) ** level


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    folder = tmp_path_factory.mktemp("people")
    for level in KNOWN:
        playprint.record(Holes, level=str(level), steps=1200, seed=level, out=folder / f"{level}.parquet")
    return playprint.read(folder)


@pytest.fixture(scope="module")
def clones(people):
    return playprint.clone(people, train_steps=200)


@pytest.fixture(autouse=True)
def briefly(monkeypatch):
    monkeypatch.setattr("playprint.training.workers.MAX_ARENAS", 1)
    monkeypatch.setattr("playprint.support.workers.thread_count", lambda: 1)


@pytest.fixture
def unchecked(monkeypatch):
    monkeypatch.setattr("playprint.evaluation.playtesting.procedure.MOST_FOLDS", 0)


def test_a_forecast_is_near_the_truth_and_shows_where_they_fall(people, clones, tmp_path):
    paths = {"out": tmp_path / "kept.parquet", "report": tmp_path / "report.html"}
    result = playprint.playtest(
        clones, people, game=Holes, levels="2,8", practice_steps=40_000, episodes=150, **paths
    )
    for level in NEW:
        forecasts = {name: own["success"] for name, own in result.levels[str(level)]["players"].items()}
        assert forecasts == pytest.approx({name: true_success(name, level) for name in CARE}, abs=0.15)
    assert (result.ranking, result.ranked_by, list(result.known_levels)) == (
        ["8", "2"],
        "success",
        ["1", "3", "5"],
    )
    assert (result.checks["success"].levels, result.checks["success"].beats_baseline) == (3, True)
    assert {spot["x"] for spot in result.levels["2"]["ends"]} == {0, 1}
    assert sorted(pd.read_parquet(paths["out"]).groupby(["level", "player"]).episode.nunique()) == [1] * 4
    with opened(paths["report"].as_uri()) as page:
        assert "the hardest is 8" in page.inner_text("h1")
        assert "Trouble on 8" in page.locator("h2").all_inner_texts()


@pytest.mark.usefixtures("unchecked")
def test_a_changed_build_is_set_against_the_one_that_people_played(people, clones):
    result = playprint.playtest(
        clones, people, game=Holes, build=Deadlier, levels="3", practice_steps=0, episodes=400
    )
    change = result.changes["3"]["success"]
    truth = np.mean([true_success(name, 3, 1.0) - true_success(name, 3) for name in CARE])
    assert change.difference == pytest.approx(truth, abs=0.08)
    assert change.interval[1] < 0
    assert result.levels["3"]["success"] == pytest.approx(
        result.known_levels["3"]["success"] + change.difference
    )
    assert "could not be checked" in " ".join(result.notes)


@pytest.mark.usefixtures("unchecked")
def test_clones_far_outside_what_they_learned_are_named(people, clones):
    result = playprint.playtest(
        clones, people, game=Holes, build=Elsewhere, levels="2", practice_steps=0, episodes=5
    )
    assert result.levels["2"]["unfamiliar_share"] == 1
    assert "far outside what they learned: obs_y" in " ".join(result.notes)


@pytest.mark.usefixtures("unchecked")
def test_a_played_level_has_the_peoples_figures_and_one_episode_no_certainty(people, clones):
    result = playprint.playtest(clones, people, game=Holes, levels=[3, 2], practice_steps=0, episodes=1)
    assert result.levels["3"]["success_interval"] == pytest.approx(
        result.known_levels["3"]["success_interval"]
    )
    assert np.ptp(result.levels["2"]["success_interval"]) > 0.3


@pytest.mark.usefixtures("unchecked")
def test_one_core_several_and_a_cluster_agree(people, clones, monkeypatch, tmp_path):
    def forecast(game=f"{Path(__file__)}:Holes", **options):
        return playprint.playtest(
            clones, people, game=game, levels="2,8", practice_steps=0, episodes=30, **options
        )

    alone = forecast()
    monkeypatch.setattr("playprint.support.workers.thread_count", lambda: 2)
    local = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False},
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(n_workers=1, threads_per_worker=1, local_directory=tmp_path, **local) as cluster:
        assert alone == forecast() == forecast(scheduler=cluster.scheduler_address)
        with pytest.raises(PlayprintError, match="cannot load the game"):
            forecast(Holes, scheduler=cluster.scheduler_address)


def test_clones_that_know_nothing_of_a_level_do_no_better_than_the_mean():
    random, bounds = np.random.default_rng(0), (-np.inf, np.inf)
    people = random.normal(size=(20, 1)) + random.normal(size=6) + random.normal(0, 0.1, (20, 6))
    useless, biased = (
        Calibration.fit(people, own[None], bounds) for own in (random.normal(size=(20, 6)), people / 2 - 3)
    )
    assert (useless.check.beats_baseline, biased.check.beats_baseline) == (False, True)
    assert biased.of_level(np.full((1, 6), -2.5)) == pytest.approx(1, abs=0.2)
    assert useless.weights == pytest.approx([0, 1], abs=0.25)


def test_the_predictor_that_fits_known_levels_is_heeded_and_lost_clones_are_not():
    random = np.random.default_rng(0)
    people = random.uniform(size=(20, 1)) + random.normal(0, 0.02, (20, 4))
    always_win, lengths = np.ones((20, 4)), 100 - 50 * people
    calibration = Calibration.fit(people, np.array([always_win, always_win, lengths]), (0, 1))
    assert calibration.of_level(np.array([[1.0], [1.0], [90.0]])) == pytest.approx(0.2, abs=0.05)
    assert calibration.of_level(np.full((3, 1), np.nan)) == pytest.approx(
        np.quantile(people.mean(axis=1), 0.25)
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "--levels"),
        ({"levels": "12"}, "too many holes"),
        ({"levels": "2", "practice_minutes": -1}, "0 or more"),
    ],
)
def test_bad_options_are_refused(people, clones, options, message):
    with pytest.raises(PlayprintError, match=message):
        playprint.playtest(clones, people, game=Holes, **options)
