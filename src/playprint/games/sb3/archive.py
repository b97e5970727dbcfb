"""Reading the zip that a model's `save` writes.

Its `data` is JSON. A value that JSON cannot hold is there as a pickle, under ":serialized:", beside its type and its
attributes as text. Only the text is read. The weights are in `policy.pth`, from which torch takes tensors alone.
"""

import io
import json
import math
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from playprint.games.sb3.agent import ACTIVATIONS, Agent, Axes, Choices
from playprint.support.arrays import Array
from playprint.support.errors import PlayprintError, listing


@dataclass(frozen=True)
class Family:
    """The policies of one module, and their defaults.

    Attributes:
        layers: Matches the names of the layers that choose an action, and not those of critics or targets.
    """

    layers: str
    activation: str = "ReLU"
    is_squashed: bool = True
    is_off_policy: bool = True


ACTOR_CRITIC = Family(
    r"mlp_extractor\.(shared|policy)_net\.\d+|action_net", "Tanh", is_squashed=False, is_off_policy=False
)
SOFT_ACTOR = Family(r"actor\.(latent_pi\.\d+|mu|mu\.0)")
QUANTILES = Family(r"quantile_net\.quantile_net\.\d+")
FAMILIES = {
    "stable_baselines3.common.policies": ACTOR_CRITIC,  # A2C, PPO and TRPO
    "stable_baselines3.dqn.policies": Family(r"q_net\.q_net\.\d+"),
    "stable_baselines3.sac.policies": SOFT_ACTOR,
    "stable_baselines3.td3.policies": Family(r"actor\.mu\.\d+"),  # and DDPG
    "sb3_contrib.ars.policies": Family(r"action_net(\.\d+)?", is_off_policy=False),
    "sb3_contrib.qrdqn.policies": QUANTILES,
    "sb3_contrib.tqc.policies": SOFT_ACTOR,
}
GSDE_LIMIT = 2.0  # the default `clip_mean`
_USE_A_FUNCTION = (
    "If you trust its files, load it in a function of your own, and give that as file.py:function."
)


def read_agent(path: Path) -> Agent:
    try:
        with zipfile.ZipFile(path) as archive:
            _require_members(path, archive.namelist())
            return _agent(path, json.loads(archive.read("data")), archive.read("policy.pth"))
    except PlayprintError:
        raise
    except OSError as error:
        raise PlayprintError(f"{path} cannot be read ({error.strerror}). Check the path.") from error
    except Exception as error:  # a damaged file can have anything in any place
        raise _no_agent(path, f"{type(error).__name__}: {error}") from error


def _require_members(path: Path, members: list[str]) -> None:
    """What it does hold shows the cause, such as a folder that was zipped again."""
    if missing := [name for name in ("data", "policy.pth") if name not in members]:
        raise _no_agent(
            path, f"it lacks {' and '.join(missing)}, and holds {listing(members, 3) or 'nothing'}"
        )


def _agent(path: Path, data: dict[str, Any], saved_weights: bytes) -> Agent:
    module, options = data["policy_class"]["__module__"], data["policy_kwargs"]
    if module not in FAMILIES:
        raise _cannot_run(path, f"its policy is from {module}")
    family = FAMILIES[module]
    activation = _class_name(options.get("activation_fn", family.activation))
    if activation not in ACTIVATIONS:
        raise _cannot_run(path, f"its activation is {activation}")
    _require_plain_observations(path, data)
    _require_no_normalisation(path, data, family)
    actions = _actions(path, data, family)
    layers = _layers(_tensors(path, saved_weights), family)
    if family is QUANTILES and isinstance(actions, Choices):
        # The mean over quantiles is linear, so it can be taken of the last layer itself.
        weights, biases = (part.reshape(-1, *actions.sizes, *part.shape[1:]).mean(0) for part in layers.pop())
        layers.append((weights, biases))
    return Agent(path, layers, activation, actions)


