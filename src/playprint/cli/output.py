"""Results as text on standard output."""

from collections.abc import Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from playprint.cli.terminal import printable
from playprint.report.registry import presenter_of
from playprint.report.text import TextLine, TextTable
from playprint.support.errors import listing
from playprint.support.results import Result

WIDTH_WHEN_REDIRECTED = 160


def print_result(result: Result, written: Sequence[Path]) -> None:
    """Print what its presenter says, after naming the files that were written."""
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = WIDTH_WHEN_REDIRECTED
    if written:
        _print_line(console, TextLine(f"Wrote {listing(written)}."))
    for item in presenter_of(result).text():
        if isinstance(item, TextLine):
            _print_line(console, item)
        else:
            _print_table(console, item)


def _print_line(console: Console, line: TextLine) -> None:
    console.print(_literal(line.text, line.style), soft_wrap=True)


def _print_table(console: Console, table: TextTable) -> None:
    drawn = Table(box=box.SIMPLE_HEAD)
    for column, heading in enumerate(table.headings):
        is_numeric = column in table.numeric
        drawn.add_column(_literal(heading), justify="right" if is_numeric else "left", overflow="fold")
    for row in table.rows:
        drawn.add_row(*map(_literal, row))
    console.print(drawn)


def _literal(text: str, style: str = "") -> Text:
    """Rich would take square brackets in a plain string, such as a player's name, for markup."""
    return Text(printable(text), style)
