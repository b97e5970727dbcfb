"""What must hold for any play."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import playprint
from playprint.recordings import recording

STATES = st.sampled_from(["none", "exact", "trees"])


@st.composite
def plays(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    steps, axes = draw(st.integers(30, 150)), draw(st.integers(0, 3))
    play = pd.DataFrame(
        {
            "player": np.resize(list("abc"), steps),
            "episode": random.integers(3, size=steps),
            "step": np.arange(steps),
            "obs_place": random.integers(3, size=steps),
            "obs_thing": random.choice(["rock", "coin", None], steps),
            **{f"act_axis{axis}": random.normal(size=steps) for axis in range(axes)},
        }
    )
    if not axes or draw(st.booleans()):
        play["act_key"] = random.choice(list("wasd"), steps)
    return play


def distances(play, **options):
    return playprint.compare(play, resamples=0, **options).distance


@given(plays(), STATES)
def test_distance_is_symmetric_and_never_negative(play, states):
    model = playprint.fit(play, states=states)
    matches = playprint.identify(model, play, measure="distance").matches
    scores = [[one.score for one in sorted(m.candidates, key=lambda one: one.player)] for m in matches]
    scores = np.array(scores, dtype=float)
    np.testing.assert_allclose(scores, scores.T, atol=1e-9)
    np.testing.assert_allclose(scores, distances(play, model=model), atol=1e-9)
    assert not (scores < 0).any()


@given(plays(), STATES)
def test_a_copy_of_a_player_is_at_no_distance(play, states):
    twins = pd.concat([play.assign(player="a"), play.assign(player="b")])
    assert distances(twins, states=states)[0, 1] == pytest.approx(0, abs=1e-9)
    for measure in "similarity", "bhattacharyya":
        result = playprint.compare(twins, states=states, measure=measure, resamples=0)
        assert result.similarity[0, 1] == pytest.approx(1, abs=1e-6)


@given(plays(), STATES, st.integers(0, 2))
def test_the_order_of_rows_and_columns_does_not_matter(play, states, history):
    shuffled = play.sample(frac=1, random_state=0).iloc[:, ::-1]
    first, second = (distances(table, states=states, history=history) for table in (play, shuffled))
    np.testing.assert_allclose(first, second, atol=1e-9)


@given(plays(), STATES)
def test_the_names_of_players_and_episodes_do_not_matter(play, states):
    renamed = play.assign(player=play.player.map({"a": "z", "b": "y", "c": "x"}), episode=-play.episode)
    first, second = (distances(table, states=states) for table in (play, renamed))
    np.testing.assert_allclose(first, second[::-1, ::-1], atol=1e-9)


@given(plays())
def test_the_labels_of_states_and_actions_do_not_matter(play):
    relabelled = play.assign(obs_place=(7 - play.obs_place).astype(str) + " north")
    relabelled = relabelled.replace({"act_key": {"w": 3, "a": 1, "s": 0, "d": 9}}).infer_objects()
    np.testing.assert_allclose(
        distances(play, states="exact"), distances(relabelled, states="exact"), atol=1e-9
    )


@settings(max_examples=8)
@given(plays(), st.integers(1, 40))
def test_where_batches_are_cut_does_not_matter(play, size):
    model = playprint.fit(play, history=2)

    def results():
        matches = playprint.identify(model, play).matches
        return distances(play, model=model), [match.candidates[0].score for match in matches]

    whole = results()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recording, "BATCH_STEPS", size)
        for cut, expected in zip(results(), whole, strict=True):
            np.testing.assert_allclose(cut, expected, atol=1e-9)
