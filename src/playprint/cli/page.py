"""Lines, tables and figures on standard output."""

from collections.abc import Iterable, Sequence

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from playprint.cli.terminal import printable

MOST_ROWS = 30


class Page:
    """Prints text as it is: nothing in a name is taken for markup."""

    def __init__(self) -> None:
        self.console = Console(highlight=False)
        if not self.console.is_terminal:
            self.console.width = 160

    def line(self, text: str = "", style: str = "") -> None:
        self.console.print(Text(printable(text), style), soft_wrap=True)

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[str]], numeric: range) -> None:
        table = Table(box=box.SIMPLE_HEAD)
        for column, heading in enumerate(headings):
            table.add_column(
                Text(printable(heading)), justify="right" if column in numeric else "left", overflow="fold"
            )
        for row in rows:
            table.add_row(*(Text(printable(cell)) for cell in row))
        self.console.print(table)

    def notes(self, notes: Iterable[str]) -> None:
        for note in notes:
            self.line(f"Note: {note}", "dim")


def figure(number: float | None) -> str:
    return (
        "-"
        if number is None or np.isnan(number)
        else f"{number:.3f}"
        if 1e-3 <= number < 1e4
        else f"{number:.2g}"
    )


def percent(share: float | None) -> str:
    return "-" if share is None else ">99%" if share > 0.995 else "<1%" if share < 0.005 else f"{share:.0%}"
