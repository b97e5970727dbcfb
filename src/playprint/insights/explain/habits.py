"""The habits that set a player apart: found in half of the play, and measured in the other half."""

import base64
import io
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import stdtr

from playprint.insights.explain.search import Lead, Search
from playprint.insights.explain.step_table import StepTable
from playprint.insights.results import Example, Habit
from playprint.recordings.recording import Recording
from playprint.support import progress
from playprint.support.arrays import Array, Flags, Floats, Ints, first_rows
from playprint.support.compiled import thread_count
from playprint.support.statistics import SIGNIFICANCE_LEVEL

EXAMPLES, PICTURE_SIDE = 3, 160
LEAST_PLAYERS_AS_UNITS = 6
ROWS_TO_CHOOSE_ON = 30_000  # of each side

# A player, those to set them against, and what to call those.
Contrast = tuple[int, Sequence[int], str]


def find_habits(
    recordings: Sequence[Recording], contrasts: Sequence[Contrast], seed: int
) -> list[list[Habit]]:
    """The recordings' players are numbered one after the other."""
    steps = StepTable.of(recordings, seed)
    if not steps.outcomes:
        return [[] for _ in contrasts]
    search, room = Search(steps), max(ROWS_TO_CHOOSE_ON // int(np.sqrt(len(contrasts) or 1)), 4000)
    found = progress.in_threads(
        "Finding habits", lambda one: _habits(search, *one, room), contrasts, thread_count()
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
    search: Search, player: int, others: Sequence[int], name: str, room: int
) -> list[tuple[Habit, list[int]]]:
    steps = search.steps
    is_own, is_other = steps.player == player, np.isin(steps.player, others)
    if len(shared := np.intersect1d(steps.level[is_own], steps.level[is_other])):
        is_own, is_other = (side & np.isin(steps.level, shared) for side in (is_own, is_other))
    choosing = (np.flatnonzero(side & steps.is_for_choosing) for side in (is_own, is_other))
    random = np.random.default_rng(0)
    leads = search.leads(
        np.sort(np.concatenate([random.permutation(rows)[:room] for rows in choosing])), is_own
    )
    measuring = np.flatnonzero((is_own | is_other) & ~steps.is_for_choosing)
    # Among many others, the question is whether the player differs by more than chance from their mean.
    other_unit = steps.player if len(others) >= LEAST_PLAYERS_AS_UNITS else steps.unit
    tested = []
    for lead in leads:
        rows = search.meeting(lead.conditions, measuring)
        own, other = rows[is_own[rows]], rows[~is_own[rows]]
        tested.append(
            (
                *_tested(
                    steps.residuals[:, lead.outcome],
                    lead.direction,
                    own,
                    steps.unit[own],
                    other,
                    other_unit[other],
                ),
                lead,
                own,
                other,
            )
        )
    adjusted = _holm(np.array([p_value for p_value, *_ in tested]))
    habits = []
    for p_value, (_, size, lead, own, other) in sorted(
        zip(adjusted, tested, strict=True), key=lambda one: -abs(one[1][1])
    ):
        if p_value < SIGNIFICANCE_LEVEL and (
            told := _told(search, lead, own, other, size, float(p_value), name)
        ):
            habits.append(told)
    return habits


def _tested(
    values: Floats, direction: float, own: Ints, own_unit: Ints, other: Ints, other_unit: Ints
) -> tuple[float, float]:
    """Return p by Welch's one-sided test, with units as the samples, and the difference times the root of the steps."""
    sides = []
    for rows, unit in (own, own_unit), (other, other_unit):
        _, unit, sizes = np.unique(unit, return_inverse=True, return_counts=True)
        if len(sizes) < 3:
            return 1.0, 0.0
        mean, shares = values[rows].mean(dtype=float), sizes / len(rows)
        # Bell and McCaffrey's correction, for units of unequal sizes.
        between = (np.bincount(unit, values[rows] - mean) ** 2 / (1 - shares)).sum() / len(rows) ** 2
        within = values[np.append(own, other)].var(dtype=float) / len(rows) + 1e-12
        sides.append(
            (
                mean,
                max(between, values[rows].var(dtype=float) / len(rows), 1e-12),
                within,
                max(1 / (shares**2).sum() - 1, 1),
            )
        )
    means, variances, within, freedoms = np.array(sides).T
    gap, freedom = means[0] - means[1], variances.sum() ** 2 / (variances**2 / freedoms).sum()
    z = gap / np.sqrt(within.sum())
    return float(
        max(stdtr(freedom, -direction * gap / np.sqrt(variances.sum())), stdtr(len(own), -direction * z))
    ), float(gap / np.sqrt(1 / len(own) + 1 / len(other)))


def _holm(p_values: Floats) -> Floats:
    order = np.argsort(p_values)
    scaled = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.asarray(np.minimum(scaled, 1)[np.argsort(order)])


def _told(
    search: Search, lead: Lead, own: Ints, other: Ints, size: float, p_value: float, name: str
) -> tuple[Habit, list[int]] | None:
    """Return nothing if the plain figures would not show it."""
    steps = search.steps
    outcome, values = steps.outcomes[lead.outcome], steps.values[:, lead.outcome]
    mine, theirs = float(values[own].mean()), float(values[other].mean())
    if (mine - theirs) * size <= 0:
        return None
    situation = [search.texts[condition] for condition in lead.conditions]
    where = f"When {' and '.join(situation)}" if situation else "Overall"
    habit = Habit(
        text=f"{where}: {outcome.text(mine, theirs, name)}.",
        situation=situation,
        action=outcome.action,
        measure=outcome.measure,
        value=outcome.value,
        own=mine,
        others=theirs,
        steps=len(own),
        other_steps=len(other),
        p_value=p_value,
        examples=[],
    )
    is_typical: Flags = (values[own] - theirs) * size > 0
    typical = own[is_typical]
    typical = typical[np.argsort(-steps.residuals[typical, lead.outcome] * size, kind="stable")]
    return habit, sorted(typical[np.sort(first_rows(steps.unit[typical]))[:EXAMPLES]].tolist())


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
    pictures = {}
    for source, recording in enumerate(steps.recordings):
        wanted = {int(steps.index[row]): row for row in rows if steps.source[row] == source}
        for screen in recording.schema.screens[: bool(wanted)]:
            for batch in recording.batches([screen.name], title="Finding examples"):
                for place in np.flatnonzero(np.isin(batch.index, list(wanted))):
                    pictures[wanted[batch.index[place]]] = _as_uri(batch.frames(screen.name)[place])
    return pictures


def _as_uri(frame: Array) -> str:
    from PIL import Image

    picture, file = Image.fromarray(frame if frame.shape[2] == 3 else frame[..., -1]), io.BytesIO()
    picture.thumbnail((PICTURE_SIDE, PICTURE_SIDE))
    picture.save(file, "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
