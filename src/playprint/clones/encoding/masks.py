"""Which `mask_*` column allows which value of which discrete action."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from playprint.clones.encoding.actions import ActionEncoder, ActionHead, ActionValue
from playprint.recordings.player import Columns
from playprint.recordings.schema import natural_key
from playprint.recordings.values import as_matrix, as_numbers, elements, is_vector
from playprint.support.arrays import Array, Flags, Ints
from playprint.support.errors import PlayprintError, listing

_NO_MASK = -1
_REMEDY = (
    "Name a mask after its action and value (mask_key_jump), or for an action numbered from 0 give a vector "
    "(mask_key); or ignore masks with --masks none."
)


@dataclass(frozen=True)
class MaskLayout:
    """An *entry* is one flag among the mask columns, once they are laid side by side."""

    columns: tuple[str, ...]
    entry: Ints  # (actions, outcomes): the entry that allows each outcome, or `_NO_MASK`

    @classmethod
    def find(cls, action_encoder: ActionEncoder, masks: Columns) -> "MaskLayout":
        """Match entries to values by name, or failing that by position."""
        names = _entry_names(masks)
        indices = {name: index for index, name in enumerate(names)}
        entry = np.full(action_encoder.possible.shape, _NO_MASK)
        discrete = [head for head in action_encoder.heads if not head.axis]
        is_only_action = len(discrete) == 1
        unmatched = dict(indices)
        for row, head in zip(entry, discrete, strict=False):
            stem = _normalised(head.action.name.removeprefix("act_"))
            for outcome, value in enumerate(head.values):
                spellings = _spellings(stem, value, head, is_only_action)
                row[outcome] = next((indices[name] for name in spellings if name in indices), _NO_MASK)
            is_unused = head.values == (-1,)  # as some games mark a branch, and no flag stands for that
            if is_unused or (row != _NO_MASK).any():
                # An action's entries for values that nobody used have nothing to forbid.
                unmatched = {
                    name: index
                    for name, index in unmatched.items()
                    if not (is_only_action or name.startswith(f"{stem}_") or index in row)
                }
        if unmatched:
            _match_by_position(entry, discrete, unmatched)
        return cls(tuple(masks), entry)

    def allowed(self, masks: Columns) -> Flags:
        """Return shape (steps, actions, outcomes). An empty cell allows."""
        columns = [masks[column] for column in self.columns]
        always = np.ones(len(columns[0]))  # comes last, where `_NO_MASK` points
        return np.asarray(np.column_stack([*columns, always]) != 0)[:, self.entry]


def mask_columns(table: pa.Table) -> dict[str, Array]:
    masks = {}
    for name in table.column_names:
        if name.startswith("mask_"):
            column = table[name].combine_chunks()
            try:
                width = len(elements(column)) // max(len(column) - column.null_count, 1)
                masks[name] = as_matrix(column, width) if is_vector(column.type) else as_numbers(column)
            except (ValueError, pa.ArrowNotImplementedError) as error:
                raise PlayprintError(
                    f"column {name}: a mask is true or false, or a vector of one length. "
                    "Correct it, or use --masks none."
                ) from error
    return masks


def _entry_names(masks: Columns) -> list[str]:
    names = []
    for column, values in masks.items():
        stem = re.sub("^(mask|act)_", "", column)
        for index in range(np.size(values[0])):
            names.append(_normalised(stem if np.ndim(values) == 1 else f"{stem}_{index}"))
    return names


def _spellings(stem: str, value: ActionValue, head: ActionHead, is_only_action: bool) -> list[str]:
    """Return the names that the entry for this value might have, the most specific first."""
    if value is None:
        text = "none"
    else:
        text = _normalised(value if isinstance(value, str) else f"{value:g}")
    spellings = [f"{stem}_{text}"]
    is_button_press = value == 1 and set(head.values) <= {0, 1}
    if is_button_press:
        spellings.append(stem)
    if is_only_action or isinstance(value, str):
        spellings.append(text)
    return spellings


def _match_by_position(entry: Ints, discrete: list[ActionHead], entries: Mapping[str, int]) -> None:
    """One vector may hold the masks of all the actions, in their order, as in Unity. Fills in `entry`."""
    names = sorted(entries, key=natural_key)
    is_one_vector = len({re.sub(r"\d+$", "#", name) for name in names}) == 1 and names[0][-1].isdigit()
    are_codes = all(isinstance(value, int) and value >= 0 for head in discrete for value in head.values)
    if is_one_vector and are_codes and (entry == _NO_MASK).all():
        codes_by_head = [np.array(head.values, dtype=np.int64) for head in discrete]
        starts = np.cumsum([0, *(codes.max() + 1 for codes in codes_by_head)])
        if starts[-1] == len(names) or (len(discrete) == 1 and starts[-1] < len(names)):
            indices = np.array([entries[name] for name in names])
            for row, codes, start in zip(entry, codes_by_head, starts, strict=False):
                row[: len(codes)] = indices[start + codes]
            return
    raise PlayprintError(
        f"it is unclear which choices {listing(f'mask_{name}' for name in names)} allow. {_REMEDY}"
    )


def _normalised(name: str) -> str:
    return re.sub(r"[\s.-]+", "_", name.casefold())
