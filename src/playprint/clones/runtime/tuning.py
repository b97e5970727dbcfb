"""What a designer may change about a clone without training it again."""

from collections.abc import Sequence
from dataclasses import dataclass

from playprint.clones.encoding.actions import ActionEncoder, ActionHead
from playprint.recordings.values import is_at_rest, spelt
from playprint.support.errors import PlayprintError, listing

HOTTEST, LONGEST_DELAY = 10, 60


@dataclass(frozen=True)
class Tuning:
    temperature: float = 1.0
    delay: int = 0
    forbidden: frozenset[tuple[int, int]] = frozenset()  # each an action's place, and a value's

    @classmethod
    def of(
        cls, action_encoder: ActionEncoder, temperature: float, delay: int, forbid: str | Sequence[str] | None
    ) -> "Tuning":
        if not 0 <= temperature <= HOTTEST:
            raise PlayprintError(
                f"--temperature cannot be {temperature}. Give 0 to {HOTTEST}; 1 plays like the player."
            )
        if delay not in range(LONGEST_DELAY + 1):
            raise PlayprintError(f"--delay cannot be {delay}. Give 0 to {LONGEST_DELAY} steps.")
        words = forbid.split(",") if isinstance(forbid, str) else forbid or []
        forbidden = frozenset(
            pair for word in words if word.strip() for pair in _meant(action_encoder, word.strip())
        )
        for place, control in enumerate(action_encoder.each):
            if not control.travel and all(
                (place, value) in forbidden for value in range(len(control.values))
            ):
                raise PlayprintError(f"--forbid leaves {control.action.name} no value. Allow one.")
        return cls(temperature, int(delay), forbidden)


def _meant(action_encoder: ActionEncoder, word: str) -> list[tuple[int, int]]:
    """Take `action=value`, an action for all but its rest, or a label by itself."""
    name, has_value, value = (part.strip().casefold() for part in word.partition("="))
    value = {"true": "1", "false": "0"}.get(value, value)

    def is_meant(control: ActionHead, own: object) -> bool:
        is_named = name in (control.action.name, control.action.name.removeprefix("act_"))
        if has_value:
            return is_named and spelt(own).casefold() == value
        return not is_at_rest(own) if is_named else isinstance(own, str) and own.casefold() == name

    choices = [(place, control) for place, control in enumerate(action_encoder.each) if not control.travel]
    meant = [
        (place, n)
        for place, control in choices
        for n, own in enumerate(control.values)
        if is_meant(control, own)
    ]
    if not meant:
        known = listing((f"{one.action.name}={spelt(own)}" for _, one in choices for own in one.values), 20)
        raise PlayprintError(
            f"--forbid cannot be {word!r}. Only discrete actions can be forbidden: {known or 'there are none'}."
        )
    return meant
