"""What a clone remembers: its last actions, how long ago it did what, and how things have been changing.

Each cell follows one signal, by `cell <- gain * signal + (keep - wipe * signal) * cell`. That gives:

    a queue:  the signal as it was some steps ago, copied from cell to cell;
    a trace:  its average over the last few steps, or the last few dozen;
    a timer:  1 when it happens, and fading since.

None of this is learned, so training can shuffle steps freely. A blank memory is all zeros.
"""

import msgspec
import numpy as np

from playprint.clones.encoding.actions import ActionEncoder
from playprint.support.arrays import Array, Floats, Ints

LONGEST_QUEUE, QUEUE_CELLS = 8, 96
TIMERS = (4, 16, 64)
ACTION_TRACES = (6, 48)
CHANGE_TRACES = (3, 16)
MOST_WATCHED = 96  # features of the observation; with more, only one trace of each is kept


class Memory(msgspec.Struct, frozen=True):
    """The signals are 1, what is seen, its change, what was done, whether any of that changed, and the cells.

    The last cells hold what was last seen, and that the episode has begun. The network is not shown those.
    """

    signal: Ints
    gain: Floats
    keep: Floats
    wipe: Floats

    @classmethod
    def design(cls, seen: int, action_encoder: ActionEncoder) -> "Memory":
        count = len(action_encoder.each)
        said = 1 + 2 * seen + np.arange(count * (action_encoder.hold + 3)).reshape(count, -1)
        any_change = said.max() + 1
        flags = action_encoder.possible[:, :-1].copy()
        for row, control in zip(flags, action_encoder.each, strict=True):
            row[0] &= len(control.values) != 2 or bool(control.travel)  # a button's "up" adds nothing
        choices, axes = said[:, :-2][flags], said[action_encoder.is_axis, -2]
        done = np.concatenate([choices, axes])
        cells: list[tuple[int, float, float, float]] = []

        def add(signals: Array | list[int], gain: float, keep: float, wipe: float) -> Ints:
            cells.extend((signal, gain, keep, wipe) for signal in signals)
            return np.arange(len(cells) - len(signals), len(cells)) + int(any_change) + 1

        queued = done
        for _ in range(np.clip(QUEUE_CELLS // len(done), 1, LONGEST_QUEUE)):
            queued = add(queued, 1, 0, 0)
        for fade in np.exp(-1 / np.array(TIMERS)):
            add([*choices, *said[:, -1], *[any_change] * (count > 1)], 1, fade, fade)
        for fade in np.exp(-1 / np.array(ACTION_TRACES)):
            add([0, *done], 1 - fade, fade, 0)
        for fade in np.exp(-1 / np.array(CHANGE_TRACES[: 1 if seen > MOST_WATCHED else None])):
            add(1 + seen + np.arange(seen), 1, fade, 0)
        add([*range(1, 1 + seen), 0], 1, 0, 0)
        signal, *rates = np.array(cells).T
        gain, keep, wipe = np.array(rates, dtype=np.float32)
        return cls(signal.astype(np.int64), gain, keep, wipe)

    def blank(self, count: int) -> Floats:
        return np.zeros((count, len(self.signal)), dtype=np.float32)

    @staticmethod
    def recall(cells: Floats, seen: Floats) -> tuple[Floats, Floats]:
        """Return how what is seen has changed, and the cells for the network."""
        shown = cells.shape[1] - seen.shape[1] - 1
        return (seen - cells[:, shown:-1]) * cells[:, -1:], cells[:, :shown]

    def updated(self, cells: Floats, seen: Floats, change: Floats, said: Floats) -> Floats:
        parts = [np.ones((len(cells), 1), np.float32), seen, change, said.reshape(len(cells), -1)]
        signal = np.concatenate([*parts, said[:, :, -1:].max(axis=1), cells], axis=1).take(
            self.signal, axis=1
        )
        return np.asarray(self.gain * signal + (self.keep - self.wipe * signal) * cells)
