from typing import Unpack

from playprint.formats import reading
from playprint.formats.options import ReadOptions
from playprint.formats.reading import Play
from playprint.recordings.recording import Recording


def read(*play: Play, **options: Unpack[ReadOptions]) -> Recording:
    """Open files, folders or data frames as one recording, to use in several calls."""
    return reading.read(play, options)
