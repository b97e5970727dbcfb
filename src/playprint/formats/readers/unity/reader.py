"""A `.demo` file as steps."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import pyarrow as pa

from playprint.formats.options import ReadOptions
from playprint.formats.readers.unity import container, pairing
from playprint.formats.readers.unity.container import DemoFile
from playprint.formats.readers.unity.pairing import NEXT, SAME, RecordArrays
from playprint.formats.source import Source
from playprint.protocols import unity_sensors
from playprint.protocols.unity import MOST_CHOICES, Message, action_sizes, schema_of
from playprint.recordings.schema import Sensor
from playprint.recordings.tables import as_table
from playprint.support.arrays import Array, Ints
from playprint.support.errors import PlayprintError, counted, listing

Item = TypeVar("Item")
_SAMPLED_FRAMES = 16


def read(path: Path, options: ReadOptions) -> Source:
    demo = container.load(path)
    if demo is None or len(demo.records) < 2:
        if demo and demo.promised > 1:
            raise PlayprintError(
                f"{path}: its header promises {demo.promised:,} records, but they cannot be read. Copy it again."
            )
        return Source.holding(str(path), pa.table({}))
    try:
        sensors = unity_sensors.describe(demo.records[0].agent.observations)
        arrays = _as_arrays(demo, sensors)
    except ValueError as error:
        raise PlayprintError(f"{path} is damaged: {error}. Copy or record it again.") from error

    chosen, doubt = (options["pairing"], None) if options.get("pairing") else pairing.decide(demo, arrays)
    # Until late 2019, the record that ends an episode already showed the start of the next.
    is_step = np.full(len(arrays.done), demo.is_old or arrays.was_converted) | ~arrays.done
    is_step[-1] &= chosen == SAME and arrays.has_action[-1]
    rows = np.flatnonzero(is_step)
    if not len(rows):
        return Source.holding(str(path), pa.table({}))

    notes = [*_notes_on_salvage(demo), *_notes_on_branches(demo, arrays)]
    if doubt:
        other = NEXT if chosen == SAME else SAME
        notes.append(
            f"Each observation was paired with the action in the {chosen} record, but {doubt}. "
            f"--pairing {other} changes that."
        )
    if empty := int((~arrays.has_action[rows + (chosen == NEXT)]).sum()):
        notes.append(f"It has no action on {counted(empty, 'step')}, which was read as zeros.")
    source = Source.holding(
        str(path),
        _table(path.stem, demo, sensors, arrays, rows, rows + (chosen == NEXT)),
        place=lambda row: f"record {rows[row] + 1}",
        declared=schema_of(demo.brain, sensors),
        notes=tuple(f"{path}: {note}" for note in notes),
    )
    for place, sensor in enumerate(sensors):
        if sensor.frame:
            source = source.with_frames(
                sensor.column, sensor.frame, partial(_frames, path, demo, sensor, place, rows)
            )
    return source


def _as_arrays(demo: DemoFile, sensors: Sequence[Sensor]) -> RecordArrays:
    continuous, branches = action_sizes(demo.brain)
    if continuous < 0 or not all(0 < size <= MOST_CHOICES for size in branches):
        raise ValueError(f"its header declares {continuous} continuous actions, and branches of {branches}")
    is_vector = [not sensor.frame and 0 not in sensor.shape for sensor in sensors]

    def vectors(record: Message) -> list[Array]:
        observations = record.agent.observations
        if [tuple(one.shape) for one in observations] != [sensor.shape for sensor in sensors]:
            raise ValueError("its sensors differ from those of the first")
        return [
            unity_sensors.vector(*pair)
            for *pair, wanted in zip(sensors, observations, is_vector, strict=True)
            if wanted
        ]

    def action(record: Message) -> list[float]:
        values = [*record.action.continuous, *record.action.discrete] or list(record.action.old_values)
        if len(values) not in (0, continuous + len(branches)):
            raise ValueError(
                f"it has {len(values)} actions, but the header declares {continuous + len(branches)}"
            )
        # Unity does not hold a game's own code to the sizes of its branches, so only an absurd value is damage.
        if not (
            np.isfinite(values).all() and all(abs(value) <= MOST_CHOICES for value in values[continuous:])
        ):
            raise ValueError(f"its action, {values}, is out of range")
        return values

    def forbidden(record: Message) -> list[bool]:
        if len(record.agent.forbidden) not in (0, sum(branches)) and branches:
            raise ValueError("its mask does not fit the actions")
        return list(record.agent.forbidden) or [False] * sum(branches)

    taken = _of_each(demo, action)
    if not any(taken):
        raise ValueError("none of its records has an action")
    actions = np.array([values or [0] * (continuous + len(branches)) for values in taken], dtype=np.float32)
    is_masked = bool(branches) and any(record.agent.forbidden for record in demo.records)
    return RecordArrays(
        [np.array(rows) for rows in zip(*_of_each(demo, vectors), strict=True)],
        actions[:, :continuous],
        actions[:, continuous:].astype(np.int64),
        np.split(~np.array(_of_each(demo, forbidden)), np.cumsum(branches)[:-1], axis=1) if is_masked else [],
        np.array([bool(values) for values in taken]),
        np.array([record.agent.done for record in demo.records]),
    )


def _of_each(demo: DemoFile, take: Callable[[Message], Item]) -> list[Item]:
    taken = []
    for number, record in enumerate(demo.records, start=1):
        try:
            taken.append(take(record))
        except ValueError as error:
            raise ValueError(f"in record {number}, {error}") from error
    return taken


def _table(
    name: str, demo: DemoFile, sensors: Sequence[Sensor], arrays: RecordArrays, rows: Ints, acted: Ints
) -> pa.Table:
    """What came of an action is always in the next record."""
    outcomes = [(one.agent.reward, one.agent.done, one.agent.is_truncated) for one in demo.records]
    reward, done, is_truncated = np.array([*outcomes, (0, False, False)], dtype=np.float32)[rows + 1].T
    episode = np.cumsum(arrays.done)[rows]
    named = (sensor.column for sensor in sensors if not sensor.frame and 0 not in sensor.shape)
    columns: dict[str, Array] = {"episode": np.char.add(f"{name}/", (episode + 1).astype(str))}
    columns |= {column: values[rows] for column, values in zip(named, arrays.vectors, strict=True)}
    columns |= {"act_continuous": arrays.continuous[acted], "act_discrete": arrays.discrete[acted]}
    columns |= {f"mask_discrete_{branch}": allowed[rows] for branch, allowed in enumerate(arrays.allowed)}
    columns |= {"reward": reward, "terminated": done > is_truncated, "truncated": done * is_truncated > 0}
    return as_table([{column: values for column, values in columns.items() if values.size}])


def _frames(path: Path, demo: DemoFile, sensor: Sensor, place: int, rows: Ints) -> Iterator[Array]:
    samples = demo.records[:: len(demo.records) // _SAMPLED_FRAMES + 1]
    planar = None
    with suppress(ValueError):  # a damaged frame is reported below, with its place
        planar = unity_sensors.is_planar(sensor, (record.agent.observations[place] for record in samples))
    for row in rows.tolist():
        try:
            yield unity_sensors.frame(sensor, demo.records[row].agent.observations[place], planar)
        except ValueError as error:
            raise PlayprintError(
                f"{path}, record {row + 1}: {error}. "
                f"Copy the file again, or leave {sensor.column} out of --observations."
            ) from error


def _notes_on_branches(demo: DemoFile, arrays: RecordArrays) -> Iterator[str]:
    _, branches = action_sizes(demo.brain)
    for branch, (size, values) in enumerate(zip(branches, arrays.discrete.T, strict=True)):
        if outside := np.setdiff1d(values, np.arange(size)).tolist():
            yield (
                f"The game wrote {listing(outside)} into branch {branch}, which is declared as 0 to {size - 1}. "
                "The values were kept as they are."
            )


def _notes_on_salvage(demo: DemoFile) -> list[str]:
    found = counted(len(demo.records), "record")
    if not demo.promised:
        lost = f", and {counted(demo.unread, 'byte')} after them dropped" if demo.unread else ""
        return [f"It was never closed, as after a crash. {found} were salvaged{lost}."]
    if len(demo.records) < demo.promised:
        return [f"It is cut short or damaged. {found} of {demo.promised:,} were salvaged."]
    if demo.unread > container.BRAIN_OFFSET:
        return [f"After the {found} that its header counts, {counted(demo.unread, 'byte')} were not read."]
    return []
