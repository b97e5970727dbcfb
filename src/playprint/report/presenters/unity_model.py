from playprint.clones.exports.results import UnityModel
from playprint.report.presenters.base import Presenter
from playprint.report.text import (
    TerminalText,
    TextLine,
    note_lines,
)
from playprint.support.errors import listing


class UnityModelPresenter(Presenter[UnityModel]):
    def text(self) -> TerminalText:
        result = self.result
        yield TextLine("It meets the contract of ML-Agents. Its agent needs:", "bold")
        yield TextLine(f"Sensors, in the order of their names: {listing(result.sensors)}")
        yield TextLine(f"Continuous actions: {result.continuous_actions}")
        yield TextLine(f"Discrete branches: {listing(result.branches) or 'none'}")
        yield TextLine(f"It suits {'; '.join(result.versions)}.")
        yield TextLine("That is judged from the file, which was not run. ML-Agents 4 is not checked for.")
        yield from note_lines(result.notes)
