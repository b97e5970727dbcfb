from playprint.clones.exports.results import UnityModel
from playprint.report.presenters.base import Presenter
from playprint.report.text import (
    TerminalText,
    TextLine,
)
from playprint.support.errors import listing


class UnityModelPresenter(Presenter[UnityModel]):
    def text(self) -> TerminalText:
        result = self.result
        yield TextLine("It meets the contract of ML-Agents. Its agent needs:", "bold")
        yield TextLine(f"Sensors, in the order of their names: {listing(result.sensors)}")
        yield TextLine(f"Continuous actions: {result.continuous_actions}")
        yield TextLine(f"Discrete branches: {listing(result.branches) or 'none'}")
