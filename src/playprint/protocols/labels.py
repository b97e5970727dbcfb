"""The names that a game gives to the values of an action."""

from collections.abc import Sequence


def label_number(labels: Sequence[str], value: object) -> int | None:
    """Letter case counts only where it tells two labels apart."""
    if value in labels:
        return labels.index(value)
    folded = [label.casefold() for label in labels]
    return folded.index(str(value).casefold()) if str(value).casefold() in folded else None
