"""Features that a user should not have to make: a pointer's movement, the waits between steps, and others' actions."""

from collections.abc import Sequence

import msgspec
import numpy as np
import pyarrow as pa

from playprint.features.actions import ActionCoder
from playprint.features.positions import planar_pairs
from playprint.recordings.batch import Batch
from playprint.recordings.implied import OTHERS_LAST, WAIT
from playprint.recordings.recording import Recording
from playprint.recordings.schema import Field
from playprint.recordings.splits import Cut, gather
from playprint.support.arrays import Floats

MOST_POINTERS = 2
LEAST_RANGE = 8  # a stick's is 2
LEAST_SMOOTHNESS = 2  # a position's variance, over that of its steps
_LAST = "last "  # stored models refer to the columns by name, so none of the names here can change


class ImpliedColumns(msgspec.Struct, frozen=True):
    """`fields` are among the recording's implied ones. Where other play lacks one, it is empty there.

    Attributes:
        pointers: The pairs of actions that are positions, and not a stick's deflection or a movement.
    """

    fields: tuple[str, ...] = ()
    pointers: tuple[tuple[str, str], ...] = ()

    @classmethod
    def fit(cls, recording: Recording, chosen: Cut, actions: ActionCoder) -> "ImpliedColumns":
        fields = [one.name for one in recording.implied if one.name != WAIT or recording.has_uneven_times]
        axes = [axis.field for axis in actions.axes]
        pairs = [(axes[x], axes[y]) for x, y in planar_pairs(axes)]
        if pairs:
            sample = gather(recording.batches([name for pair in pairs for name in pair]), chosen)
            pairs = [pair for pair in pairs if all(_is_position(sample, name) for name in pair)]
        return cls(tuple(fields), tuple(pairs[:MOST_POINTERS]))

    @property
    def own_doing(self) -> list[str]:
        """The columns that are watched as actions are."""
        waits = [WAIT] if WAIT in self.fields else []
        aspects = ["x step", "y step", "distance", "turn", *(["speed"] if waits else [])]
        return [*waits, *(f"{x} {aspect}" for x, _ in self.pointers for aspect in aspects)]

    @property
    def situation(self) -> list[str]:
        """The columns that count as observations."""
        others = [name for name in self.fields if name.startswith(OTHERS_LAST)]
        return [*others, *(_LAST + name for name in self.own_doing)]

    def available_in(self, recording: Recording) -> list[str]:
        return [name for name in self.fields if name in recording.fields]

    def added_to(self, batch: Batch) -> Batch:
        """The batch has the actions, and those of `fields` that are available."""
        columns = {
            name: np.full(len(batch), np.nan) for name in self.fields if name not in batch.table.schema.names
        }
        values = [columns[WAIT] if WAIT in columns else batch.numbers(WAIT)] if WAIT in self.fields else []
        waits = values.copy()
        for pair in self.pointers:
            values += _movement(batch, pair, waits)
        for name, own in zip(self.own_doing, values, strict=True):
            columns |= {_LAST + name: batch.earlier(own, 1, np.nan)} | ({} if name == WAIT else {name: own})
        table = batch.table
        for name, own in columns.items():
            table = table.append_column(name, pa.array(own))
        fields = {**batch.fields, **{name: Field(name) for name in columns}}
        return Batch(table, fields, batch.episode, batch.index, batch.carried)


def _is_position(sample: Batch, name: str) -> bool:
    """Clicks may jump anywhere, but a screen's coordinates are seldom negative."""
    values = np.nan_to_num(sample.numbers(name))
    steps = np.nan_to_num(values - sample.earlier(values, 1, np.nan))
    is_smooth = values.var() > LEAST_SMOOTHNESS * steps.var()
    is_never_at_rest = np.mean(values == 0) < 0.1
    if np.ptp(values) > LEAST_RANGE:
        return bool(is_never_at_rest and (is_smooth or np.mean(values < 0) < 0.05))
    return bool(is_never_at_rest and is_smooth and values.min() >= 0)


def _movement(batch: Batch, pair: tuple[str, str], waits: Sequence[Floats]) -> list[Floats]:
    """Return the columns of `own_doing` for one pointer."""
    across, down = (batch.numbers(name) - batch.earlier(batch.numbers(name), 1, np.nan) for name in pair)
    distance = np.hypot(across, down)
    heading = np.where(distance > 0, np.arctan2(down, across), np.nan)
    turn = np.abs((heading - batch.earlier(heading, 1, np.nan) + np.pi) % (2 * np.pi) - np.pi)
    speeds = [distance / np.where(wait > 0, wait, np.nan) for wait in waits]
    return [values.astype(np.float32).astype(float) for values in (across, down, distance, turn, *speeds)]
