"""No output may take the place of an input, or of another output, even with `--force`."""

import glob
import os
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path

from playprint.formats import kept_options
from playprint.formats.options import ReadOptions
from playprint.formats.reading import flattened
from playprint.storage.archive import looks_like_archive
from playprint.support.errors import PlayprintError
from playprint.support.files import PathLike
from playprint.verbs.reporting import FIGURE_SUFFIXES, PAGE_SUFFIXES


def protect_inputs(
    outputs: Sequence[PathLike | None],
    inputs: Sequence[object],
    options: ReadOptions | None = None,
) -> None:
    """Refuse before any work. Files are compared, and not their names, so a link or another spelling is no way round.

    Args:
        inputs: Files, folders and patterns. Anything that is no path, such as a data frame, is passed over.
        options: They may name a file of groups.
    """
    written = [Path(output) for output in outputs if output is not None]
    for first, second in combinations(written, 2):
        if os.path.normcase(os.path.realpath(first)) == os.path.normcase(os.path.realpath(second)):
            raise PlayprintError(f"{first} is named for two outputs. Give each a file of its own.")

    given = [*flattened(list(inputs)), (options or {}).get("groups")]
    paths = [Path(item) for item in given if isinstance(item, str | os.PathLike)]
    for output in filter(os.path.isfile, written):
        may_be_play = _may_be_play(output)
        for path in paths:
            if any(_is_same_file(output, file) for file in _files_read(path, may_be_play)):
                place = "" if _is_same_file(output, path) else f", as part of {path}"
                raise PlayprintError(
                    f"{output} is an input of this command{place}, and would be replaced. Write to another file."
                )


def _may_be_play(file: Path) -> bool:
    """Models and reports are often kept in a folder of play, and are not read with it."""
    if file.suffix.lower() in PAGE_SUFFIXES + FIGURE_SUFFIXES:
        return False
    return not (os.access(file, os.R_OK) and looks_like_archive(file))


def _files_read(path: Path, searches_folders: bool) -> Iterator[Path]:
    is_pattern = not os.path.exists(path)  # noqa: PTH110 (it never raises)
    matches = glob.glob(str(path), recursive=True) if is_pattern else [str(path)]  # noqa: PTH207 (it may be absolute)
    for match in map(Path, matches):
        yield match
        if option_file := kept_options.nearest(match):
            yield option_file
        if searches_folders and match.is_dir():
            yield from match.rglob("*")


def _is_same_file(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:
        return False
