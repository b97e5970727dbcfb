"""The messages in a `.demo` file, with every layout since 2018 brought to today's."""

import io
from dataclasses import dataclass
from pathlib import Path

from google.protobuf import empty_pb2, proto
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

from playprint.protocols.unity import MESSAGES, Message, action_sizes
from playprint.support.errors import PlayprintError

BRAIN_OFFSET = 33
_LATEST_VERSION = 1
_FAULTS = DecodeError, ValueError, OverflowError, MemoryError


@dataclass(frozen=True)
class DemoFile:
    brain: Message
    records: list[Message]
    promised: int  # the header's count of records, which is 0 unless the file was closed
    is_old: bool  # from before 18 November 2019
    unread: int  # bytes after the last record: the header again, if Unity's recorder closed the file


def load(path: Path) -> DemoFile | None:
    """Return None for a file with nothing in it."""
    data = path.read_bytes()
    if not data:
        return None
    file = io.BytesIO(data)
    try:
        meta = proto.parse_length_prefixed(MESSAGES["Meta"], file)
        if meta is None or file.tell() > BRAIN_OFFSET or meta.steps < 0:
            raise ValueError
        file.seek(BRAIN_OFFSET)
        brain = proto.parse_length_prefixed(MESSAGES["Brain"], file)
        if brain is None or not any(action_sizes(brain)):
            raise ValueError
    except _FAULTS as error:
        raise PlayprintError(
            f"{path} is not a demonstration from ML-Agents, or its header is damaged. "
            "Check the file, or record it again."
        ) from error
    if meta.version > _LATEST_VERSION:
        raise PlayprintError(
            f"{path} is a demonstration of version {meta.version}, and only up to 1 is known."
        )

    records: list[Message] = []
    end, is_old = file.tell(), _is_old(io.BytesIO(data[file.tell() :]))
    while not meta.steps or len(records) < meta.steps:
        try:
            record = proto.parse_length_prefixed(MESSAGES["Agent" if is_old else "Record"], file)
        except _FAULTS:
            break
        if record is None or not (record.ByteSize() if is_old else record.HasField("agent")):
            break
        records.append(_modernised(record, brain) if is_old else record)
        end = file.tell()
    return DemoFile(brain, records, meta.steps, is_old, len(data) - end)


def _is_old(file: io.BytesIO) -> bool:
    """Today's record has only the fields 1 and 2."""
    try:
        first = proto.parse_length_prefixed(empty_pb2.Empty, file)
    except _FAULTS:
        return False
    fields = UnknownFieldSet(first or empty_pb2.Empty())
    return any(fields[place].field_number > 2 for place in range(len(fields)))


def _modernised(agent: Message, brain: Message) -> Message:
    record = MESSAGES["Record"](agent=agent, action={"old_values": agent.old_action})
    observations = record.agent.observations
    for camera, png in zip(brain.cameras, agent.old_images, strict=False):
        observations.add(
            shape=[camera.height, camera.width, 1 if camera.is_grey else 3], compression=1, png=png
        )
    # For a few days of November 2019, the vector was written in both places.
    if agent.old_vector and all(one.compression for one in observations):
        observations.add(shape=[len(agent.old_vector)], floats={"values": agent.old_vector})
    return record
