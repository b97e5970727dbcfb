"""What other packages have installed for Playprint."""

from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint


def entry_points_of(group: str) -> list["EntryPoint"]:
    """Read packages' metadata, and import none of them.

    Unlike `importlib.metadata.entry_points`, this survives a package whose metadata is damaged.
    """
    from importlib.metadata import distributions

    found: dict[tuple[str, str], EntryPoint] = {}
    for distribution in distributions():
        with suppress(OSError, TypeError, ValueError):
            for entry_point in distribution.entry_points.select(group=group):
                # A package may be on the path twice.
                found.setdefault((distribution.name, entry_point.name), entry_point)
    return list(found.values())
