"""What `play` returns."""

from dataclasses import dataclass

from playprint.support.results import Result


@dataclass(frozen=True, kw_only=True)
class Played(Result):
    """The matches that were saved."""

    files: list[str]
