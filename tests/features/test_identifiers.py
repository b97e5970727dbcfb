"""Columns that merely say who is playing are set aside, and others are not."""

import numpy as np
import pytest
from helpers import scripted

import playprint
from playprint.comparison.encoder import Encoder
from playprint.comparison.settings import usual_settings

PLAYERS = 6


def play(seed=0, episodes=12, steps=40):
    table = scripted(seed, episodes, steps, **{f"p{number}": 0.2 for number in range(PLAYERS)})
    who = table.player.str[1:].astype(int)
    return table.assign(who=who, match=who * episodes + table.episode)


def drawn(key, values, seed=0):
    """One random value for each value of the key."""
    return np.random.default_rng(seed).integers(values, size=key.max() + 1)[key]


def set_aside(table, **options):
    return Encoder.fit(playprint.read(table, **options), usual_settings(0)).identifiers.set_aside


IDENTIFIERS = {
    "a label": lambda t: t.player,
    "a number": lambda t: t.who * 1.5,
    "shared by a few": lambda t: t.who % 2,
    "only one player's": lambda t: t.who == 3,
    "empty at first": lambda t: t.who.where(t.step > 2),
    "a session's id": lambda t: (t.match // 3).astype(str) + "s",
    "a seat for each session": lambda t: drawn(t.match // 6, 4),
    "an id that counts up": lambda t: t.match,
    "a clock": lambda t: t.match * 100 + t.step,
}
OTHERS = {
    "drawn for each episode": lambda t: drawn(t.match, 3),
    "a seed": lambda t: drawn(t.match, 10**6),
    "maps that all play in turn": lambda t: t.episode // 4,
    "the episode's own clock": lambda t: t.step,
    "where each tends to stand": lambda t: t.who * 10 + (t.step < 2),
    "a score": lambda t: t.step // 10 * t.who,
}


@pytest.mark.parametrize("kind", [*IDENTIFIERS, *OTHERS])
@pytest.mark.parametrize("has_levels", [False, True])
def test_which_columns_are_set_aside(kind, has_levels):
    table = play().assign(obs_it=(IDENTIFIERS | OTHERS)[kind])
    if has_levels:
        table = table.assign(level=table.episode % 3)
    assert set_aside(table) == (("obs_it",) if kind in IDENTIFIERS else ())


def test_an_element_of_a_vector_and_one_episode_each():
    table = play(episodes=1, steps=200)
    assert set_aside(table.assign(obs_state=list(table[["obs_place", "who"]].to_numpy()))) == ("obs_state_1",)


def test_a_column_that_describes_the_level_stays_though_players_keep_to_their_levels():
    table = play()
    assert set_aside(table.assign(level=table.who % 2, obs_map=table.who % 2)) == ()
    assert set_aside(table.assign(level=table.who, obs_map=table.who)) == ()
    assert set_aside(table.assign(level=table.match, obs_skin=table.who)) == ("obs_skin",)


def test_a_map_that_players_choose_stays_if_all_act_on_it():
    table = play()
    table = table.assign(obs_map=(table.who % 2 == 0) ^ (table.episode == 0))
    assert set_aside(table) == ("obs_map",)
    assert (
        set_aside(table.assign(act_key=table.act_key.where(table.obs_map | (table.step % 2 == 0), "up")))
        == ()
    )


def test_a_skin_identifies_nobody_unless_it_is_asked_for():
    known, unknown = (play(seed, 8, 100).assign(obs_skin=lambda t: t.player) for seed in (0, 1))
    result = playprint.identify(known, unknown)
    assert np.mean([match.candidates[0].probability for match in result.matches]) < 0.5
    assert "Set aside, for merely saying who is playing: obs_skin." in " ".join(result.notes)
    assert set_aside(known, observations="obs_*") == ("obs_skin",)
    for options in {"observations": "place,skin"}, {"states": "exact"}:
        model = playprint.fit(known.query("episode < 2"), **options)
        assert "obs_skin" in model.encoder.fields
        assert "Used as asked, but merely saying who is playing: obs_skin." in " ".join(model.notes)


def test_a_skin_does_not_explain_a_habit_away():
    table = scripted(0, 20, 100, ann=0, bob=0).assign(obs_skin=lambda t: t.player)
    table.loc[(table.player == "ann") & (table.step % 2 == 0), "act_key"] = "left"
    result = playprint.explain(table, player="ann")
    assert any(habit.value in ("left", "right") and habit.measure != "change" for habit in result.habits)
    assert "obs_skin" in " ".join(result.notes)


def test_known_play_is_searched_even_when_the_states_are_a_models():
    known = play(0, 4, 100).assign(obs_skin=lambda t: t.player)
    model = playprint.fit(known.drop(columns="obs_skin"))
    result = playprint.identify(known, play(1, 4, 100), model=model)
    assert "who is playing: obs_skin" in " ".join(result.notes)


@pytest.mark.parametrize("verb", ["compare", "cluster", "diversity", "segment", "detect"])
def test_every_command_names_what_it_sets_aside(verb):
    known = play(0, 4, 60).assign(obs_skin=lambda t: t.player)
    result = getattr(playprint, verb)(*[known] * (1 + (verb == "detect")))
    assert " ".join(result.notes).count("who is playing: obs_skin") == 1
