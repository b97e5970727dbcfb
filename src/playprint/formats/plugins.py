"""Formats that other packages add, through the entry point group `playprint.formats`.

An entry point is named after the suffix that it reads. So listing the formats imports no plug-in, and one that
is slow or broken matters only to those who have its files.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from playprint.formats.options import ReadOptions
from playprint.formats.readers.arrow_tables import DataFrame, read_data_frame
from playprint.formats.source import Source
from playprint.support.entry_points import entry_points_of
from playprint.support.errors import PlayprintError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

GROUP = "playprint.formats"


class Format(Protocol):
    """A file format from another package: a module, or any other object, with this one function.

    The package declares it as an entry point in the group `playprint.formats`, named after the files' suffix.
    """

    def read(self, path: Path, /) -> DataFrame | Mapping[str, Any]:
        """Return a file's rows as a pandas or Polars frame, an Arrow table, or a dict of columns.

        They are treated like any data frame: the standard column names and all reading options apply.
        """


class UnusablePluginError(PlayprintError):
    """The fault is in what is installed, and not in the file."""


@cache
def installed() -> dict[str, list["EntryPoint"]]:
    """Return the entry points that claim each suffix."""
    claims = defaultdict(list)
    for entry_point in entry_points_of(GROUP):
        claims["." + entry_point.name.lower().removeprefix(".")].append(entry_point)
    return dict(claims)


def read(claims: Sequence["EntryPoint"], path: Path, options: ReadOptions) -> Source:
    """Read a file with the plug-in that claims its suffix."""
    if len({claim.value for claim in claims}) > 1:
        rivals = " and ".join(sorted(map(_described, claims)))
        raise UnusablePluginError(f"{path}: its suffix is claimed by {rivals}. Uninstall all but one.")
    read_rows, description = _load(claims[0], path), _described(claims[0])
    try:
        rows = read_rows(path)
    except (Exception, SystemExit) as error:
        raise PlayprintError(
            f"{path}: {description} could not read it ({type(error).__name__}: {error}). "
            "Check the file, or tell the plug-in's authors."
        ) from error
    try:
        return read_data_frame(rows, str(path))
    except Exception as error:
        raise PlayprintError(
            f"{path}: the {type(rows).__name__} that {description} returned is not a table "
            f"({error.__cause__ or error}). Its read(path) must return a data frame, an Arrow table, "
            "or a dict of equally long columns."
        ) from error


def _load(entry_point: "EntryPoint", path: Path) -> Callable[[Path], Any]:
    try:
        loaded = entry_point.load()
        plugin = loaded() if isinstance(loaded, type) else loaded
    except (Exception, SystemExit) as error:
        raise UnusablePluginError(
            f"{path}: {_described(entry_point)} cannot be loaded ({type(error).__name__}: {error}). "
            "Reinstall or uninstall that package."
        ) from error
    read_rows: Callable[[Path], Any] = getattr(plugin, "read", plugin)
    if not callable(read_rows):
        raise UnusablePluginError(
            f"{path}: {_described(entry_point)} has no read(path). "
            "Its entry point must name that function, or a module, class or object that has it."
        )
    return read_rows


def _described(entry_point: "EntryPoint") -> str:
    package = f" of the package {entry_point.dist.name}" if entry_point.dist else ""
    return f"the plug-in {entry_point.value}{package}"
