"""The Dirichlet-multinomial evidence, against SciPy and values worked by hand."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.stats import chisquare, dirichlet_multinomial

from playprint.identification.evidence.counts import StateCounts, population_shares
from playprint.identification.evidence.dirichlet import log_likelihood_ratios, reduced_chi_squared
from playprint.identification.evidence.priors import Priors


def in_one_state(*rows):
    return StateCounts.of_matrix(csr_array(np.array(rows, np.int32)), codes=len(rows[0]))


def test_the_populations_shares_are_smoothed_towards_the_overall_ones():
    # Overall: (8.5, 2.5) / 11. In the state: ((8, 2) + overall) / 11.
    expected = (np.array([8, 2]) + np.array([8.5, 2.5]) / 11) / 11
    assert population_shares(in_one_state([5, 1], [3, 1]), 1)[0] == pytest.approx(expected)


@pytest.mark.parametrize("tilted", [False, True])
@pytest.mark.parametrize("run", [[7, 1], [4000, 900]], ids=["short", "long enough to underflow"])
def test_a_ratio_is_that_of_two_dirichlet_multinomials(run, tilted):
    own = np.array([30, 10])
    # The population is even, so a stranger has (1.5, 1.5). The tilt is (30 + 5, 10 + 5) / (20 + 5), so (0.7, 0.3).
    prior = 3 * np.array([0.7, 0.3] if tilted else [0.5, 0.5])
    # 40 visits are worth 40 * 40 / (40 + 40) = 20.
    posterior = (3 + 20) / (3 + 40) * (prior + own)
    as_player, as_stranger = (
        dirichlet_multinomial.logpmf(run, one, sum(run)) for one in (posterior, [1.5, 1.5])
    )
    ratios = log_likelihood_ratios(in_one_state(own, own[::-1]), in_one_state(run), 1, Priors(), tilted)
    assert ratios[0, 0] == pytest.approx(as_player - as_stranger)


def test_chi_squared_allows_for_the_players_own_sampling_error():
    own, run = np.array([49, 29, 20]), np.array([10, 20, 20])
    pearsons = chisquare(run, 50 * (own + 0.5) / 99.5).statistic
    found = reduced_chi_squared(in_one_state(own), in_one_state(run), 1)
    assert found[0, 0] == pytest.approx(pearsons / (1 + 50 / 99.5) / 2)
