"""The papers' measures against the authors' values, and against values worked by hand."""

import json
from math import exp, log, sqrt

import numpy as np
import pandas as pd
import pytest
from helpers import shared, steps_of
from scipy.linalg import sqrtm

import playprint
from playprint.style.measures import Measure, against
from playprint.style.profiles import Profiles

APPENDIX_B = steps_of(
    a=([1, 1, 1, 2, 2, 3, 4], [0, 0, 0, 1, 2, 2, 1]),
    b=([1, 1, 2, 3, 3, 5], [1, 2, 1, 1, 2, 0]),
)


def exactly(play, **options):
    return playprint.compare(play, states="exact", resamples=0, **options)


def measured(sides, name, threshold):
    """Measure the first side against the others. A step may have one state on each of several scales."""
    parts = []
    for owner, side in enumerate(sides):
        actions = np.array(side["actions"])
        discrete, steps = actions.ndim == 1, len(actions)
        states = np.array(side["states"], dtype=np.uint64).reshape(steps, -1)
        states += 1000 * np.arange(states.shape[1], dtype=np.uint64)
        choice = (actions if discrete else np.zeros(steps)).astype(np.uint64)
        axes = np.empty((steps, 0)) if discrete else actions.astype(float)
        parts.append(Profiles.of_steps(np.full(steps, owner), states, choice, axes))
    measure = Measure(name, "w2", "expected", threshold, discrete, np.ones(axes.shape[1]))
    return against(Profiles.sum(parts), 1, len(sides) - 1, measure)


def authors_cases():
    return json.loads(shared("cases", "metric.json").read_text())["cases"]


def test_every_value_from_the_authors_code():
    for case in authors_cases():
        pair, threshold = [case["A"], case["B"]], case["options"]["threshold"]
        ours = {
            "distance": measured(pair, "distance", threshold).value,
            "jaccard_at_t": measured(pair, "distance", threshold).overlap,
            "similarity_t1_B_only": measured(pair, "similarity", 1).value,
            "bc_similarity_t1": measured(pair, "bhattacharyya", 1).value,
            "similarity_t1_B_and_others": measured(
                pair + case.get("other_candidates", []), "similarity", 1
            ).value,
        }
        tolerance = 1e-9 if case["options"]["action_type"] == "discrete" else 1e-7
        for key, expected in case["expected"].items():
            wanted = np.array(expected, dtype=float)
            np.testing.assert_allclose(
                ours[key][0], wanted, rtol=0, atol=tolerance, err_msg=f"{case['name']}: {key}"
            )


def test_compare_gives_the_authors_values_from_a_table():
    for case in authors_cases():
        if np.ndim(case["A"]["states"]) > 1:
            continue
        play = steps_of(**{name: (case[name]["states"], case[name]["actions"]) for name in "AB"})
        kind = {case["options"]["action_type"]: "act_*"}
        distance = exactly(play, threshold=case["options"]["threshold"], **kind).distance[0, 1]
        np.testing.assert_allclose(distance, np.array(case["expected"]["distance"], dtype=float), atol=1e-7)
        if "similarity_t1_B_only" in case["expected"]:
            similarity = exactly(play, measure="similarity", **kind).similarity[0, 1]
            assert similarity == pytest.approx(case["expected"]["similarity_t1_B_only"], abs=1e-7)


@pytest.mark.parametrize(("threshold", "published"), [(1, 0.940), (2, 1.225)])
def test_the_papers_appendix_b(threshold, published):
    assert exactly(APPENDIX_B, threshold=threshold).distance[0, 1] == pytest.approx(published, abs=5e-4)


def test_weightings_and_directions():
    gaps = np.array([sqrt(1.5), sqrt(0.5), sqrt(0.5)])  # in states 1, 2 and 3
    result = exactly(APPENDIX_B, threshold=1, weighting="uniform")
    assert result.distance[0, 1] == pytest.approx(gaps.mean())
    assert result.directed[0, 1] == pytest.approx(gaps @ [2, 1, 2] / 5)
    assert result.directed[1, 0] == pytest.approx(gaps @ [3, 2, 1] / 6)


def test_w1_and_kl():
    play = steps_of(a=([0] * 4, "xxxy"), b=([0] * 2, "yz"))
    assert exactly(play, divergence="w1").distance[0, 1] == pytest.approx(0.75 + 0.25 + 0.5)
    # Half a count is added for each of x, y and z.
    a, b = np.array([3.5, 1.5, 0.5]) / 5.5, np.array([0.5, 1.5, 1.5]) / 3.5
    forward, backward = a @ np.log(a / b), b @ np.log(b / a)
    np.testing.assert_allclose(exactly(play, divergence="kl").distance, [[0, forward], [backward, 0]])
    assert exactly(play, divergence="mkl").distance[0, 1] == pytest.approx((forward + backward) / 2)


