from playprint.clones.exports.results import Exported
from playprint.report.presenters.base import Presenter
from playprint.report.text import (
    TerminalText,
    TextLine,
    note_lines,
)
from playprint.support.errors import listing


class ExportedPresenter(Presenter[Exported]):
    def text(self) -> TerminalText:
        result = self.result
        yield TextLine(f"Wrote {listing(result.files.values())}.", "bold")
        yield TextLine(f"Inputs, in order: {listing(result.inputs) or 'none'}.")
        yield TextLine(f"Outputs: {listing(result.outputs)}.")
        if result.tick_seconds:
            yield TextLine(f"Call it every {result.tick_seconds:g} s.")
        yield TextLine("The .json file beside it has the codes of labels, and steps to test it with.")
        yield from note_lines(result.notes)
