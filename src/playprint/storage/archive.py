"""A stored form with arrays in it, as one safetensors file. Nothing is pickled.

The metadata key `playprint` holds JSON: the kind of file, its version, a checksum, and the form. In the form, each
array is replaced by the name of its tensor.
"""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np
import safetensors
import safetensors.numpy

from playprint.storage.versions import LaterVersionError, Latest, StoredFormat, require_known_version
from playprint.support.arrays import Array
from playprint.support.errors import PlayprintError
from playprint.support.files import drafted

Restored = TypeVar("Restored")


class _Envelope(msgspec.Struct):
    kind: str
    version: int
    checksum: str
    content: msgspec.Raw


def save(path: Path, stored: StoredFormat[Latest], form: Latest) -> None:
    arrays: dict[str, Array] = {}

    def store(value: Array | np.generic) -> object:
        if isinstance(value, np.generic):
            return value.item()
        name = str(len(arrays))
        arrays[name] = np.ascontiguousarray(value)
        return name

    text = msgspec.json.encode(form, enc_hook=store)
    envelope = _Envelope(stored.kind, stored.version, _checksum(text, arrays), msgspec.Raw(text))
    with drafted(path) as draft:
        try:
            safetensors.numpy.save_file(arrays, draft, {"playprint": msgspec.json.encode(envelope).decode()})
        except safetensors.SafetensorError as error:
            raise OSError(error) from error


def load(path: Path, stored: StoredFormat[Latest], restore: Callable[[Latest], Restored]) -> Restored:
    """Read a file of any version. `restore` is given its latest form, and raises ValueError if that makes no sense."""
    try:
        with safetensors.safe_open(path, framework="numpy") as file:
            envelope = msgspec.json.decode((file.metadata() or {}).get("playprint", ""), type=_Envelope)
            if envelope.kind != stored.kind:
                raise ValueError(f"it holds a {envelope.kind}")
            # Before the checksum, which a later version may compute otherwise.
            require_known_version(path, stored.kind, envelope.version, stored.version)
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (it is no dict)
        text = bytes(envelope.content)
        if envelope.checksum != _checksum(text, arrays):
            raise ValueError("its checksum does not match")
        form = stored.decode(text, envelope.version, path, lambda _, name: arrays.pop(name))
        if arrays:
            raise ValueError("it has arrays that belong to nothing")
        return restore(form)
    except LaterVersionError:
        raise
    except (safetensors.SafetensorError, msgspec.MsgspecError, OSError, LookupError, ValueError) as error:
        raise PlayprintError(
            f"{path} is not a Playprint {stored.kind}, or is damaged ({error}). Check the path, or make it again."
        ) from error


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
