"""Reading any version of a stored format as the latest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import msgspec

from playprint.storage.forms import Form
from playprint.support.errors import PlayprintError

Latest = TypeVar("Latest", bound=Form)


class LaterVersionError(PlayprintError):
    """The file is sound, but a later Playprint wrote it."""


def require_known_version(where: object, kind: str, version: int, latest: int) -> None:
    if version > latest:
        raise LaterVersionError(
            f"{where} is a {kind} of version {version}, and this Playprint reads up to {latest}. Upgrade Playprint."
        )


class _Versioned(msgspec.Struct):
    version: int


@dataclass(frozen=True)
class StoredFormat(Generic[Latest]):
    """One kind of file, in all its versions.

    Attributes:
        kind: What messages call it. An archive also stores this.
        forms: The form of each version, from 1 on.
        migrations: From each version to the next.
    """

    kind: str
    forms: Sequence[type[Form]]
    migrations: Sequence[Callable[[Any], Form]] = ()

    @property
    def version(self) -> int:
        return len(self.forms)

    def decode(
        self,
        text: bytes | str,
        version: int,
        where: object,
        array_named: Callable[[type, str], object] | None = None,
    ) -> Latest:
        """Return JSON of that version in the latest form. Raise `msgspec.DecodeError` if it is damaged."""
        require_known_version(where, self.kind, version, self.version)
        if version < 1:
            raise msgspec.DecodeError(f"there is no version {version}")
        form: Any = msgspec.json.decode(text, type=self.forms[version - 1], dec_hook=array_named)
        for migrate in self.migrations[version - 1 :]:
            form = migrate(form)
        latest: Latest = form
        return latest

    def to_json(self, form: Latest) -> bytes:
        """For a format with no arrays: one object, which names its own `version`."""
        return msgspec.json.encode({"version": self.version, **msgspec.to_builtins(form)})

    def from_json(self, text: bytes | str, where: object) -> Latest:
        return self.decode(text, msgspec.json.decode(text, type=_Versioned).version, where)
