"""The questions that stored models and clones are asked, so that their answers can be held to a release's.

Only public names are used here, so this file runs against any release.
"""

import io
import json
import lzma
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from helpers import FIXTURES

import playprint

CLONE_STEPS = 36
# A network computes in single precision, whose rounding depends on the processor.
EXACT, SINGLE_PRECISION = {"rel": 1e-7, "abs": 1e-9}, {"rel": 1e-3, "abs": 1e-4}


def expected_answers(version):
    return json.loads((FIXTURES / f"version-{version}" / "answers.json").read_text(encoding="utf-8"))


def unpacked(version, name, folder):
    path = folder / name
    path.write_bytes(lzma.decompress((FIXTURES / f"version-{version}" / f"{name}.xz").read_bytes()))
    return path


def play_for(name, part):
    """A stored file is named after the play that it was made from: `frames-hsd.model` after `frames`."""
    (path,) = FIXTURES.glob(f"version-*/{name.split('-')[0]}-{part}.parquet")
    return pd.read_parquet(path)


def answers_of(path):
    if path.suffix == ".clones":
        return clone_answers(path)
    # Where a processor has bfloat16, HSD would run in that and not in float32.
    with mock.patch("torch.cpu._is_avx512_bf16_supported", return_value=False):
        return model_answers(path)


def model_answers(path):
    unknown = play_for(path.name, "unknown")

    def matches(play, **options):
        return [
            {
                "stranger": match.stranger_probability,
                "probabilities": {one.player: one.probability for one in match.candidates},
                "scores": {one.player: one.score for one in match.candidates},
            }
            for match in playprint.identify(path, play, device="cpu", **options).matches
        ]

    def matrix(measure, key):
        compared = playprint.compare(unknown, model=path, measure=measure, resamples=0, device="cpu")
        return json.loads(compared.to_json())[key]

    return {
        "likelihood": matches(unknown, window=100),
        "likelihood with no level named": matches(unknown.drop(columns="level")),
        "likelihood of a long run": matches(pd.concat(long_run(unknown))),
        "nearest by distance": matches(unknown, measure="distance"),
        "nearest by similarity": matches(unknown, measure="similarity"),
        "distance": matrix("distance", "distance"),
        "bhattacharyya": matrix("bhattacharyya", "similarity"),
    }


def long_run(unknown):
    """Over 2,048 steps, so that it is weighed in more than one stretch."""
    for copy in range(1 + 2048 // len(unknown)):
        yield unknown.assign(player="all", episode=f"{copy} " + unknown.player + unknown.episode)


def clone_answers(path):
    clones, name = playprint.Clones.load(path), path.name
    unknown, exported = play_for(name, "unknown"), path.with_suffix(".onnx")
    playprint.export(clones, target="unity", player="population", out=exported, force=True)
    scores = playprint.score(clones, unknown)
    held_out = playprint.score(clones, play_for(name, "known"))
    dialled = [player for player, one in getattr(clones, "practice", {}).items() if one.skill_range]
    return {
        **{
            f"{player} at skill {skill}": acted(clones.player(player, skill=skill), unknown)
            for player in dialled
            for skill in (0.3, 0.8, 1.2)
        },
        "sampled": {player: acted(clones.player(player), unknown) for player in clones.players},
        "likeliest": acted(clones.player(clones.players[0], temperature=0), unknown),
        "population": acted(clones.player(None, delay=2), unknown),
        "nll": {player: score.nll for player, score in scores.players.items()},
        "baselines": {kind: metrics.nll for kind, metrics in scores.baselines.items()},
        "steps not learned": {player: score.steps for player, score in held_out.players.items()},
        "sensors in Unity": playprint.check_unity(exported).sensors,
    }


def acted(clone, play):
    """Return the clone's actions on being shown the first steps of some play."""
    table = playprint.read(play).to_table().slice(0, CLONE_STEPS).to_pylist()
    clone.reset(seed=7)
    steps = [clone.act(columns_of(row, "obs_"), columns_of(row, "mask_")) for row in table]
    return {name: np.concatenate([step[name] for step in steps]).tolist() for name in steps[0]}


def columns_of(row, prefix):
    def as_array(value):
        return np.load(io.BytesIO(value)) if isinstance(value, bytes) else np.nan if value is None else value

    return {name: np.array([as_array(value)]) for name, value in row.items() if name.startswith(prefix)}


def differences(found, expected, name):
    """Return the places at which two sets of answers differ."""
    uses_a_network = name.endswith((".clones", "hsd.model", "vqvae.model"))
    tolerance = SINGLE_PRECISION if uses_a_network else EXACT
    found, expected = dict(leaves(found)), dict(leaves(expected))
    assert found.keys() == expected.keys()
    return [
        f"{place}: {found[place]} for {answer}"
        for place, answer in expected.items()
        if found[place] != (pytest.approx(answer, **tolerance) if isinstance(answer, float) else answer)
    ]


def leaves(tree, place=""):
    if isinstance(tree, dict | list):
        for key, branch in tree.items() if isinstance(tree, dict) else enumerate(tree):
            yield from leaves(branch, f"{place}/{key}")
    else:
        yield place, tree
