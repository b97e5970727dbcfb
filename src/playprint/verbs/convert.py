from pathlib import Path
from typing import Unpack

from playprint.analysis.results import Summary
from playprint.analysis.summary import summarise
from playprint.formats import writing
from playprint.formats.options import ReadOptions
from playprint.formats.reading import Play, read
from playprint.support.files import PathLike, require_writable


def convert(*play: Play, out: PathLike, force: bool = False, **options: Unpack[ReadOptions]) -> Summary:
    """Write the play as one file with the standard column names, and say what it holds.

    Args:
        out: Its suffix picks the format. `.parquet` is Playprint's own.
        force: Replace `out` if it exists.
    """
    writing.require_format(Path(out))
    require_writable(Path(out), force)
    recording = read(play, options)
    writing.write(recording, Path(out))
    return summarise(recording)
