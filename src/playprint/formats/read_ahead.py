"""Parsing replays on all cores, before their turn comes to be read."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from playprint.formats.discovery import FoundFile
from playprint.formats.options import ReadOptions
from playprint.formats.tables import FileTables
from playprint.support.errors import PlayprintError

LEAST_BYTES = 500_000  # less is parsed sooner than processes start


def parsed_replays(
    files: Sequence[FoundFile], options_in: Callable[[Path], ReadOptions]
) -> dict[Path, FileTables]:
    """A file that fails is left out, so that it fails again in its turn, like any other."""
    replays = [one for one in files if one.format.is_replay]
    if len(replays) < 2 or sum(one.path.stat().st_size for one in replays) < LEAST_BYTES:
        return {}
    from playprint.support.workers import each_in_processes  # it imports numba

    # A worker may have been started in another folder.
    jobs = [(replace(one, path=one.path.absolute()), options_in(one.path.parent)) for one in replays]
    results = each_in_processes("Parsing replays", _parsed, jobs)
    return {one.path: _as_named(file, one) for one, file in zip(replays, results, strict=True) if file}


def _parsed(job: tuple[FoundFile, ReadOptions]) -> FileTables | None:
    try:
        return FileTables.read(*job)
    except (PlayprintError, OSError):
        return None


def _as_named(file: FileTables, found: FoundFile) -> FileTables:
    """Put the path back as the user spelled it."""

    def renamed(text: str) -> str:
        return text.replace(str(file.found.path), str(found.path))

    return replace(
        file, found=found, sources={name: one.in_memory(renamed) for name, one in file.sources.items()}
    )
