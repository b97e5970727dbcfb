"""A quick slice of benchmarks/null_suite.py: players who are all one policy raise few false alarms."""

import null_suite
import numpy as np
import pytest
from null_players import GAMES
from scipy.stats import binom

HARD_GAMES = "Four buttons", "Long holds, one episode", "Moods, three episodes", "Three levels, in own mixes"


def assert_rare(alarms):
    """A true rate of 5% would fail this once in a hundred seeds."""
    assert np.sum(alarms) <= binom.ppf(0.99, len(alarms), 0.05)


def test_compare_in_every_game():
    assert_rare([one for game in GAMES.values() for one in null_suite.alarms(null_suite.compare, game, 1)])


@pytest.mark.parametrize("claim", list(null_suite.TRIALS)[1:], ids=lambda claim: claim.__name__)
def test_the_other_commands(claim):
    games = HARD_GAMES[2:] if claim in (null_suite.detect, null_suite.verify) else HARD_GAMES
    assert_rare([one for name in games for one in null_suite.alarms(claim, GAMES[name], 1)])
