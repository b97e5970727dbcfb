"""Profiles laid out state by state, for the kernels."""

from typing import NamedTuple

import numpy as np

from playprint.style.profiles import Profiles
from playprint.support.arrays import Floats, Ints, changes, numbered, offsets, sorting_order


class Layout(NamedTuple):
    """One *entry* for each owner in each state, sorted by state and then by owner.

    An entry is a row of plain sums in `values`, so that adding entries pools their steps:

        visits | a count for each choice made in this state | sum of x | sum of x xT

    where x is the axes, scaled, less their mean over everyone in the state.
    """

    first_entry: Ints  # of each state, and then the number of entries
    first_value: Ints  # of each state
    choices: Ints  # in each state; 0 without discrete actions
    axes: int
    owner: Ints  # of each entry
    state: Ints  # of each entry
    values: Floats


def lay_out(profiles: Profiles, discrete: bool, scales: Floats) -> Layout:
    """`scales` divides each axis. Rows may come in any order, and several may belong to one entry."""
    axes = len(scales)
    state = numbered(profiles.state)[1]
    states = int(state.max(initial=-1)) + 1
    entry, entry_state, entry_owner = _pairs(state, profiles.owner)
    first_entry = offsets(np.bincount(entry_state, minlength=states))
    column, column_state, _ = _pairs(state, numbered(profiles.choice)[1])
    choices = np.bincount(column_state, minlength=states) if discrete else np.zeros(states, np.int64)

    width = 1 + choices + axes + axes * axes
    first_value = offsets(width * np.diff(first_entry))
    row = first_value[state] + (entry - first_entry[state]) * width[state]
    count = profiles.count.astype(np.float64)
    places, amounts = [row], [count]
    if discrete:
        places.append(row + 1 + column - offsets(choices)[state])
        amounts.append(count)
    if axes:
        visits = np.bincount(state, count)
        centre = np.column_stack([np.bincount(state, count * mean) / visits for mean in profiles.mean.T])
        away = (profiles.mean - centre[state]) / scales
        squares = (
            profiles.scatter / np.outer(scales, scales)
            + count[:, None, None] * away[:, :, None] * away[:, None, :]
        )
        places.append(((row + 1 + choices[state])[:, None] + np.arange(axes + axes * axes)).ravel())
        amounts.append(
            np.column_stack([count[:, None] * away, squares.reshape(len(row), axes * axes)]).ravel()
        )
    values = np.bincount(np.concatenate(places), np.concatenate(amounts), minlength=first_value[-1])
    return Layout(
        first_entry,
        first_value,
        choices,
        axes,
        entry_owner,
        entry_state,
        values.astype(np.float64, copy=False),
    )


def visits_of_row(profiles: Profiles) -> Ints:
    """Return for each row how often its owner visited its state."""
    entry = np.cumsum(changes(profiles.owner, profiles.state)) - 1
    return np.asarray(np.bincount(entry, profiles.count)[entry], dtype=np.int64)


def _pairs(major: Ints, minor: Ints) -> tuple[Ints, Ints, Ints]:
    """Number the distinct pairs in sorted order. Return each row's number, and each number's pair."""
    keys = major * (int(minor.max(initial=0)) + 1) + minor
    order = sorting_order(keys)
    opens = changes(keys[order])
    number = np.empty(len(keys), dtype=np.int64)
    number[order] = np.cumsum(opens) - 1
    return number, major[order[opens]], minor[order[opens]].astype(np.int64)
