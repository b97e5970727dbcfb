"""Writing files so that a failure leaves the earlier file whole."""

import os
import platform
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from playprint.support.errors import PlayprintError

PathLike = str | os.PathLike[str]


def is_reserved(name: str) -> bool:
    """Whether Windows takes the file's name for a device's."""
    return bool(re.fullmatch(r"(con|prn|aux|nul|(com|lpt)\d) *(\..*)?", name, re.IGNORECASE))


def require_writable(path: Path, force: bool) -> None:
    """Refuse before long work starts, and not after it."""
    if platform.system() == "Windows" and any(map(is_reserved, path.parts)):
        raise PlayprintError(f"{path}: Windows keeps that name for a device. Choose another.")
    if path.is_dir():
        raise PlayprintError(f"{path} is a folder. Give the name of a file to write.")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise PlayprintError(
            f"{path} cannot be written, as {folder} is not a folder that allows it. Choose another."
        )
    if path.exists() and not force:
        raise PlayprintError(f"{path} already exists. Choose another name, or replace it with --force.")


@contextmanager
def written_atomically(path: Path) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path` only once it is complete."""
    with drafted(path) as draft, draft.open("wb") as file:
        yield file


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """The same, for a library that opens the file itself."""
    draft = path.with_name(f".playprint-{secrets.token_hex(6)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.touch(exist_ok=False)
            mode = draft.stat().st_mode
            yield draft
            draft.chmod(mode)
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise PlayprintError(
            f"{path} could not be written: {error.strerror or error}. Check the folder and its free space."
        ) from error
