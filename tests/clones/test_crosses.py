from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from engines import RUNNERS, manifest_of
from helpers import left_to_play

import playprint

ROUTES = np.random.default_rng(0).integers(4, size=(2, 7, 7))  # by what is held, x and y


def wandered(seed, steps):
    random = np.random.default_rng(seed)
    held, x, y = (random.integers(size, size=steps) for size in ROUTES.shape)
    seen = {"obs_held": np.array(["nothing", "key"])[held], "obs_x": x, "obs_y": y}
    return pd.DataFrame(seen | {"player": "ann", "act_move": ROUTES[held, x, y]})


@pytest.fixture(scope="module")
def clones():
    return playprint.clone(wandered(0, 3000), train_steps=100)


def test_a_clone_learns_a_turning_for_each_square_and_what_is_held(clones):
    flags_by_cross = np.bincount(clones.pipeline.observation_encoder.crosses.cross).tolist()
    assert flags_by_cross[0] == ROUTES.size not in flags_by_cross[1:]
    assert playprint.score(clones, wandered(1, 500)).mean.perfect_match > 0.99


def test_squares_that_say_nothing_get_no_flags():
    play = wandered(0, 3000).assign(act_move=np.random.default_rng(5).integers(4, size=3000))
    assert len(playprint.clone(play, train_steps=1).pipeline.observation_encoder.crosses) == 0


@pytest.mark.parametrize("target", RUNNERS)
def test_exports_agree_also_off_the_known_squares(clones, target, tmp_path):
    play = wandered(2, 80).assign(obs_x=lambda play: 2 * play.obs_x - 3)
    (path,) = playprint.export(clones, target=target, out=tmp_path).files.values()
    inputs = [
        play[one["name"]].map(one["labels"].index) if "labels" in one else play[one["name"]]
        for one in manifest_of(Path(path))["inputs"]
    ]
    theirs = RUNNERS[target](Path(path), np.transpose(inputs)[None], np.ones((1, 80, 4)), True)
    seen = {name: play[name].to_numpy()[:, None] for name in ("obs_held", "obs_x", "obs_y")}
    ours = left_to_play(clones.player("ann", temperature=0), seen)["act_move"]
    assert theirs.ravel().tolist() == ours.ravel().tolist()
