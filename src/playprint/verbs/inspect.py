import os
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from playprint.formats import kept_options
from playprint.formats.options import ReadOptions, checked
from playprint.formats.reading import Play, flattened, read
from playprint.recordings.summary import Summary, summarise
from playprint.support.errors import PlayprintError
from playprint.support.files import require_writable


def inspect(*play: Play, save: bool = False, force: bool = False, **options: Unpack[ReadOptions]) -> Summary:
    """Show what recordings hold, and how their columns were understood.

    Args:
        save: Keep the options in a `playprint.toml` beside the data, where every later call finds them.
        force: Change that file if it exists.
    """
    summary = summarise(read(play, options))
    if not save:
        return summary
    paths = [Path(item).absolute() for item in flattened(play) if isinstance(item, str | os.PathLike)]
    folders = {path if path.is_dir() else path.parent for path in paths}
    if len(folders) != 1:
        raise PlayprintError(
            "--save keeps the options beside the data. Give one folder, or files that share one."
        )
    target = folders.pop() / kept_options.FILE_NAME
    require_writable(target, force)
    earlier = kept_options.nearest(target.parent)
    inherited = kept_options.load(earlier) if earlier else ReadOptions()
    kept_options.save(target, inherited | checked(options))
    return replace(summary, notes=[*summary.notes, f"The options are now kept in {target}."])
