"""Clones in games: `verify`, and `record` with clones and with Gymnasium."""

import gymnasium
import numpy as np
import pandas as pd
import pytest
from gymnasium import spaces
from helpers import scripted

import playprint
from playprint import PlayprintError
from playprint.identification.identifier import Identifier


def balanced(seed, **sloppiness):
    """Scripted players of CartPole, in a log with column names of its own."""
    rows, random = [], np.random.default_rng(seed)
    game = gymnasium.make("CartPole-v1", max_episode_steps=150)
    for player, slips in sloppiness.items():
        for episode in range(12):
            seen, is_over = game.reset(seed=int(random.integers(1000)))[0], False
            while not is_over:
                push = int(seen[2] + 0.5 * seen[3] > 0) ^ int(random.random() < slips)
                rows.append([player, episode, *seen, push, 1])
                seen, _, *endings, _ = game.step(push)
                is_over = any(endings)
    names = ["player", "episode", "obs_place", "obs_speed", "obs_angle", "obs_spin", "act_push", "reward"]
    return pd.DataFrame(rows, columns=names)


def test_clones_pass_for_their_players_in_a_gymnasium_game(tmp_path, monkeypatch):
    people = balanced(0, neat=0, sloppy=0.25)
    clones = playprint.clone(people)
    taught, fit = [], Identifier.fit
    monkeypatch.setattr(
        Identifier, "fit", lambda play, *rest: taught.append(play.to_table().to_pandas()) or fit(play, *rest)
    )
    result = playprint.verify(clones, people, game="CartPole-v1", steps=600, out=tmp_path / "played.csv")
    assert {name: one.identified_as for name, one in result.players.items()} == {
        "neat": "neat",
        "sloppy": "sloppy",
    }
    assert all(one.distance < one.others_distance for one in result.players.values())
    assert result.players["neat"].clone.reward == 1
    assert pd.read_csv(tmp_path / "played.csv").groupby("player").episode.nunique()["neat"] <= 3

    (known,) = taught
    assert len(known) == result.judged_from < len(people) / 4
    assert known.obs_angle.isin(people.obs_angle).all()
    assert (
        playprint.verify(clones, people, played=tmp_path / "played.csv").players["neat"].identified_as
        == "neat"
    )


def test_a_bad_clone_is_found_out():
    people = scripted(episodes=20, ann=0.3, bob=-0.3, cy=0.1)
    clones = playprint.clone(people, train_steps=5)
    played = scripted(seed=1, ann=-0.3, bob=-0.3, cy=0)
    played.loc[played.player == "cy", "act_key"] = "left"
    ann, bob, cy = playprint.verify(clones, people, played=played).players.values()
    assert (ann.identified_as, bob.identified_as) == ("bob", "bob")
    assert ann.distance > 2 * ann.own_distance
    assert bob.stranger_probability < 0.5 < cy.stranger_probability


def test_manner_separation_and_figure_agree():
    leanings = {"ann": 0.3, "bob": -0.3, "cy": 0.1}
    clones = playprint.clone(scripted(**leanings), method="paper", train_steps=1)
    played = scripted(2, 60, **leanings | {"ann": -0.3})
    result = playprint.verify(clones, scripted(3, 60, **leanings), played=played)
    ann, bob, _ = result.players.values()
    assert (ann.manner, ann.to_player.verdict) == ("mistaken", "different")
    assert (bob.manner, bob.to_player.verdict) == ("passes", "alike")
    drawn = {line.get_label(): line.get_xdata() for line in result.figure().axes[0].lines}
    assert drawn["Clone: mistaken"].tolist() == [ann.to_player.separation]
    assert drawn["Clone: passes"].max() < bob.others_separation / 10


def test_a_judge_that_cannot_tell_the_people_apart_says_so():
    twins = {"ann": 0.3, "bob": 0.3}
    clones = playprint.clone(scripted(**twins), method="paper", train_steps=1)
    result = playprint.verify(clones, scripted(1, 8, 70, **twins), played=scripted(2, 4, 30, **twins))
    assert {one.manner for one in result.players.values()} == {"undecided"}
    assert "The judge is weak" in " ".join(result.notes)


def test_rates_holds_and_being_stuck():
    keys = np.tile([1] * 30 + [0] * 10, 10)
    person = pd.DataFrame(
        {"player": "ann", "obs_x": keys.cumsum(), "obs_y": 0, "act_run": keys, "reward": keys}
    )
    clones = playprint.clone(person, train_steps=5)
    blocked = person.assign(act_run=1, obs_x=np.minimum(np.arange(400), 100), reward=0)
    verdict = playprint.verify(clones, person, played=blocked).players["ann"]
    habit = verdict.player.actions["act_run"]
    assert (habit.rates, habit.holds, habit.change_rate) == (
        {"0": 0.25, "1": 0.75},
        {"0": 10, "1": 30},
        19 / 400,
    )
    assert (verdict.player.stuck, verdict.player.reward) == (0, 0.75)
    assert (verdict.clone.stuck, verdict.clone.reward, verdict.clone.change_rate) == (290 / 400, 0, 0)

    for options, message in [
        ({}, "either --game"),
        ({"played": blocked.assign(player="bot")}, "under its player's name: ann"),
        ({"game": "CartPole-v1"}, "has 4 values"),
        ({"game": "picabo"}, "Did you mean 'picaboo'"),
    ]:
        with pytest.raises(PlayprintError, match=message):
            playprint.verify(clones, person, **options)


