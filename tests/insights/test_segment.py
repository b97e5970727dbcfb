"""`segment`, on play that is spliced at known steps."""

import itertools

import numpy as np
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


def spliced_across_levels(**clock):
    """ann and then bob play one episode, which goes through the same two levels twice, against the alphabet."""
    parts = [scripted(seed, 1, 600, who=leaning) for seed, leaning in enumerate([0.35, -0.35])]
    play = pd.concat(parts).drop(columns="step")
    return play.assign(level=np.repeat(["sea", "cave"] * 2, [350, 250] * 2), **clock)


@pytest.mark.parametrize("clock", [{"step": range(7, 1207)}, {"time": np.arange(1200) / 20}])
@pytest.mark.parametrize("is_known", [True, False])
def test_an_episode_whose_level_changes_is_one_timeline(is_known, clock):
    known = scripted(9, ann=0.35, bob=-0.35) if is_known else None
    result = playprint.segment(spliced_across_levels(**clock), known=known)
    styles = ["ann", "bob"] if is_known else ["style 1", "style 2"]
    assert [(one.episode, one.start, one.end, one.style) for one in result.segments] == [
        ("0", 0, 600, styles[0]),
        ("0", 600, 1200, styles[1]),
    ]
    assert result.changes == 1


@pytest.mark.parametrize("second_starts_at", [0, 100, 5000])
def test_episodes_that_only_share_a_number_stay_apart(second_starts_at):
    play = scripted(0, 1, 400, who=0.35).assign(level=np.repeat(["sea", "cave"], 200))
    play["step"] = np.concatenate([np.arange(200), second_starts_at + np.arange(200)])
    segments = playprint.segment(play).segments
    assert [(one.episode, one.start, one.end) for one in segments] == [("cave/0", 0, 200), ("sea/0", 0, 200)]


def runners(styles, steps, players=4, controls="key", hold=0.5, mood=0.0, levels=0):
    """Each player has an episode in each of `styles`. A mood, or a level, shifts the odds of the actions."""
    random, tables = np.random.default_rng(0), []
    policies = random.normal(size=(2, 6, 3))
    shifts, places = random.normal(size=(levels or 1, 3)), random.dirichlet([2] * 6, levels or 1)
    for player, (episode, style) in itertools.product(range(players), enumerate(styles)):
        level = episode % (levels or 1)
        place = random.choice(6, steps, p=places[level])
        odds = policies[style, place] + shifts[level] + mood * random.normal(size=3)
        chosen_at = np.maximum.accumulate(np.where(random.random(steps) >= hold, np.arange(steps), 0))
        drawn = (odds + random.gumbel(size=odds.shape))[chosen_at]
        actions = {
            "key": {"act_key": np.array(["run", "jump", "duck"])[drawn.argmax(axis=1)]},
            "buttons": {f"act_{number}": drawn[:, number] > 1 for number in range(3)},
            "axes": {f"act_{number}": np.tanh(drawn[:, number] / 2) for number in range(2)},
        }
        names = {"player": f"p{player}", "episode": episode} | ({"level": level} if levels else {})
        tables.append(pd.DataFrame(names | {"obs_place": place} | actions[controls]))
    return pd.concat(tables)


def test_one_policy_is_one_style():
    kinds = [
        runners([0] * 20, 100),
        runners([0], 2500, hold=0.98),
        runners([0] * 3, 400, controls="buttons", hold=0.9),
        runners([0] * 3, 400, controls="axes", hold=0.9),
        runners([0] * 8, 250, mood=0.2, hold=0),
        runners([0] * 6, 250, levels=3),
        runners([0] * 20, 150, levels=20),
    ]
    split = [sum(len(mix) > 1 for mix in playprint.segment(play).mix.values()) for play in kinds]
    assert sum(split) <= 1


@pytest.mark.parametrize("controls", ["key", "buttons", "axes"])
def test_the_moods_of_a_few_long_episodes_are_one_style(controls):
    result = playprint.segment(runners([0] * 3, 500, players=10, controls=controls, mood=0.4, hold=0))
    assert sum(len(mix) > 1 for mix in result.mix.values()) <= 1


