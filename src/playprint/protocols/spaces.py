"""Gymnasium's spaces as the columns of a recording."""

import re
from collections.abc import Iterator, Mapping
from functools import reduce
from operator import getitem
from typing import Any

import numpy as np
from gymnasium import spaces

from playprint.recordings.schema import Action, Field
from playprint.support.arrays import Array
from playprint.support.errors import PlayprintError

MASK = "action_mask"
LEAST_SCREEN_SIDE = 16
_LEAVES = spaces.Box, spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary, spaces.Text

Keys = tuple[str | int, ...]
Space = spaces.Space[Any]


def leaves(space: Space, keys: Keys = ()) -> Iterator[tuple[Keys, Space]]:
    """Yield each part that is not made of others, with the keys that lead to it."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        for key, part in space.spaces.items() if isinstance(space, spaces.Dict) else enumerate(space.spaces):
            if key != MASK:
                yield from leaves(part, (*keys, key))
    elif isinstance(space, _LEAVES):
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
        height, width, channels = (*(leaf.shape or ()), 1, 1, 1)[:3]
        shape = (height, width, channels) if is_screen(leaf) else None
        fields += [
            Field(name, is_label=isinstance(leaf, spaces.Text), shape=shape)
            for name in names("obs", keys, leaf)
        ]
    return fields


def observed(space: Space, observation: Any) -> Iterator[Array]:
    """Yield a column of one row for each of `observation_fields`."""
    for keys, leaf in leaves(space):
        value = np.array(reduce(getitem, keys, observation))
        yield from [np.atleast_3d(value)[None].astype(np.uint8)] if is_screen(leaf) else value.reshape(-1, 1)


def action_fields(space: Space) -> list[Action]:
    """Choices are counted from 0, wherever their space starts."""
    actions = []
    for keys, leaf in leaves(space):
        own = names("act", keys, leaf)
        if isinstance(leaf, spaces.Text):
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


def as_action(space: Space, numbers: Iterator[float]) -> Any:
    if isinstance(space, spaces.Dict):
        return {key: as_action(part, numbers) for key, part in space.spaces.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(as_action(part, numbers) for part in space.spaces)
    values = np.fromiter(numbers, float, int(np.prod(space.shape or ()))).reshape(space.shape or ())
    if isinstance(space, spaces.Box):
        values = np.clip(
            values if np.issubdtype(space.dtype, np.floating) else values.round(), space.low, space.high
        )
    action = np.asarray(values + getattr(space, "start", 0), dtype=space.dtype)
    return int(action) if isinstance(space, spaces.Discrete) else action


def mask_of(space: Space, observation: Any, info: Mapping[str, Any]) -> Array | None:
    """Return the allowed choices of a single discrete action, from either place where games put them."""
    mask = (
        observation.get(MASK) if isinstance(observation, Mapping) and MASK in observation else info.get(MASK)
    )
    return (
        np.asarray(mask, dtype=np.int8) if mask is not None and isinstance(space, spaces.Discrete) else None
    )


def is_screen(space: Space) -> bool:
    shape = space.shape or ()
    is_picture = len(shape) == 2 or (len(shape) == 3 and shape[2] in (1, 3, 4))
    return is_picture and space.dtype == np.uint8 and min(shape[:2]) >= LEAST_SCREEN_SIDE
