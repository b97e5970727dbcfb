"""The messages of Unity's ML-Agents, as far as Playprint uses them. Only their numbers and types are Unity's."""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from playprint.recordings.schema import Action, Schema, Sensor

GAME = "unity"
MOST_CHOICES = 10_000

Message = Any

# A type in brackets is repeated. A map is a repeated pair of key and value.
_FIELDS = {
    "Meta": {1: "int32 version", 2: "bytes name", 3: "int32 steps"},
    "Camera": {1: "int32 width", 2: "int32 height", 3: "bool is_grey"},
    "ActionSpec": {1: "int32 continuous", 2: "int32 discrete", 3: "[int32] branches"},
    "Brain": {
        3: "[int32] old_sizes", 4: "[Camera] cameras", 6: "int32 old_is_continuous", 7: "string name",
        9: "ActionSpec spec",
    },
    "Floats": {1: "[float] values"},
    "Observation": {
        1: "[int32] shape", 2: "int32 compression", 3: "bytes png", 4: "Floats floats", 5: "[int32] mapping",
        6: "[int32] axes", 8: "string name",
    },
    "Agent": {
        1: "[float] old_vector", 2: "[bytes] old_images", 4: "[float] old_action", 7: "float reward", 8: "bool done",
        9: "bool is_truncated", 10: "int32 id", 11: "[bool] forbidden", 13: "[Observation] observations",
    },
    "Action": {1: "[float] old_values", 6: "[float] continuous", 7: "[int32] discrete"},
    "Record": {1: "Agent agent", 2: "Action action"},
    # The rest are those of a live game.
    "Envelope": {1: "Header header", 2: "FromUnity from_unity", 3: "ToUnity to_unity"},
    "Header": {1: "int32 status"},
    "FromUnity": {1: "Report step", 2: "Greeting greeting"},
    "Greeting": {2: "string protocol", 5: "[Brain] brains"},
    "Report": {2: "[NamedAgents] behaviours"},
    "NamedAgents": {1: "string name", 2: "Agents all"},
    "Agents": {1: "[Agent] agents"},
    "ToUnity": {1: "Orders step", 2: "Welcome greeting"},
    "Welcome": {1: "int32 seed", 2: "string protocol", 4: "Capabilities capabilities", 5: "int32 areas"},
    "Capabilities": {
        1: "bool base", 2: "bool joined_pngs", 3: "bool channel_mapping", 4: "bool hybrid_actions",
        6: "bool variable_lengths", 7: "bool groups",
    },
    "Orders": {1: "[NamedActions] behaviours", 4: "int32 command", 5: "bytes side_channel"},
    "NamedActions": {1: "string name", 2: "Actions all"},
    "Actions": {1: "[Action] actions"},
}  # fmt: skip


def _classes() -> dict[str, type[Message]]:
    kinds = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="unity.proto", syntax="proto3")
    for name, fields in _FIELDS.items():
        message = file.message_type.add(name=name)
        for number, (kind, field_name) in ((number, text.split()) for number, text in fields.items()):
            label = kinds.LABEL_REPEATED if kind.startswith("[") else kinds.LABEL_OPTIONAL
            field, kind = message.field.add(name=field_name, number=number, label=label), kind.strip("[]")
            if kind in _FIELDS:
                field.type, field.type_name = kinds.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = getattr(kinds, f"TYPE_{kind.upper()}")
    classes = message_factory.GetMessages([file], descriptor_pool.DescriptorPool())
    return dict(classes)


MESSAGES = _classes()


def action_sizes(brain: Message) -> tuple[int, list[int]]:
    """Return the number of continuous actions, and the size of each discrete branch."""
    if brain.spec.continuous or brain.spec.discrete:
        return brain.spec.continuous, list(brain.spec.branches)
    return (sum(brain.old_sizes[:1]), []) if brain.old_is_continuous else (0, list(brain.old_sizes))


def schema_of(brain: Message, sensors: tuple[Sensor, ...]) -> Schema:
    continuous, branches = action_sizes(brain)
    axes = (Action("act_continuous", index, bounds=(-1, 1)) for index in range(continuous))
    choices = (Action("act_discrete", index, choices=size) for index, size in enumerate(branches))
    return Schema((), (*axes, *choices), GAME, sensors=sensors)
