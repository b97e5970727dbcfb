from playprint.report.presenters.base import Presenter
from playprint.report.text import (
    TerminalText,
    TextLine,
)
from playprint.web.results import Played


class PlayedPresenter(Presenter[Played]):
    def text(self) -> TerminalText:
        yield TextLine(f"Matches saved: {len(self.result.files)}.")
