"""A typed structure with arrays in it, stored as one safetensors file. Nothing is pickled."""

import hashlib
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
import safetensors
import safetensors.numpy

from playprint.support.arrays import Array
from playprint.support.errors import PlayprintError
from playprint.support.files import drafted

Content = TypeVar("Content")


class _Envelope(msgspec.Struct):
    kind: str
    version: int
    checksum: str
    content: msgspec.Raw


def save(path: Path, content: object, kind: str, version: int) -> None:
    arrays: dict[str, Array] = {}

    def store(value: Array | np.generic) -> object:
        if isinstance(value, np.generic):
            return value.item()
        name = str(len(arrays))
        arrays[name] = np.ascontiguousarray(value)
        return name

    text = msgspec.json.encode(content, enc_hook=store)
    envelope = _Envelope(kind, version, _checksum(text, arrays), msgspec.Raw(text))
    with drafted(path) as draft:
        try:
            safetensors.numpy.save_file(arrays, draft, {"playprint": msgspec.json.encode(envelope).decode()})
        except safetensors.SafetensorError as error:
            raise OSError(error) from error


def load(path: Path, shape: type[Content], kind: str, version: int) -> Content:
    try:
        with safetensors.safe_open(path, framework="numpy") as file:
            envelope = msgspec.json.decode((file.metadata() or {}).get("playprint", ""), type=_Envelope)
            arrays: dict[str, Any] = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if envelope.kind != kind:
            raise ValueError(f"it holds a {envelope.kind}")
        if envelope.version <= version:
            if envelope.checksum != _checksum(bytes(envelope.content), arrays):
                raise ValueError("its checksum does not match")
            return msgspec.json.decode(envelope.content, type=shape, dec_hook=lambda _, name: arrays[name])
    except (safetensors.SafetensorError, msgspec.MsgspecError, OSError, LookupError, ValueError) as error:
        raise PlayprintError(
            f"{path} is not a Playprint {kind}, or is damaged ({error}). Check the path, or make it again."
        ) from error
    raise PlayprintError(
        f"{path} is a {kind} of version {envelope.version}, and this Playprint reads up to {version}. "
        "Upgrade Playprint."
    )


def looks_like_archive(path: Path) -> bool:
    """Tell by content, since users name their models freely: a length, then a JSON header."""
    with path.open("rb") as file:
        head = file.read(9)
    return head[4:] == b"\0\0\0\0{"


def _checksum(text: bytes, arrays: dict[str, Array]) -> str:
    digest = hashlib.sha256(text)
    for name in sorted(arrays):
        digest.update(arrays[name].reshape(-1).view(np.uint8).data)
    return digest.hexdigest()
