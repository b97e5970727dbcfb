"""The command line."""

import io
import signal
import sys

from playprint.cli.commands import app


def main() -> None:
    # A name that the terminal cannot show must not cost the user their result.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Leaving by an exception removes temporary files, which the default ending would not.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    app(prog_name="playprint")
