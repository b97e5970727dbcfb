"""The states that need no learning."""

import numpy as np
import pytest
from helpers import chased

import playprint

FRAMES = np.random.default_rng(0).integers(256, size=(3, 32, 40, 3), dtype=np.uint8)


def test_a_pixel_state_is_four_frames_of_one_episode():
    def states(shown, **columns):
        play = {"obs_frames": FRAMES[shown], "act_key": ["a"] * len(shown), **columns}
        return playprint.compare(play, states="exact").states_in_use

    assert states([0, 0, 1, 0, 0, 0, 0]) == 5
    assert states([0, 1, 0, 0], episode=[1, 1, 2, 2]) == 2


def test_downsampling_forgives_the_noise_that_exact_states_do_not():
    play = chased(a=(0, 1), b=(2, 3))
    play["obs_frames"] = play["obs_frames"] // 200 * 192 + play["obs_frames"] % 8
    assert playprint.compare(play, states="downsample").distance[0, 1] == pytest.approx(2**0.5)
    exact = playprint.compare(play, states="exact")
    assert np.isnan(exact.distance[0, 1])
    assert "no state in common" in exact.notes[0]
