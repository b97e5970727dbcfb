"""Every format that Playprint reads or writes: the built-in ones, and those of installed plug-ins."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import pyarrow as pa

from playprint.formats import plugins, readers, unpacking
from playprint.formats.layouts import AtariLayout, FolderLayout, LeRobotLayout, MinariLayout, TorcsLayout
from playprint.formats.options import ReadOptions
from playprint.formats.plugins import Format as Format
from playprint.formats.source import Source
from playprint.recordings.schema import Schema
from playprint.support.errors import PlayprintError, listing

if TYPE_CHECKING:
    # For mypy and the import check. At run time, `readers` imports each on first use.
    from playprint.formats.readers import (  # noqa: F401
        delimited,
        hdf5,
        json_steps,
        lerobot,
        minari,
        npz,
        parquet,
        pgn,
        sc2_replay,
        sgf,
        sqlite,
        torcs_labels,
        unity,
        workbook,
    )

# A file that has several tables gives a way to load each, by its name.
ReadFunction = Callable[[Path, ReadOptions], Source | Mapping[str, Callable[[], Source]]]
# The file is a temporary one. The path is the name that it will have.
WriteFunction = Callable[[BinaryIO, Path, Schema, Iterator[pa.Table]], None]


@dataclass(frozen=True, eq=False)
class FileFormat:
    """What the rest of the package knows of a format.

    Attributes:
        suffixes: In lower case, with the dot. Empty if only `layout` recognises the files.
        reader: Imports and returns the function that reads a file. None for an archive, and for a screen
            video, which is read along with a log.
        writer: Likewise for writing, or None if the format cannot be written.
        takes_video: Whether a file may be the log of inputs that goes with a screen video.
        doubtful_suffixes: Those that other files have too. In a folder, such a file is skipped if it is no play.
        layout: How the format's files are arranged in folders.
        is_replay: Whether a file holds whole games. These are parsed on all cores, and a broken one is skipped.
    """

    name: str
    suffixes: tuple[str, ...]
    reader: Callable[[], ReadFunction] | None
    writer: Callable[[], WriteFunction] | None = None
    takes_video: bool = False
    doubtful_suffixes: tuple[str, ...] = ()
    layout: FolderLayout = field(default_factory=FolderLayout)
    is_replay: bool = False

    @property
    def is_video(self) -> bool:
        return self is VIDEO


# Playprint's own files, which alone keep frames and a schema.
NATIVE = FileFormat(
    "Parquet", (".parquet",), lambda: readers.parquet.read, lambda: readers.parquet.write, takes_video=True
)
ARCHIVE = FileFormat("Archive", (), reader=None, doubtful_suffixes=unpacking.ARCHIVE_SUFFIXES)
VIDEO = FileFormat("Video", (".mp4", ".mkv", ".mov", ".webm", ".avi", ".flv"), reader=None)

BUILT_IN = (
    FileFormat(
        "CSV",
        (".csv", ".tsv"),
        lambda: readers.delimited.read,
        lambda: readers.delimited.write_recording,
        takes_video=True,
        doubtful_suffixes=(".txt", ".log", ".tab"),
    ),
    FileFormat(
        "JSON",
        (".json", ".jsonl", ".ndjson"),
        lambda: readers.json_steps.read,
        lambda: readers.json_steps.write,
        takes_video=True,
    ),
    NATIVE,
    FileFormat("Unity demonstration", (".demo",), lambda: readers.unity.read),
    FileFormat("NumPy archive", (".npz",), lambda: readers.npz.read, layout=AtariLayout()),
    FileFormat("Minari", (), lambda: readers.minari.read, layout=MinariLayout()),
    FileFormat("TORCS labels", (), lambda: readers.torcs_labels.read, layout=TorcsLayout()),
    FileFormat("LeRobot", (), lambda: readers.lerobot.read, layout=LeRobotLayout()),
    FileFormat("HDF5", (), lambda: readers.hdf5.read, doubtful_suffixes=(".hdf5", ".h5")),
    FileFormat("Workbook", (), lambda: readers.workbook.read, doubtful_suffixes=(".xlsx", ".xlsm")),
    FileFormat("SQLite", (), lambda: readers.sqlite.read, doubtful_suffixes=(".sqlite", ".sqlite3", ".db")),
    FileFormat("PGN", (), lambda: readers.pgn.read, doubtful_suffixes=(".pgn",), is_replay=True),
    FileFormat("SGF", (), lambda: readers.sgf.read, doubtful_suffixes=(".sgf",), is_replay=True),
    FileFormat(
        "StarCraft II", (), lambda: readers.sc2_replay.read, doubtful_suffixes=(".sc2replay",), is_replay=True
    ),
    ARCHIVE,
    VIDEO,
)

_BY_SUFFIX = {suffix: one for one in BUILT_IN for suffix in one.suffixes}
_BY_DOUBTFUL_SUFFIX = {suffix: one for one in BUILT_IN for suffix in one.doubtful_suffixes}


def by_suffix(path: Path) -> FileFormat | None:
    """A built-in format comes first, so that installing a package cannot change how its files are read.

    One that merely may have the suffix comes last.
    """
    suffix = path.suffix.lower()
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    claimed = [one for one in plugins.installed() if path.name.lower().endswith(one)]
    if not claimed:
        return _BY_DOUBTFUL_SUFFIX.get(suffix)
    suffix = max(claimed, key=len)
    read = partial(plugins.read, plugins.installed()[suffix])
    return FileFormat(suffix.removeprefix("."), (suffix,), lambda: read, takes_video=True)


def by_name(name: str) -> FileFormat:
    """Take the value of `--format`."""
    found = by_suffix(Path("file." + name.strip().removeprefix(".").replace("/", "")))
    if found is None or found.reader is None:
        raise PlayprintError(f"--format cannot be {name!r}. {what_is_read()}")
    return found


def writers() -> dict[str, Callable[[], WriteFunction]]:
    """Return the writer of each suffix that has one, with the native format's first."""
    return {suffix: one.writer for one in (NATIVE, *BUILT_IN) if one.writer for suffix in one.suffixes}


def what_is_read() -> str:
    """Return a sentence that lists the formats."""
    suffixes = dict.fromkeys([*_BY_SUFFIX, *_BY_DOUBTFUL_SUFFIX, *sorted(plugins.installed())])
    folders = [one.layout.description for one in BUILT_IN if one.layout.description]
    return f"Playprint reads {', '.join(suffixes)}, and {listing(folders)}."
