"""The TORCS data of Lin, Chiu and Wu (2021): a text file for each round, which names a JPEG for each step."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from PIL import Image

from playprint.formats.options import ReadOptions
from playprint.formats.source import Source, abridged
from playprint.formats.text import read_text
from playprint.recordings.frames import LARGEST_SIDE
from playprint.recordings.schema import Action, Schema
from playprint.support.arrays import Array
from playprint.support.errors import PlayprintError

SIDE = 64
_SCHEMA = Schema((), (Action("act_steer", bounds=(-1, 1)), Action("act_throttle", bounds=(0, 1))))


def read(path: Path, options: ReadOptions) -> Source:
    """The paper observes only the frames, so the sensors are just carried along."""
    style, pictures, rows = path.absolute().parents[3].resolve(), [], []
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        if line.strip():
            name, *cells = re.split(r"[\s,]+", line.strip())
            try:
                speed, angle, position, brake, throttle, steer = map(float, cells)
                picture = style.joinpath(name.replace("\\", "/").lstrip("/")).resolve()
            except ValueError as error:
                raise PlayprintError(
                    f"{path}, line {number}: {abridged(line)} is not a picture's path and six numbers. "
                    "Correct or remove it."
                ) from error
            if not (picture.is_relative_to(style) and os.path.isfile(picture)):  # noqa: PTH113 (it never raises)
                raise PlayprintError(
                    f"{path}, line {number}: {abridged(name)} is not in {style}. Restore it, or remove the line."
                )
            pictures.append(picture)
            rows.append((np.clip(steer, -1, 1), np.clip(throttle, 0, 1), speed, angle, position, brake))
    names = ("act_steer", "act_throttle", "speed", "angle", "track_position", "brake")
    columns = dict(zip(names, np.array(rows).reshape(-1, len(names)).T, strict=True))
    table = pa.table({"episode": pa.repeat(f"{path.parent.name}/{path.stem}", len(rows))} | columns)
    return Source.holding(str(path), table, declared=_SCHEMA).with_frames(
        "obs_frames", (SIDE, SIDE, 3), partial(_frames, pictures)
    )


def _frames(pictures: list[Path]) -> Iterator[Array]:
    for path in pictures:
        try:
            with Image.open(path, formats=["JPEG", "PNG"]) as image:
                if max(image.size) > LARGEST_SIDE:
                    raise ValueError(f"its sides must be up to {LARGEST_SIDE} pixels")
                yield np.asarray(image.convert("RGB").resize((SIDE, SIDE), Image.Resampling.BILINEAR))
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
            raise PlayprintError(f"{path} cannot be read as a frame ({error}). Copy it again.") from error
