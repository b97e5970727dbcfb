"""The dial for skill that practice calibrates. Returns are measured in play of other seeds."""

import numpy as np
import pandas as pd
import pytest
from small_games import Lights, Rivals, Team

import playprint
from playprint import Clones, PlayprintError
from playprint.clones.runtime.skill import SkillDial
from playprint.training.skill_calibration import _next_position, _rising


class Fined(Lights):
    """Random play loses, and good play wins only a little."""

    def step(self, action):
        seen, reward, *rest = super().step(action)
        return seen, reward - 0.6, *rest


@pytest.fixture(scope="module")
def practised(tmp_path_factory):
    def make(game):
        folder = tmp_path_factory.mktemp("skill")
        playprint.record(game, steps=1500, out=folder / "people.parquet")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("playprint.training.workers.MAX_ARENAS", 1)
            playprint.clone(
                folder / "people.parquet", game=game, out=folder, train_steps=150, practice_steps=60_000
            )
        return Clones.load(folder)

    made = {}
    return lambda game: made[game] if game in made else made.setdefault(game, make(game))


def played(game, player, folder, **options):
    playprint.record(
        game, player=player, steps=2000, seed=9, out=folder / "bots.parquet", force=True, **options
    )
    return pd.read_parquet(folder / "bots.parquet")


def rates(play):
    return play.groupby("player").reward.mean()


@pytest.mark.parametrize("game", [Lights, Team])
def test_half_the_skill_earns_half_the_return(practised, game, tmp_path):
    whole, half = (rates(played(game, practised(game), tmp_path, skill=skill)) for skill in (1, 0.5))
    assert (half / whole).tolist() == pytest.approx([0.5, 0.5], abs=0.12)


def test_the_dial_reaches_past_1_and_keeps_the_manner(practised, tmp_path):
    clones = practised(Lights)
    least, most = clones.practice["bob"].skill_range
    assert least < 0.5
    assert most > 1.1
    usual, better = (rates(played(Lights, clones, tmp_path, skill=skill)).bob for skill in (1, most))
    assert better / usual == pytest.approx(most, abs=0.1)
    worse = played(Lights, clones, tmp_path, skill=0.7)
    misses = worse[worse.act_0 != worse.obs_light].groupby("player").act_0.agg(lambda said: said.mode()[0])
    assert misses.to_dict() == {"ann": "red", "bob": "blue"}


def test_negative_returns_are_measured_up_from_random_play(practised, tmp_path):
    floor = rates(played(Fined, "random", tmp_path)).random
    whole, half = (rates(played(Fined, practised(Fined), tmp_path, skill=skill)).ann for skill in (1, 0.5))
    assert (half - floor) / (whole - floor) == pytest.approx(0.5, abs=0.15)


def test_a_rivals_skill_is_measured_against_others_at_their_usual(practised, tmp_path):
    """Were both weakened, each would win the points that the other lost."""
    clones = practised(Rivals)
    seats = ({"ann": clones.player("ann", skill=skill), "bob": clones.player("bob")} for skill in (1, 0.75))
    whole, weaker = (rates(played(Rivals, one, tmp_path)).ann for one in seats)
    assert weaker / whole == pytest.approx(0.75, abs=0.1)


def test_a_skill_out_of_reach_is_noted_and_one_without_a_dial_refused(practised, tmp_path):
    clones = practised(Lights)
    summary = playprint.record(Lights, player=clones, skill=3, steps=20, out=tmp_path / "a.parquet")
    assert f"ann at {clones.practice['ann'].skill_range[1]:.2f}" in " ".join(summary.notes)
    plain = playprint.clone(tmp_path / "a.parquet", train_steps=1)
    for attempt, message in [
        (lambda: plain.player("ann", skill=0.5), "practise first"),
        (lambda: clones.player(None, skill=0.5), "population"),
        (lambda: clones.player("ann", skill=-1), "0 or more"),
        (lambda: playprint.record(Lights, skill=0.5, out=tmp_path / "b.parquet"), "for a set of clones"),
    ]:
        with pytest.raises(PlayprintError, match=message):
            attempt()


def test_a_dial_keeps_only_what_reaches_further():
    measured = {-4: 0.6, -2: 0.5, 0.0: 1.0, 1: 0.99, 2: 1.2, 5: 0.9}
    assert _rising(measured) == {-2: 0.5, 0: 1, 2: 1.2}
    assert _next_position(measured, 0.75) == -1
    assert _next_position(measured, 1.5) == 3.5


def test_a_blend_reaches_only_as_far_as_its_parents_shares_do():
    dials = [
        SkillDial(np.zeros((2, 1)), 0, np.array([0.5, 1, top]), np.array([-1.0, 0, 1])) for top in (1.2, 3)
    ]
    assert SkillDial.blended(dials, np.array([0.9, 0.1])).reach == pytest.approx((0.5, 1.38))
