"""Finding the files under the paths given, the format of each, and its player in case it names none."""

import glob
import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from playprint.formats import kept_options, partitions, registry, unpacking
from playprint.formats.registry import BUILT_IN, FileFormat
from playprint.recordings.schema import natural_key
from playprint.support.errors import PlayprintError, suggestion

# What systems and programs leave beside the data: hidden files, Office's locks, and Spark's and Delta's records.
_SKIPPED_PREFIXES = (
    *(".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini"),
    *("_delta_log", "_SUCCESS", "_metadata", "_common_metadata", "_temporary", "_committed_", "_started_"),
    *(prefix for one in BUILT_IN for prefix in one.layout.skipped_prefixes),
)


@dataclass(frozen=True)
class FoundFile:
    path: Path
    format: FileFormat
    player: str
    label: str  # tells this file from all the others
    is_named: bool  # by the user, and not just found in a folder
    is_alone: bool  # the only file that is read, so that its parts may be the players
    is_format_given: bool

    @property
    def is_packed(self) -> bool:
        return self.format is registry.ARCHIVE or (
            unpacking.is_compressed(self.path) and not self.path.name.lower().endswith(self.format.suffixes)
        )

    @property
    def may_be_no_play(self) -> bool:
        """So it is with a README.txt, a workbook of notes, or a replay of a game that crashed."""
        is_doubtful = self.is_packed or self.path.suffix.lower() in self.format.doubtful_suffixes
        return self.format.is_replay or (is_doubtful and not self.is_format_given)


@dataclass(frozen=True)
class _SearchHit:
    given_path: Path  # as the user spelled it, for messages
    path: Path  # absolute, as are the others
    root: Path  # the file or folder that the user named
    format: FileFormat
    is_format_given: bool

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


def find_files(
    paths: Sequence[Path], format_in: Callable[[Path], str | None]
) -> tuple[list[FoundFile], list[Path]]:
    """Return the files to read, and the others that the folders hold. `format_in` gives a folder's `--format`.

    Each player is named after their folder where files are grouped in folders, else after the file.
    """
    by_path: dict[Path, _SearchHit] = {}
    unread: list[Path] = []
    for root in (match for path in paths for match in _expanded(path)):
        given = format_in(root if root.is_dir() else root.parent)
        for path, file_format in _files_under(root, registry.by_name(given) if given else None).items():
            if file_format is None:
                unread.append(path)
                continue
            hit = _SearchHit(path, _absolute(path), _absolute(root), file_format, bool(given))
            by_path.setdefault(hit.path, hit)
    hits = sorted(by_path.values(), key=lambda hit: natural_key(str(hit.path)))
    if not hits:
        return [], unread

    top_folders = {hit.folder for hit in hits if not hit.is_in_subfolder}
    folder_names_differ = len({folder.name for folder in top_folders}) == len(top_folders)
    common_depth = _common_depth([hit.folder for hit in hits])

    def distinct_part(path: Path) -> str:
        return "/".join(path.parts[common_depth:])

    def player(hit: _SearchHit) -> str:
        if hit.is_in_subfolder:
            if (subfolder := partitions.without_partitions(hit.folder.relative_to(hit.root))).parts:
                return hit.format.layout.player(subfolder.as_posix())
            # A partition's Parquet files have names that mean nothing.
            return (
                hit.root.name if hit.format is registry.NATIVE else unpacking.uncompressed_name(hit.path).stem
            )
        if hit.data_set:
            return hit.data_set.name if len(top_folders) == 1 else distinct_part(hit.data_set)
        if len(top_folders) == 1:
            return unpacking.uncompressed_name(hit.path).stem
        return hit.folder.name if folder_names_differ else distinct_part(hit.folder)

    found = [
        FoundFile(
            hit.given_path,
            hit.format,
            player(hit),
            distinct_part(hit.path),
            is_named=hit.path == hit.root,
            is_alone=len(hits) == 1,
            is_format_given=hit.is_format_given,
        )
        for hit in hits
    ]
    return found, sorted(path for path in unread if _absolute(path) not in by_path)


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


def _files_under(root: Path, given: FileFormat | None) -> dict[Path, FileFormat | None]:
    if root.is_dir():
        files = _in_format(_search(root), given) if given else _search(root)
        if any(files.values()):
            return files
        raise PlayprintError(
            f"{root}: the folder holds no recordings. {registry.what_is_read()} For other names, give --format."
        )
    if not root.exists():
        neighbours = [str(path) for path in root.parent.glob("*")]
        raise PlayprintError(
            f"{root}: no such file or folder. Check the path.{suggestion(str(root), neighbours)}"
        )
    for one in BUILT_IN:
        if (main_file := one.layout.main_file(root)) and main_file.exists() and not given:
            return {main_file: one}
    file_format = _format_of(root, _is_data_set(root.parent))
    if given and file_format not in (registry.ARCHIVE, registry.VIDEO):
        return {root: given}
    if file_format:
        return {root: file_format}
    raise PlayprintError(
        f"{root}: the suffix names no known format. {registry.what_is_read()} "
        "Name the format with --format, or export the file."
    )


def _search(root: Path) -> dict[Path, FileFormat | None]:
    """A file that is not to be read has no format."""
    is_data_set, files = cache(_is_data_set), {}
    for path in root.rglob("*"):
        is_skipped = any(part.startswith(_SKIPPED_PREFIXES) for part in path.relative_to(root).parts)
        if is_skipped or path.name == kept_options.FILE_NAME or is_data_set(path.parent.parent):
            continue
        file_format = _format_of(path, is_data_set(path.parent))
        is_part = is_data_set(path.parent) and not file_format
        if path.is_file() and not (is_part or any(one.layout.explains(path) for one in BUILT_IN)):
            files[path] = file_format
    return files


def _in_format(files: dict[Path, FileFormat | None], given: FileFormat) -> dict[Path, FileFormat | None]:
    """Read the files that have its suffix, or none. Where no file has its suffix, the commonest stands for it."""
    kept = {path: own if own in (registry.ARCHIVE, registry.VIDEO) else None for path, own in files.items()}
    suffixes = {path: _suffix(path) for path in files if not kept[path]}
    chosen = {path for path in suffixes if (own := files[path]) and own.name == given.name}
    commonest = Counter(sorted(suffixes.values())).most_common(1)
    usual = given.suffixes or given.doubtful_suffixes
    wanted = {""} if any(suffixes[path] in usual for path in chosen) else dict(commonest)
    chosen |= {path for path, suffix in suffixes.items() if suffix in wanted}
    return kept | dict.fromkeys(chosen, given)


def _suffix(path: Path) -> str:
    """What follows the dot in a name such as `run.17` is none."""
    suffix = unpacking.uncompressed_name(path).suffix.lower()
    return suffix if suffix[1:2].isalpha() else ""


def _is_data_set(folder: Path) -> bool:
    return any(one.layout.owns(folder) for one in BUILT_IN)


def _format_of(path: Path, is_in_data_set: bool) -> FileFormat | None:
    for one in BUILT_IN:
        if one.layout.recognises(path):
            return one
    if is_in_data_set:
        return None
    inside = registry.by_suffix(unpacking.uncompressed_name(path)) if unpacking.is_compressed(path) else None
    return registry.by_suffix(path) or (None if inside is registry.VIDEO else inside)
