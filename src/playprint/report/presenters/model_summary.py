from playprint.identification.results import ModelSummary
from playprint.report.presenters.base import Presenter
from playprint.report.text import (
    TerminalText,
    TextLine,
    note_lines,
)
from playprint.support.errors import counted


class ModelSummaryPresenter(Presenter[ModelSummary]):
    def text(self) -> TerminalText:
        result = self.result
        yield TextLine(
            f"The model knows {counted(len(result.players), 'player')} from {counted(result.steps, 'step')}. "
            f"Their play falls into {counted(result.states_in_use, 'state')} of the kind {result.states!r}."
        )
        yield from note_lines(result.notes)
