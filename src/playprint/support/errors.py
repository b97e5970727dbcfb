"""The one error that bad input raises, and help with wording it."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import SupportsInt


class PlayprintError(ValueError):
    """Input that cannot be used. The message names the file, the place, the cause and the remedy.

    Longer help is in its `__notes__`, a line at a time.
    """


def listing(names: Iterable[object], limit: int = 12) -> str:
    """Return the names as a list for a sentence, cut short after `limit`."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - limit:,} more" if len(texts) > limit else ""
    return ", ".join(texts[:limit]) + rest


def counted(count: SupportsInt, noun: str) -> str:
    return f"{int(count):,} {noun}" + ("" if int(count) == 1 else "s")


def suggestion(name: str, known: Iterable[str]) -> str:
    """Return a sentence that proposes the nearest known name, or nothing."""
    nearest = get_close_matches(name, list(known), n=1)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""


def require_choice(option: str, value: str, choices: Iterable[str]) -> None:
    if value not in choices:
        raise PlayprintError(
            f"--{option} cannot be {value!r}. Choose from {listing(choices)}.{suggestion(str(value), choices)}"
        )


def require_at_least(option: str, value: float | None, least: int) -> None:
    if value is not None and not value >= least:
        raise PlayprintError(f"--{option} cannot be {value}. Give {least} or more.")
