"""Which mask allows which choice."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from playprint.clones.encoding.actions import ActionEncoder, ActionHead, Value
from playprint.recordings.player import Columns
from playprint.recordings.schema import natural_key
from playprint.recordings.values import as_matrix, as_numbers, elements, is_vector
from playprint.support.arrays import Array, Flags, Ints
from playprint.support.errors import PlayprintError, listing

_HOW = (
    "Name a mask after its action and value (mask_key_jump), or for an action numbered from 0 give a vector "
    "(mask_key); or ignore masks with --masks none."
)


@dataclass(frozen=True)
class Gates:
    columns: tuple[str, ...]
    entry: Ints  # for each action's outcomes: a place in the columns laid side by side, or -1 for none

    @classmethod
    def find(cls, action_encoder: ActionEncoder, masks: Columns) -> "Gates":
        names = [
            _plain(re.sub("^(mask|act)_", "", column) + ("" if np.ndim(values) == 1 else f"_{index}"))
            for column, values in masks.items()
            for index in range(np.size(values[0]))
        ]
        places = {name: place for place, name in enumerate(names)}
        entry = np.full(action_encoder.possible.shape, -1)
        buttons = [control for control in action_encoder.each if not control.travel]
        unclaimed = dict(places)
        for row, control in zip(entry, buttons, strict=False):
            stem = _plain(control.action.name.removeprefix("act_"))
            for outcome, value in enumerate(control.values):
                spellings = _spellings(stem, value, control, is_alone=len(buttons) == 1)
                row[outcome] = next((places[name] for name in spellings if name in places), -1)
            if (row >= 0).any():
                # Entries for values that nobody used have nothing to forbid.
                is_own = [name.startswith(f"{stem}_") or len(buttons) == 1 for name in names]
                unclaimed = {
                    n: place for n, place in unclaimed.items() if not (is_own[place] or place in row)
                }
        if unclaimed:
            _lay_end_to_end(entry, buttons, unclaimed)
        return cls(tuple(masks), entry)

    def allowed(self, masks: Columns) -> Flags:
        """Return shape (steps, actions, outcomes). An empty cell allows."""
        columns = [masks[column] for column in self.columns]
        return np.asarray(np.column_stack([*columns, np.ones(len(columns[0]))]) != 0)[:, self.entry]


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


def _spellings(stem: str, value: Value, control: ActionHead, is_alone: bool) -> list[str]:
    text = _plain(value if isinstance(value, str) else "none" if value is None else f"{value:g}")
    is_press = value == 1 and set(control.values) <= {0, 1}
    return [f"{stem}_{text}", *[stem] * is_press, *[text] * (is_alone or isinstance(value, str))]


def _lay_end_to_end(entry: Ints, buttons: list[ActionHead], entries: Mapping[str, int]) -> None:
    """One vector may hold the masks of all the actions, in their order, as in Unity."""
    names = sorted(entries, key=natural_key)
    is_one_vector = len({re.sub(r"\d+$", "#", name) for name in names}) == 1 and names[0][-1].isdigit()
    are_codes = all(isinstance(value, int) and value >= 0 for one in buttons for value in one.values)
    if is_one_vector and are_codes and (entry < 0).all():
        codes = [np.array(control.values, dtype=np.int64) for control in buttons]
        starts = np.cumsum([0, *(own.max() + 1 for own in codes)])
        if starts[-1] == len(names) or (len(buttons) == 1 and starts[-1] < len(names)):
            places = np.array([entries[name] for name in names])
            for row, own, start in zip(entry, codes, starts, strict=False):
                row[: len(own)] = places[start + own]
            return
    raise PlayprintError(
        f"it is unclear which choices {listing(f'mask_{name}' for name in names)} allow. {_HOW}"
    )


def _plain(name: str) -> str:
    return re.sub(r"[\s.-]+", "_", name.casefold())
