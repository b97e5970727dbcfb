"""What the commands on clones found, as text for a person."""

import numpy as np

from playprint.cli.page import MOST_ROWS, Page, figure, percent
from playprint.clones.exports.results import Exported, UnityModel
from playprint.clones.summary import ClonesSummary
from playprint.evaluation.results import Conduct, Marks, Scores, Verification
from playprint.evaluation.survey.results import SurveyResults
from playprint.report.findings import findings
from playprint.report.tables import confusions
from playprint.support.arrays import Ints
from playprint.support.errors import counted, listing

MOST_VALUES = 8  # of an action, for its table to be shown
MOST_ACTIONS = 6
_MARKS = ["NLL", "Macro-F1", "Hamming", "Perfect", "Changes"]
_BASELINES = {
    "commonest": "Commonest action",
    "repeat_last": "Repeat the last",
    "population": "Population's clone",
}


def summary(page: Page, result: ClonesSummary) -> None:
    page.line(
        f"{counted(len(result.players), 'clone')} by the {result.method} method: {listing(result.players)}.",
        "bold",
    )
    page.line(
        f"They see {counted(len(result.observations), 'observation')}, and choose {listing(result.actions)}."
    )
    page.line("Check them with `playprint score` on recorded play, and `playprint verify` in the game.")
    page.notes(result.notes)


def scores(page: Page, result: Scores) -> None:
    players = result.players
    page.line(next(findings(result)), "bold")
    means = {"Clones": result.mean} | {_BASELINES[kind]: marks for kind, marks in result.baselines.items()}
    page.table(["Mean", *_MARKS], ([name, *_marks(marks)] for name, marks in means.items()), range(1, 6))
    rows = [[name, *_marks(score), score.best_clone or "-"] for name, score in players.items()]
    page.table(["Player", *_MARKS, "Best clone"], rows[:MOST_ROWS], range(1, 6))
    for action, (values, counts) in list(confusions(result).items())[:MOST_ACTIONS]:
        if len(values) <= MOST_VALUES:
            _confusion(page, action, values, counts)
    for axis in list(dict.fromkeys(name for score in players.values() for name in score.axis_errors))[
        :MOST_ACTIONS
    ]:
        errors = [score.axis_errors[axis] for score in players.values() if score.axis_errors]
        page.line(f"{axis} is off by {figure(float(np.mean(errors)))} on average.")
    page.line("Changes: the share foretold of the actions that a player changed.")
    page.line("--json has every player and action, and every clone on every match.")
    for warning in result.warnings:
        page.line(warning, "yellow")
    page.notes(result.notes)


def _marks(marks: Marks) -> list[str]:
    numbers = marks.nll, marks.macro_f1, marks.hamming_loss, marks.perfect_match, marks.change_accuracy
    return ["-" if number is None else f"{number:.3f}" for number in numbers]


def _confusion(page: Page, action: str, values: list[str], counts: Ints) -> None:
    rows = []
    for value, right, true, guessed in zip(
        values, counts.diagonal(), counts, counts.sum(axis=0), strict=True
    ):
        shares = right / max(guessed, 1), right / max(true.sum(), 1), 2 * right / (guessed + true.sum())
        rows.append([value, *(f"{count:,}" for count in true), *(f"{share:.2f}" for share in shares)])
    headings = [action, *(f"as {value}" for value in values), "Precision", "Recall", "F1"]
    page.table(headings, rows, range(1, len(headings)))


def verification(page: Page, result: Verification) -> None:
    page.line(next(findings(result)), "bold")
    shown = list(result.players.items())[:MOST_ROWS]
    rows = [
        [
            name,
            one.identified_as,
            percent(one.probability),
            percent(one.stranger_probability),
            *map(figure, (one.distance, one.own_distance, one.others_distance)),
        ]
        for name, one in shown
    ]
    page.table(
        ["Clone of", "Taken for", "Probability", "Stranger", "Distance", "Own", "Others"], rows, range(2, 7)
    )
    page.line(
        "Distances are to the player: from the clone, from their own other play, and from other players."
    )

    per_step, unit = (60 / result.step_seconds, "min") if result.step_seconds else (100, "100 steps")
    pairs = [
        (name, _conduct(one.clone, per_step, unit), _conduct(one.player, per_step, unit))
        for name, one in shown
    ]
    for part in 0, 1:
        headings = list(
            dict.fromkeys(heading for _, clone, player in pairs for heading in (*player[part], *clone[part]))
        )[:MOST_ACTIONS]
        rows = [
            [name, *(f"{clone[part].get(key, '-')} ({player[part].get(key, '-')})" for key in headings)]
            for name, clone, player in pairs
        ]
        page.table(["Clone of", *headings], rows, range(1, 1 + len(headings)))
    page.line("The player's figures are in brackets. Held: how many steps an input stays the same.")
    for name, one in shown:
        for habit in one.departures[:1]:
            page.line(f"The clone of {name} departs most here. {habit.text}")
    page.line("--json has every departure, and the rate and the hold of every value of every action.")
    page.notes(result.notes)


def _conduct(conduct: Conduct, per_step: float, unit: str) -> tuple[dict[str, str], dict[str, str]]:
    """Return the cells of the table of outcomes, and of the table of actions."""
    outcomes = {} if conduct.reward is None else {f"Reward/{unit}": _short(conduct.reward * per_step)}
    outcomes |= {
        "Held": _short(1 / max(conduct.change_rate, 1 / conduct.steps)),
        "Stuck": percent(conduct.stuck),
    }
    actions = {}
    for name, habit in conduct.actions.items():
        name = name.removeprefix("act_")
        if habit.mean is not None:
            actions[f"Mean {name}"] = _short(habit.mean)
        else:
            actions[f"{name} changes/{unit}"] = _short(habit.change_rate * per_step)
    return outcomes, actions


def survey(page: Page, result: SurveyResults) -> None:
    page.line(
        f"{counted(result.overall.answers, 'answer')} from {counted(result.participants, 'participant')}.",
        "bold",
    )
    rows = [
        [
            name,
            f"{one.right} of {one.answers}",
            percent(one.rate),
            "{:.0%}-{:.0%}".format(*one.interval),
            figure(one.p_value),
            figure(one.p_value_without_control),
            str(one.chose_control),
        ]
        for name, one in ({"all": result.overall} | result.by_confidence).items()
        if one.answers
    ]
    if rows:
        headings = ["Confident?", "Right", "Rate", "95% interval", "p, 1 in 4", "p, 1 in 3", "Chose control"]
        page.table(headings, rows, range(1, 7))
        page.line(
            "p: the exact chance of doing so well by guessing among the four, or the three that are no control."
        )
    page.notes(result.notes)


def exported(page: Page, result: Exported) -> None:
    page.line(f"Wrote {listing(result.files.values())}.", "bold")
    page.line(f"Inputs, in order: {listing(result.inputs) or 'none'}.")
    page.line(f"Outputs: {listing(result.outputs)}.")
    if result.tick_seconds:
        page.line(f"Call it every {result.tick_seconds:g} s.")
    page.line("The .json file beside it has the codes of labels, and steps to test it with.")
    page.notes(result.notes)


def unity_model(page: Page, result: UnityModel) -> None:
    page.line("It meets the contract of ML-Agents. Its agent needs:", "bold")
    page.line(f"Sensors, in the order of their names: {listing(result.sensors)}")
    page.line(f"Continuous actions: {result.continuous_actions}")
    page.line(f"Discrete branches: {listing(result.branches) or 'none'}")


def _short(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 10 else f"{number:.2g}"
