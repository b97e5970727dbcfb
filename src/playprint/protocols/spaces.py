"""Gymnasium's spaces as the columns of a recording."""

import math
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from operator import getitem
from typing import Any, get_args

import numpy as np
from gymnasium import spaces

from playprint.protocols.screens import Screen
from playprint.recordings.schema import Action, Field
from playprint.support.arrays import Array, Floats
from playprint.support.errors import PlayprintError

MASK = "action_mask"
_LEAVES = spaces.Box, spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary, spaces.Text

Keys = tuple[str | int, ...]
Space = spaces.Space[Any]


def leaves(space: Space, keys: Keys = ()) -> Iterator[tuple[Keys, Space]]:
    """Yield each part that is not made of others, with the keys that lead to it."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        for key, part in space.spaces.items() if isinstance(space, spaces.Dict) else enumerate(space.spaces):
            if key != MASK:
                yield from leaves(part, (*keys, key))
    elif isinstance(space, _LEAVES) or is_text(space):
        yield keys, space
    else:
        raise PlayprintError(
            f"A space of the kind {type(space).__name__} cannot be recorded. Wrap it in one of numbers."
        )


def names(prefix: str, keys: Keys, leaf: Space) -> list[str]:
    stem, size = (
        re.sub(r"[\s.-]+", "_", "_".join(map(str, (prefix, *keys))).casefold()),
        int(np.prod(leaf.shape or ())),
    )
    if is_screen(leaf):
        return [stem if keys else f"{prefix}_frames"]
    return [stem] if size == 1 and keys else [f"{stem}_{index}" for index in range(size)]


def observation_fields(space: Space) -> list[Field]:
    fields = []
    for keys, leaf in leaves(space):
        screen = Screen.of(leaf)
        shape = screen.frame_shape if screen else None
        is_label = is_text(leaf)
        fields += [Field(name, is_label=is_label, shape=shape) for name in names("obs", keys, leaf)]
    return fields


def observed(space: Space, observation: Any) -> Iterator[Array]:
    """Yield a column of one row for each of `observation_fields`."""
    for keys, leaf in leaves(space):
        yield from as_columns(leaf, [reduce(getitem, keys, observation)])


def blank(space: Space) -> Any:
    """Return a value of the space's layout. Unlike `sample`, this leaves its random state alone."""
    if isinstance(space, spaces.Dict):
        return {key: blank(part) for key, part in space.items() if key != MASK}
    if isinstance(space, spaces.Tuple):
        return tuple(map(blank, space))
    return "text" if is_text(space) else np.zeros(space.shape or (), space.dtype) + getattr(space, "start", 0)


def as_columns(leaf: Space, values: Sequence[Any]) -> list[Array]:
    """Return a column for each of a leaf's fields, with a row for each of its values."""
    array = np.array(values)
    if array.ndim > 1 and (screen := Screen.of(leaf)):
        return [screen.frames(array)]
    # A game may write 0 for 0.0, or a double for a single. A column keeps one type, the widest of its space's kind.
    if array.dtype.kind in "biuf" and leaf.dtype is not None and leaf.dtype.kind in "iuf":
        is_whole = "f" not in (array.dtype.kind, leaf.dtype.kind)
        array = array.astype(np.int64 if is_whole else np.float64, copy=False)
    return [array] if array.ndim == 1 else list(array.reshape(len(array), -1).T)


def action_fields(space: Space) -> list[Action]:
    """Choices are counted from 0, wherever their space starts."""
    actions = []
    for keys, leaf in leaves(space):
        own = names("act", keys, leaf)
        if is_text(leaf):
            raise PlayprintError(
                "Actions that are text cannot be recorded from a space. Wrap it in one of numbers."
            )
        if isinstance(leaf, spaces.Box):
            # An axis with no limit has only the range that its values give it.
            ends = (
                np.nan_to_num([leaf.low.ravel(), leaf.high.ravel()], posinf=0, neginf=0)
                .astype(float)
                .T.tolist()
            )
            actions += [Action(name, bounds=(low, high)) for name, (low, high) in zip(own, ends, strict=True)]
        else:
            sizes = (
                2 if isinstance(leaf, spaces.MultiBinary) else getattr(leaf, "nvec", getattr(leaf, "n", 0))
            )
            actions += [
                Action(name, choices=int(size))
                for name, size in zip(own, np.broadcast_to(sizes, leaf.shape or ()).ravel(), strict=True)
            ]
    return actions


def as_numbers(space: Space, action: Any) -> list[Array]:
    """Return a column of one row for each of `action_fields`."""
    values = (
        np.asarray(reduce(getitem, keys, action), dtype=leaf.dtype) - getattr(leaf, "start", 0)
        for keys, leaf in leaves(space)
    )
    return [column for value in values for column in np.reshape(value, (-1, 1))]


