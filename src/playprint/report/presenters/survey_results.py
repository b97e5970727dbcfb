from playprint.evaluation.survey.results import Recognition, SurveyResults
from playprint.report.presenters.base import Presenter
from playprint.report.text import (
    TerminalText,
    TextLine,
    TextTable,
    decimal,
    note_lines,
    percent,
)
from playprint.support.errors import counted


class SurveyResultsPresenter(Presenter[SurveyResults]):
    def text(self) -> TerminalText:
        result = self.result
        answers = counted(result.overall.answers, "answer")
        yield TextLine(f"{answers} from {counted(result.participants, 'participant')}.", "bold")
        groups = {"all": result.overall} | result.by_confidence
        rows = [[name, *_recognition_cells(group)] for name, group in groups.items() if group.answers]
        if rows:
            headings = [
                "Confident?",
                "Right",
                "Rate",
                "95% interval",
                "p, 1 in 4",
                "p, 1 in 3",
                "Chose control",
            ]
            yield TextTable(headings, rows, numeric=range(1, 7))
            yield TextLine(
                "p: the exact chance of doing so well by guessing among the four, or the three that are no control."
            )
        yield from note_lines(result.notes)


def _recognition_cells(group: Recognition) -> list[str]:
    low, high = group.interval
    return [
        f"{group.right} of {group.answers}",
        percent(group.rate),
        f"{low:.0%}-{high:.0%}",
        decimal(group.p_value),
        decimal(group.p_value_without_control),
        str(group.chose_control),
    ]
