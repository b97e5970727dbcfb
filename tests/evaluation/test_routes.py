"""`playtest` where clones must find their way anew: scripted walkers fetch a key in a room, and take it to a door."""

import gymnasium
import numpy as np
import pandas as pd
import pytest
from gymnasium import spaces

import playprint
from playprint.evaluation.playtesting.lapses import RUNGS, lapses_for
from playprint.training.grid import TILES, Grid
from playprint.training.routes import Routes

MOVES = {"wait": (0, 0), "up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
SIDE, START, TIME_LIMIT = 5, (2, 2), 30
# The key, and the door. No walker can reach the key of the last.
ROOMS = {
    "a": [(0, 0), (4, 2)],
    "b": [(3, 2), (3, 4)],
    "c": [(4, 4), (0, 1)],
    "near": [(2, 1), (1, 0)],
    "far": [(0, 4), (4, 0)],
    "locked": [(9, 9), (0, 0)],
}
HABITS = {"keen": (0.2, 0.1), "idle": (0.5, 0.25)}  # how often each waits, and strays


class Walker:
    def __init__(self, room, waits, strays):
        self.room, self.waits, self.strays = room, waits, strays

    def reset(self, seed):
        self.random = np.random.default_rng(seed)

    def act(self, observations, masks=None):
        names, room = list(MOVES)[1:], self.room
        move = min(
            names, key=lambda one: np.abs(np.add(room.at, MOVES[one]) - room.goals[room.has_key]).sum()
        )
        move = self.random.choice(names) if self.random.random() < self.strays else move
        return {"act_0": np.array(["wait" if self.random.random() < self.waits else move])}


class Room(gymnasium.Env):
    observation_space = spaces.Dict({name: spaces.Discrete(SIDE) for name in ("col", "row", "has_key")})
    action_space = spaces.Discrete(len(MOVES))

    def __init__(self, level="a"):
        self.goals = ROOMS[level]
        self.scripted_players = {name: Walker(self, *own) for name, own in HABITS.items()}

    def get_action_meanings(self):
        return list(MOVES)

    def reset(self, *, seed=None, options=None):
        self.at, self.has_key, self.steps = START, 0, 0
        return self.show(), {}

    def step(self, action):
        moved = zip(self.at, list(MOVES.values())[action], strict=True)
        self.at, self.steps = tuple(min(max(a + b, 0), SIDE - 1) for a, b in moved), self.steps + 1
        self.has_key |= self.at == self.goals[0]
        has_won = bool(self.has_key and self.at == self.goals[1])
        return self.show(), float(has_won), has_won, self.steps == TIME_LIMIT and not has_won, {}

    def show(self):
        return {"col": self.at[0], "row": self.at[1], "has_key": self.has_key}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rooms")
    for number, level in enumerate(ROOMS):
        playprint.record(Room, level=level, steps=1500, seed=number, out=folder / f"{level}.parquet")
    return folder


@pytest.fixture(scope="module")
def people(folder):
    return playprint.read([folder / f"{level}.parquet" for level in "abc"])


@pytest.fixture(scope="module")
def clones(people):
    return playprint.clone(people, train_steps=200)


def test_the_position_the_wait_and_the_key_are_found_in_the_play(people, clones):
    grid = Grid.of(people, clones.pipeline, 0)
    names = [field.name for field in clones.pipeline.observation_encoder.fields]
    assert [names[field] for field in grid.position] == ["obs_col", "obs_row"]
    assert clones.pipeline.action_encoder.heads[0].values[grid.idle] == "wait"
    assert [(names[field], old, new) for field, old, new in grid.milestones] == [("obs_has_key", 0, 1)]


def test_clones_find_their_way_and_do_as_well_as_their_players(folder, people, clones, tmp_path, monkeypatch):
    monkeypatch.setattr("playprint.support.workers.thread_count", lambda: 1)
    monkeypatch.setattr("playprint.evaluation.playtesting.procedure.STEPS_PER_LEVEL", 12_000)
    kept = tmp_path / "kept.parquet"
    result = playprint.playtest(
        clones, people, game=Room, levels="near,far,locked", practice_steps=300_000, out=kept
    )
    for level in "near", "far":
        played = pd.read_parquet(folder / f"{level}.parquet")
        truth = played.groupby(["player", "episode"]).reward.sum().groupby("player").mean()
        forecast, usual = (
            result.levels[level],
            np.mean([own["success"] for own in result.known_levels.values()]),
        )
        assert forecast["clones"]["success"] == pytest.approx(truth.mean(), abs=0.15)
        assert abs(forecast["success"] - truth.mean()) < abs(usual - truth.mean())
    far = result.levels["far"]
    assert far["players"]["keen"]["success"] > far["players"]["idle"]["success"] + 0.2
    assert far["unpractised"]["success"] < 0.2
    assert [level for level, own in result.levels.items() if own["is_lost"]] == ["locked"]
    assert result.ranking == ["locked", "far", "near"]
    assert result.levels["locked"]["success_interval"][0] == pytest.approx(0)
    assert "On locked the clones were lost" in " ".join(result.notes)
    assert pd.read_parquet(kept).query("level == 'near'").reward.sum() == len(HABITS)


def test_a_clone_lapses_until_it_does_no_better_than_its_player():
    falling = 1 - 2 * np.array(RUNGS)
    excess = np.dstack([falling[:, None] + offset + np.zeros(1000) for offset in (0, 0.5, -2, 2)])
    expected = {"half": 0.5, "weaker": 0.75, "unmatched": 0, "weakest": 1}
    assert lapses_for(excess, list(expected)) == pytest.approx(expected, abs=0.01)


def test_routes_that_do_harm_are_ignored():
    assert lapses_for(np.array(RUNGS)[:, None, None] - 2, ["ann"]) == {"ann": 1}


def test_no_route_leads_through_a_mask(people, clones):
    grid = Grid.of(people, clones.pipeline, 0)
    forbidden = (grid.idle + 1) % len(MOVES)
    advantages, habit = np.zeros((TILES, len(MOVES))), np.full((1, len(MOVES)), np.log(0.25))
    advantages[:, forbidden], habit[:, forbidden] = 100, -1e4
    steered = Routes(grid, advantages, 1e-3).steering(np.zeros(1))(np.zeros(1, int), np.zeros((1, 3)), habit)
    assert np.exp(steered[0]) == pytest.approx(np.exp(habit[0]))
