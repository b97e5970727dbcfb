"""The habits that set a player apart: found in half of the play, and tested in the other half."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtr

from playprint.features.identifiers import Identifiers
from playprint.insights.explain.moods import p_beside_moods
from playprint.insights.explain.search import Subgroup, SubgroupSearch
from playprint.insights.explain.step_table import StepTable
from playprint.insights.results import Example, Habit
from playprint.recordings.recording import Recording
from playprint.support import progress
from playprint.support.arrays import Array, Flags, Floats, Ints, first_rows
from playprint.support.compiled import thread_count
from playprint.support.statistics import SIGNIFICANCE_LEVEL

MOST_EXAMPLES = 3
PICTURE_SIDE = 160
LEAST_PLAYERS_AS_UNITS = 6
LEAST_UNITS_TO_TEST = 3  # of each side
CHANCES_PER_CONDITION = 2  # a condition can pick out some episodes, and so their moods
# The steps of each side that are searched: the first over the root of the number of contrasts, but the second at least.
SEARCHED_STEPS = 30_000
LEAST_SEARCHED_STEPS = 4000

# A player, those to set them against, and what to call those.
Contrast = tuple[int, Sequence[int], str]


@dataclass(frozen=True)
class _TestedSubgroup:
    subgroup: Subgroup
    own: Ints  # the player's rows in the subgroup, in the test half
    other: Ints  # the other side's
    p_value: float
    p_beside_moods: float  # adjusted already
    effect: float  # signed: see `_welch_test`


def find_habits(
    recordings: Sequence[Recording],
    contrasts: Sequence[Contrast],
    seed: int,
    set_aside: Sequence[str] | None = None,
) -> list[list[Habit]]:
    """Return each contrast's habits, the strongest first. The recordings' players are numbered one after the other.

    Args:
        set_aside: The observations to ignore. By default, those that merely say who is playing in any recording.
    """
    if set_aside is None:
        set_aside = [name for one in recordings for name in Identifiers.of(one, seed).set_aside]
    steps = StepTable.of(recordings, seed, set_aside)
    if not steps.outcomes:
        return [[] for _ in contrasts]
    search = SubgroupSearch(steps)
    most_steps = max(SEARCHED_STEPS // int(np.sqrt(len(contrasts) or 1)), LEAST_SEARCHED_STEPS)
    found = progress.in_threads(
        "Finding habits", lambda one: _habits(search, one, most_steps, seed), contrasts, thread_count()
    )
    pictures = _pictures(steps, {row for own in found for _, rows in own for row in rows})
    return [
        [
            replace(habit, examples=[_example(steps, row, pictures.get(row)) for row in rows])
            for habit, rows in own
        ]
        for own in found
    ]


def _habits(
    search: SubgroupSearch, contrast: Contrast, most_steps: int, seed: int
) -> list[tuple[Habit, list[int]]]:
    """Return the significant habits, each with the rows of its examples."""
    player, others, others_name = contrast
    tested = _search_and_test(search, player, others, most_steps, seed)
    adjusted = np.maximum(
        _holm(np.array([one.p_value for one in tested])), [one.p_beside_moods for one in tested]
    )
    habits = []
    for one, p_value in sorted(zip(tested, adjusted, strict=True), key=lambda pair: -abs(pair[0].effect)):
        if p_value < SIGNIFICANCE_LEVEL:
            habit = _described(search, one, float(p_value), others_name)
            # The raw means are what a reader sees, so they must differ in the same direction as the residuals.
            if (habit.own - habit.others) * one.effect > 0:
                habits.append((habit, _example_rows(search.steps, one, habit.others)))
    return habits


def _search_and_test(
    search: SubgroupSearch, player: int, others: Sequence[int], most_steps: int, seed: int
) -> list[_TestedSubgroup]:
    """Choose subgroups in one half and test them in the other, so that the choice cannot bias p (Cox, 1975)."""
    steps = search.steps
    is_own, is_other = steps.player == player, np.isin(steps.player, others)
    shared_levels = np.intersect1d(steps.level[is_own], steps.level[is_other])
    if len(shared_levels):
        is_shared = np.isin(steps.level, shared_levels)
        is_own, is_other = is_own & is_shared, is_other & is_shared

    random = np.random.default_rng(seed)
    searched = [
        random.permutation(np.flatnonzero(side & steps.is_discovery))[:most_steps]
        for side in (is_own, is_other)
    ]
    subgroups = search.best_subgroups(np.sort(np.concatenate(searched)), is_own)

    # Among many others, the question is whether the player differs by more than chance from their mean.
    other_unit = steps.player if len(others) >= LEAST_PLAYERS_AS_UNITS else steps.unit
    tested = []
    for subgroup in (one for one in subgroups if steps.is_testable[player, one.outcome]):
        all_rows = search.rows_meeting(subgroup.conditions, np.flatnonzero(is_own | is_other))
        rows = all_rows[~steps.is_discovery[all_rows]]
        own, other = rows[is_own[rows]], rows[~is_own[rows]]
        residuals = steps.residuals[:, subgroup.outcome]
        p_value, effect = _welch_test(
            residuals[own], steps.unit[own], residuals[other], other_unit[other], subgroup.direction
        )
        beside_moods = _beside_moods(steps, subgroup, all_rows, is_own) if p_value < SIGNIFICANCE_LEVEL else 1
        tested.append(_TestedSubgroup(subgroup, own, other, p_value, beside_moods, effect))
    return tested


def _beside_moods(steps: StepTable, subgroup: Subgroup, rows: Ints, is_own: Flags) -> float:
    """A mood shows in both halves, so the search may have found one: either way, on any outcome, in any episodes."""
    values = steps.residuals[rows, subgroup.outcome]
    p_value = max(
        p_beside_moods(values, is_own[rows], steps.player[rows], sitting[rows], subgroup.direction)
        for sitting in (steps.session, steps.episode)
    )
    chances = 2 * len(steps.outcomes) * CHANCES_PER_CONDITION ** len(subgroup.conditions)
    return float(min(chances * p_value, 1))


def _welch_test(
    own: Floats, own_unit: Ints, other: Floats, other_unit: Ints, direction: float
) -> tuple[float, float]:
    """Test one-sidedly that two means differ, by Welch's (1947) t with units as the independent samples.

    t = d / sqrt(v1 + v2) has (v1 + v2)^2 / (v1^2 / f1 + v2^2 / f2) degrees of freedom, where d is the difference of
    the means, and each side's v and f come from `_clustered_variance`. Few units may agree by luck, so p is never
    below that of a t-test on the steps, with their pooled variance.

    Args:
        own, own_unit: The player's values and their units, shape (m,).
        other, other_unit: The other side's, shape (n,).
        direction: The sign of d under the alternative.

    Returns:
        p, and the effect d / sqrt(1 / m + 1 / n). They are 1 and 0 if a side has too few units.
    """
    if min(len(np.unique(own_unit)), len(np.unique(other_unit))) < LEAST_UNITS_TO_TEST:
        return 1.0, 0.0
    difference = own.mean(dtype=float) - other.mean(dtype=float)
    sides = _clustered_variance(own, own_unit), _clustered_variance(other, other_unit)
    variances, freedoms = np.array(sides).T
    freedom = variances.sum() ** 2 / (variances**2 / freedoms).sum()
    p_by_units = stdtr(freedom, -direction * difference / np.sqrt(variances.sum()))

    pooled = np.append(own, other).var(dtype=float)
    variance_by_steps = sum(pooled / len(side) + 1e-12 for side in (own, other))
    p_by_steps = stdtr(len(own), -direction * difference / np.sqrt(variance_by_steps))
    effect = difference / np.sqrt(1 / len(own) + 1 / len(other))
    return float(max(p_by_units, p_by_steps)), float(effect)


def _clustered_variance(values: Floats, unit: Ints) -> tuple[float, float]:
    """Return the cluster-robust variance of the mean (Bell and McCaffrey, 2002), and its degrees of freedom.

    variance = sum_u e[u]^2 / (1 - w[u]) / n^2, where unit u has the share w[u] of the n steps, and e[u] is the sum of
    its deviations from the mean. It is never below the variance for independent steps. The degrees of freedom are
    the effective number of units less one: 1 / sum_u w[u]^2 - 1.

    Args:
        values, unit: Shape (n,).
    """
    steps = len(values)
    _, unit, sizes = np.unique(unit, return_inverse=True, return_counts=True)
    shares = sizes / steps
    deviations = np.bincount(unit, values - values.mean(dtype=float))
    clustered = (deviations**2 / (1 - shares)).sum() / steps**2
    return max(clustered, values.var(dtype=float) / steps, 1e-12), max(1 / (shares**2).sum() - 1, 1)


def _holm(p_values: Floats) -> Floats:
    """Adjust m p-values, shape (m,), for the family-wise error rate (Holm, 1979).

    The i-th smallest becomes min(1, max over j <= i of (m - j + 1) p[j]), counting from 1.
    """
    order = np.argsort(p_values)
    scaled = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.asarray(np.minimum(scaled, 1)[np.argsort(order)])


def _described(search: SubgroupSearch, tested: _TestedSubgroup, p_value: float, others_name: str) -> Habit:
    """Return the habit in words and raw means, as yet with no examples."""
    steps, subgroup = search.steps, tested.subgroup
    outcome, values = steps.outcomes[subgroup.outcome], steps.values[:, subgroup.outcome]
    own_mean, others_mean = float(values[tested.own].mean()), float(values[tested.other].mean())
    situation = [search.texts[condition] for condition in subgroup.conditions]
    where = f"When {' and '.join(situation)}" if situation else "Overall"
    return Habit(
        text=f"{where}: {outcome.text(own_mean, others_mean, others_name)}.",
        situation=situation,
        action=outcome.action,
        measure=outcome.measure,
        value=outcome.value,
        own=own_mean,
        others=others_mean,
        steps=len(tested.own),
        other_steps=len(tested.other),
        p_value=p_value,
        examples=[],
    )


def _example_rows(steps: StepTable, tested: _TestedSubgroup, others_mean: float) -> list[int]:
    """Return the player's steps whose residuals show the habit best, each from a different unit."""
    outcome, effect = tested.subgroup.outcome, tested.effect
    rows = tested.own[(steps.values[tested.own, outcome] - others_mean) * effect > 0]
    rows = rows[np.argsort(-steps.residuals[rows, outcome] * effect, kind="stable")]
    best_of_each_unit = rows[np.sort(first_rows(steps.unit[rows]))]
    return sorted(best_of_each_unit[:MOST_EXAMPLES].tolist())


