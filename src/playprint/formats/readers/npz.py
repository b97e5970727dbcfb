"""NumPy's `.npz` archives, with an array for each column."""

import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from tokenize import TokenError

import numpy as np
import pyarrow as pa

from playprint.formats.options import ReadOptions
from playprint.formats.readers.array_episodes import from_stored_arrays
from playprint.formats.readers.arrays import standard_name
from playprint.formats.source import Source
from playprint.support.arrays import Array
from playprint.support.errors import PlayprintError, listing

MOST_BYTES = 16 * 2**30
_DAMAGE_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    ValueError,
    EOFError,
    OSError,
    NotImplementedError,
    RuntimeError,
    TokenError,
    SyntaxError,
)


def read(path: Path, options: ReadOptions) -> Source:
    """Frames are read from the file again whenever they are needed, so that a large folder fits in memory."""
    if not path.stat().st_size:
        return Source.holding(str(path), pa.table({}))
    arrays, pickled = _load(path)
    if pickled and not any(standard_name(name).startswith("act") for name in arrays):
        raise PlayprintError(
            f"{path}: {listing(pickled)} would have to be unpickled, which is unsafe. Save plain arrays."
        )
    source = from_stored_arrays(str(path), arrays, path.stem, lambda name: _load(path, name)[0][name])
    if not pickled:
        return source
    return replace(
        source, notes=(*source.notes, f"{path}: {listing(pickled)} was not read, as it is pickled.")
    )


def _load(path: Path, only: str | None = None) -> tuple[dict[str, Array], list[str]]:
    arrays, pickled = {}, []
    try:
        with zipfile.ZipFile(path) as archive:
            members = [
                one
                for one in archive.infolist()
                if one.filename.endswith(".npy") and only in (None, one.filename[:-4])
            ]
            if sum(one.file_size for one in members) > MOST_BYTES:
                raise ValueError(f"it unpacks to over {MOST_BYTES >> 30} GB")
            for member in members:
                with archive.open(member) as file:
                    try:
                        arrays[member.filename[:-4]] = np.lib.format.read_array(file, allow_pickle=False)
                    except ValueError as error:
                        if "allow_pickle=False" not in str(error):
                            raise
                        pickled.append(member.filename[:-4])
        if not members:
            raise ValueError("it holds no arrays")
    except (*_DAMAGE_ERRORS, MemoryError) as error:
        raise PlayprintError(
            f"{path} is not a readable .npz file ({error}). Copy or save it again."
        ) from error
    return arrays, pickled
