"""Agents of Stable-Baselines3 as players. What each should choose is worked out by torch's own modules."""

import base64
import pickle
import zipfile
from pathlib import Path

import gymnasium
import numpy as np
import pandas as pd
import pytest
import torch
from gymnasium import spaces
from helpers import written
from sb3_makers import (
    PPO,
    PPO_LAYERS,
    SAC,
    SAC_LAYERS,
    box,
    described,
    network,
    row_of,
    saved_agent,
    tensors_of,
)
from torch import nn

import playprint
from playprint import PlayprintError

ARS, TQC = "sb3_contrib.ars.policies", "sb3_contrib.tqc.policies"
GSDE_LAYERS = [*SAC_LAYERS[:2], "actor.mu.0"]
ARRAY = described("numpy.ndarray")


def played(path, game="Pendulum-v1"):
    """Return the observations and the actions."""
    out = path.with_suffix(".parquet")
    playprint.record(game, player=path, steps=60, out=out, force=True)
    play = pd.read_parquet(out)
    assert set(play.player) == {path.stem}
    return torch.tensor(play.filter(like="obs").to_numpy()).float(), play.filter(like="act").to_numpy()


class Noise(gymnasium.Env):
    observation_space = spaces.Box(-3, 3, (3,))

    def __init__(self, action_space):
        self.action_space = action_space

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.step(None)[0], {}

    def step(self, action):
        return np.float32(self.np_random.uniform(-3, 3, 3)), 0.0, False, False, {}


def clipped(outputs):
    return outputs.clip(-1, 3)


def squashed(limit=np.inf):
    return lambda outputs: 1 + 2 * outputs.clip(-limit, limit).tanh()


def using(activation):
    return described("dict", activation_fn=str(activation))


@pytest.mark.parametrize(
    ("module", "layers", "options", "activation", "action"),
    [
        (PPO, PPO_LAYERS, {}, nn.Tanh, clipped),
        (PPO, ["mlp_extractor.shared_net.0", *PPO_LAYERS[::2]], using(nn.ReLU), nn.ReLU, clipped),
        (PPO, PPO_LAYERS, using(nn.ELU), nn.ELU, clipped),
        (PPO, PPO_LAYERS, using(nn.LeakyReLU) | {"squash_output": True}, nn.LeakyReLU, squashed()),
        (SAC, SAC_LAYERS, {"use_sde": False}, nn.ReLU, squashed()),
        (SAC, GSDE_LAYERS, {"use_sde": True}, nn.ReLU, squashed(2)),
        (TQC, GSDE_LAYERS, {"use_sde": True, "clip_mean": 0.5}, nn.ReLU, squashed(0.5)),
        (TQC, SAC_LAYERS, {"use_sde": True, "clip_mean": 0.0}, nn.ReLU, squashed()),
        ("stable_baselines3.td3.policies", [f"actor.mu.{at}" for at in "024"], {}, nn.ReLU, squashed()),
        (ARS, [f"action_net.{at}" for at in "024"], {}, nn.ReLU, squashed()),
    ],
)
def test_continuous_actions(module, layers, options, activation, action, tmp_path):
    net, axes = network([3, 8, 8, 2], activation), box("[-1. -1.]", "[3. 3.]")
    path = saved_agent(
        tmp_path / "agent.zip", module, tensors_of(net, layers), policy_kwargs=options, action_space=axes
    )
    seen, chosen = played(path, Noise(spaces.Box(-1, 3, (2,))))
    assert chosen == pytest.approx(action(net(seen)).numpy(), abs=1e-4)


def test_a_linear_agent_has_no_bias_and_is_not_squashed(tmp_path):
    linear = described("abc.ABCMeta", __module__=ARS, __init__="<function ARSLinearPolicy.__init__ at 0x7f>")
    damping = {"action_net.weight": torch.tensor([[0, 0, -1.0]])}
    seen, chosen = played(saved_agent(tmp_path / "ars.zip", ARS, damping, policy_class=linear))
    assert chosen == pytest.approx(-seen[:, 2:].clip(-2, 2).numpy())


@pytest.mark.parametrize(
    ("module", "layers", "activation", "quantiles"),
    [
        (PPO, PPO_LAYERS, nn.Tanh, 1),
        ("stable_baselines3.dqn.policies", [f"q_net.q_net.{at}" for at in "024"], nn.ReLU, 1),
        ("sb3_contrib.qrdqn.policies", [f"quantile_net.quantile_net.{at}" for at in "024"], nn.ReLU, 5),
    ],
)
def test_discrete_actions(module, layers, activation, quantiles, tmp_path):
    net = network([3, 8, 8, 4 * quantiles], activation)
    choices = described("gymnasium.spaces.discrete.Discrete", n="4")
    path = saved_agent(tmp_path / "agent.zip", module, tensors_of(net, layers), action_space=choices)
    seen, chosen = played(path, Noise(spaces.Discrete(4)))
    assert len(np.unique(chosen)) > 1
    assert chosen[:, 0].tolist() == net(seen).view(-1, quantiles, 4).mean(1).argmax(1).tolist()


