"""Scripted players of a board game with hundreds of moves, who differ only in the openings that they know."""

import numpy as np
import pandas as pd
import pytest

import playprint
from playprint.identification.evidence.counts import StateCounts
from playprint.identification.evidence.repertoire import CONCENTRATIONS, repertoire_ratios


def games(seed, count, are_the_same=False):
    random, rows = np.random.default_rng([seed, 1]), []
    for player in range(12):
        lines = np.random.default_rng(0 if are_the_same else player).integers(400, size=(4, 3))
        for game in range(count):
            moves = [*lines[random.integers(4)], *random.integers(400, size=12)]
            rows += [(f"p{player}", game, f"m{move}") for move in moves]
    return pd.DataFrame(rows, columns=["player", "episode", "act_move"])


def test_openings_tell_players_apart_through_a_stored_model(tmp_path):
    playprint.fit(games(0, 20), out=tmp_path / "model")
    matches = playprint.identify(tmp_path / "model", games(1, 1)).matches
    assert [one.player for one in matches] == [one.unknown for one in matches]
    assert playprint.compare(games(1, 8), model=tmp_path / "model", resamples=0).players[0] == "p0"


def test_players_with_the_same_openings_are_not_told_apart():
    matches = playprint.identify(games(0, 20, True), games(1, 3, True)).matches
    assert np.mean([one.probability for one in matches]) < 0.2


def test_a_ratio_worked_by_hand():
    # In one state, the first player chose code 0 three times, and the second chose code 1 once.
    known = StateCounts(1, 2, np.array([0, 1, 2]), np.array([0, 1], np.int32), np.array([3, 1], np.int32))
    run = StateCounts(1, 2, np.array([0, 1]), np.array([0], np.int32), np.array([1], np.int32))
    share = (0 + 10 * (3 + 1) / (4 + 2)) / (1 + 10)
    expected = [
        [np.log((3 + a * share) / (3 + a) / share) for a in CONCENTRATIONS],
        [np.log(a / (1 + a)) for a in CONCENTRATIONS],
    ]
    assert repertoire_ratios(known, run)[0] == pytest.approx(np.array(expected))
