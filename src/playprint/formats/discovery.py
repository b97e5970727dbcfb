"""Finding the files under the paths given, and whose play each holds if it does not say."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from playprint.recordings.schema import natural_key
from playprint.support.errors import PlayprintError, listing, suggestion


@dataclass(frozen=True)
class Found:
    path: Path
    player: str
    label: str  # tells this file from all the others


def find_files(paths: Sequence[Path], suffixes: Collection[str]) -> list[Found]:
    """Name each player after their folder where files are grouped in folders, else after the file."""
    subfolders: dict[Path, str | None] = {}
    given: dict[Path, Path] = {}
    for root in paths:
        for path in _files_under(root, suffixes):
            absolute = Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps the name that the user gave it)
            given.setdefault(absolute, path)
            in_subfolder = path != root and path.parent != root
            subfolders.setdefault(
                absolute, path.parent.relative_to(root).as_posix() if in_subfolder else None
            )
    if not given:
        return []

    loose_folders = {path.parent for path, subfolder in subfolders.items() if subfolder is None}
    names_suffice = len({folder.name for folder in loose_folders}) == len(loose_folders)
    shared = _shared_parts([path.parent for path in given])

    def player(path: Path) -> str:
        if len(loose_folders) == 1:
            return path.stem
        return path.parent.name if names_suffice else "/".join(path.parent.parts[shared:])

    return [
        Found(given[path], subfolders[path] or player(path), "/".join(path.parts[shared:]))
        for path in sorted(given, key=lambda path: natural_key(str(path)))
    ]


def _shared_parts(folders: Sequence[Path]) -> int:
    columns = zip(*(folder.parts for folder in folders), strict=False)
    shortest = min(len(folder.parts) for folder in folders)
    return next((depth for depth, parts in enumerate(columns) if len(set(parts)) > 1), shortest)


def _files_under(root: Path, suffixes: Collection[str]) -> Iterator[Path]:
    readable = f"Playprint reads {listing(suffixes)}."
    if root.is_dir():
        files = [
            path
            for path in root.rglob("*")
            if path.suffix.lower() in suffixes
            and path.is_file()
            and not any(part.startswith((".", "__MACOSX")) for part in path.relative_to(root).parts)
        ]
        if not files:
            raise PlayprintError(f"{root}: the folder holds no recordings. {readable}")
        yield from files
    elif not root.exists():
        neighbours = [str(path) for path in root.parent.glob("*")]
        raise PlayprintError(
            f"{root}: no such file or folder. Check the path.{suggestion(str(root), neighbours)}"
        )
    elif root.suffix.lower() not in suffixes:
        raise PlayprintError(
            f"{root}: the suffix names no known format. {readable} Rename or export the file."
        )
    else:
        yield root
