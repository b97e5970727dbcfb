from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from playprint.evaluation.results import Conduct, Verdict, Verification
from playprint.report.presenters.base import Presenter, plain_fields
from playprint.report.presenters.identification import LIKELY_STRANGER
from playprint.report.sections import Drawing, PageContext, PageSection, Row
from playprint.report.text import (
    MOST_TERMINAL_ROWS,
    TerminalText,
    TextLine,
    TextTable,
    decimal,
    note_lines,
    percent,
)
from playprint.support.errors import counted

MOST_STATISTICS = 6  # in one table


class VerificationPresenter(Presenter[Verification]):
    template = "verification.html"

    def findings(self) -> Iterator[str]:
        players = self.result.players
        outcomes = [_outcome(name, verdict) for name, verdict in players.items()]
        identified = len(players) - outcomes.count("mistaken")
        yield (
            f"{identified:,} of {counted(len(players), 'clone')} are taken for their player, "
            f"and {outcomes.count('passes'):,} of those pass as no stranger."
        )

    def rows(self) -> list[Row]:
        return [{"player": name} | plain_fields(verdict) for name, verdict in self.result.players.items()]

    def text(self) -> TerminalText:
        yield from self.finding_lines()
        shown = dict(islice(self.result.players.items(), MOST_TERMINAL_ROWS))
        headings = ["Clone of", "Taken for", "Probability", "Stranger", "Distance", "Own", "Others"]
        rows = [[name, *_verdict_cells(verdict)] for name, verdict in shown.items()]
        yield TextTable(headings, rows, numeric=range(2, 7))
        yield TextLine(
            "Distances are to the player: from the clone, from their own other play, and from other players."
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
        from playprint.report.figures.clones import distances_to_players

        caption = "A perfect clone would lie on its player's square."
        yield Drawing("Clones left to play", caption, distances_to_players(self.result))

    def section(self, context: PageContext, is_main: bool) -> PageSection:
        outcomes = {name: _outcome(name, verdict) for name, verdict in self.result.players.items()}
        return replace(super().section(context, is_main), variables={"outcomes": outcomes})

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


def _outcome(player: str, verdict: Verdict) -> str:
    if verdict.identified_as != player:
        return "mistaken"
    if (verdict.stranger_probability or 0) >= LIKELY_STRANGER:
        return "a stranger"
    return "passes"


def _verdict_cells(verdict: Verdict) -> list[str]:
    return [
        verdict.identified_as,
        percent(verdict.probability),
        percent(verdict.stranger_probability),
        decimal(verdict.distance),
        decimal(verdict.own_distance),
        decimal(verdict.others_distance),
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
