from playprint.clones.summary import ClonesSummary
from playprint.report.presenters.base import Presenter
from playprint.report.text import (
    TerminalText,
    TextLine,
    note_lines,
)
from playprint.support.errors import counted, listing


class ClonesSummaryPresenter(Presenter[ClonesSummary]):
    def text(self) -> TerminalText:
        result = self.result
        clones = counted(len(result.players), "clone")
        yield TextLine(f"{clones} by the {result.method} method: {listing(result.players)}.", "bold")
        observations = counted(len(result.observations), "observation")
        yield TextLine(f"They see {observations}, and choose {listing(result.actions)}.")
        yield TextLine(
            "Check them with `playprint score` on recorded play, and `playprint verify` in the game."
        )
        yield from note_lines(result.notes)
