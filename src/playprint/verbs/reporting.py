"""`--report`: checked before the work, and written after it."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol, TypeVar

from playprint.support.errors import PlayprintError
from playprint.support.files import PathLike, require_writable
from playprint.support.results import Result

SUFFIXES = (".html", ".htm", ".pdf", ".svg")

Main = TypeVar("Main", bound=Result)


class Reporter(Protocol):
    def __call__(self, result: Main, more: Callable[[], list[Result]] = ...) -> Main:
        """Return the result. `more` is called only for a page, to fill it out."""


def reporter(report: PathLike | None, force: bool) -> Reporter:
    path = None if report is None else Path(report)
    if path:
        if path.suffix.lower() not in SUFFIXES:
            raise PlayprintError(
                f"{path}: a report is a page or a figure. End the name with .html, .pdf or .svg."
            )
        require_writable(path, force)

    def reported(result: Main, more: Callable[[], list[Result]] = list) -> Main:
        if path:
            from playprint.report import writing

            if path.suffix.lower() in (".pdf", ".svg"):
                writing.write_figure(path, result)
            else:
                writing.write_page(path, [result, *more()])
        return result

    return reported
