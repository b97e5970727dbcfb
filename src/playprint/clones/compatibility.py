"""Whether a game can take what clones choose."""

from collections.abc import Mapping, Sequence

from playprint.clones.encoding.actions import ActionEncoder, ActionHead
from playprint.protocols.labels import label_number
from playprint.protocols.unity import GAME as UNITY
from playprint.recordings.schema import Action
from playprint.support.errors import PlayprintError, listing


def require_playable(
    encoder: ActionEncoder,
    game: str | None,
    actions: Sequence[Action],
    labels: Mapping[str, Sequence[str]],
    learned_in: str | None = None,
) -> None:
    """`labels` has the names of the values, for each of the game's actions that has them.

    `learned_in` is the game of the clones' recording. Unity takes back whatever a game's own code wrote into a branch.
    """
    heads = {head.action.name: head for head in encoder.heads}
    if missing := [action.name for action in actions if action.name not in heads]:
        raise PlayprintError(
            f"The clones cannot play {game}, which needs {listing(missing)}. They learned {listing(heads)}. "
            "Clone a recording of this game."
        )
    for action in actions:
        head, own_labels = heads[action.name], labels.get(action.name, ())
        is_same_branch = (
            game == learned_in == UNITY and action.is_discrete and head.action.choices == action.choices
        )
        if _can_take(action, own_labels, head) or (
            is_same_branch and all(type(value) is int for value in head.values)
        ):
            continue
        wanted = f"0 to {action.choices - 1}" if action.choices else "numbers"
        remedy = "Clone a recording of this game."
        if None in head.values:
            remedy = f"Some cells of {action.name} are empty: fill in the action that was taken."
        if head.action.is_label and own_labels:
            wanted = listing(own_labels)
        elif head.action.is_label and action.is_discrete:
            remedy = "Clone a recording of this game, or name its actions with get_action_meanings()."
        learned = "an axis" if head.axis else listing(head.values)
        raise PlayprintError(
            f"The clones cannot play {game}: its {action.name} takes {wanted}, and they learned {learned}. {remedy}"
        )


def _can_take(action: Action, labels: Sequence[str], head: ActionHead) -> bool:
    if not all(isinstance(value, int | float) for value in head.values):
        return all(label_number(labels, value) is not None for value in head.values)
    return not action.is_discrete or (not head.axis and set(head.values) <= set(range(action.choices or 0)))
