"""The recent past of each step: rhythm, durations, and what changed.

Nothing here looks further back than `LOOKBACK` steps, or into another episode. So the features of a step
are the same in any batch that holds those steps, down to a batch that ends with that one step.
"""

import numpy as np

from playprint.features.coding import one_hot, side_by_side
from playprint.recordings.batch import Batch
from playprint.support.arrays import Array, Flags, Floats, Ints

LONGEST = 63
LOOKBACK = 5 * (LONGEST + 1)

IDLE, AGAIN, NEW = 0, 1, 2
BEATS = 3

_LATENCY_EDGES = (2, 3, 4, 5, 8)
LATENCIES = len(_LATENCY_EDGES) + 1


def steps_since(batch: Batch, happened: Flags) -> tuple[Ints, Ints]:
    """Return how long ago it last happened before each step, and in which row.

    If it did not within `LONGEST` steps, the row is -1 and the time is as long as is known.
    """
    rows = np.arange(len(batch))
    latest = np.roll(np.maximum.accumulate(np.where(happened, rows, -1)), 1)
    latest[:1] = -1
    horizon = np.minimum(batch.depth, LONGEST)
    found = (latest >= 0) & (rows - latest <= horizon)
    return np.where(found, rows - latest, horizon + 1), np.where(found, latest, -1)


def beats(batch: Batch, symbols: Ints) -> Ints:
    """Say only whether each step is `IDLE` (the commonest symbol), the last input `AGAIN`, or a `NEW` one."""
    _, last_input = steps_since(batch, symbols != 0)
    is_again = (last_input >= 0) & (symbols == symbols[last_input])
    return np.where(symbols == 0, IDLE, np.where(is_again, AGAIN, NEW))


def recent(batch: Batch, codes: Ints, count: int, steps: int) -> Array:
    """Return the first `count` codes, one-hot, for each of the last `steps` steps."""
    return side_by_side(
        [one_hot(batch.earlier(codes, lag, -1), count) for lag in range(1, steps + 1)], len(batch)
    )


def durations(batch: Batch, symbols: Ints) -> Array:
    """Return the lengths of the current and last two holds, and of the current and last two pauses."""
    columns = []
    for happened in symbols != batch.earlier(symbols, 1, -1), symbols != 0:
        elapsed, row = steps_since(batch, happened)
        for _ in range(3):
            columns.append(_on_log_scale(elapsed))
            elapsed = np.where(row >= 0, elapsed[row], 0)
    return side_by_side(columns, len(batch))


def latencies(batch: Batch, symbols: Ints) -> Ints:
    """Say how soon each input came after the one before, in `LATENCIES` classes. Other steps are -1."""
    elapsed, last_input = steps_since(batch, symbols != 0)
    return np.where(
        (symbols != 0) & (last_input >= 0), np.searchsorted(_LATENCY_EDGES, elapsed, side="right"), -1
    )


def strokes(batch: Batch, symbols: Ints, count: int) -> Array:
    """Return this keystroke and the three before it, with their latencies, but not this one's.

    A keystroke is any step that is not idle. The level decides which keys follow which. How quickly they follow is the
    player's own, as in keystroke dynamics.
    """
    _, last_input = steps_since(batch, symbols != 0)
    stroke = side_by_side([beats(batch, symbols) == AGAIN, one_hot(symbols, count)], len(batch))
    timed = side_by_side([stroke, latencies(batch, symbols) + 1], len(batch))
    columns = [stroke]
    for _ in range(3):
        timed = timed[last_input] * (last_input >= 0)[:, None]
        columns.append(timed)
    return side_by_side(columns, len(batch))


def effects(batch: Batch, symbols: Ints, fields: tuple[str, ...]) -> Array:
    """Return which fields changed right after the last input."""
    _, last_input = steps_since(batch, symbols != 0)
    return side_by_side(
        [changed(batch, field)[last_input + 1] & (last_input >= 0) for field in fields], len(batch)
    )


def earlier_turns(batch: Batch, turns: Ints, count: int) -> Floats:
    """Return the last three symbols that were turned to, one-hot, and how often each was in two spans of steps."""
    _, latest = steps_since(batch, turns >= 0)
    rows, flags, columns = np.arange(len(batch)), one_hot(turns, count), []
    earlier = flags
    for _ in range(3):
        earlier = earlier[latest] * (latest >= 0)[:, None]
        columns.append(earlier)
    totals = np.pad(flags.cumsum(axis=0, dtype=np.int32), [(1, 0), (0, 0)])
    columns += [totals[rows] - totals[rows - np.minimum(batch.depth, span)] for span in (16, LONGEST)]
    return np.hstack(columns, dtype=np.float32)


def changed(batch: Batch, field: str) -> Flags:
    values = batch.hashes(field)
    return np.asarray((values != np.roll(values, 1)) & (batch.depth > 0))


def freshness(batch: Batch, fields: tuple[str, ...], longest: int = 8) -> Array:
    """Return how many steps ago each field last changed, which shows how quickly a player reacts."""
    flags = [changed(batch, field) for field in fields]
    return side_by_side(
        [np.where(now, 0, np.minimum(steps_since(batch, now)[0], longest)) for now in flags], len(batch)
    )


def _on_log_scale(steps: Ints) -> Array:
    return np.round(8 * np.log2(1 + steps))
