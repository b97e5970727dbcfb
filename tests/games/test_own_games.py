"""A user's own game, of each kind, in `record` and `verify`, and a clone as its policy."""

import gymnasium
import numpy as np
import pandas as pd
import pytest
import small_games
from helpers import written
from small_games import COLOURS, STEPS, Lights, Rivals, Team, Tightrope

import playprint
from playprint import PlayprintError


@pytest.fixture
def recorded(tmp_path):
    def record(game, **options):
        playprint.record(game, out=tmp_path / "play.parquet", force=True, **options)
        return pd.read_parquet(tmp_path / "play.parquet")

    return record


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    folder = tmp_path_factory.mktemp("people")
    for seed, level in enumerate(small_games.LEVELS):
        playprint.record(Lights, level=level, steps=1000, seed=seed, out=folder / f"{level}.parquet")
    return pd.concat(map(pd.read_parquet, sorted(folder.iterdir())), ignore_index=True)


@pytest.fixture(scope="module")
def clones(people):
    return playprint.clone(people, train_steps=300)


def test_a_game_is_the_same_however_it_is_given(recorded):
    ways = [Lights, Lights(), lambda: Lights(), "small_games:Lights", f"{small_games.__file__}:Lights"]
    first, *others = (recorded(game, steps=50).drop(columns="level", errors="ignore") for game in ways)
    for other in others:
        pd.testing.assert_frame_equal(other, first)


def test_labels_names_and_levels_are_recorded(recorded):
    play = recorded(Lights, level="night", steps=2 * STEPS)
    assert set(play.obs_light) == set(play.act_0) == set(COLOURS)
    assert set(play.level) == {"night"}
    assert (play.reward == 2 * (play.act_0 == play.obs_light)).all()
    assert play.truncated.sum() == 4
    assert "success" not in play


def test_success_is_recorded_where_the_game_states_it(recorded):
    episodes = recorded(Tightrope, steps=200).groupby("episode")
    assert (episodes.success.any() == episodes.reward.sum()).all()
    assert 0 < episodes.success.any().mean() < 1


def test_a_team_is_recorded_with_its_match_and_seats(recorded):
    play = recorded(Team, steps=2 * STEPS).assign(point=lambda play: play.act_0 == play.obs_light)
    assert play.groupby("seat").player.unique().map(list).to_dict() == {0: ["ann"], 1: ["bob"]}
    assert (play.groupby(["match", "step"]).point.transform("sum") == play.reward).all()


def test_in_a_game_of_turns_a_reward_goes_to_the_players_latest_step(recorded):
    play = recorded(Rivals, steps=STEPS)
    ann, bob = (play[play.player == name] for name in ("ann", "bob"))
    anns, bobs = ((own.act_0 == own.obs_light).to_numpy(int) for own in (ann, bob))
    assert ann.reward.tolist() == (anns + 1 - bobs).tolist()
    assert bob.reward.tolist() == (bobs + np.append(1 - anns[1:], 0)).tolist()


@pytest.mark.parametrize("game", [Lights, small_games.vector])
def test_verify_gives_each_episodes_mean_beside_the_players(clones, people, game, tmp_path):
    if game is not Lights:
        people = people[people.level == "day"]
    result = playprint.verify(clones, people, game=game, steps=1000, out=tmp_path / "played.parquet")
    played = pd.read_parquet(tmp_path / "played.parquet")
    for name, verdict in result.players.items():
        for side, play in ("player", people), ("clone", played):
            returns, outcome = (
                play[play.player == name].groupby("episode").reward.sum(),
                verdict.outcome[side],
            )
            assert outcome["return"] == pytest.approx(returns.mean())
            assert outcome["return_interval"][0] < returns.mean() < outcome["return_interval"][1]
            assert (outcome["episodes"], outcome["length"], outcome["success"]) == (len(returns), STEPS, None)
        assert (verdict.identified_as, verdict.skill) == (name, "as good")


def test_verify_says_when_a_clone_is_worse_or_better(clones, people):
    people = people.assign(reward=people.reward * people.player.map({"ann": 2, "bob": 0.5}))
    verdicts = playprint.verify(clones, people, game=Lights, steps=1000).players
    assert {name: one.skill for name, one in verdicts.items()} == {"ann": "worse", "bob": "better"}


def test_verify_says_when_the_judge_has_too_little_play(clones, people):
    result = playprint.verify(clones, people.groupby("player").head(3 * STEPS), game=Lights, all_play=True)
    assert {verdict.manner for verdict in result.players.values()} == {"undecided"}
    assert any("too little" in note for note in result.notes)


