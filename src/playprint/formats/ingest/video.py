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
class Video:
    path: Path
    times: Floats  # of the frames, in seconds from the first
    shape: Shape
    promised_seconds: float

    @classmethod
    def open(cls, path: Path) -> "Video":
        with _opened(path) as (container, stream):
            stamps = []
            with suppress(extra("av", "video").FFmpegError):
                for packet in container.demux(stream):
                    stamp = packet.dts if packet.pts is None else packet.pts
                    is_shown = packet.size > 0 and not packet.is_corrupt and not packet.is_discard
                    if is_shown and stamp is not None:
                        stamps.append(stamp)
            if len(stamps) < 2 or not stream.width:
                raise PlayprintError(f"{path} holds no video to speak of. Copy or record it again.")
            shrinkage = max(1, stream.height / LONGEST_SIDE, stream.width / LONGEST_SIDE)
            height, width = (max(1, round(side / shrinkage)) for side in (stream.height, stream.width))
            times = (np.sort(stamps) - min(stamps)) * float(stream.time_base)
            return cls(path, times, (height, width, 3), (container.duration or 0) / 1e6)

    @property
    def frame_seconds(self) -> float:
        return float(self.times[-1] / (len(self.times) - 1))

    @property
    def seconds(self) -> float:
        return float(self.times[-1] + self.frame_seconds)

    @property
    def notes(self) -> tuple[str, ...]:
        is_short = self.promised_seconds > self.seconds + 1
        return (
            f"{self.path} is cut short: {self.seconds:.1f} s of {self.promised_seconds:.1f} were salvaged.",
        ) * is_short

    def frames_at(self, moments: Floats) -> Iterator[Array]:
        wanted = np.maximum(np.searchsorted(self.times, moments, side="right") - 1, 0)
        for run in np.split(wanted, np.flatnonzero(np.diff(wanted) < 0) + 1):
            yield from self._frames(np.bincount(run))

    def _frames(self, repeats: Array) -> Iterator[Array]:
        height, width, _ = self.shape
        with _opened(self.path) as (container, stream):
            decoded = container.decode(stream)
            for number, count in enumerate(repeats.tolist()):
                if (frame := next(decoded, None)) is None:
                    raise PlayprintError(
                        f"{self.path} cannot be decoded past {self.times[number]:.1f} s. "
                        "Mend it with ffmpeg, or trim it."
                    )
                if count:
                    yield from [
                        frame.reformat(width, height, "rgb24", interpolation="AREA").to_ndarray()
                    ] * count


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
