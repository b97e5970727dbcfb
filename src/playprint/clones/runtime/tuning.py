"""What a designer may change about a clone without training it again."""

from collections.abc import Sequence
from dataclasses import dataclass

from playprint.clones.encoding.actions import ActionEncoder, ActionHead, ActionValue
from playprint.recordings.values import is_at_rest, spelt
from playprint.support.errors import PlayprintError, listing

MAX_TEMPERATURE = 10
MAX_DELAY = 60


@dataclass(frozen=True)
class Tuning:
    temperature: float = 1.0
    delay: int = 0
    forbidden: frozenset[tuple[int, int]] = frozenset()  # each a head's index, and that of one of its values

    @classmethod
    def of(
        cls, action_encoder: ActionEncoder, temperature: float, delay: int, forbid: str | Sequence[str] | None
    ) -> "Tuning":
        """Check a user's options, and look up the choices that `forbid` names."""
        if not 0 <= temperature <= MAX_TEMPERATURE:
            raise PlayprintError(
                f"--temperature cannot be {temperature}. Give 0 to {MAX_TEMPERATURE}; 1 plays like the player."
            )
        if delay not in range(MAX_DELAY + 1):
            raise PlayprintError(f"--delay cannot be {delay}. Give 0 to {MAX_DELAY} steps.")
        words = forbid.split(",") if isinstance(forbid, str) else forbid or []
        forbidden = frozenset(
            choice
            for word in words
            if word.strip()
            for choice in _choices_named(action_encoder, word.strip())
        )
        for index, head in enumerate(action_encoder.heads):
            if not head.axis and all((index, value) in forbidden for value in range(len(head.values))):
                raise PlayprintError(f"--forbid leaves {head.action.name} no value. Allow one.")
        return cls(temperature, int(delay), forbidden)


def _choices_named(action_encoder: ActionEncoder, word: str) -> list[tuple[int, int]]:
    """Take `action=value`, an action for all its values but those at rest, or a label by itself."""
    name, equals_sign, wanted = (part.strip().casefold() for part in word.partition("="))
    wanted = {"true": "1", "false": "0"}.get(wanted, wanted)

    def is_named(head: ActionHead, value: ActionValue) -> bool:
        names_action = name in (head.action.name, head.action.name.removeprefix("act_"))
        if equals_sign:
            return names_action and spelt(value).casefold() == wanted
        if names_action:
            return not is_at_rest(value)
        return isinstance(value, str) and value.casefold() == name

    discrete = {index: head for index, head in enumerate(action_encoder.heads) if not head.axis}
    choices = [
        (index, value_index)
        for index, head in discrete.items()
        for value_index, value in enumerate(head.values)
        if is_named(head, value)
    ]
    if not choices:
        every_choice = (
            f"{head.action.name}={spelt(value)}" for head in discrete.values() for value in head.values
        )
        known = listing(every_choice, 20) or "there are none"
        raise PlayprintError(f"--forbid cannot be {word!r}. Only discrete actions can be forbidden: {known}.")
    return choices
