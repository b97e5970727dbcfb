"""Features of frames that need no network: thumbnails, motion, their principal components, and tempo."""

import msgspec
import numpy as np

from playprint.recordings.batch import Batch
from playprint.support.arrays import Array, Floats, Ints, changes

THUMBNAIL_SIDE = 16
COMPONENTS = 32
WHITENED_COMPONENTS = 128
UNIT = 16  # the whole number that stands for one standard deviation
LEAST_MOTION = 12  # in levels of 255
NOVELTY_STEPS = 16
TEMPO_STEPS = 32
STRETCH = 256
MOST_STRETCHES = 100
NEIGHBOURS = 15
_STEPS_AT_ONCE = 256


class Projection(msgspec.Struct, frozen=True):
    """Principal components, (x - mean) @ directions, rounded to whole numbers from -127 to 127."""

    mean: Floats
    directions: Floats

    @classmethod
    def fit(cls, rows: Array, count: int) -> "Projection":
        """Find the leading `count` of rows of shape (rows, values), each divided by the fourth root of its variance."""
        mean = rows.mean(axis=0, dtype=np.float64)
        centred = rows[:: -(-len(rows) // 10_000)] - mean
        variances, directions = _leading_eigenvectors(centred.T @ centred, count)
        # Half whitened: the small components tell places apart, but hold more noise.
        directions = directions / np.maximum(variances, 1e-6 * variances[0] + 1e-12) ** 0.25
        return cls(mean, directions * 127 / max(np.abs(centred @ directions).max(), 1e-9))

    @classmethod
    def whitening(cls, rows: Array, count: int) -> "Projection":
        """Find those of the standardised values, and give each the standard deviation `UNIT`.

        A faint, small thing then counts like a bright, large one.
        """
        mean = rows.mean(axis=0, dtype=np.float64)
        centred = rows[:: -(-len(rows) // 20_000)] - mean
        spread = np.sqrt(centred.var(axis=0) + 0.01 * centred.var(axis=0).mean() + 1e-12)
        centred /= spread
        variances, directions = _leading_eigenvectors(centred.T @ centred / len(centred), count)
        return cls(
            mean, UNIT * directions / spread[:, None] / np.sqrt(variances + 1e-3 * variances.mean() + 1e-12)
        )

    def encode(self, rows: Array) -> Array:
        return np.asarray(np.clip(np.rint((rows - self.mean) @ self.directions), -127, 127), dtype=np.int8)


def _leading_eigenvectors(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1][:count], vectors[:, ::-1][:, :count]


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


def with_novelty(batch: Batch, features: Array) -> Array:
    """Return the features, and beside them how far each is from its mean over the last `NOVELTY_STEPS`."""
    rows, totals = np.arange(len(batch)), np.pad(features.cumsum(axis=0, dtype=np.int64), [(1, 0), (0, 0)])
    steps = np.minimum(batch.depth + 1, NOVELTY_STEPS)
    recent_mean = (totals[rows + 1] - totals[rows + 1 - steps]) // steps[:, None]
    return np.hstack([features, features - recent_mean], dtype=np.int16)


class Trajectories(msgspec.Struct, frozen=True):
    """Stretches of known play, as their thumbnails' components, with no record of who played them.

    Frames show where a player is far better than how fast they go. So a step's *tempo* is how long others took to get
    here from where the player was `TEMPO_STEPS` ago.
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
        """Return log(t / TEMPO_STEPS), shape (steps,), by nearest neighbours. It is NaN in an episode's first steps.

        The `NEIGHBOURS` stretches that pass nearest to the earlier frame are each followed until they are nearest to
        this one, and t is the mean of the middle third of those times. Sums of such small whole numbers are exact, in
        any batch.
        """
        stretches, here = self.components.astype(np.float32), components.astype(np.float32)
        tempo = np.full(len(batch), np.nan)
        rows = np.flatnonzero(batch.depth >= TEMPO_STEPS)
        if len(stretches) < 2 or not len(rows):
            return tempo
        origins = stretches[:, :STRETCH].reshape(-1, stretches.shape[2])
        half_squares = (origins**2).sum(axis=1) / 2
        durations = np.arange(TEMPO_STEPS // 2, 2 * TEMPO_STEPS + 1)
        for chunk in np.array_split(rows, -(-len(rows) // _STEPS_AT_ONCE)):
            stretch, start = _nearest_stretches(here[chunk - TEMPO_STEPS], origins, half_squares)
            offsets = stretches[stretch[..., None], start[..., None] + durations] - here[chunk, None, None]
            taken = np.sort(durations[np.einsum("swdc,swdc->swd", offsets, offsets).argmin(axis=2)], axis=1)
            trim = taken.shape[1] // 3
            tempo[chunk] = np.log(taken[:, trim : taken.shape[1] - trim].mean(axis=1) / TEMPO_STEPS)
        return tempo


def _nearest_stretches(components: Floats, origins: Floats, half_squares: Floats) -> tuple[Ints, Ints]:
    """Return the stretches that pass nearest to each row, and the step at which they do: each (rows, NEIGHBOURS)."""
    nearness = components @ origins.T
    nearness -= half_squares
    nearness = nearness.reshape(len(components), -1, STRETCH)
    start = nearness.argmax(axis=2)
    best = np.take_along_axis(nearness, start[..., None], axis=2)[..., 0]
    # For known play the very nearest is itself, so it is left out for everyone alike.
    stretch = np.argsort(-best, axis=1, kind="stable")[:, 1 : 1 + NEIGHBOURS]
    return stretch, np.take_along_axis(start, stretch, axis=1)
