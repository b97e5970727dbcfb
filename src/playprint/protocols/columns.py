"""Between an environment's own observations and actions, and the columns of a recording."""

from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any, TypeVar

import msgspec
import numpy as np
from gymnasium.spaces import Dict

from playprint.protocols import spaces
from playprint.protocols.labels import label_number
from playprint.protocols.spaces import Space
from playprint.recordings.player import Columns
from playprint.recordings.schema import Action, Field
from playprint.support.arrays import Array, Floats
from playprint.support.errors import PlayprintError, listing

AnyField = TypeVar("AnyField", bound=Field)


class EnvironmentColumns:
    """Everything here takes and returns a row for each of several steps or games.

    Args:
        game: The game's name, for messages.
        meanings: The names of a discrete action's values, or none.
        recorded_observations, recorded_actions: Those of a recording, which lend the columns their names.
        is_numbered: Follow the rules for a Gymnasium id. A key's `obs_` is then kept, and the actions are recorded
            as numbers unless the recording has labels.

    Attributes:
        labels: For each action whose values have names, those names.
    """

    def __init__(
        self,
        game: str,
        observation_space: Space,
        action_space: Space,
        meanings: Sequence[str] = (),
        recorded_observations: Sequence[Field] = (),
        recorded_actions: Sequence[Action] = (),
        is_numbered: bool = False,
    ) -> None:
        self.game = game
        self.action_space = action_space
        self._leaves = list(spaces.leaves(observation_space))
        fields, actions = spaces.observation_fields(observation_space), spaces.action_fields(action_space)
        if not is_numbered:
            fields, actions = _with_one_prefix(fields), _with_one_prefix(actions)
        has_names = isinstance(observation_space, Dict) and not is_numbered
        self.fields = named_like(game, fields, recorded_observations, by_name_only=has_names)
        self.actions = named_like(game, actions, recorded_actions)

        self.labels: dict[str, tuple[str, ...]] = {}
        if meanings and len(self.actions) == 1 and self.actions[0].choices == len(meanings):
            self.labels[self.actions[0].name] = tuple(map(str, meanings))
        wants_labels = recorded_actions[0].is_label if recorded_actions else not is_numbered
        self.records_labels = bool(self.labels) and wants_labels
        if self.records_labels:
            self.actions = [msgspec.structs.replace(self.actions[0], is_label=True)]

    def observations(self, observations: Sequence[Any]) -> dict[str, Array]:
        columns: list[Array] = []
        try:
            for keys, leaf in self._leaves:
                values = observations
                for key in keys:
                    values = list(map(itemgetter(key), values))
                columns += spaces.as_columns(leaf, values)
            return {field.name: column for field, column in zip(self.fields, columns, strict=True)}
        except (LookupError, TypeError, ValueError) as error:
            raise PlayprintError(
                f"An observation of {self.game} does not fit its observation space "
                f"({type(error).__name__}: {error}). Make the two agree."
            ) from error

    def masks(self, observations: Sequence[Any], infos: Sequence[Mapping[str, Any]]) -> dict[str, Array]:
        """Return no columns if there are no masks. Where only some steps have one, the others allow everything."""
        found = [spaces.mask_of(self.action_space, *pair) for pair in zip(observations, infos, strict=True)]
        example = next((mask for mask in found if mask is not None), None)
        if example is None:
            return {}
        allowed = np.array([np.ones_like(example) if mask is None else mask for mask in found]) != 0
        sizes = [action.choices or 0 for action in self.actions]
        if allowed.shape[1:] != (sum(sizes),):
            raise PlayprintError(
                f"The action_mask of {self.game} has the shape {allowed.shape[1:]}. Give {sum(sizes)} flags."
            )
        if self.records_labels:
            ((name, labels),) = self.labels.items()
            return {f"{mask_column(name)}_{label}": allowed[:, index] for index, label in enumerate(labels)}
        by_action = spaces.masks_by_action(self.actions, allowed)
        return {mask_column(self.actions[place].name): part for place, part in by_action.items()}

    def numbered(self, chosen: Columns) -> Columns:
        """Return a player's columns with each label replaced by its number."""
        for name, labels in self.labels.items():
            values = np.asarray(chosen.get(name, ()))
            if values.dtype.kind in "OU":
                chosen = {**chosen, name: np.array([self._number(labels, one) for one in values.tolist()])}
        return chosen

    def as_numbers(self, chosen: Columns) -> Floats:
        """Take each action under its own name, and return what `environment_actions` takes."""
        numbered = self.numbered(chosen)
        return np.column_stack([numbered[action.name] for action in self.actions]).astype(float)

    def environment_actions(self, numbers: Floats) -> list[Any]:
        """Take shape (games, actions), with choices counted from 0."""
        return spaces.as_actions(self.action_space, numbers)

    def recorded_action(self, action: Any) -> dict[str, Array]:
        """Return the columns of one of the environment's own actions."""
        numbers = spaces.as_numbers(self.action_space, action)
        if self.records_labels:
            return {name: np.array([labels[numbers[0][0]]]) for name, labels in self.labels.items()}
        return {action.name: number for action, number in zip(self.actions, numbers, strict=True)}

    def allowed_action(self, action: Any, observation: Any, info: Mapping[str, Any]) -> Any:
        """Return the action or, if a mask forbids it, any that is allowed."""
        mask = spaces.mask_of(self.action_space, observation, info)
        if mask is None:
            return action
        numbers = np.concatenate(spaces.as_numbers(self.action_space, action))
        if all(own[int(numbers[place])] for place, own in spaces.masks_by_action(self.actions, mask).items()):
            return action
        return spaces.random_action(self.action_space, observation, info)

    def _number(self, labels: Sequence[str], value: object) -> int:
        number = label_number(labels, value)
        if number is None:
            raise PlayprintError(f"{self.game} has no action named {value!r}. It has {listing(labels)}.")
        return number


def named_like(
    game: str, own: list[AnyField], recorded: Sequence[Field], by_name_only: bool = False
) -> list[AnyField]:
    """Return a game's fields under the names that a recording of it has.

    If the recording's names are all the game's own, the result is `own` itself. Otherwise fields are matched by name
    but for a doubled prefix, or else by order.
    """
    if {field.name for field in recorded} <= {field.name for field in own}:
        return own
    spellings = {_one_prefix(field.name): field.name for field in recorded}
    own_names = [_one_prefix(field.name) for field in own]
    missing = [spelt for name, spelt in spellings.items() if name not in own_names]
    if not missing:
        names = [spellings.get(name, field.name) for name, field in zip(own_names, own, strict=True)]
    elif by_name_only:
        raise PlayprintError(
            f"{game} does not observe {listing(missing)}, which the recording has. It observes {listing(own_names)}. "
            "Add them to the game, or leave them out with --observations."
        )
    elif len(recorded) == len(own):
        names = [field.name for field in recorded]
    else:
        raise PlayprintError(
            f"{game} has {len(own)} values ({listing(field.name for field in own)}) where the recording has "
            f"{len(recorded)} ({listing(field.name for field in recorded)}). Use a recording of this game."
        )
    return [
        msgspec.structs.replace(field, column=name, index=None)
        for field, name in zip(own, names, strict=True)
    ]


def mask_column(action: str) -> str:
    return action.replace("act_", "mask_", 1)


def _one_prefix(name: str) -> str:
    return name[4:] if name.startswith(("obs_obs_", "act_act_")) else name


def _with_one_prefix(fields: list[AnyField]) -> list[AnyField]:
    return [msgspec.structs.replace(field, column=_one_prefix(field.column)) for field in fields]
