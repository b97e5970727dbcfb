"""A screen video, as the frame that was showing at each moment."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from playprint.recordings.frames import Shape
from playprint.support.arrays import Array, Floats
from playprint.support.errors import PlayprintError
from playprint.support.extras import extra

LONGEST_SIDE = 128  # no model here looks at more
# Other containers, such as playlists, could make FFmpeg open other files or addresses.
_CONTAINERS = {"format_whitelist": "mov,mp4,matroska,webm,avi,flv"}


@dataclass(frozen=True)
class _Orientation:
    """How a stored picture is turned or mirrored for showing, as phones and tablets ask."""

    is_transposed: bool = False
    rows: int = 1  # -1 to reverse them, after any transposing
    columns: int = 1

    @classmethod
    def of(cls, frame: Any) -> "_Orientation":
        """FFmpeg's display matrix shows the stored point (x, y) at (ax + cy, bx + dy)."""
        matrix = None if frame is None else frame.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls()
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        is_transposed = abs(b) > abs(a)
        down, across = (b, c) if is_transposed else (d, a)
        return cls(is_transposed, -1 if down < 0 else 1, -1 if across < 0 else 1)

    def shown(self, picture: Array) -> Array:
        turned = picture.swapaxes(0, 1) if self.is_transposed else picture
        return np.ascontiguousarray(turned[:: self.rows, :: self.columns])


@dataclass(frozen=True)
class Video:
    path: Path
    times: Floats  # of the frames, in seconds from the first
    shape: Shape  # as it is shown
    orientation: _Orientation
    last_frame_seconds: float  # how long the file says that its last frame stays, or 0
    missing_seconds: float  # how much longer the file says that it is than any of its tracks is

    @classmethod
    def open(cls, path: Path) -> "Video":
        av = extra("av", "video")
        with _opened(path) as (container, stream):
            starts, ends, end_of_any_track = [], [], 0.0
            with suppress(av.FFmpegError):
                for packet in container.demux():
                    stamp = packet.dts if packet.pts is None else packet.pts
                    if stamp is None or not packet.size or packet.is_corrupt or packet.is_discard:
                        continue
                    end = stamp + (packet.duration or 0)
                    end_of_any_track = max(end_of_any_track, float(end * packet.time_base))
                    if packet.stream.index == stream.index:
                        starts.append(stamp)
                        ends.append(end)
            if len(starts) < 2 or not stream.width:
                raise PlayprintError(f"{path} holds no video to speak of. Copy or record it again.")
            shrinkage = max(1, stream.height / LONGEST_SIDE, stream.width / LONGEST_SIDE)
            height, width = (max(1, round(side / shrinkage)) for side in (stream.height, stream.width))
            unit = float(stream.time_base)
            times = (np.sort(starts) - min(starts)) * unit
            missing_seconds = (container.duration or 0) / 1e6 - end_of_any_track
            # Where frames are stored out of order, only the track's own length may tell how long the last is held.
            if stream.frames == len(starts) and stream.duration:
                ends.append(min(starts) + stream.duration)
                missing_seconds = 0

        first_frame = None
        with _opened(path) as (container, stream), suppress(av.FFmpegError):
            first_frame = next(container.decode(stream), None)
        orientation = _Orientation.of(first_frame)
        shape = (width, height, 3) if orientation.is_transposed else (height, width, 3)
        return cls(path, times, shape, orientation, (max(ends) - max(starts)) * unit, missing_seconds)

    @property
    def frame_seconds(self) -> float:
        return float(self.times[-1] / (len(self.times) - 1))

    @property
    def seconds(self) -> float:
        """A recorder with a variable rate writes no frame while the screen stands still."""
        is_held = self.last_frame_seconds > 2 * self.frame_seconds
        return float(self.times[-1] + (self.last_frame_seconds if is_held else self.frame_seconds))

    @property
    def notes(self) -> tuple[str, ...]:
        if self.missing_seconds <= 1 + self.frame_seconds:
            return ()
        promised = self.seconds + self.missing_seconds
        return (f"{self.path} is cut short: {self.seconds:.1f} s of {promised:.1f} were salvaged.",)

    def frames_at(self, moments: Floats) -> Iterator[Array]:
        wanted = np.maximum(np.searchsorted(self.times, moments, side="right") - 1, 0)
        for run in np.split(wanted, np.flatnonzero(np.diff(wanted) < 0) + 1):
            yield from self._frames(np.bincount(run))

    def _frames(self, repeats: Array) -> Iterator[Array]:
        height, width, _ = self.shape
        if self.orientation.is_transposed:
            height, width = width, height
        with _opened(self.path) as (container, stream):
            decoded = container.decode(stream)
            for number, count in enumerate(repeats.tolist()):
                if (frame := next(decoded, None)) is None:
                    raise PlayprintError(
                        f"{self.path} cannot be decoded past {self.times[number]:.1f} s. "
                        "Mend it with ffmpeg, or trim it."
                    )
                if count:
                    picture = frame.reformat(width, height, "rgb24", interpolation="AREA").to_ndarray()
                    yield from [self.orientation.shown(picture)] * count


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, Any]]:
    av = extra("av", "video")
    try:
        # An open file, because FFmpeg would take some names for addresses.
        with (
            path.open("rb") as file,
            av.open(file, container_options=_CONTAINERS, metadata_errors="replace") as container,
        ):
            if not container.streams.video or container.streams.video[0].codec_context is None:
                raise PlayprintError(f"{path} has no picture that can be decoded. Give a screen recording.")
            yield container, container.streams.video[0]
    except (av.FFmpegError, OSError) as error:
        raise PlayprintError(
            f"{path} is not a readable video ({error.strerror}). If it was cut short, mend it with ffmpeg."
        ) from error
