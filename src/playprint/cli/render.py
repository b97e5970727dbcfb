"""Results as text for a person."""

from itertools import islice
from pathlib import Path

import numpy as np

from playprint.cli import render_clones, render_insights
from playprint.cli.page import MOST_ROWS, Page, figure, percent
from playprint.clones.exports.results import Exported, UnityModel
from playprint.clones.summary import ClonesSummary
from playprint.comparison.results import Comparison
from playprint.evaluation.results import Demo, Scores, Verification
from playprint.evaluation.survey.results import SurveyResults
from playprint.identification.results import Identification, ModelSummary
from playprint.recordings.summary import Summary
from playprint.support.errors import counted, listing
from playprint.support.results import Result
from playprint.support.statistics import SIGNIFICANCE_LEVEL
from playprint.web.results import Played


def show(result: Result, written: list[Path]) -> None:
    page = Page()
    if written:
        page.line(f"Wrote {listing(written)}.")
    match result:
        case Summary():
            _summary(page, result)
        case ModelSummary():
            page.line(
                f"The model knows {counted(len(result.players), 'player')} from {counted(result.steps, 'step')}. "
                f"Their play falls into {counted(result.states_in_use, 'state')} of the kind {result.states!r}."
            )
            page.notes(result.notes)
        case Comparison(nearest=dict(nearest)):
            rows = (
                [name, listing(f"{one.player} ({figure(one.value)})" for one in own)]
                for name, own in nearest.items()
            )
            page.table(["Player", f"Nearest, by {result.measure}"], islice(rows, MOST_ROWS), range(0))
            page.notes([*result.notes, *["--json lists every player."] * (len(nearest) > MOST_ROWS)])
        case Comparison():
            _comparison(page, result)
        case Identification():
            _identification(page, result)
        case ClonesSummary():
            render_clones.summary(page, result)
        case Scores():
            render_clones.scores(page, result)
        case Verification():
            render_clones.verification(page, result)
        case SurveyResults():
            render_clones.survey(page, result)
        case Exported():
            render_clones.exported(page, result)
        case UnityModel():
            render_clones.unity_model(page, result)
        case Played():
            page.line(f"Matches saved: {len(result.files)}.")
        case Demo():
            _demo(page, result)
        case _:
            render_insights.show(page, result)


def _summary(page: Page, summary: Summary) -> None:
    parts = [
        counted(len(summary.players), "player"),
        counted(summary.episodes, "episode"),
        counted(summary.steps, "step"),
    ]
    each = f" of {summary.step_seconds:g} s" if summary.step_seconds else ""
    page.line(", ".join(parts) + each + (f", in {summary.game}" if summary.game else ""), "bold")
    players = zip(summary.players, summary.player_episodes, summary.player_steps, strict=True)
    rows = [(name, f"{episodes:,}", f"{steps:,}") for name, episodes, steps in players]
    page.table(["Player", "Episodes", "Steps"], rows[:MOST_ROWS], range(1, 3))
    if len(rows) > MOST_ROWS:
        page.line(f"...and {len(rows) - MOST_ROWS:,} more; --json lists them all.")
    columns = [
        (
            action.name,
            "action",
            "continuous, {:.4g} to {:.4g}".format(*action.bounds)
            if action.bounds
            else f"discrete, {counted(action.choices or 0, 'value')}",
        )
        for action in summary.actions
    ]
    columns += [(name, "observation", kind) for name, kind in summary.observations.items()]
    page.table(["Column", "Role", "Read as"], columns, range(0))
    if summary.levels:
        page.line(f"Levels: {listing(summary.levels)}")
    if summary.other_columns:
        page.line(f"Carried along, never used as features: {listing(summary.other_columns)}")
    if not summary.observations:
        page.line("There are no observations, so actions alone are compared. Name some with --observations.")
    page.notes(summary.notes)


def _comparison(page: Page, result: Comparison) -> None:
    values = result.similarity if result.distance is None else result.distance
    assert values is not None
    symmetric = np.array_equal(values, values.T, equal_nan=True)
    rows, columns = np.nonzero(
        ~np.tri(len(values), dtype=bool) if symmetric else ~np.eye(len(values), dtype=bool)
    )
    order = np.argsort(values[rows, columns] * (-1 if result.distance is None else 1), kind="stable")
    adjusted = result.p_adjusted[rows, columns]
    tested = np.count_nonzero(~np.isnan(adjusted))
    states = f", {counted(result.states_in_use, 'state')} in use" if result.states_in_use else ""
    headline = f"{counted(len(values), 'player')}, {counted(len(order), 'pair')}{states}."
    if tested:
        differ = np.count_nonzero(adjusted < SIGNIFICANCE_LEVEL)
        headline += f" Of {tested:,} tested, {differ:,} differ by more than chance."
    page.line(headline, "bold")

    def describe(pair: int) -> list[str]:
        cell = rows[pair], columns[pair]
        p = result.p_adjusted[cell]
        verdict = "not tested" if np.isnan(p) else "different" if p < SIGNIFICANCE_LEVEL else "within chance"
        figures = [
            figure(matrix[cell]) for matrix in (values, result.noise, result.p_value, result.p_adjusted)
        ]
        return [result.players[cell[0]], result.players[cell[1]], *figures, verdict]

    if len(order) > MOST_ROWS:
        order = order[~np.isnan(values[rows, columns][order])]
        page.line(f"The {MOST_ROWS // 2} most and least alike follow; --json has every pair.")
    shown = (
        order
        if len(order) <= MOST_ROWS
        else np.concatenate([order[: MOST_ROWS // 2], order[-MOST_ROWS // 2 :]])
    )
    if len(shown):
        headings = ["Player", "Player", result.measure.capitalize(), "Chance", "p", "Adjusted", "Verdict"]
        page.table(headings, map(describe, shown), range(2, 6))
    page.notes(result.notes)


def _identification(page: Page, result: Identification) -> None:
    windowed = any(match.start for match in result.matches)
    likelihood = result.stranger_prior is not None
    rows = []
    for match in result.matches:
        best, *others = match.candidates
        figures = (
            [percent(match.probability), percent(match.stranger_probability)]
            if likelihood
            else [figure(best.score)]
        )
        steps = f"{match.start}-{match.start + match.steps}" if windowed else f"{match.steps:,}"
        rows.append([match.unknown, match.player, *figures, steps, others[0].player if others else ""])
    middle = ["Probability", "Stranger"] if likelihood else [result.measure.capitalize()]
    page.table(["Unknown", "Best match", *middle, "Steps", "Runner-up"], rows, range(2, 3 + len(middle)))
    if likelihood:
        page.line("Probability: that it is the best match, if it is a known player at all.")
        page.line(
            f"Stranger: that it is none of them, starting from a chance of {result.stranger_prior:.0%}."
        )
    page.notes(result.notes)


def _demo(page: Page, result: Demo) -> None:
    page.line("Eight scripted players played Pic-a-boo, a party game of taking photos in the dark.")
    page.line()
    page.line("How differently do they play?", "bold underline")
    _comparison(page, result.comparison)
    page.line()
    page.line("Each was cloned. Left to play, does a clone pass for its player?", "bold underline")
    render_clones.verification(page, result.verification)
    if result.files:
        page.line()
        page.line(f"Kept: {listing(result.files)}.")
