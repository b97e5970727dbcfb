from typing import Unpack

from playprint.analysis.results import Summary
from playprint.analysis.summary import summarise
from playprint.formats.options import ReadOptions
from playprint.formats.reading import Play, read


def inspect(*play: Play, **options: Unpack[ReadOptions]) -> Summary:
    """Say what the play holds, and how its columns were understood."""
    return summarise(read(play, options))
