"""A researcher's own loop: the recording wrappers, and functions and ONNX policies as players."""

import os
import random

import gymnasium
import numpy as np
import onnx
import pandas as pd
import pettingzoo
import pytest
import threadpoolctl
import torch
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from helpers import chased, scripted, shared, written
from onnx import helper, numpy_helper

import playprint
from playprint import PlayprintError


class Counter(gymnasium.Env):
    """Shows its step in one array that it keeps changing."""

    observation_space, action_space = spaces.Box(0, 99, (1,)), spaces.Discrete(100)

    def __init__(self, length=3):
        self.length, self.shown = length, np.zeros(1, np.float32)

    def reset(self, *, seed=None, options=None):
        self.shown[0] = 0
        return self.shown, {}

    def step(self, action):
        self.shown += 1
        return self.shown, float(action), self.shown[0] == self.length, False, {}


def episodes(env, player="player"):
    play = env.recording().to_table().to_pandas().query("player == @player")
    assert (
        play.obs_0.tolist() == play.step.tolist() == (play.act_0 - 10).tolist() == (play.reward - 10).tolist()
    )
    return [(len(own), own.terminated.iloc[-1]) for _, own in play.groupby("episode", sort=False)]


@pytest.mark.parametrize("resets_itself", [False, True])
def test_a_single_environment(resets_itself):
    env = playprint.recorded(gymnasium.wrappers.Autoreset(Counter(300)) if resets_itself else Counter(300))
    seen, _ = env.reset()
    for _ in range(302 + resets_itself):
        seen, _, is_over, _, _ = env.step(int(seen[0]) + 10)
        if is_over and not resets_itself:
            seen, _ = env.reset()
    assert episodes(env) == [(300, True), (2, False)]


@pytest.mark.parametrize("mode", AutoresetMode)
def test_a_vector_environment_however_it_resets(mode):
    env = playprint.recorded(
        SyncVectorEnv([lambda: Counter(2), lambda: Counter(3)], autoreset_mode=mode), player=["ann", "bob"]
    )
    seen, _ = env.reset()
    for _ in range(7):
        seen, _, is_over, _, _ = env.step(seen[:, 0].astype(int) + 10)
        if mode == AutoresetMode.DISABLED and is_over.any():
            seen, _ = env.reset(options={"reset_mask": is_over})
    loses_a_step = mode == AutoresetMode.NEXT_STEP
    assert episodes(env, "ann") == [(2, True)] * (3 - loses_a_step) + [(1, False)]
    assert episodes(env, "bob") == [(3, True)] * 2 + [(1, False)] * (not loses_a_step)


@pytest.mark.parametrize("in_turns", [False, True])
def test_pettingzoo(in_turns):
    game = playprint.PicabooEnv()
    env = playprint.recorded(
        pettingzoo.utils.parallel_to_aec(game) if in_turns else game, player={"red": "ann"}
    )
    env.action_space("red").seed(0)
    started, taken, photos = env.reset(seed=0), [], 0
    while env.agents:
        actions = {
            agent: env.action_space("red").sample()
            for agent in ([env.agent_selection] if in_turns else env.agents)
        }
        if in_turns:
            seen, reward, *ends, _ = env.last()
            taken += [[*seen, *actions["red"]]] if "red" in actions and not any(ends) else []
            photos += reward
            env.step(None if any(ends) else actions[env.agent_selection])
        else:
            taken.append([*started[0]["red"], *actions["red"]])
            started = env.step(actions)
            photos += sum(started[1].values())
    play = env.recording().to_table().to_pandas()
    assert list(play.player.unique()) == ["ann", "blue", "green", "yellow"]
    assert play[play.player == "ann"].filter(regex="obs_|act_").values.tolist() == taken
    assert play.reward.sum() == photos > 0
    assert (play.terminated | play.truncated).sum() == 4


