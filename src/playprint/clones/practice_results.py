"""What practice did for one clone."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class PracticeResult:
    """Returns are means over the player's episodes, and None if the recording has no reward.

    Attributes:
        target: The player's own return.
        unlikeness_before, unlikeness_after: How far the means of what the clone saw and did are from the player's.
        is_kept: False if the clone got no better, and so was left as it was before.
        steps: Of all the clones that practised together.
        skill_range: The least and the most `skill` that the clone can be given, or None if it has no dial.
    """

    target: float | None
    return_before: float | None
    return_after: float | None
    unlikeness_before: float
    unlikeness_after: float
    is_kept: bool
    steps: int
    skill_range: tuple[float, float] | None
