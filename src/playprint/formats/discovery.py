"""Finding the files under the paths given, the format of each, and its player in case it names none."""

import glob
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from playprint.formats import kept_options, registry
from playprint.formats.registry import BUILT_IN, FileFormat
from playprint.recordings.schema import natural_key
from playprint.support.errors import PlayprintError, suggestion

_SKIPPED_PREFIXES = (".", "__MACOSX", *(prefix for one in BUILT_IN for prefix in one.layout.skipped_prefixes))


@dataclass(frozen=True)
class FoundFile:
    path: Path
    format: FileFormat
    player: str
    label: str  # tells this file from all the others
    is_named: bool  # by the user, and not just found in a folder


@dataclass(frozen=True)
class _SearchHit:
    given_path: Path  # as the user spelled it, for messages
    path: Path  # absolute, as are the others
    root: Path  # the file or folder that the user named
    format: FileFormat

    @cached_property
    def data_set(self) -> Path | None:
        return self.format.layout.data_set_folder(self.path)

    @cached_property
    def folder(self) -> Path:
        """The folder that holds the file, or its data set."""
        return (self.data_set or self.path).parent

    @cached_property
    def is_in_subfolder(self) -> bool:
        return self.data_set is None and self.root in self.folder.parents


def find_files(paths: Sequence[Path]) -> list[FoundFile]:
    """Name each player after their folder where files are grouped in folders, else after the file."""
    by_path: dict[Path, _SearchHit] = {}
    for root in (match for path in paths for match in _expanded(path)):
        for path, file_format in _files_under(root):
            hit = _SearchHit(path, _absolute(path), _absolute(root), file_format)
            by_path.setdefault(hit.path, hit)
    hits = sorted(by_path.values(), key=lambda hit: natural_key(str(hit.path)))
    if not hits:
        return []

    top_folders = {hit.folder for hit in hits if not hit.is_in_subfolder}
    folder_names_differ = len({folder.name for folder in top_folders}) == len(top_folders)
    common_depth = _common_depth([hit.folder for hit in hits])

    def distinct_part(path: Path) -> str:
        return "/".join(path.parts[common_depth:])

    def player(hit: _SearchHit) -> str:
        if hit.is_in_subfolder:
            return hit.format.layout.player(hit.folder.relative_to(hit.root).as_posix())
        if hit.data_set:
            return hit.data_set.name if len(top_folders) == 1 else distinct_part(hit.data_set)
        if len(top_folders) == 1:
            return hit.path.stem
        return hit.folder.name if folder_names_differ else distinct_part(hit.folder)

    return [
        FoundFile(hit.given_path, hit.format, player(hit), distinct_part(hit.path), hit.path == hit.root)
        for hit in hits
    ]


def _expanded(path: Path) -> list[Path]:
    """Windows's shells leave `logs/*.csv` to the program."""
    if os.path.exists(path):  # noqa: PTH110 (it never raises)
        return [path]
    return sorted(map(Path, glob.glob(str(path), recursive=True))) or [path]  # noqa: PTH207 (it may be absolute)


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps the name that the user gave it)


def _common_depth(folders: Sequence[Path]) -> int:
    """Count the leading parts that all the paths share."""
    return len(os.path.commonprefix([folder.parts for folder in folders]))  # noqa: RUF071 (whole parts)


def _files_under(root: Path) -> list[tuple[Path, FileFormat]]:
    if root.is_dir():
        if files := list(_search(root)):
            return files
        raise PlayprintError(f"{root}: the folder holds no recordings. {registry.what_is_read()}")
    if not root.exists():
        neighbours = [str(path) for path in root.parent.glob("*")]
        raise PlayprintError(
            f"{root}: no such file or folder. Check the path.{suggestion(str(root), neighbours)}"
        )
    for one in BUILT_IN:
        if main_file := one.layout.main_file(root):
            return [(main_file, one)]
    if file_format := _format_of(root, _is_data_set(root.parent)):
        return [(root, file_format)]
    raise PlayprintError(
        f"{root}: the suffix names no known format. {registry.what_is_read()} Rename or export the file."
    )


def _search(root: Path) -> Iterator[tuple[Path, FileFormat]]:
    is_data_set = cache(_is_data_set)
    for path in root.rglob("*"):
        if path.name == kept_options.FILE_NAME:
            continue
        file_format = _format_of(path, is_data_set(path.parent))
        if file_format is None or is_data_set(path.parent.parent) or not path.is_file():
            continue
        if not any(part.startswith(_SKIPPED_PREFIXES) for part in path.relative_to(root).parts):
            yield path, file_format


def _is_data_set(folder: Path) -> bool:
    return any(one.layout.owns(folder) for one in BUILT_IN)


def _format_of(path: Path, is_in_data_set: bool) -> FileFormat | None:
    for one in BUILT_IN:
        if one.layout.recognises(path):
            return one
    return None if is_in_data_set else registry.by_suffix(path)
