"""Practice brings clones to their players' returns, in every kind of game.

The recorded rewards are rescaled, so that copying the recorded actions cannot reach them.
"""

import numpy as np
import pandas as pd
import pytest
import small_games
from small_games import STEPS, Dial, Lights, Rivals, Team, Tightrope, Windy

import playprint
from playprint import Clones, PlayprintError
from playprint.training.learner import Learner

QUICK = {"train_steps": 150, "practice_steps": 60_000}


@pytest.fixture(autouse=True)
def in_one_process(monkeypatch):
    monkeypatch.setattr("playprint.training.workers.MAX_ARENAS", 1)


def people_of(game, folder, steps=1500, **factors):
    playprint.record(game, steps=steps, out=folder / "people.parquet")
    play = pd.read_parquet(folder / "people.parquet")
    return play.assign(reward=play.reward * play.player.map(factors).fillna(1))


def played(game, clones, folder):
    playprint.record(game, player=clones, steps=3000, seed=9, out=folder / "played.parquet", force=True)
    return pd.read_parquet(folder / "played.parquet")


def returns(play):
    return play.groupby(["player", "episode"]).reward.sum().groupby("player").mean().to_dict()


def test_each_clone_reaches_its_players_return_from_above_or_below_and_keeps_its_manner(tmp_path):
    people = people_of(Lights, tmp_path, ann=1.25, bob=0.75)
    playprint.clone(people, game=Lights, out=tmp_path / "clones", **QUICK | {"practice_steps": 180_000})
    clones = Clones.load(tmp_path / "clones")
    play = played(Lights, clones, tmp_path)
    assert returns(play) == pytest.approx(returns(people), rel=0.08)
    assert {name: one.target for name, one in clones.practice.items()} == pytest.approx(returns(people))
    misses = play[play.act_0 != play.obs_light].groupby("player").act_0.agg(lambda said: said.mode()[0])
    assert misses.to_dict() == {"ann": "red", "bob": "blue"}
    assert [path.name for path in (tmp_path / "clones").iterdir()] == ["clones.safetensors"]


@pytest.mark.parametrize(("game", "factor"), [(Team, 1.25), (Tightrope, 1.7)])
def test_a_team_and_a_reward_only_for_finishing(game, factor, tmp_path):
    people = people_of(game, tmp_path, ann=factor, bob=factor)
    clones = playprint.clone(people, game=game, **QUICK)
    assert returns(played(game, clones, tmp_path)) == pytest.approx(returns(people), rel=0.15)


def test_with_success_and_no_reward_a_clone_aims_at_the_share_of_successes(tmp_path):
    class Generous(Tightrope):
        def step(self, action):
            seen, reward, *rest = super().step(action)
            return seen, 100 * reward - 1, *rest

    people = people_of(Generous, tmp_path).drop(columns="reward")
    people["success"] = people.terminated & (people.episode.factorize()[0] % 4 > 0)
    clones = playprint.clone(people, game=Generous, **QUICK)
    successes = played(Generous, clones, tmp_path).groupby("episode").success.any()
    assert clones.practice["ann"].return_before < 0.5
    assert successes.mean() == pytest.approx(0.75, rel=0.15)


def test_rewards_in_other_units_and_absent_partners_are_noted(tmp_path):
    people = people_of(Team, tmp_path, steps=100, ann=100).query("player == 'ann'")
    notes = " ".join(playprint.clone(people, game=Team, train_steps=1, practice_steps=1).notes)
    assert all(words in notes for words in ("rewards of 1, 2, and", "partners did not", "--practice-minutes"))


def test_rivals_who_take_turns(tmp_path):
    people = people_of(Rivals, tmp_path, ann=1.2, bob=0.8)
    clones = playprint.clone(people, game=Rivals, **QUICK)
    assert returns(played(Rivals, clones, tmp_path)) == pytest.approx(returns(people), rel=0.08)


def test_axes_and_buttons_together_under_masks(tmp_path):
    def shaky(seen, info):
        key = random.choice(np.flatnonzero(info["action_mask"]["key"]))
        return {"aim": (seen + random.normal(0, 0.3, 1)).astype(np.float32), "key": key}

    random, game = np.random.default_rng(0), playprint.recorded(Dial(), player="ann")
    for episode in range(100):
        seen, info = game.reset(seed=episode)
        for _ in range(STEPS):
            seen, *_, info = game.step(shaky(seen, info))
    people = game.recording().to_table().to_pandas().assign(reward=lambda play: 1.4 * play.reward)
    clones = playprint.clone(people, game=Dial, **QUICK)
    assert returns(played(Dial, clones, tmp_path)) == pytest.approx(returns(people), rel=0.1)