def test_library_calls_write_nothing_and_leave_global_state_alone(tmp_path, monkeypatch):
    def state():
        threads = {pool["filepath"]: pool["num_threads"] for pool in threadpoolctl.threadpool_info()}
        return (
            random.getstate(),
            repr(np.random.get_state()),  # noqa: NPY002
            torch.get_rng_state().tolist(),
            torch.get_num_threads(),
            threads,
            dict(os.environ),
        )

    def work():
        play = scripted(ann=0.3, bob=-0.3)
        clones = playprint.clone(play, train_steps=5)
        playprint.score(clones, play)
        playprint.verify(clones, play, played=play)
        playprint.compare(chased(steps=60, ann=(0,), bob=(1,)), train_steps=2)

    work()  # loads the libraries, whose pools then show
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    torch.rand(1)
    before = state()
    work()
    assert state() == before
    assert not list(tmp_path.iterdir())


def recorded(folder, game, player, steps=300, **options):
    playprint.record(game, player=player, steps=steps, out=folder / "play.parquet", force=True, **options)
    return pd.read_parquet(folder / "play.parquet")


def test_functions_as_players(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written(tmp_path, "my_bots.py", "def lean(seen):\n    return seen[2] + seen[3] > 0\n")
    for player in "my_bots:lean", "my_bots.py:lean", {"lean": lambda seen: int(seen[2] + seen[3] > 0)}:
        play = recorded(tmp_path, "CartPole-v1", player)
        assert set(play.player) == {"lean"}
        assert (play.act_0 == (play.obs_2 + play.obs_3 > 0)).all()
    play = recorded(tmp_path, "picaboo", lambda seen: [1 + (seen[0] > 800), 0, 0, 0], steps=50)
    assert (play.act_horizontal == 1 + (play.obs_x > 800)).all()
    for game, player, message in [
        ("CartPole-v1", lambda seen: 2, "no action of this game"),
        ("CartPole-v1", lambda seen: None, "no action of this game"),
        ("picaboo", lambda seen: [0, 0, 7, 0], "7 for act_flash"),
        ("picaboo", "my_bots:absent", "cannot be loaded"),
    ]:
        with pytest.raises(PlayprintError, match=message):
            recorded(tmp_path, game, player)


def linear(path, weights):
    weights = np.array(weights, np.float32)
    ends = [
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", size])]
        for name, size in zip("xy", weights.shape, strict=True)
    ]
    graph = helper.make_graph(
        [helper.make_node("MatMul", ["x", "w"], ["y"])],
        "policy",
        *ends,
        [numpy_helper.from_array(weights, "w")],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=7), path)
    return path


def test_onnx_policies_as_players(tmp_path):
    play = recorded(tmp_path, "CartPole-v1", linear(tmp_path / "lean.onnx", [[0, 0], [0, 0], [0, 1], [0, 1]]))
    assert (play.player[0], (play.act_0 == (play.obs_2 + play.obs_3 > 0)).all()) == ("lean", True)
    play = recorded(tmp_path, "Pendulum-v1", linear(tmp_path / "damp.onnx", [[0], [0], [-1]]))
    assert play.act_0.tolist() == pytest.approx((-play.obs_2).clip(-2, 2).tolist())
    for path, message in (
        (tmp_path / "damp.onnx", r"takes x \[1, 3\]"),
        (written(tmp_path, "text.onnx", "hello"), "not a readable"),
    ):
        with pytest.raises(PlayprintError, match=message):
            recorded(tmp_path, "CartPole-v1", path)


def test_one_of_unitys_policies_as_a_player(tmp_path, monkeypatch):
    class Corridor(gymnasium.Env):
        observation_space, action_space = spaces.Box(0, 1, (20,)), spaces.Discrete(3)

        def reset(self, *, seed=None, options=None):
            self.place = 10
            return np.eye(20, dtype=np.float32)[self.place], {}

        def step(self, action):
            self.place += [0, -1, 1][action]
            return np.eye(20, dtype=np.float32)[self.place], 0, self.place in (7, 17), False, {}

    monkeypatch.setitem(
        gymnasium.registry, "Corridor-v0", gymnasium.envs.registration.EnvSpec("Corridor-v0", Corridor)
    )
    play, again = (recorded(tmp_path, "Corridor-v0", shared("unity", "onnx", "Basic.onnx")) for _ in "12")
    assert (play.act_0 == 2).mean() > 0.8
    assert play.equals(again)