def test_skill_is_undecided_on_a_level_that_nobody_played(clones, people):
    result = playprint.verify(clones, people[people.level == "day"], game=Lights, level="night", steps=200)
    assert {verdict.skill for verdict in result.players.values()} == {"undecided"}
    assert any("Nobody played 'night'" in note for note in result.notes)


def test_a_level_is_a_number_for_a_game_that_takes_one(recorded):
    def make(level: int):
        return Lights(list(small_games.LEVELS)[level])

    assert recorded(make, level="1.0", steps=STEPS).reward.max() == 2


def test_clones_take_their_players_seats(recorded, tmp_path):
    people = recorded(Team, player="bob,ann", steps=10 * STEPS)
    clones = playprint.clone(people, train_steps=20)
    playprint.verify(clones, people, game=Team, steps=100, out=tmp_path / "played.parquet")
    seats = pd.read_parquet(tmp_path / "played.parquet").groupby("player").seat.unique()
    assert seats.map(list).to_dict() == {"ann": [1], "bob": [0]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda play: play.assign(obs_clock=play.obs_clock * 60), r"obs_clock is 0 to 0.95 in the game"),
        (
            lambda play: play.assign(obs_light=play.obs_light.str[0]),
            "obs_light has blue, green.* in the game",
        ),
        (lambda play: play.assign(obs_speed=play.obs_clock), "obs_speed"),
        (lambda play: play.assign(act_0=play.act_0.replace("red", "pink")), "pink"),
        (lambda play: play.assign(level="dusk"), "dusk"),
    ],
    ids=["units", "labels", "column", "action", "level"],
)
def test_a_game_that_is_unlike_the_recording_is_refused_before_training(people, monkeypatch, change, message):
    monkeypatch.setattr("playprint.clones.training.learn", lambda *_: pytest.fail("It trained."))
    with pytest.raises(PlayprintError, match=message):
        playprint.clone(change(people), game=Lights)


def test_a_clone_is_a_policy_for_the_environment(clones):
    def actions(seed):
        policy.reset(seed)
        seen = env.reset(seed=0)[0]
        for _ in range(200):
            action = policy(seen)
            assert env.action_space.contains(action)
            yield action, seen["light"]
            seen = env.step(action)[0] | {"clock": 0.5}

    env = Lights()
    policy = clones.player("bob").policy(env)
    played = list(actions(1))
    assert played == list(actions(1)) != list(actions(2))
    assert np.mean([COLOURS[action] in (light, "blue") for action, light in played]) > 0.9
    with pytest.raises(PlayprintError, match="one environment"):
        clones.player("bob").policy(small_games.vector())


class OlderGym(gymnasium.Wrapper):
    def step(self, action):
        seen, reward, _, is_over, info = self.env.step(action)
        return seen, reward, is_over, info


def test_a_faulty_game_is_named_with_its_fault(recorded, tmp_path):
    broken = written(tmp_path, "broken.py", "import no_such_module")
    for game, message in [
        (lambda: OlderGym(Lights()), r"Lights.step does not follow Gymnasium's interface"),
        (lambda: 3, "returned an object of the type int"),
        (f"{broken}:make", "no_such_module"),
        (f"{small_games.__file__}:Lite", "Lite"),
        (small_games.__file__, "Name the function in the file"),
    ]:
        with pytest.raises(PlayprintError, match=message):
            recorded(game)


def test_a_player_that_cannot_be_reset_is_refused(recorded):
    class Forgetful:
        def act(self, observations, masks=None):
            return {}

    with pytest.raises(PlayprintError, match="Forgetful cannot play"):
        recorded(Lights, player=Forgetful())


def test_a_game_that_takes_render_mode_is_asked_to_draw(recorded):
    class Drawn(Lights):
        def __init__(self, render_mode=None):
            super().__init__()
            self.render_mode = render_mode

        def render(self):
            return np.full((16, 16, 3), self.light, np.uint8)

    assert "obs_frames" in recorded(Drawn, player="random", observe="frames", steps=5)


@pytest.mark.parametrize(
    "clocks", [(0, 0.5), (0.5, 0), (np.float32(0.5), 0), (0.1, np.float32(0.25)), (np.float32(0.25), 0.1)]
)
def test_a_number_may_change_its_type_between_episodes(recorded, clocks):
    class Fickle(Lights):
        resets = 0

        def reset(self, **options):
            self.resets += 1
            return super().reset(**options)

        def show(self):
            return super().show() | {"clock": clocks[self.resets % 2]}

    assert set(recorded(Fickle, steps=4 * STEPS).obs_clock) == set(map(float, clocks))
