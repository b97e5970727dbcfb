from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any, Literal

from playprint.evaluation.results import Conduct, Verdict, Verification
from playprint.report.presenters.base import Presenter, plain_fields
from playprint.report.sections import Drawing, PageContext, Row
from playprint.report.separation_text import figure, table_fields, with_interval
from playprint.report.text import (
    MOST_TERMINAL_ROWS,
    TerminalText,
    TextLine,
    TextTable,
    note_lines,
    percent,
)
from playprint.support.errors import counted, listing

MOST_STATISTICS = 6  # in one table
_MEASURES: tuple[Literal["return", "length", "success"], ...] = ("return", "length", "success")


class VerificationPresenter(Presenter[Verification]):
    template = "verification.html"

    def findings(self) -> Iterator[str]:
        players = self.result.players
        manners = Counter(verdict.manner for verdict in players.values())
        identified = sum(verdict.identified_as == name for name, verdict in players.items())
        yield (
            f"{identified:,} of {counted(len(players), 'clone')} are taken for their player, "
            f"and {manners['passes']:,} pass for them."
        )
        if undecided := manners["undecided"]:
            yield f"For {counted(undecided, 'clone')} the judge is too weak to say, or the separation disagrees."
        skills = Counter(verdict.skill for verdict in players.values() if verdict.skill)
        if skills:
            counts = [
                f"{skills[skill]:,} {skill}"
                for skill in ("as good", "worse", "better", "undecided")
                if skills[skill]
            ]
            yield f"In skill, beside their players: {listing(counts)}."

    def rows(self) -> list[Row]:
        return [
            {"player": name}
            | plain_fields(verdict)
            | table_fields(verdict.to_player)
            | _outcome_fields(verdict)
            for name, verdict in self.result.players.items()
        ]

    def text(self) -> TerminalText:
        yield from self.finding_lines()
        shown = dict(islice(self.result.players.items(), MOST_TERMINAL_ROWS))
        yield _outcome_table(shown)
        yield TextLine("Each is an episode's mean, with its 95% interval. The player's is in brackets.")
        headings = ["Clone of", "Taken for", "Probability", "Stranger", "Separation", "Others", "Verdict"]
        rows = [[name, *_verdict_cells(verdict)] for name, verdict in shown.items()]
        yield TextTable(headings, rows, numeric=range(2, 6))
        yield TextLine(
            "Separations are from the player: the clone's, and the median of the other players'. "
            "A clone may differ measurably and still pass."
        )
        yield _beside_players(shown, self._outcome_statistics)
        yield _beside_players(shown, self._action_statistics)
        yield TextLine("The player's figures are in brackets. Held: how many steps an input stays the same.")
        for name, verdict in shown.items():
            if verdict.departures:
                yield TextLine(f"The clone of {name} departs most here. {verdict.departures[0].text}")
        yield TextLine(
            "--json has every departure, and the rate and the hold of every value of every action."
        )
        yield from note_lines(self.result.notes)

    def drawings(self, context: PageContext) -> Iterator[Drawing]:
        from playprint.report.figures.clones import separations_from_players

        caption = "The player is at 0. A clone's line is its interval, which reaches 0 unless it differs."
        yield Drawing("Clones left to play", caption, separations_from_players(self.result))

    def has_table(self, is_main: bool) -> bool:
        return True

    def _rate_unit(self) -> tuple[str, float]:
        """Return the name of the period that rates are given for, and its length in steps."""
        if self.result.step_seconds:
            return "min", 60 / self.result.step_seconds
        return "100 steps", 100

    def _outcome_statistics(self, behaviour: Conduct) -> dict[str, str]:
        unit, steps = self._rate_unit()
        cells = {}
        if behaviour.reward is not None:
            cells[f"Reward/{unit}"] = _rounded(behaviour.reward * steps)
        cells["Held"] = _rounded(1 / max(behaviour.change_rate, 1 / behaviour.steps))
        cells["Stuck"] = percent(behaviour.stuck)
        return cells

    def _action_statistics(self, behaviour: Conduct) -> dict[str, str]:
        unit, steps = self._rate_unit()
        cells = {}
        for column, action in behaviour.actions.items():
            name = column.removeprefix("act_")
            if action.mean is not None:
                cells[f"Mean {name}"] = _rounded(action.mean)
            else:
                cells[f"{name} changes/{unit}"] = _rounded(action.change_rate * steps)
        return cells


def _outcome_fields(verdict: Verdict) -> Row:
    return {
        f"{side}_{measure}": verdict.outcome[side][measure]
        for measure in _MEASURES
        for side in ("clone", "player")
    }


def _outcome_table(verdicts: dict[str, Verdict]) -> TextTable:
    measures = [
        one for one in _MEASURES if any(v.outcome["clone"][one] is not None for v in verdicts.values())
    ]
    rows = []
    for name, verdict in verdicts.items():
        clone, player = verdict.outcome["clone"], verdict.outcome["player"]
        cells = [f"{_with_interval(clone, one)} ({_with_interval(player, one)})" for one in measures]
        rows.append([name, verdict.manner, verdict.skill or "-", *cells])
    headings = ["Clone of", "Manner", "Skill", *(measure.capitalize() for measure in measures)]
    return TextTable(headings, rows, numeric=range(3, len(headings)))


def _with_interval(outcome: Mapping[str, Any], measure: str) -> str:
    mean, interval = outcome[measure], outcome[f"{measure}_interval"]
    if mean is None:
        return "-"
    if measure == "success":
        return f"{mean:.0%}, {100 * interval[0]:.0f}-{interval[1]:.0%}"
    return f"{_rounded(mean)} \u00b1 {_rounded(interval[1] - mean)}" if interval else _rounded(mean)


def _verdict_cells(verdict: Verdict) -> list[str]:
    return [
        verdict.identified_as,
        percent(verdict.probability),
        percent(verdict.stranger_probability),
        with_interval(verdict.to_player),
        figure(verdict.others_separation),
        verdict.to_player.verdict,
    ]


def _beside_players(
    verdicts: dict[str, Verdict], statistics: Callable[[Conduct], dict[str, str]]
) -> TextTable:
    """Tabulate each clone's statistics, with its player's in brackets."""
    clones = {name: statistics(verdict.clone) for name, verdict in verdicts.items()}
    players = {name: statistics(verdict.player) for name, verdict in verdicts.items()}
    all_headings = dict.fromkeys(heading for name in verdicts for heading in (*players[name], *clones[name]))
    headings = list(all_headings)[:MOST_STATISTICS]
    rows = []
    for name in verdicts:
        cells = [
            f"{clones[name].get(heading, '-')} ({players[name].get(heading, '-')})" for heading in headings
        ]
        rows.append([name, *cells])
    return TextTable(["Clone of", *headings], rows, numeric=range(1, 1 + len(headings)))


def _rounded(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 10 else f"{number:.2g}"
