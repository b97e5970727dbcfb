"""Results on standard output."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from playprint.support.results import Result


def show(result: "Result", as_json: bool, *written: Path | None) -> None:
    if as_json:
        _print_json(result.to_json())
    else:
        from playprint.cli import render

        render.show(result, list(filter(None, written)))


def _print_json(text: str) -> None:
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.write(b"\n")
    sys.stdout.buffer.flush()