def _example(steps: StepTable, row: int, picture: str | None) -> Example:
    episodes, index = steps.recordings[steps.source[row]].episodes, steps.index[row]
    episode = int(episodes.at(index))
    return Example(
        player=episodes.players[episodes.player[episode]],
        episode=episodes.names[episode],
        step=int(index - episodes.starts[episode]),
        picture=picture,
    )


def _pictures(steps: StepTable, rows: set[int]) -> dict[int, str]:
    """Return the frame of each of these rows as a data URI, where its recording has a screen."""
    pictures = {}
    for source, recording in enumerate(steps.recordings):
        wanted = {int(steps.index[row]): row for row in rows if steps.source[row] == source}
        if not wanted or not recording.schema.screens:
            continue
        screen = recording.schema.screens[0].name
        for batch in recording.batches([screen], title="Finding examples"):
            for place in np.flatnonzero(np.isin(batch.index, list(wanted))):
                pictures[wanted[batch.index[place]]] = _as_uri(batch.frames(screen)[place])
    return pictures


def _as_uri(frame: Array) -> str:
    from PIL import Image

    picture, file = Image.fromarray(frame if frame.shape[2] == 3 else frame[..., -1]), io.BytesIO()
    picture.thumbnail((PICTURE_SIDE, PICTURE_SIDE))
    picture.save(file, "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
