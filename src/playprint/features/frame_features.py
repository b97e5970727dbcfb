"""What a frame shows at a glance, and how fast a player gets from one sight to the next."""

import msgspec
import numpy as np

from playprint.recordings.batch import Batch
from playprint.support.arrays import Array, Floats, Ints, changes

THUMBNAIL_SIDE = 16
COMPONENTS = 32
WHITENED_COMPONENTS, UNIT = 128, 16
LEAST_MOTION = 12  # in levels of 255
LATELY = 16  # steps
TEMPO_STEPS = 32
STRETCH = 256
MOST_STRETCHES = 100
WITNESSES = 15
_STEPS_AT_ONCE = 256


class Projection(msgspec.Struct, frozen=True):
    """The leading principal components, as whole numbers from -127 to 127."""

    mean: Floats
    directions: Floats

    @classmethod
    def fit(cls, rows: Array, count: int) -> "Projection":
        mean = rows.mean(axis=0, dtype=np.float64)
        away = rows[:: -(-len(rows) // 10_000)] - mean
        variances, directions = (part[..., ::-1][..., :count] for part in np.linalg.eigh(away.T @ away))
        # Half whitened: the small components tell places apart, but hold more noise.
        directions = directions / np.maximum(variances, 1e-6 * variances[0] + 1e-12) ** 0.25
        return cls(mean, directions * 127 / max(np.abs(away @ directions).max(), 1e-9))

    @classmethod
    def whitening(cls, rows: Array, count: int) -> "Projection":
        """Each component gets a deviation of `UNIT`. A faint, small thing then counts like a bright, large one."""
        mean = rows.mean(axis=0, dtype=np.float64)
        away = rows[:: -(-len(rows) // 20_000)] - mean
        spread = np.sqrt(away.var(axis=0) + 0.01 * away.var(axis=0).mean() + 1e-12)
        away /= spread
        variances, directions = (
            part[..., ::-1][..., :count] for part in np.linalg.eigh(away.T @ away / len(away))
        )
        return cls(
            mean, UNIT * directions / spread[:, None] / np.sqrt(variances + 1e-3 * variances.mean() + 1e-12)
        )

    def encode(self, rows: Array) -> Array:
        return np.asarray(np.clip(np.rint((rows - self.mean) @ self.directions), -127, 127), dtype=np.int8)


def thumbnails(frames: Array) -> Array:
    """Return shape (steps, values): each frame averaged down to at most 16 x 16."""
    for axis in 1, 2:
        starts = np.unique(np.arange(THUMBNAIL_SIDE) * frames.shape[axis] // THUMBNAIL_SIDE)
        bands = np.split(frames, starts[1:], axis=axis)
        frames = np.stack([band.sum(axis, dtype=np.uint16) // band.shape[axis] for band in bands], axis)
    return frames.astype(np.uint8).reshape(len(frames), -1)


def motion(batch: Batch, frames: Array) -> Array:
    """Return thumbnails of where each frame differs from the one before."""
    now = frames[..., frames.shape[3] // 2, None]  # green, of three colours
    before = now[np.arange(len(batch)) - (batch.depth > 0)]
    return thumbnails((np.maximum(now, before) - np.minimum(now, before) > LEAST_MOTION) * np.uint8(255))


def with_novelty(batch: Batch, details: Array) -> Array:
    """Return the details, and beside them how far each is from what it has lately been."""
    rows, totals = np.arange(len(batch)), np.pad(details.cumsum(axis=0, dtype=np.int64), [(1, 0), (0, 0)])
    steps = np.minimum(batch.depth + 1, LATELY)
    lately = (totals[rows + 1] - totals[rows + 1 - steps]) // steps[:, None]
    return np.hstack([details, details - lately], dtype=np.int16)


class Trajectories(msgspec.Struct, frozen=True):
    """Stretches of known play, as glances, with no record of who played them.

    Frames show where a player is far better than how fast they go. So a step's *tempo* is how long others
    took to get here from where the player was `TEMPO_STEPS` ago, as the logarithm of a ratio.
    """

    components: Array  # (stretches, steps, components)

    @classmethod
    def fit(cls, sample: Batch, components: Array) -> "Trajectories":
        """Each stretch runs on for long enough to follow a journey that starts at its end."""
        starts = np.flatnonzero(sample.depth % STRETCH == 0)
        starts = starts[np.linspace(0, len(starts) - 1, min(len(starts), MOST_STRETCHES)).astype(int)]
        ends = np.append(
            np.flatnonzero(changes(sample.episode, sample.index - np.arange(len(sample)))), len(sample)
        )
        last = ends[np.searchsorted(ends, starts, side="right")] - 1
        return cls(
            components[np.minimum(starts[:, None] + np.arange(STRETCH + 2 * TEMPO_STEPS), last[:, None])]
        )

    def tempo(self, batch: Batch, components: Array) -> Floats:
        """NaN in an episode's first steps. Sums of such small whole numbers are exact, in any batch."""
        routes, here = self.components.astype(np.float32), components.astype(np.float32)
        tempo = np.full(len(batch), np.nan)
        rows = np.flatnonzero(batch.depth >= TEMPO_STEPS)
        if len(routes) < 2 or not len(rows):
            return tempo
        origins = routes[:, :STRETCH].reshape(-1, routes.shape[2])
        half_squares = (origins**2).sum(axis=1) / 2
        durations = np.arange(TEMPO_STEPS // 2, 2 * TEMPO_STEPS + 1)
        for chunk in np.array_split(rows, -(-len(rows) // _STEPS_AT_ONCE)):
            stretch, start = _witnesses(here[chunk - TEMPO_STEPS], origins, half_squares)
            away = routes[stretch[..., None], start[..., None] + durations] - here[chunk, None, None]
            taken = np.sort(durations[np.einsum("swdc,swdc->swd", away, away).argmin(axis=2)], axis=1)
            trim = taken.shape[1] // 3
            tempo[chunk] = np.log(taken[:, trim : taken.shape[1] - trim].mean(axis=1) / TEMPO_STEPS)
        return tempo


def _witnesses(components: Floats, origins: Floats, half_squares: Floats) -> tuple[Ints, Ints]:
    """Return the stretches that pass nearest to each glance, and the step at which they do."""
    nearness = components @ origins.T
    nearness -= half_squares
    nearness = nearness.reshape(len(components), -1, STRETCH)
    start = nearness.argmax(axis=2)
    best = np.take_along_axis(nearness, start[..., None], axis=2)[..., 0]
    # For known play the very nearest is itself, so it is left out for everyone alike.
    stretch = np.argsort(-best, axis=1, kind="stable")[:, 1 : 1 + WITNESSES]
    return stretch, np.take_along_axis(start, stretch, axis=1)
