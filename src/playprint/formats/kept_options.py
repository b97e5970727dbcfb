"""`playprint.toml`: the reading options, kept beside the data."""

import os
import tomllib
from pathlib import Path
from typing import Any

import msgspec

from playprint.formats.ingest.roles import plain
from playprint.formats.options import ReadOptions, checked
from playprint.formats.text import read_text
from playprint.support.errors import PlayprintError, suggestion
from playprint.support.files import written_atomically

FILE_NAME = "playprint.toml"


def nearest(folder: Path) -> Path | None:
    places = (parent / FILE_NAME for parent in (folder.absolute(), *folder.absolute().parents))
    return next((path for path in places if os.path.isfile(path)), None)  # noqa: PTH113 (it never raises)


def load(path: Path) -> ReadOptions:
    try:
        given = tomllib.loads(read_text(path))
        options: dict[str, Any] = {plain(key).lstrip("_"): value for key, value in given.items()}
        for key in options.keys() - (ReadOptions.__annotations__.keys() - {"groups"}):
            raise ValueError(f"there is no option {key!r}.{suggestion(key, ReadOptions.__annotations__)}")
        if hasattr(options.get("video_start"), "isoformat"):
            options["video_start"] = options["video_start"].isoformat()
        return checked(msgspec.convert(options, ReadOptions))
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise PlayprintError(
            f'{path}: {str(error).rstrip(".")}. Write each option on a line, like: player_column = "user"'
        ) from error


def save(path: Path, options: ReadOptions) -> None:
    with written_atomically(path) as file:
        file.write(msgspec.toml.encode({key: value for key, value in options.items() if key != "groups"}))
