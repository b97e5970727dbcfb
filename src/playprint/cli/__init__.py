"""The command line."""

import atexit
import gc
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
    # Importing the libraries makes many objects that never die. Searching them for garbage, again and again
    # and once more on exit, would take a quarter of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    app(prog_name="playprint")
