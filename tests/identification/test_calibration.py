"""The calibration, on made-up evidence whose right weights are known."""

import numpy as np
import pytest

from playprint.identification.calibration import Calibration
from playprint.identification.cross_validation import CrossValidation, Trials

RUNS, PLAYERS = 4000, 4


def test_an_overconfident_view_is_scaled_down_and_a_useless_one_ignored():
    random = np.random.default_rng(0)
    player = random.integers(PLAYERS, size=RUNS)
    # For x ~ N(1, 1) at the true player and N(0, 1) at the others, the true log-ratio is x, up to a constant.
    true_ratios = random.normal(np.eye(PLAYERS)[player])
    log_ratios = np.dstack([2 * true_ratios, random.normal(size=(RUNS, PLAYERS))])
    trials = Trials(log_ratios, chi_squared=np.zeros((RUNS, PLAYERS)), fit=np.zeros((RUNS, PLAYERS, 6)))
    validation = CrossValidation(
        as_known=trials,
        as_stranger=trials,
        familiar=np.ones((RUNS, PLAYERS)),
        is_candidate=np.ones((RUNS, PLAYERS), bool),
        prior=np.full((RUNS, PLAYERS), 1 / PLAYERS),
        steps=np.full(RUNS, 256),
        player=player,
        weight=np.ones(RUNS),
    )
    calibration = Calibration.fit(validation, is_tied=np.zeros(2, bool))
    assert calibration.weights[:2] == pytest.approx([0.5, 0], abs=0.04)
