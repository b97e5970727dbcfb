"""Unity's sensors as columns. A camera becomes frames, and anything else a vector."""

import io
import math
import re
import struct
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from playprint.protocols.unity import Message
from playprint.recordings.frames import LARGEST_SIDE, is_picture
from playprint.recordings.schema import Sensor
from playprint.support.arrays import Array

_PNG = b"\x89PNG\r\n\x1a\n"
_TRANSLATES = 2  # the property of a picture's two spatial axes
MOST_CHANNELS = 256
_CLEARLY_SMOOTHER = 0.6


def describe(observations: Sequence[Message]) -> tuple[Sensor, ...]:
    """Raise ValueError for what cannot be read."""
    sensors: list[Sensor] = []
    for place, one in enumerate(observations):
        shape = tuple(one.shape)
        if not shape or min(shape) < 0:
            raise ValueError(f"sensor {place} has the shape {list(shape)}")
        stem = re.sub(r"[\W_]+", "_", one.name.casefold()).strip("_")
        column = (
            f"obs_{stem}"
            if stem and all(old.column != f"obs_{stem}" for old in sensors)
            else f"obs_sensor{place}"
        )
        if one.compression and len(shape) != 3:
            raise ValueError(f"sensor {place} is compressed, but has the shape {list(shape)}")
        is_raw_picture = (
            len(shape) == 3 and is_picture(shape) and all(0 <= value <= 1 for value in one.floats.values)
        )
        if not (one.compression or is_raw_picture):
            sensors.append(Sensor(column, shape))
            continue
        channels_first = _has_channels_first(one)
        height, width, channels = (*shape[1:], shape[0]) if channels_first else shape
        if not (min(shape) > 0 and max(height, width) <= LARGEST_SIDE and channels <= MOST_CHANNELS):
            raise ValueError(f"sensor {place} has the shape {list(shape)}")
        sensors.append(Sensor(column, shape, (height, width, channels)))
    return tuple(sensors)


def _has_channels_first(one: Message) -> bool:
    """ML-Agents changed the order in release 1.0, and nothing in a file says which it has."""
    shape = tuple(one.shape)
    if one.compression:
        size = _decoded(next(_pngs(one.png))).shape[:2]
        if (size == shape[1:]) != (size == shape[:2]):
            return size == shape[1:]
    if len(one.axes) == 3 and (one.axes[0] == _TRANSLATES) != (one.axes[2] == _TRANSLATES):
        return bool(one.axes[2] == _TRANSLATES)
    return bool(shape[0] < shape[2])


def grid_shape(shape: Sequence[int]) -> tuple[int, int, int]:
    """Return the height, width and channels of a grid of numbers, whose shape may have the channels first or last."""
    first, middle, last = shape
    has_channels_first = first != middle and (middle == last or first < last)
    return (middle, last, first) if has_channels_first else (first, middle, last)


def vector(sensor: Sensor, one: Message) -> Array:
    values = np.array(one.floats.values, dtype=np.float32)
    if len(values) != math.prod(sensor.shape):
        raise ValueError(f"{sensor.column} has {len(values)} values, but its shape is {list(sensor.shape)}")
    return values


def is_planar(sensor: Sensor, samples: Iterable[Message]) -> bool:
    """Whether a camera's uncompressed values come channel by channel, and not pixel by pixel.

    ML-Agents writes them pixel by pixel, even in 3.0, which declares the channels first. But its layout was changed
    in September 2025, and no message says which it has. A picture is far smoother when it is read the right way.
    """
    assert sensor.frame
    if sensor.shape == sensor.frame or sensor.frame[2] == 1:
        return False
    raw = [one for one in samples if not one.compression]
    by_pixel, by_channel = (
        sum(_total_variation(_raw_frame(sensor, one, planar)) for one in raw) for planar in (False, True)
    )
    return by_channel < _CLEARLY_SMOOTHER * by_pixel


def _total_variation(picture: Array) -> float:
    """Sum how much neighbouring pixels differ, in each channel and in the contrasts between channels."""
    values = picture.astype(float)
    colours = np.diff(values, axis=2)
    return float(sum(np.abs(np.diff(part, axis=axis)).sum() for part in (values, colours) for axis in (0, 1)))


def _raw_frame(sensor: Sensor, one: Message, planar: bool) -> Array:
    assert sensor.frame
    values = np.asarray((np.nan_to_num(vector(sensor, one)).clip(0, 1) * 255).round(), np.uint8)
    return np.moveaxis(values.reshape(sensor.shape), 0, 2) if planar else values.reshape(sensor.frame)


def frame(sensor: Sensor, one: Message, planar: bool | None = None) -> Array:
    """Return shape (height, width, channels), as bytes. Unless `planar` is given, this frame alone decides it."""
    assert sensor.frame
    if not one.compression:
        return _raw_frame(sensor, one, is_planar(sensor, [one]) if planar is None else planar)
    decoded, channels = np.concatenate([_decoded(png) for png in _pngs(one.png)], axis=2), sensor.frame[2]
    mapping = np.array(one.mapping or ([0, 0, 0] if channels == 1 else range(channels)))
    if (
        decoded.shape[:2] != sensor.frame[:2]
        or len(mapping) > decoded.shape[2]
        or not set(range(channels)) <= set(mapping)
    ):
        raise ValueError(f"{sensor.column} decodes to {decoded.shape}, but its shape is {list(sensor.shape)}")
    if np.array_equal(mapping, np.arange(channels)):
        return decoded[..., :channels]
    shares = mapping[:, None] == np.arange(channels)
    return np.asarray((decoded[..., : len(mapping)] @ (shares / shares.sum(axis=0))).round(), np.uint8)


def _pngs(data: bytes) -> Iterator[bytes]:
    """More than three channels come as several PNGs, one after the other."""
    if not data.startswith(_PNG):
        raise ValueError("a picture is not a PNG")
    start, end = 0, len(_PNG)
    while end + 8 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, end)
        end += length + 12
        if kind == b"IEND":
            yield data[start:end]
            start, end = end, end + len(_PNG)
    if start < len(data):
        raise ValueError("a PNG is cut short")


def _decoded(png: bytes) -> Array:
    from PIL import Image

    try:
        with Image.open(io.BytesIO(png), formats=["PNG"]) as image:
            if max(image.size) > LARGEST_SIDE:
                raise ValueError(f"a picture has the size {image.size}")
            return np.asarray(image.convert("RGB"))
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise ValueError("a PNG is damaged") from error