def test_w2_as_printed_leaves_the_mean_term_unsquared():
    play = steps_of(a=([0, 0], [[0.0, 0.0]] * 2), b=([0, 0], [[3.0, 4.0]] * 2))
    assert exactly(play, continuous="*").distance[0, 1] == pytest.approx(25)
    assert exactly(play, continuous="*", divergence="w2-printed").distance[0, 1] == pytest.approx(5)


@pytest.mark.parametrize("axes", [1, 2, 3, 6])
def test_w2_agrees_with_a_matrix_square_root(axes):
    random = np.random.default_rng(axes)
    a, b = (random.normal(size=(30, axes)) @ random.normal(size=(axes, axes)) for _ in range(2))
    first, second = (np.atleast_2d(np.cov(x.T)) * 29 / 29.5 for x in (a, b))
    expected = (
        np.sum((a.mean(0) - b.mean(0)) ** 2) + np.trace(first + second - 2 * sqrtm(first @ second)).real
    )
    assert exactly(steps_of(a=([0] * 30, a), b=([0] * 30, b))).distance[0, 1] == pytest.approx(expected)


def test_w2_of_singular_covariances():
    # Each moves along one axis of three, so nothing cancels: 0.5² + 1² for the means, (0.5 + 2) / 1.5 for the rest.
    play = steps_of(a=([0, 0], [[0, 0, 0], [1.0, 0, 0]]), b=([0, 0], [[0, 0, 0], [0, 0, 2.0]]))
    assert exactly(play, continuous="*").distance[0, 1] == pytest.approx(1.25 + 2.5 / 1.5)


def test_bhattacharyya_of_axes():
    a, b = np.array([0.0, 1.5, 2.5]), np.array([1.5, 3.0, 6.0])
    spread = np.concatenate([a, b]).std()
    first, second = (np.var(x / spread) * 3 / 2.5 + 0.01 for x in (a, b))
    middle, shift = (first + second) / 2, (a.mean() - b.mean()) / spread
    expected = exp(-(shift**2) / (8 * middle) - log(middle / sqrt(first * second)) / 2)
    play = steps_of(a=([0] * 3, a), b=([0] * 3, b))
    assert exactly(play, measure="bhattacharyya").similarity[0, 1] == pytest.approx(expected)


def test_buttons_form_one_joint_action():
    play = pd.DataFrame({"player": list("aabb"), "act_x": [0, 1, 0, 1], "act_y": [0, 1, 1, 0]})
    assert exactly(play).distance[0, 1] == pytest.approx(1)


def test_no_shared_state_is_undefined_and_explained():
    result = exactly(steps_of(a=([0, 0], "xy"), b=([1, 1], "xy")))
    assert np.isnan(result.distance[0, 1])
    assert json.loads(result.to_json())["distance"][0][1] is None
    assert "no state in common" in result.notes[0]


@pytest.mark.parametrize("states", ["none", "exact", "trees"])
def test_history_tells_apart_what_frequencies_cannot(states):
    play = steps_of(alternates=([0] * 400, "xy" * 200), holds=([0] * 400, ("x" * 50 + "y" * 50) * 4))
    without, within = (playprint.compare(play, states=states, history=n, resamples=0) for n in (0, 1))
    assert without.distance[0, 1] == 0
    assert within.distance[0, 1] > 1.3


def test_mixed_actions_do_not_depend_on_units():
    random = np.random.default_rng(0)
    play = steps_of(a=([0] * 99, random.normal(size=99)), b=([0] * 99, random.normal(1, size=99)))
    play["act_key"] = random.choice(["x", "y"], len(play))
    rescaled = play.assign(act_move=1000 * play.act_move + 7)
    assert exactly(play).distance[0, 1] == pytest.approx(exactly(rescaled).distance[0, 1])
    assert exactly(play).distance[0, 1] > exactly(play, actions="key").distance[0, 1] + 0.3


def test_the_nearest_player_wins_and_undefined_ranks_last():
    known = steps_of(a=([9, 9], "xx"), b=([0, 0], "yy"), c=([0, 0], "xy"), d=([0, 0], "xy"))
    result = playprint.identify(known, steps_of(u=([0, 0], "xx")), states="exact", measure="distance")
    assert [candidate.player for candidate in result.matches[0].candidates] == ["c", "d", "b", "a"]