def as_actions(space: Space, numbers: Floats) -> list[Any]:
    """Take a row for each game, with a column for each of `action_fields`."""
    if isinstance(space, spaces.Discrete):
        return list((numbers[:, 0].astype(np.int64) + space.start).tolist())
    if isinstance(space, spaces.Dict | spaces.Tuple):
        parts = list(space.values() if isinstance(space, spaces.Dict) else space)
        ends = np.cumsum([_size(part) for part in parts])
        by_part = map(as_actions, parts, np.split(numbers, ends[:-1], axis=1))
        rows = list(zip(*by_part, strict=True))
        return (
            [dict(zip(space, row, strict=True)) for row in rows] if isinstance(space, spaces.Dict) else rows
        )
    values = numbers.reshape(len(numbers), *(space.shape or ()))
    if isinstance(space, spaces.Box):
        values = np.clip(
            values if np.issubdtype(space.dtype, np.floating) else values.round(), space.low, space.high
        )
    actions = np.asarray(values + getattr(space, "start", 0), dtype=space.dtype)
    return [actions[row, ...] for row in range(len(actions))]


def _size(space: Space) -> int:
    return sum(math.prod(leaf.shape or ()) for _, leaf in leaves(space))


def mask_of(space: Space, observation: Any, info: Mapping[str, Any]) -> Array | None:
    """Return the allowed choices of all the discrete actions side by side, from either place where games put them."""
    mask = observation.get(MASK) if isinstance(observation, dict) and MASK in observation else info.get(MASK)
    if mask is None:
        return None
    if isinstance(space, spaces.Discrete):
        return np.asarray(mask, dtype=np.int8).ravel()
    if isinstance(space, spaces.Dict | spaces.Tuple) and isinstance(mask, Mapping | tuple):
        return np.concatenate([*_masks_of_parts(space, mask), []], axis=None).astype(np.int8)
    return _mask_of_several(space, mask)


def _mask_of_several(space: Space, mask: Any) -> Array | None:
    """Some games have a flag for each combination of choices, which no mask of separate actions can say."""
    choices = sum(action.choices or 0 for action in action_fields(space))
    if not choices:
        return None
    flags = np.empty(0) if isinstance(mask, Mapping) else _flattened(mask)
    if len(flags) == choices:
        return flags.astype(np.int8)
    warnings.warn(
        f"The {MASK} is left out. Give {choices} flags, one for each choice of each action in turn.",
        stacklevel=1,
    )
    return None


def _flattened(mask: Any) -> Array:
    """Its parts may differ in length, and be nested."""
    if isinstance(mask, tuple | list) or getattr(mask, "dtype", None) == np.object_:
        return np.concatenate([[], *map(_flattened, mask)])
    return np.ravel(mask)


def _masks_of_parts(space: Space, mask: Any) -> Iterator[Array]:
    """The mask is laid out like the space, as `Space.sample` takes it. A part with none allows everything."""
    for keys, leaf in leaves(space):
        own = reduce(
            lambda part, key: part.get(key) if isinstance(part, Mapping) else part and part[key], keys, mask
        )
        allowed = mask_of(leaf, None, {MASK: own})
        yield (
            np.ones(sum(action.choices or 0 for action in action_fields(leaf)))
            if allowed is None
            else allowed
        )


def random_action(space: Space, observation: Any, info: Mapping[str, Any]) -> Any:
    mask = mask_of(space, observation, info)
    if mask is None or isinstance(space, spaces.Discrete):
        return space.sample(mask)
    if isinstance(space, spaces.MultiDiscrete) and space.nvec.ndim == 1:
        return space.sample(tuple(np.split(mask, np.cumsum(space.nvec)[:-1])))
    numbers = np.concatenate(as_numbers(space, space.sample())).astype(float)
    for place, allowed in masks_by_action(action_fields(space), mask).items():
        numbers[place] = space.np_random.choice(np.flatnonzero(allowed))
    return as_actions(space, numbers[None])[0]


def masks_by_action(actions: Sequence[Action], mask: Array) -> dict[int, Array]:
    """Split the last axis of a mask. The keys are the discrete actions' places among all."""
    sizes = {place: action.choices for place, action in enumerate(actions) if action.choices}
    return dict(zip(sizes, np.split(mask, np.cumsum(list(sizes.values()))[:-1], axis=-1), strict=False))


def is_screen(space: Space) -> bool:
    return Screen.of(space) is not None


def is_text(space: Space) -> bool:
    """Games also have spaces of their own for text, as MiniGrid has for its missions."""
    if isinstance(space, _LEAVES):
        return isinstance(space, spaces.Text)
    if space.dtype is not None:
        return space.dtype.kind == "U" and not space.shape
    return any(get_args(base) == (str,) for base in getattr(space, "__orig_bases__", ()))


def notes_on_stacks(space: Space) -> list[str]:
    screens = ((names("obs", keys, leaf)[0], Screen.of(leaf)) for keys, leaf in leaves(space))
    return [
        f"{name} was taken for a stack of {screen.stacked} frames, of which each step keeps the last."
        for name, screen in screens
        if screen and screen.stacked > 1
    ]
