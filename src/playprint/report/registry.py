"""The presenter of each result."""

from dataclasses import dataclass
from typing import Any

from playprint.report import tables
from playprint.support.results import Result


@dataclass(frozen=True)
class _Presenter:
    result: Result

    def rows(self) -> list[tables.Row]:
        return tables.rows(self.result)

    def main_figure(self) -> Any:
        from playprint.report.writing import main_figure

        return main_figure(self.result)

    def for_notebook(self) -> str | None:
        from playprint.report.writing import for_notebook

        return for_notebook(self.result)


def presenter_of(result: Result) -> _Presenter:
    return _Presenter(result)
