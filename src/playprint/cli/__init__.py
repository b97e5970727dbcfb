"""The command line."""

import io
import sys

from playprint.cli.commands import app


def main() -> None:
    # A name that the terminal cannot show must not cost the user their result.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    app(prog_name="playprint")