def test_with_no_reward_a_clone_practises_being_like_its_player(tmp_path):
    """The wind in the game is new, and blows a plain copy of the player off the middle."""
    people = people_of(lambda: Windy(wind=0), tmp_path).drop(columns="reward")
    plain, practised = playprint.clone(people, train_steps=150), playprint.clone(people, game=Windy, **QUICK)
    before, after = (
        played(Windy, one, tmp_path).obs_0.mean() - people.obs_0.mean() for one in (plain, practised)
    )
    assert abs(after) < 0.6 * before
    assert "no reward" in " ".join(practised.notes)
    assert practised.practice["ann"].target is None


def test_a_clone_that_got_worse_is_not_kept(tmp_path, monkeypatch):
    people, update = people_of(Lights, tmp_path, ann=1.2, bob=1.2), Learner.update

    def misleading(learner, experience, multipliers, *rest):
        update(learner, experience, np.where(learner.goals.player == 0, -4, multipliers), *rest)

    monkeypatch.setattr(Learner, "update", misleading)
    clones, unpractised = (
        playprint.clone(people, game=Lights, **QUICK),
        playprint.clone(people, train_steps=150),
    )
    assert {name: one.is_kept for name, one in clones.practice.items()} == {"ann": False, "bob": True}
    assert "did not improve the clones of ann" in " ".join(clones.notes)
    ours, theirs = (
        played(Lights, one, tmp_path).groupby("player").act_0.agg(list) for one in (clones, unpractised)
    )
    assert (ours == theirs).to_dict() == {"ann": True, "bob": False}


def test_an_interrupted_practice_resumes(tmp_path, monkeypatch):
    people, update, counts = people_of(Lights, tmp_path, ann=1.25), Learner.update, []

    def interrupted_once(learner, *arguments):
        counts.append(learner.updates)
        if len(counts) == 41:
            raise KeyboardInterrupt
        update(learner, *arguments)

    monkeypatch.setattr(Learner, "update", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        playprint.clone(people, game=Lights, out=tmp_path / "clones", **QUICK)
    clones = playprint.clone(people, game=Lights, out=tmp_path / "clones", **QUICK)
    assert counts[39:43] == [39, 40, 40, 41]
    assert returns(played(Lights, clones, tmp_path)) == pytest.approx(returns(people), rel=0.08)


@pytest.mark.parametrize("game", [f"{small_games.__file__}:Team", small_games.vector])
def test_on_all_cores_the_same_seed_and_steps_give_the_same_clones(game, tmp_path, monkeypatch):
    monkeypatch.undo()
    people = people_of(Team, tmp_path, steps=200, ann=1.3, bob=1.3)
    for name in "ab":
        clones = playprint.clone(
            people, game=game, train_steps=10, practice_steps=12_000, out=tmp_path / name
        )
    assert all(one.return_after != one.return_before for one in clones.practice.values())
    assert "one core" not in " ".join(clones.notes)
    assert len({(tmp_path / name / "clones.safetensors").read_bytes() for name in "ab"}) == 1


def test_a_newcomer_practises_and_no_other_clone_changes(tmp_path):
    people, out = people_of(Lights, tmp_path, ann=1.25, bob=1.25), tmp_path / "clones"
    before = played(
        Lights, playprint.clone(people[people.player == "ann"], game=Lights, out=out, **QUICK), tmp_path
    )
    playprint.clone(people, game=Lights, out=out, add=True, **QUICK)
    after = played(Lights, Clones.load(out), tmp_path)
    assert after[after.player == "ann"].act_0.tolist() == before.act_0.tolist()
    assert returns(after) == pytest.approx(returns(people), rel=0.08)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"practice_minutes": 1}, "need a game"),
        ({"game": Lights, "practice_minutes": 0}, "more than 0"),
        ({"game": Lights, "practice_minutes": float("nan")}, "more than 0"),
        ({"game": Lights, "practice_steps": 0}, "--practice-steps"),
        ({"game": Lights, "method": "paper"}, "Only clones of the styled method"),
        ({"game": "torcs"}, "cannot practise in torcs"),
    ],
)
def test_bad_requests_say_why(options, message, tmp_path):
    with pytest.raises(PlayprintError, match=message):
        playprint.clone(people_of(Lights, tmp_path, steps=40), **options)
