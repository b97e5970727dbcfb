"""`segment`, on play that is spliced at known steps."""

import pandas as pd
import pytest
from helpers import scripted

import playprint


@pytest.mark.parametrize("is_known", [True, False])
def test_a_change_of_player_is_found(is_known):
    parts = [scripted(seed, 1, 400, who=leaning) for seed, leaning in enumerate([0.35, -0.35, 0.35])]
    play = pd.concat([pd.concat(parts).assign(step=range(1200)), scripted(5, 2, 600, steady=0.35)])
    result = playprint.segment(play, known=scripted(9, ann=0.35, bob=-0.35) if is_known else None)
    own = [one for one in result.segments if one.player == "who"]
    assert [one.style for one in own] == (
        ["ann", "bob", "ann"] if is_known else ["style 1", "style 2", "style 1"]
    )
    assert [one.start for one in own] == pytest.approx([0, 400, 800], abs=40)
    assert [one.end for one in own] == [own[1].start, own[2].start, 1200]
    assert (result.changes, len(result.mix["steady"])) == (2, 1)
    assert list(result.mix["who"].values()) == pytest.approx([2 / 3, 1 / 3], abs=0.06)
