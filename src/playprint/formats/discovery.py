"""Finding the play under the paths given, its format, and whose it is if it does not say."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from playprint.recordings.schema import natural_key
from playprint.support.errors import PlayprintError, listing, suggestion

TABLES = {
    ".csv": "delimited",
    ".tsv": "delimited",
    ".json": "json",
    ".jsonl": "json",
    ".ndjson": "json",
    ".parquet": "parquet",
}
FORMATS = (
    TABLES
    | {".demo": "unity", ".npz": "npz"}
    | dict.fromkeys([".mp4", ".mkv", ".mov", ".webm", ".avi", ".flv"], "video")
)
MINARI_HDF5, _MINARI_INDEX = "main_data.hdf5", "metadata.json"
_READABLE = f"Playprint reads {listing(FORMATS, 20)}, and Minari's folders."
_TORCS_LABELS = re.compile(r"/demo_data/label/[^/]+/[^/]+\.txt$")
_ATARI_AGENT = re.compile(r"(.*?\b(?:DQN|C51|Rainbow|IQN)/\d+)/.*")
_PASSED_OVER = (".", "__MACOSX", "demo_video", "namespace_metadata.json")


@dataclass(frozen=True)
class Found:
    path: Path
    format: str
    player: str
    label: str  # tells this file from all the others
    is_named: bool  # and not just found in a folder


def find_files(paths: Sequence[Path]) -> list[Found]:
    """Name each player after their folder where files are grouped in folders, else after the file."""
    found: dict[Path, tuple[Path, str, Path]] = {}
    for root in (match for path in paths for match in _expanded(path)):
        for path, kind in _files_under(root):
            found.setdefault(_absolute(path), (path, kind, _absolute(root)))
    if not found:
        return []

    homes = {path: _home(path, kind) for path, (_, kind, _) in found.items()}
    subfolders = {path: _subfolder(homes[path], kind, root) for path, (_, kind, root) in found.items()}
    loose_folders = {homes[path].parent for path, subfolder in subfolders.items() if subfolder is None}
    names_suffice = len({folder.name for folder in loose_folders}) == len(loose_folders)
    shared = _shared_parts([home.parent for home in homes.values()])

    def player(home: Path, kind: str) -> str:
        if kind in ("minari", "torcs"):
            return home.name if len(loose_folders) == 1 else "/".join(home.parts[shared:])
        if len(loose_folders) == 1:
            return home.stem
        return home.parent.name if names_suffice else "/".join(home.parent.parts[shared:])

    return [
        Found(
            given,
            kind,
            subfolders[path] or player(homes[path], kind),
            "/".join(path.parts[shared:]),
            path == root,
        )
        for path, (given, kind, root) in sorted(found.items(), key=lambda item: natural_key(str(item[0])))
    ]


def _expanded(path: Path) -> list[Path]:
    """Windows's shells leave `logs/*.csv` to the program."""
    if os.path.exists(path):  # noqa: PTH110 (it never raises)
        return [path]
    return sorted(map(Path, glob.glob(str(path), recursive=True))) or [path]  # noqa: PTH207 (it may be absolute)


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps the name that the user gave it)


def _home(path: Path, kind: str) -> Path:
    """The folder that stands for a data set of many files, or else the file."""
    if kind == "minari":
        return path.parents[1] if path.parent.name == "data" else path.parent
    return path.parents[3] if kind == "torcs" else path


def _subfolder(home: Path, kind: str, root: Path) -> str | None:
    if root not in home.parent.parents or kind in ("minari", "torcs"):
        return None
    folder = home.parent.relative_to(root).as_posix()
    return _ATARI_AGENT.sub(r"\1", folder) if kind == "npz" else folder


def _shared_parts(folders: Sequence[Path]) -> int:
    columns = zip(*(folder.parts for folder in folders), strict=False)
    shortest = min(len(folder.parts) for folder in folders)
    return next((depth for depth, parts in enumerate(columns) if len(set(parts)) > 1), shortest)


def _files_under(root: Path) -> Iterator[tuple[Path, str]]:
    is_minari = cache(_is_minari)
    if root.is_dir():
        files = [
            (path, kind)
            for path in root.rglob("*")
            if (kind := _format(path, is_minari(path.parent)))
            and not is_minari(path.parent.parent)
            and path.is_file()
            and not any(part.startswith(_PASSED_OVER) for part in path.relative_to(root).parts)
        ]
        if not files:
            raise PlayprintError(f"{root}: the folder holds no recordings. {_READABLE}")
        yield from files
    elif not root.exists():
        neighbours = [str(path) for path in root.parent.glob("*")]
        raise PlayprintError(
            f"{root}: no such file or folder. Check the path.{suggestion(str(root), neighbours)}"
        )
    elif root.name == MINARI_HDF5:
        yield root.with_name(_MINARI_INDEX), "minari"
    elif kind := _format(root, is_minari(root.parent)):
        yield root, kind
    else:
        raise PlayprintError(
            f"{root}: the suffix names no known format. {_READABLE} Rename or export the file."
        )


def _is_minari(folder: Path) -> bool:
    has_episodes = (folder / MINARI_HDF5).exists() or any(folder.glob("[0-9]*/part-0.*"))
    return (folder / _MINARI_INDEX).exists() and has_episodes


def _format(path: Path, is_in_minari: bool) -> str | None:
    if is_in_minari:
        return "minari" if path.name == _MINARI_INDEX else None
    return "torcs" if _TORCS_LABELS.search(path.absolute().as_posix()) else FORMATS.get(path.suffix.lower())
