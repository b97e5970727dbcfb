"""Reports as files: a page, or a single figure."""

from collections.abc import Sequence
from pathlib import Path

from playprint.report.figures.saving import save_figure
from playprint.report.registry import presenter_of
from playprint.support.files import written_atomically
from playprint.support.results import Result


def write_page(path: Path, result: Result, supporting: Sequence[Result]) -> None:
    text = presenter_of(result).page([presenter_of(one) for one in supporting])
    with written_atomically(path) as file:
        file.write(text.encode())


def write_figure(path: Path, result: Result) -> None:
    figure = presenter_of(result).main_figure()
    with written_atomically(path) as file:
        save_figure(figure, file, path.suffix.lower().removeprefix("."))