def test_the_mood_of_a_session_is_not_a_style_that_recurs():
    play = runners([0] * 2, 1200, players=10, mood=0.3, hold=0)
    play = play.assign(session=play.episode, episode=play.index // 200)
    assert sum(len(mix) > 1 for mix in playprint.segment(play).mix.values()) <= 1


def test_a_large_change_in_how_often_is_found_between_two_episodes():
    random = np.random.default_rng(0)
    fires = random.random(800) < np.repeat([0.15, 0.85], 400)
    play = pd.DataFrame({"episode": np.repeat([0, 1], 400), "obs_x": random.random(800), "act_fire": fires})
    segments = playprint.segment(play.assign(player="who")).segments
    assert [one.style for one in segments] == ["style 1", "style 2"]


@pytest.mark.parametrize("controls", ["key", "buttons", "axes"])
def test_a_change_in_what_is_chosen_where_is_found_among_moods(controls):
    result = playprint.segment(runners([0, 1, 0], 800, players=2, controls=controls, mood=0.2))
    assert [one.style for one in result.segments] == ["style 1", "style 2", "style 1"] * 2


@pytest.mark.parametrize("steps", [2000, 12_000])
def test_a_scripted_persona_has_one_style(tmp_path, steps):
    playprint.record("picaboo", player="all", steps=steps, out=tmp_path / "play.parquet")
    mixes = playprint.segment(tmp_path / "play.parquet").mix.values()
    assert [len(mix) for mix in mixes] == [1] * 8


@pytest.mark.parametrize(("styles", "levels"), [([0, 1], 0), ([0, 1] * 4, 0), ([0, 0, 1, 1] * 2, 2)])
def test_styles_that_alternate_between_episodes_are_found(styles, levels):
    result = playprint.segment(runners(styles, 400, players=2, hold=0, mood=0.1, levels=levels))
    assert [one.style for one in result.segments] == [f"style {style + 1}" for style in styles] * 2


def test_known_players_who_are_all_the_same_give_no_changes():
    play = runners([0] * 4, 400, players=10, controls="buttons", hold=0.8)
    is_known = play.player < "p5"
    result = playprint.segment(play[~is_known], known=play[is_known])
    assert [len(mix) for mix in result.mix.values()] == [1] * 5


def test_a_player_with_too_little_play_is_named():
    play = pd.concat([scripted(0, 1, 100, brief=0.35), scripted(1, 1, 400, ample=0.35)])
    assert "There is too little play to find a change in: brief." in playprint.segment(play).notes


def test_a_brief_lapse_is_not_another_known_player():
    """Over 64 steps, two players this alike are often mistaken for each other."""
    known = scripted(9, 16, 200, ann=0.3, bob=0.2, cal=0.1)
    play = scripted(0, 1, 1500, **{f"p{number}": 0.2 for number in range(80)})
    assert sum(len(mix) > 1 for mix in playprint.segment(play, known=known).mix.values()) <= 6


def test_the_start_of_an_idle_stretch_is_not_a_style():
    random = np.random.default_rng(0)
    keys = np.concatenate([np.zeros(1000, int), random.integers(3, size=1000)])
    play = pd.DataFrame({"player": "who", "episode": 0, "obs_x": random.random(2000), "act_key": keys})
    assert [one.start for one in playprint.segment(play).segments] == [0, 1000]


def test_a_style_between_two_others_is_found():
    parts = [scripted(seed, 1, 600, who=leaning) for seed, leaning in enumerate([0.4, 0, -0.4, 0.4])]
    segments = playprint.segment(pd.concat(parts).assign(step=range(2400))).segments
    assert [one.style for one in segments] == ["style 1", "style 2", "style 3", "style 1"]
    assert [one.start for one in segments] == pytest.approx([0, 600, 1200, 1800], abs=80)