def test_several_branches(tmp_path):
    net = network([3, 8, 8, 5], nn.Tanh)
    branches = described("gymnasium.spaces.multi_discrete.MultiDiscrete", nvec="[2 3]")
    path = saved_agent(tmp_path / "agent.zip", PPO, tensors_of(net, PPO_LAYERS), action_space=branches)
    seen, chosen = played(path, Noise(spaces.MultiDiscrete([2, 3])))
    assert chosen.T.tolist() == [part.argmax(1).tolist() for part in net(seen).split([2, 3], 1)]


def pendulum_agent(path, module=PPO, **data):
    layers = SAC_LAYERS if module == SAC else PPO_LAYERS
    return saved_agent(path, module, tensors_of(network([3, 8, 8, 1], nn.Tanh), layers), **data)


class Marker:
    """Makes a file if it is ever unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_no_pickle_is_run(tmp_path):
    marker = Marker(tmp_path / "unpickled")
    pickled = {":serialized:": base64.b64encode(pickle.dumps(marker)).decode()}
    played(pendulum_agent(tmp_path / "a.zip", policy_kwargs=pickled, observation_space=row_of(3) | pickled))
    with pytest.raises(PlayprintError, match="holds more than tensors"):
        played(saved_agent(tmp_path / "b.zip", PPO, {"action_net.weight": marker}))
    assert not marker.path.exists()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"_last_original_obs": ARRAY}, "trained under VecNormalize"),
        ({"module": "sb3_contrib.common.recurrent.policies"}, "policy is from sb3_contrib.common.recurrent"),
        ({"module": "stable_baselines3.td3.policies"}, "no layer that chooses actions"),
        ({"policy_kwargs": using(nn.GELU)}, "activation is GELU"),
        ({"policy_kwargs": {"features_extractor_class": "<class 'nets.Own'>"}}, "features come from Own"),
        ({"observation_space": row_of(4, 84, 84)}, "not one row of numbers"),
        ({"observation_space": described("gymnasium.spaces.dict.Dict")}, "not one row of numbers"),
        ({"action_space": described("gymnasium.spaces.multi_binary.MultiBinary")}, "actions are MultiBinary"),
        (
            {"action_space": box("[-1. -1.]", "[1. 1.]")},
            "has 2 actions from -1 to 1, but the game has 1 action from -2 to 2",
        ),
        ({"action_space": box("[-1.]", "[1.]")}, "has 1 action from -1 to 1, but"),
        (
            {"action_space": described("gym.spaces.discrete.Discrete", n=2)},
            "has 1 action with 2 choices, but",
        ),
    ],
)
def test_agents_that_cannot_play(data, message, tmp_path):
    with pytest.raises(PlayprintError, match=message):
        played(pendulum_agent(tmp_path / "agent.zip", **data))


@pytest.mark.parametrize(
    "name", ["sac/vecnormalize.pkl", "vec_normalize.pkl", "run_vecnormalize_9_steps.pkl"]
)
def test_an_off_policy_agent_is_refused_beside_statistics(name, tmp_path):
    path = pendulum_agent(tmp_path / "sac.zip", SAC, _last_original_obs=ARRAY)
    written(tmp_path, "replay_buffer.pkl", "")
    played(path)
    written(tmp_path, name, "")
    with pytest.raises(PlayprintError, match="may need the statistics of VecNormalize"):
        played(path)


def test_other_games_and_other_files(tmp_path):
    with pytest.raises(PlayprintError, match=r"observes 3 numbers, but the game shows the shape \(4,\)"):
        played(
            pendulum_agent(tmp_path / "agent.zip"),
            gymnasium.wrappers.TimeAwareObservation(gymnasium.make("Pendulum-v1")),
        )
    with zipfile.ZipFile(tmp_path / "logs.zip", "w") as archive:
        archive.writestr("log.csv", "step")
    for path, message in (
        (tmp_path / "logs.zip", "not an agent .*lacks data and policy.pth, and holds log.csv"),
        (written(tmp_path, "text.zip", "hello"), "not an agent of Stable-Baselines3"),
        (tmp_path / "absent.zip", "cannot be read"),
    ):
        with pytest.raises(PlayprintError, match=message):
            played(path)


@pytest.mark.parametrize("given", ["run [1]", "run [1]/ppo"])
def test_a_folder_or_a_path_with_no_suffix_leads_to_the_zip(given, tmp_path):
    path = pendulum_agent(tmp_path / "run [1]" / "ppo.zip")
    with pytest.raises(PlayprintError) as refusal:
        played(tmp_path / given)
    assert str(refusal.value).endswith(f"Did you mean {str(path)!r}?")


def test_agents_of_one_name_are_told_to_take_others(tmp_path):
    """Separate recordings would not do, since read together they have one player."""
    paths = [pendulum_agent(tmp_path / algorithm / "Pendulum-v1.zip") for algorithm in ("a2c", "ppo")]
    with pytest.raises(PlayprintError, match=r"named Pendulum-v1, and so would count as one\. Rename a file"):
        playprint.record("Pendulum-v1", player=paths, out=tmp_path / "play.parquet")


def test_an_agent_that_is_given_as_play_is_sent_to_record(tmp_path):
    path = pendulum_agent(tmp_path / "ppo.zip")
    for play in path, tmp_path:
        with pytest.raises(PlayprintError, match=r"ppo\.zip is an agent .*playprint record"):
            playprint.compare(play)