@pytest.mark.parametrize("observe", ["fair", "paper", "pixels"])
def test_picaboo_clones_see_what_they_learned_from(tmp_path, observe):
    playprint.record(
        "picaboo", player="hunter,masher", steps=100, observe=observe, out=tmp_path / "a.parquet"
    )
    playprint.clone(tmp_path / "a.parquet", out=tmp_path / "my, clones", train_steps=5)
    both = playprint.record(
        "picaboo", player=str(tmp_path / "my, clones"), steps=30, out=tmp_path / "b.parquet"
    )
    assert (both.players, both.observations) == (
        ["hunter", "masher"],
        playprint.inspect(tmp_path / "a.parquet").observations,
    )
    one = [f"{tmp_path / 'my, clones'}:masher", "sniper"]
    assert playprint.record(
        "picaboo", player=one, steps=30, observe="fair", out=tmp_path / "c.csv"
    ).players == ["masher", "sniper"]
    with pytest.raises(PlayprintError, match="Two players would be named masher"):
        playprint.record("picaboo", player=[*one, "all"], out=tmp_path / "d.parquet")


class Echo(gymnasium.Env):
    """Refuses any action outside its space or its mask."""

    observation_space = spaces.Dict(
        tile=spaces.Discrete(3), ray=spaces.Box(0, 1, (2, 2)), view=spaces.Box(0, 255, (16, 16), np.uint8)
    )

    def __init__(self, space):
        self.action_space = space

    def reset(self, *, seed=None, options=None):
        self.observation_space.seed(seed)
        self.barred = 0
        return self.observation_space.sample(), {"action_mask": np.arange(3) != self.barred}

    def step(self, action):
        assert self.action_space.contains(action)
        assert (
            not isinstance(self.action_space, spaces.Discrete)
            or action - self.action_space.start != self.barred
        )
        self.barred = (self.barred + 1) % 3
        return self.observation_space.sample(), 0, False, False, {"action_mask": np.arange(3) != self.barred}


@pytest.mark.parametrize(
    ("space", "columns"),
    [
        (spaces.Discrete(3, start=-1), ["act_0"]),
        (spaces.MultiDiscrete([2, 3], start=[5, 0]), ["act_0", "act_1"]),
        (
            spaces.Dict(aim=spaces.Box(-2, 2, (2,)), fire=spaces.Discrete(2)),
            ["act_aim_0", "act_aim_1", "act_fire"],
        ),
        (spaces.Tuple([spaces.MultiBinary(2), spaces.Box(0, 900, (), int)]), ["act_0_0", "act_0_1", "act_1"]),
    ],
)
@pytest.mark.filterwarnings("ignore:The action_mask is left out")
def test_any_space_is_recorded_and_played_back(tmp_path, monkeypatch, space, columns):
    monkeypatch.setitem(
        gymnasium.registry,
        "Echo-v0",
        gymnasium.envs.registration.EnvSpec("Echo-v0", Echo, max_episode_steps=25, kwargs={"space": space}),
    )
    first = playprint.record("Echo-v0", steps=110, out=tmp_path / "a.parquet")
    assert ([action.name for action in first.actions], first.episodes) == (columns, 5)
    assert first.observations["obs_view"] == "frames of 16 x 16 x 1"
    playprint.record("Echo-v0", steps=110, out=tmp_path / "same.parquet")
    assert (tmp_path / "a.parquet").read_bytes() == (tmp_path / "same.parquet").read_bytes()
    clones = playprint.clone(tmp_path / "a.parquet", train_steps=5)
    second = playprint.record("Echo-v0", player=clones, steps=60, out=tmp_path / "b.parquet")
    assert (second.observations, second.steps) == (first.observations, 60)


def test_a_mask_that_does_not_fit_several_actions_is_left_out_with_a_warning(tmp_path):
    game = gymnasium.wrappers.TimeLimit(Echo(spaces.MultiDiscrete([2, 3])), 25)
    with pytest.warns(UserWarning, match="Give 5 flags"):
        playprint.record(game, steps=25, out=tmp_path / "play.parquet")
    assert not pd.read_parquet(tmp_path / "play.parquet").filter(like="mask_").shape[1]
