"""Play is divided by session, else by episode, else into blocks."""

import numpy as np
import pytest

from playprint.recordings.units import split_play

EPISODE = np.repeat(np.arange(4), 2)


@pytest.mark.parametrize(
    ("least_groups", "kind", "group"),
    [
        (2, "sessions", [0, 0, 0, 0, 1, 1, 1, 1]),
        (3, "episodes", [0, 0, 1, 1, 2, 2, 3, 3]),
        (5, "blocks", [0, 1, 2, 3, 4, 5, 6, 7]),
    ],
)
def test_the_coarsest_unit_of_which_there_are_enough_is_taken(least_groups, kind, group):
    split = split_play(EPISODE // 2, EPISODE, groups=8, least_groups=least_groups)
    assert (split.kind, split.group.tolist()) == (kind, group)


def test_many_units_are_joined_whole_and_level_by_level():
    split = split_play(EPISODE, EPISODE, groups=2, least_groups=2, level=EPISODE % 2)
    assert split.group.tolist() == [0, 0, 1, 1, 0, 0, 1, 1]


def test_a_session_that_is_most_of_the_play_is_too_large():
    session = (EPISODE == 3).astype(int)
    assert split_play(session, EPISODE, groups=4, least_groups=2).kind == "sessions"
    assert split_play(session, EPISODE, groups=4, least_groups=2, largest_share=0.5).kind == "episodes"
