"""Play as arrays with a row for each step: from a researcher's own loop, or from an `.npz` file."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from playprint.formats.ingest.roles import plain
from playprint.formats.source import Source
from playprint.recordings.frames import LARGEST_SIDE, is_picture
from playprint.recordings.tables import as_column
from playprint.support.arrays import Array
from playprint.support.errors import PlayprintError

_USUAL_NAMES = {
    "obs": ("observations", "observation", "states", "state", "vector_obs"),
    "obs_frames": ("visual_obs", "frames", "images", "image", "pixels"),
    "act": ("actions", "action", "acts"),
    "mask": ("masks", "action_mask", "action_masks"),
    "reward": ("rewards", "rews"),
    "terminated": ("done", "dones", "terminal", "terminals", "terminations", "is_terminal"),
    "truncated": ("timeouts", "truncations"),
    "episode_starts": ("episode_start", "is_first"),
    "player": ("players",),
    "episode": ("episodes", "episode_ids", "episode_id"),
}
_STANDARD = {usual: name for name, spellings in _USUAL_NAMES.items() for usual in spellings}


def from_arrays(
    name: str, given: Mapping[str, Any], stem: str, reload: Callable[[str], Array] | None = None
) -> Source:
    """Episodes are named after `stem`, where flags say when they end. A single value holds for every step."""
    arrays = {key: as_array(name, key, values) for key, values in given.items() if values is not None}
    lengths = {key: len(values) for key, values in arrays.items() if values.ndim}
    acted = [key for key in lengths if standard_name(key).startswith("act")] or list(lengths)
    steps = min((lengths[key] for key in acted), default=0)
    if not steps:
        return Source.holding(name, pa.table({}))
    columns: dict[str, Array] = {}
    screens, notes = {}, []
    for key, values in arrays.items():
        standard = standard_name(key)
        if standard in columns or standard in screens or f"{standard}_0" in columns:
            standard = plain(key)
        if not values.ndim:
            values = np.full(steps, values)
        elif len(values) != steps and not (is_seen(key) and len(values) == steps + 1):
            if is_seen(key) or standard.startswith("act") or standard in _USUAL_NAMES:
                raise PlayprintError(
                    f"{name}: {key} has {len(values):,} rows, but {acted[0]} has {steps:,}. Give a row for each step. "
                    "Observations may have one more at the end."
                )
            notes.append(f"{name}: {key} was not read, as it has no row for each step.")
            continue
        if not values.size:
            notes.append(f"{name}: {key} was not read, as it is empty.")
        elif not is_picture(values.shape[1:]):
            columns |= _spread(standard, values[:steps].reshape(steps, -1))
        elif is_seen(key) or (values.dtype == np.uint8 and not standard.startswith(("next", "act"))):
            read = partial(reload, key) if reload else partial(np.asarray, values)
            column = "obs_frames" if standard == "obs" else "obs_" + standard.removeprefix("obs_")
            screens[column] = _frames(name, key, values[:steps]).shape[1:], key, read
        else:
            notes.append(
                f"{name}: {key} was not read. If it holds frames to observe, call it obs_{standard}."
            )
    columns = _with_episodes(columns, steps, stem)
    try:
        source = Source.holding(
            name, pa.table({key: as_column(values) for key, values in columns.items()}), notes=tuple(notes)
        )
    except pa.ArrowException as error:
        raise PlayprintError(
            f"{name} cannot be read as a table ({error}). Give arrays of numbers or text."
        ) from error
    for column, (shape, key, read) in screens.items():
        source = source.with_frames(column, shape, partial(_each_frame, name, key, read))
    return source


def standard_name(key: str) -> str:
    return _STANDARD.get(plain(key), plain(key))


def is_seen(key: str) -> bool:
    return standard_name(key).startswith(("obs", "mask"))


def as_array(name: str, key: str, values: Any) -> Array:
    try:
        array = np.asarray(values)
    except (ValueError, TypeError, RuntimeError) as error:
        raise PlayprintError(f"{name}: {key} is no array ({error}). Give rows of one length.") from error
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def _spread(name: str, rows: Array) -> dict[str, Array]:
    """Unnamed values are numbered, as those of a Gymnasium environment are."""
    if name in ("obs", "act"):
        return {f"{name}_{index}": values for index, values in enumerate(rows.T)}
    return {"mask_0" if name == "mask" else name: rows[:, 0] if rows.shape[1] == 1 else rows}


def _with_episodes(columns: dict[str, Array], steps: int, stem: str) -> dict[str, Array]:
    opens = np.zeros(steps, dtype=bool)
    for flag in columns.keys() & {"terminated", "truncated", "episode_starts"}:
        columns[flag] = columns[flag].reshape(steps, -1)[:, 0].astype(bool)
        opens[1:] |= columns[flag][1:] if flag == "episode_starts" else columns[flag][:-1]
    if "episode" in columns or not opens.any():
        return columns
    return columns | {"episode": np.char.add(f"{stem}/" if stem else "", (opens.cumsum() + 1).astype(str))}


def _each_frame(name: str, key: str, read: Callable[[], Array]) -> Iterator[Array]:
    return iter(_frames(name, key, read()))


def _frames(name: str, key: str, pictures: Array) -> Array:
    """Return bytes of shape (steps, height, width, channels). Of a stack of colour frames, the newest is kept."""
    pictures = (
        pictures[..., None] if pictures.ndim == 3 else pictures[:, -1] if pictures.ndim == 5 else pictures
    )
    if pictures.shape[1] < min(pictures.shape[2:]):
        pictures = np.moveaxis(pictures, 1, -1)
    is_usable = (
        pictures.ndim == 4 and pictures.dtype.kind in "biuf" and max(pictures.shape[1:]) <= LARGEST_SIDE
    )
    if not (is_usable and pictures.min() >= 0 and pictures.max() <= 255):
        raise PlayprintError(
            f"{name}: {key} has the shape of frames, but not their values. Give 0 to 255, or fractions of 1."
        )
    if pictures.dtype.kind == "f":
        pictures = (pictures * (255 if pictures.max() <= 1 else 1)).round()
    return pictures.astype(np.uint8, copy=False)
