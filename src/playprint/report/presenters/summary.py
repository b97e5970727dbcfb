from playprint.recordings.summary import ActionSummary, Summary
from playprint.report.presenters.base import Presenter
from playprint.report.sections import Row
from playprint.report.text import (
    TerminalText,
    TextLine,
    TextTable,
    note_lines,
    shortened_table,
)
from playprint.support.errors import counted, listing


class SummaryPresenter(Presenter[Summary]):
    def rows(self) -> list[Row]:
        result = self.result
        players = zip(result.players, result.player_episodes, result.player_steps, strict=True)
        return [{"player": name, "episodes": episodes, "steps": steps} for name, episodes, steps in players]

    def text(self) -> TerminalText:
        result = self.result
        yield TextLine(self._headline(), "bold")
        players = [[row["player"], f"{row['episodes']:,}", f"{row['steps']:,}"] for row in self.rows()]
        yield from shortened_table(["Player", "Episodes", "Steps"], players, numeric=range(1, 3))
        columns = [[action.name, "action", _read_as(action)] for action in result.actions]
        columns += [[name, "observation", kind] for name, kind in result.observations.items()]
        yield TextTable(["Column", "Role", "Read as"], columns)
        if result.levels:
            yield TextLine(f"Levels: {listing(result.levels)}")
        if result.other_columns:
            yield TextLine(f"Carried along, never used as features: {listing(result.other_columns)}")
        if not result.observations:
            yield TextLine(
                "There are no observations, so actions alone are compared. Name some with --observations."
            )
        yield from note_lines(result.notes)

    def _headline(self) -> str:
        result = self.result
        headline = (
            f"{counted(len(result.players), 'player')}, {counted(result.episodes, 'episode')}, "
            f"{counted(result.steps, 'step')}"
        )
        if result.step_seconds:
            headline += f" of {result.step_seconds:g} s"
        if result.game:
            headline += f", in {result.game}"
        return headline


def _read_as(action: ActionSummary) -> str:
    if action.bounds:
        low, high = action.bounds
        return f"continuous, {low:.4g} to {high:.4g}"
    return f"discrete, {counted(action.choices or 0, 'value')}"
