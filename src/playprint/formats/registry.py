"""Every format that Playprint reads or writes: the built-in ones, and those of installed plug-ins."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import pyarrow as pa

from playprint.formats import plugins, readers
from playprint.formats.layouts import AtariLayout, FolderLayout, MinariLayout, TorcsLayout
from playprint.formats.options import ReadOptions
from playprint.formats.plugins import Format as Format
from playprint.formats.source import Source
from playprint.recordings.schema import Schema
from playprint.support.errors import listing

if TYPE_CHECKING:
    # For mypy and the import check. At run time, `readers` imports each on first use.
    from playprint.formats.readers import delimited, json_steps, minari, npz, parquet, torcs_labels, unity  # noqa: F401

ReadFunction = Callable[[Path, ReadOptions], Source]
# The file is a temporary one. The path is the name that it will have.
WriteFunction = Callable[[BinaryIO, Path, Schema, Iterator[pa.Table]], None]


@dataclass(frozen=True, eq=False)
class FileFormat:
    """What the rest of the package knows of a format.

    Attributes:
        suffixes: In lower case, with the dot. Empty if only `layout` recognises the files.
        reader: Imports and returns the function that reads a file. None for a screen video, which has
            no steps of its own and is read along with a log.
        writer: Likewise for writing, or None if the format cannot be written.
        takes_video: Whether a file may be the log of inputs that goes with a screen video.
        layout: How the format's files are arranged in folders.
    """

    name: str
    suffixes: tuple[str, ...]
    reader: Callable[[], ReadFunction] | None
    writer: Callable[[], WriteFunction] | None = None
    takes_video: bool = False
    layout: FolderLayout = field(default_factory=FolderLayout)

    @property
    def is_video(self) -> bool:
        return self.reader is None


# Playprint's own files, which alone keep frames and a schema.
NATIVE = FileFormat(
    "Parquet", (".parquet",), lambda: readers.parquet.read, lambda: readers.parquet.write, takes_video=True
)

BUILT_IN = (
    FileFormat(
        "CSV",
        (".csv", ".tsv"),
        lambda: readers.delimited.read,
        lambda: readers.delimited.write_recording,
        takes_video=True,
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
    FileFormat("Video", (".mp4", ".mkv", ".mov", ".webm", ".avi", ".flv"), reader=None),
)

_BY_SUFFIX = {suffix: one for one in BUILT_IN for suffix in one.suffixes}


def by_suffix(path: Path) -> FileFormat | None:
    """A built-in format comes first, so that installing a package cannot change how its files are read."""
    suffix = path.suffix.lower()
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    claimed = [one for one in plugins.installed() if path.name.lower().endswith(one)]
    if not claimed:
        return None
    suffix = max(claimed, key=len)
    read = partial(plugins.read, plugins.installed()[suffix])
    return FileFormat(suffix.removeprefix("."), (suffix,), lambda: read, takes_video=True)


def writers() -> dict[str, Callable[[], WriteFunction]]:
    """Return the writer of each suffix that has one, with the native format's first."""
    return {suffix: one.writer for one in (NATIVE, *BUILT_IN) if one.writer for suffix in one.suffixes}


def what_is_read() -> str:
    """Return a sentence that lists the formats."""
    suffixes = dict.fromkeys([*_BY_SUFFIX, *sorted(plugins.installed())])
    folders = [one.layout.description for one in BUILT_IN if one.layout.description]
    return f"Playprint reads {', '.join(suffixes)}, and {listing(folders)}."
