"""HDF5 files: an array for each column, as in D4RL, or a group of them for each episode, as in robomimic."""

from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from playprint.formats.options import ReadOptions
from playprint.formats.readers.array_episodes import from_episodes, from_stored_arrays
from playprint.formats.readers.arrays import standard_name
from playprint.formats.readers.npz import MOST_BYTES
from playprint.formats.source import Source
from playprint.recordings.schema import natural_key
from playprint.support.arrays import Array
from playprint.support.errors import PlayprintError, listing
from playprint.support.extras import extra


def read(path: Path, options: ReadOptions) -> Source:
    arrays, unread = _load(path)
    acted = {key.parent for key in arrays if standard_name(key.name) == "act"}
    if len(acted) > 1 and PurePosixPath() not in acted:
        groups: dict[PurePosixPath, dict[str, Array]] = {
            group: {} for group in sorted(acted, key=lambda group: natural_key(str(group)))
        }
        for key, values in arrays.items():
            if group := next((parent for parent in key.parents if parent in groups), None):
                groups[group][_column(key.relative_to(group))] = values
            else:
                unread.append(key)
        source = from_episodes(str(path), {f"{path.stem}/{group}": own for group, own in groups.items()})
    else:
        top = min(acted, key=lambda group: len(group.parts), default=PurePosixPath())
        named = {
            _column(key.relative_to(top) if key.is_relative_to(top) else key): values
            for key, values in arrays.items()
        }
        source = from_stored_arrays(str(path), named, path.stem)
    notes = [f"{path}: {listing(unread, 5)} was not read."] if unread else []
    return replace(source, notes=(*source.notes, *notes))


def _column(key: PurePosixPath) -> str:
    first, *rest = key.parts
    return "_".join([standard_name(first), *rest]) if rest else first


def _load(path: Path) -> tuple[dict[PurePosixPath, Array], list[PurePosixPath]]:
    """Links, and data that is kept in other files, are not followed."""
    h5py = extra("h5py", "hdf5")
    found: dict[PurePosixPath, Any] = {}

    def note(name: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset):
            found[PurePosixPath(name)] = item

    try:
        with h5py.File(path, "r", locking=False) as file:
            file.visititems(note)
            if sum(item.nbytes for item in found.values() if item.shape) > MOST_BYTES:
                raise ValueError(f"it unpacks to over {MOST_BYTES >> 30} GB, which is the limit")
            arrays = {
                key: item.asstr()[...].astype(str) if h5py.check_string_dtype(item.dtype) else item[...]
                for key, item in found.items()
                if item.shape is not None
                and not (item.is_virtual or item.external)
                and (item.dtype.kind in "biuf" or h5py.check_string_dtype(item.dtype))
            }
    except (OSError, ValueError, KeyError, RuntimeError, MemoryError) as error:
        raise PlayprintError(f"{path} is not a readable HDF5 file ({error}). Copy it again.") from error
    return arrays, [key for key in found if key not in arrays]
