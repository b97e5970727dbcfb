"""Play that was recorded otherwise than the known play gets a note, and ordinary play gets none."""

import numpy as np
import pandas as pd
import pytest
from helpers import piloted, scripted

import playprint
from playprint.features.domain import Domain


def play(seed, episodes=4, players=("ann", "bob", "cy")):
    table = piloted(seed, episodes, 150, **dict.fromkeys(players, (20, 3)))
    random = np.random.default_rng(seed)
    return table.assign(
        time=table.step / 10,
        obs_ahead=random.choice(["rock", "pit", "none"], len(table)),
        obs_x=random.normal(size=len(table)).cumsum(),
        obs_round=table.player + f"{seed}/" + table.episode.astype(str),
        obs_card=random.integers(5000, size=len(table)).astype(str).astype(object) + "c",
    )


@pytest.fixture(scope="module")
def notes_on():
    known = playprint.read(play(0, 8))
    domain = Domain.of(known, list(known.schema.fields))
    return lambda table: " ".join(domain.noted(playprint.read(table)).notes)


@pytest.mark.parametrize("seed", range(1, 6))
def test_more_play_of_the_same_kind_gets_no_note(notes_on, seed):
    assert notes_on(play(seed)) == ""
    assert notes_on(play(seed).head(30)) == ""


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"time": lambda t: t.step / 30}, "lasts 0.0333 s, but 0.1 s"),
        (
            {"act_gear": lambda t: (t.act_gear == "boost") * 1},
            "act_gear has values that the known play never had: 0, 1",
        ),
        ({"act_horn": lambda t: t.act_horn * 255}, "never had: 255"),
        ({"obs_ahead": lambda t: t.obs_ahead.replace("pit", "hole")}, "never had: hole"),
        ({"obs_ahead": lambda t: t.obs_ahead.where(t.player != "cy", "x")}, "obs_ahead has values"),
        ({"obs_target": lambda t: t.obs_target * 57}, "obs_target is far out of range"),
        ({"obs_target": lambda t: t.obs_target + 100}, "obs_target is far out of range"),
        ({"act_steer": lambda t: t.act_steer / 57}, "as if in another unit"),
        ({"obs_target": np.nan}, "obs_target is empty"),
    ],
)
def test_what_differs_is_named(notes_on, change, expected):
    assert expected in notes_on(play(1).assign(**change))


def test_one_recoded_player_among_many_is_named(notes_on):
    table = play(1, 1, [f"p{number}" for number in range(30)])
    assert "steps of p7 in" in notes_on(
        table.assign(act_gear=table.act_gear.where(table.player != "p7", "x"))
    )


def test_thinking_times_and_a_rounded_clock_are_no_other_tick(notes_on):
    table = play(1)
    slowness = table.player.map({"ann": 1, "bob": 3, "cy": 9})
    assert "last" not in notes_on(table.assign(time=np.random.default_rng(0).exponential(slowness).cumsum()))
    known = playprint.read(table.assign(time=table.step / 30))
    rounded = playprint.read(table.assign(time=(table.step / 30).round(2)))
    assert Domain.of(known, ["act_gear"]).noted(rounded).notes == ()


def test_a_new_level_may_have_a_new_name():
    def on(*levels):
        return playprint.read(
            pd.concat(scripted(n, 2, ann=0).assign(level=x, obs_map=x) for n, x in enumerate(levels))
        )

    assert Domain.of(on("sea", "cave"), ["obs_map", "act_key"]).noted(on("sky")).notes == ()


def test_players_of_one_table_with_different_ticks():
    table = play(0)
    (note,) = playprint.read(table.assign(time=table.step / np.where(table.player == "cy", 30, 10))).notes
    assert "from 0.0333 s in table 1 (cy) to 0.1 s" in note


def test_saved_models_and_clones_remember(tmp_path):
    known, other = (scripted(seed, 5, ann=0.3, bob=-0.3) for seed in (0, 1))
    known = known.assign(time=known.step / 10)
    other = other.assign(time=other.step / 30, act_key=other.act_key.str[0])
    model, clones = tmp_path / "known.model", tmp_path / "clones"
    playprint.fit(known, out=model)
    playprint.clone(known, out=clones, train_steps=2)
    for result in (
        playprint.identify(model, other),
        playprint.identify(known, other, measure="distance"),
        playprint.score(clones, other),
        playprint.fit(other, out=model, add=True),
    ):
        assert "lasts 0.0333 s" in " ".join(result.notes)
        assert "act_key has values" in " ".join(result.notes)


def test_every_command_that_sets_play_against_known_play_says_so():
    known = play(0)
    model, clones = playprint.fit(known), playprint.clone(known, method="paper", train_steps=1)
    faster = play(1).assign(time=lambda table: table.step / 30)
    for result in (
        playprint.compare(faster, model=model, resamples=0),
        playprint.cluster(faster, model=model),
        playprint.diversity(faster, model=model),
        playprint.segment(faster, known=model),
        playprint.detect(known, faster),
        playprint.verify(clones, play(2), played=faster),
    ):
        assert "lasts 0.0333 s, but 0.1 s" in " ".join(result.notes), type(result)
