"""Agents' zips, in the layout that Stable-Baselines3 saves."""

import io
import json
import zipfile
from itertools import pairwise

import torch
from torch import nn

PPO, SAC = "stable_baselines3.common.policies", "stable_baselines3.sac.policies"
PPO_LAYERS = ["mlp_extractor.policy_net.0", "mlp_extractor.policy_net.2", "action_net"]
SAC_LAYERS = ["actor.latent_pi.0", "actor.latent_pi.2", "actor.mu"]


def described(kind, **attributes):
    """A value that JSON cannot hold."""
    return {":type:": f"<class '{kind}'>", ":serialized:": "gAWV"} | attributes


def box(low, high):
    return described("gymnasium.spaces.box.Box", low=low, high=high)


def row_of(*shape):
    return described("gymnasium.spaces.box.Box", _shape=shape)


def network(sizes, activation, seed=0):
    """Its outputs are large enough to be clipped at times."""
    random, modules = torch.Generator().manual_seed(seed), []
    for inputs, outputs in pairwise(sizes):
        layer = nn.Linear(inputs, outputs).requires_grad_(False)
        layer.weight.normal_(0, 2 / inputs**0.5, generator=random)
        layer.bias.normal_(0, 0.1, generator=random)
        modules += [layer, activation()]
    return nn.Sequential(*modules[:-1])


def tensors_of(net, layers):
    """With a layer of a critic, which must be passed over."""
    return {"value_net.weight": torch.ones(1, 8)} | {
        f"{name}.{part}": tensor
        for name, layer in zip(layers, net[::2], strict=True)
        for part, tensor in layer.state_dict().items()
    }


def saved_agent(path, module, tensors, **data):
    """By default it is an agent for Pendulum."""
    usual = {
        "policy_class": described("abc.ABCMeta", __module__=module),
        "policy_kwargs": {},
        "observation_space": row_of(3),
        "action_space": box("[-2.]", "[2.]"),
        "_last_original_obs": None,
    }
    torch.save(tensors, weights := io.BytesIO())
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("data", json.dumps(usual | data))
        archive.writestr("policy.pth", weights.getvalue())
        archive.writestr("_stable_baselines3_version", "2.0.0")
    return path