def _require_plain_observations(path: Path, data: dict[str, Any]) -> None:
    space = data["observation_space"]
    if _class_name(space[":type:"]) != "Box" or len(space.get("_shape") or space["shape"]) != 1:
        raise _cannot_run(path, "its observation is not one row of numbers")
    extractor = _class_name(data["policy_kwargs"].get("features_extractor_class", "FlattenExtractor"))
    if extractor != "FlattenExtractor":
        raise _cannot_run(path, f"its features come from {extractor}")


def _require_no_normalisation(path: Path, data: dict[str, Any], family: Family) -> None:
    """Without its statistics such an agent would still play, but badly, and as someone else."""
    if family.is_off_policy:
        # Its zip is the same either way, so look where the RL Zoo and CheckpointCallback put the statistics.
        nearby = sorted([*path.parent.glob("*.pkl"), *path.parent.glob("*/*.pkl")])
        for file in nearby:
            if re.search("vec_?norm", file.name, re.IGNORECASE):
                raise PlayprintError(
                    f"{path} may need the statistics of VecNormalize in {file}, and Playprint opens no pickles. "
                    f"If they are another agent's, move this one to a folder of its own. {_USE_A_FUNCTION}"
                )
    elif data.get("_last_original_obs") is not None:
        raise _cannot_run(path, "it was trained under VecNormalize, whose statistics are a pickle")


def _actions(path: Path, data: dict[str, Any], family: Family) -> Choices | Axes:
    space, options = data["action_space"], data["policy_kwargs"]
    kind = _class_name(space[":type:"])
    if kind in ("Discrete", "MultiDiscrete"):
        return Choices(_numbers(space["n" if kind == "Discrete" else "nvec"]).astype(int).tolist())
    if kind != "Box":
        raise _cannot_run(path, f"its actions are {kind}")
    is_linear = "ARSLinearPolicy" in data["policy_class"].get("__init__", "")
    is_squashed = options.get("squash_output", family.is_squashed and not is_linear)
    limit = options.get("clip_mean", GSDE_LIMIT) if family is SOFT_ACTOR and options.get("use_sde") else 0
    return Axes(
        _numbers(space["low"]), _numbers(space["high"]), is_squashed, limit if limit > 0 else math.inf
    )


def _tensors(path: Path, saved_weights: bytes) -> dict[str, Array]:
    import torch

    try:
        tensors = torch.load(io.BytesIO(saved_weights), map_location="cpu", weights_only=True)
    except Exception as error:  # torch's own message advises loading it unsafely
        raise PlayprintError(
            f"The policy.pth in {path} is damaged, or holds more than tensors. Save the agent again."
        ) from error
    return {name: tensor.float().numpy() for name, tensor in tensors.items()}


def _layers(tensors: dict[str, Array], family: Family) -> list[tuple[Array, Array]]:
    """The tensors come in the order in which the policy applies them."""
    layers = []
    for key, weights in tensors.items():
        layer, _, part = key.rpartition(".")
        if part == "weight" and re.fullmatch(family.layers, layer):
            layers.append((weights, tensors.get(f"{layer}.bias", np.zeros(len(weights), np.float32))))
    if not layers:
        raise ValueError("its weights have no layer that chooses actions")
    return layers


def _class_name(text: str) -> str:
    """Take a name, or text like "<class 'torch.nn.modules.activation.ReLU'>"."""
    return text.removesuffix("'>").rpartition(".")[2]


def _numbers(printed: object) -> Array:
    """Take a number, or an array as NumPy prints it."""
    return np.array(re.sub(r"[][]", " ", str(printed)).split(), np.float32)


def _no_agent(path: Path, reason: str) -> PlayprintError:
    return PlayprintError(
        f"{path} is not an agent of Stable-Baselines3 ({reason}). Give the zip that its model's save method wrote."
    )


def _cannot_run(path: Path, reason: str) -> PlayprintError:
    return PlayprintError(f"Playprint cannot run {path}, since {reason}. {_USE_A_FUNCTION}")
