"""`explain`, `segment`, `cluster`, `diversity` and `detect`, on scripted players whose truth is known."""

import itertools

import numpy as np
import pandas as pd
import pytest
from helpers import chased, piloted, scripted, written

import playprint
from playprint import PlayprintError
from playprint.insights.change_points import best_path
from playprint.insights.explain.habits import _holm


def cooks(seed, steps=3000, **waits):
    """They wait 12% of the time, but as given when they hold an onion and face the pot."""
    random, tables = np.random.default_rng(seed), []
    for name, share in waits.items():
        seen = {
            "obs_holding": random.choice(["onion", "dish", "nothing"], steps // 3).repeat(3),
            "obs_facing": random.choice(["pot", "wall", "floor"], steps),
            "obs_x": random.normal(size=steps),
        }
        is_there = (seen["obs_holding"] == "onion") & (seen["obs_facing"] == "pot")
        move = np.where(
            random.random(steps) < np.where(is_there, share, 0.12),
            "wait",
            random.choice(["up", "down"], steps),
        )
        tables.append(
            pd.DataFrame(seen | {"player": name, "episode": np.arange(steps) // 250, "act_move": move})
        )
    return pd.concat(tables, ignore_index=True)


def test_a_planted_habit_is_the_top_explanation_and_can_be_found():
    play = cooks(0, ann=0.61, bob=0.12, cyd=0.12)
    for against in None, "bob":
        (top,) = playprint.explain(play, player="ann", against=against).habits
        assert (top.situation, top.action, top.value) == (
            ["holding is onion", "facing is pot"],
            "act_move",
            "wait",
        )
        assert (top.own, top.others, top.steps) == (
            pytest.approx(0.61, abs=0.1),
            pytest.approx(0.12, abs=0.07),
            pytest.approx(167, abs=45),
        )
    assert top.text.startswith("When holding is onion and facing is pot: move is wait on ")
    for one in top.examples:
        row = play[(play.player == one.player) & (play.episode == int(one.episode))].iloc[one.step]
        assert (row.obs_holding, row.obs_facing, row.act_move) == ("onion", "pot", "wait")
    assert len({one.episode for one in top.examples}) == 3


def test_two_samples_of_one_player_yield_nothing():
    assert (
        sum(
            bool(playprint.explain(cooks(seed, ann=0.61, bob=0.61), player="ann").habits)
            for seed in range(20)
        )
        <= 2
    )


def test_being_elsewhere_is_no_habit():
    random = np.random.default_rng(0)
    is_dark = random.random(8000) < np.repeat([0.2, 0.8], 4000)
    play = {
        "player": np.repeat(["ann", "bob"], 4000),
        "obs_dark": is_dark,
        "act_torch": random.random(8000) < np.where(is_dark, 0.9, 0.1),
    }
    assert not playprint.explain(play, player="ann").habits


def test_axes_frames_and_clones_are_explained():
    habits = playprint.explain(piloted(ann=(40, 3), bob=(20, 3)), player="ann").habits
    assert {habit.action for habit in habits} == {"act_steer"}
    top = playprint.explain(chased(steps=1200, ann=(0, 1), bob=(0, 2)), player="ann").habits[0]
    assert "the screen shows scene" in top.text
    assert top.examples[0].picture.startswith("data:image/png;base64,")
    departed = playprint.explain(cooks(0, ann=0.6, bob=0.1), player="ann", played=cooks(1, ann=0.1))
    assert departed.habits[0].own < 0.3 < departed.habits[0].others


def test_holms_adjustment():
    assert _holm(np.array([0.04, 0.01, 0.03])) == pytest.approx([0.06, 0.03, 0.06])


def test_the_best_path_is_the_best_of_all():
    random = np.random.default_rng(0)
    for scores, costs in ((random.normal(size=(6, 3)), 2 * random.random(6)) for _ in range(10)):
        paths = np.array(list(itertools.product(range(3), repeat=6)))
        totals = scores[range(6), paths].sum(axis=1) - (np.diff(paths) != 0) @ costs[1:]
        assert best_path(scores, costs).tolist() == paths[totals.argmax()].tolist()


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


def crowd(seed, leanings, steps=120):
    return scripted(seed, 8, steps, **{f"p{number}": leaning for number, leaning in enumerate(leanings)})


def test_types_are_found_and_cloned(tmp_path):
    play = crowd(0, np.repeat([-0.4, 0, 0.4], 6) + np.tile(np.linspace(-0.03, 0.03, 6), 3))
    result = playprint.cluster(play, out=tmp_path / "types.json")
    assert [one.players for one in result.types] == [
        [f"p{first + n}" for n in range(6)] for first in (0, 6, 12)
    ]
    assert all(one.stability > 0.9 and one.typical in one.players for one in result.types)
    clones = playprint.clone(play, groups=tmp_path / "types.json", train_steps=100)
    assert clones.players == ("type 1", "type 2", "type 3")
    assert [one.best_clone for one in playprint.score(clones, play, groups=result).players.values()] == list(
        clones.players
    )


@pytest.mark.parametrize(
    "leanings",
    [np.zeros(16), np.linspace(-0.4, 0.4, 16), [0.4, -0.4], [0]],
    ids=["alike", "a range", "two", "one"],
)
def test_no_types_where_there_are_no_gaps(leanings):
    result = playprint.cluster(crowd(0, leanings))
    assert (result.types, set(result.groups.values())) == ([], {"everyone"})


def test_groups_keep_every_step(tmp_path):
    play = scripted(episodes=2, ann=0.3, bob=0, cyd=-0.3)
    table = playprint.read(play, groups={"ann": "z", "cyd": "z"}).to_table().to_pandas()
    assert table.groupby("episode").player.first().to_dict() == {
        f"{name}/{n}": group for name, group in [("ann", "z"), ("bob", "bob"), ("cyd", "z")] for n in (0, 1)
    }
    assert table.sort_values(["episode", "step"]).act_key.tolist() == play.act_key.tolist()
    for groups, message in (
        ({"dan": "z"}, "none of its players"),
        (written(tmp_path, "a.json", "[1]"), "cannot be read"),
    ):
        with pytest.raises(PlayprintError, match=message):
            playprint.read(play, groups=groups)


def test_diversity_counts_styles_in_any_order():
    model = playprint.fit(crowd(9, [-0.45, 0, 0.45]))
    results = [
        playprint.diversity(crowd(0, leanings, 600), model=model)
        for leanings in ([0.45] * 3, [0.45, 0.45, -0.45, -0.45], [-0.45, 0, 0.45])
    ]
    assert [one.effective for one in results] == pytest.approx([1, 2, 3], abs=0.25)
    assert all(
        one.interval[0] <= one.effective <= one.interval[1] and one.scale == model.similarity_scale
        for one in results
    )
    turned = crowd(0, [-0.45, 0, 0.45], 600).replace({"player": {"p0": "z"}})
    assert playprint.diversity(turned, model=model).effective == pytest.approx(results[2].effective, rel=1e-4)


def test_the_papers_count_of_distinct_episodes():
    """In one state, gaps of 0 and the root of 2. D is then 0.94 for a left and 1.41 for the right: 1, 0.22 and 0.37."""
    play = {"episode": np.repeat(range(4), 5), "act_key": np.repeat(["left", "left", "right", "left"], 5)}
    assert [playprint.diversity(play, threshold=threshold).distinct for threshold in (0.3, 0.4)] == [1, 2]


def test_bots_rank_above_people():
    people = crowd(0, np.linspace(0.2, 0.35, 20))
    result = playprint.detect(people, scripted(1, person=0.27, aimless=0, perfect=0.5))
    assert list(result.suspects)[-1] == "person"
    person, aimless, perfect = (result.suspects[name] for name in ("person", "aimless", "perfect"))
    assert (aimless.rank, perfect.rank, aimless.p_value, aimless.smallest_p, aimless.steps) == (
        1,
        1,
        1 / 21,
        1 / 21,
        512,
    )
    assert person.p_value > 0.2
    assert "more surprising" in " ".join(aimless.reasons)
    assert "place is" in aimless.habits[0].text
    low, high = person.human_likeness.interval
    assert low < 1 < high < aimless.human_likeness.interval[0]
    assert aimless.human_likeness.ratio == pytest.approx(aimless.human_likeness.random, rel=0.25)
    assert playprint.detect(people, scripted(1, person=0.27)).suspects["person"].score == pytest.approx(
        person.score
    )


def test_what_is_refused():
    play = scripted(ann=0.3, bob=0)
    for call, message in [
        (lambda: playprint.explain(play, player="an"), "Did you mean 'ann'"),
        (lambda: playprint.explain(scripted(ann=0), player="ann"), "nobody to set"),
        (lambda: playprint.detect(play, play), "3 people needed"),
        (lambda: playprint.diversity(play, by="level"), "--by"),
        (
            lambda: playprint.diversity({"episode": list(range(3001)), "act_key": [0] * 3001}),
            "limit is 3,000",
        ),
        (lambda: playprint.cluster(play, report="a.txt"), "End the name with"),
    ]:
        with pytest.raises(PlayprintError, match=message):
            call()


def test_pseudonyms(tmp_path):
    play = scripted(episodes=2, ann=0.3, bob=0).assign(
        email="ann@example.org", session="ann's", time=range(480)
    )
    play["episode"] = play.player + play.episode.astype(str)
    names = [
        playprint.convert(play, out=tmp_path / f"{n}.csv", pseudonymise=True, key=key).players
        for n, key in enumerate(["k", "k", None])
    ]
    assert names[0] == names[1] != names[2]
    assert not any(word in (tmp_path / "2.csv").read_text() for word in ("ann", "bob", "time"))
    assert pd.read_csv(tmp_path / "2.csv").act_key.tolist() == play.act_key.tolist()
