"""One Unity behaviour's sensors and actions, as the columns of a recording."""

import math
from collections.abc import Sequence

import msgspec
import numpy as np

from playprint.protocols import unity_sensors
from playprint.protocols.columns import mask_column, named_like
from playprint.protocols.unity import GAME, Message, action_sizes, schema_of
from playprint.recordings.schema import Action, Field, Schema, Sensor
from playprint.support.arrays import Array, Flags, Floats
from playprint.support.errors import PlayprintError


class Behaviour:
    """Its actions are the continuous ones and then the discrete branches, as in Unity.

    Args:
        parameters: Unity's Behavior Parameters.
        agent: A message from any of its agents, which describes the sensors.
        like: A recording's schema, which lends the columns their names.
    """

    def __init__(self, name: str, parameters: Message, agent: Message, like: Schema | None) -> None:
        self.name = name
        # Its clones then repeat whatever the game's own code wrote, such as -1.
        self.was_recorded_in_unity = like is not None and like.game == GAME
        self.sensors = _sensors(agent, like)
        self.continuous, self.branches = action_sizes(parameters)
        own_schema = schema_of(parameters, self.sensors)
        own_fields = [field for sensor in self.sensors for field in _fields(sensor)]
        self.fields = named_like("unity", own_fields, like.observations if like else ())
        # If the recording has other names, each value gets a column of its own in place of its sensor's.
        self.is_renamed = self.fields is not own_fields
        recorded_actions = sorted(like.actions, key=lambda action: action.is_discrete) if like else []
        self.schema = msgspec.structs.replace(
            own_schema,
            actions=tuple(named_like("unity", list(own_schema.actions), recorded_actions)),
            sensors=() if self.is_renamed else self.sensors,
        )

    def observations(self, agent: Message) -> dict[str, Array]:
        columns = {}
        try:
            for sensor, observation in zip(self.sensors, agent.observations, strict=True):
                if 0 not in sensor.shape:
                    decode = unity_sensors.frame if sensor.frame else unity_sensors.vector
                    columns[sensor.column] = decode(sensor, observation)[None]
        except ValueError as error:
            raise PlayprintError(
                f"An agent's sensors cannot be read: {error}. Give all agents of a behaviour the same."
            ) from error
        if not self.is_renamed:
            return columns
        values: list[Array] = []
        for column in columns.values():
            is_frame = column.ndim == 4
            values.extend([column] if is_frame else column.T)
        return {field.name: value for field, value in zip(self.fields, values, strict=True)}

    def masks(self, agent: Message) -> dict[str, Flags]:
        """Return the allowed choices of each discrete branch, shape (1, choices)."""
        forbidden = np.array(agent.forbidden or [False] * sum(self.branches), dtype=bool)
        by_branch = np.split(~forbidden, np.cumsum(self.branches))[:-1]
        branches = self.schema.actions[self.continuous :]
        return {
            mask_column(action.name): allowed[None]
            for action, allowed in zip(branches, by_branch, strict=True)
        }

    def write_action(self, values: Floats, message: Message) -> None:
        message.old_values[:] = values
        message.continuous[:] = values[: self.continuous]
        message.discrete[:] = values[self.continuous :].astype(int)


def action_columns(actions: Sequence[Action], values: Floats) -> dict[str, Array]:
    """Return one row. Actions that are elements of a vector share a column."""
    columns: dict[str, Array] = {}
    for action, value in zip(actions, values, strict=True):
        column = np.array([value], np.int64 if action.is_discrete else np.float32)
        if action.index is None:
            columns[action.column] = column
        elif action.column in columns:
            columns[action.column] = np.column_stack([columns[action.column], column])
        else:
            columns[action.column] = column[:, None]
    return columns


def _sensors(agent: Message, like: Schema | None) -> tuple[Sensor, ...]:
    """They take the names of a recording's sensors, if those have the same sizes."""
    try:
        sensors = unity_sensors.describe(agent.observations)
    except ValueError as error:
        raise PlayprintError(f"The game's sensors cannot be read: {error}.") from error
    if like and list(map(_size, like.sensors)) == list(map(_size, sensors)):
        return tuple(
            msgspec.structs.replace(own, column=recorded.column)
            for own, recorded in zip(sensors, like.sensors, strict=True)
        )
    return sensors


def _size(sensor: Sensor) -> tuple[int, int, int] | int:
    return sensor.frame or math.prod(sensor.shape)


def _fields(sensor: Sensor) -> list[Field]:
    if sensor.frame:
        return [Field(sensor.column, shape=sensor.frame)]
    return [Field(sensor.column, index) for index in range(math.prod(sensor.shape))]
