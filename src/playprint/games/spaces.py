"""Gymnasium's spaces as the columns of a recording."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from playprint.recordings.schema import Action, Field
from playprint.support.arrays import Array
from playprint.support.errors import PlayprintError

MASK = "action_mask"
LEAST_SCREEN_SIDE = 16
_LEAVES = spaces.Box, spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary

Space = spaces.Space[Any]


def leaves(space: Space, value: Any = None, path: str = "") -> Iterator[tuple[str, Space, Any]]:
    """Yield each part that is not made of others: its name, its space, and its part of `value`."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        parts = space.spaces.items() if isinstance(space, spaces.Dict) else enumerate(space.spaces)
        for key, part in parts:
            if key != MASK:
                yield from leaves(part, None if value is None else value[key], f"{path}_{key}".casefold())
    elif isinstance(space, _LEAVES):
        yield path, space, value
    else:
        raise PlayprintError(
            f"A space of the kind {type(space).__name__} cannot be recorded. Wrap it in one of numbers."
        )


def observation_fields(space: Space) -> list[Field]:
    fields = []
    for path, leaf, _ in leaves(space):
        if _is_screen(leaf):
            height, width, channels = (*(leaf.shape or ()), 1)[:3]
            fields.append(Field(f"obs{path or '_frames'}", shape=(height, width, channels)))
        else:
            fields += [Field(name) for name in _names(f"obs{path}", leaf)]
    return fields


def observed(space: Space, observation: Any) -> Iterator[Array]:
    """Yield a column of one row for each of `observation_fields`."""
    for _, leaf, value in leaves(space, observation):
        yield from [np.atleast_3d(value)[None].copy()] if _is_screen(leaf) else np.array(value).reshape(-1, 1)


def action_fields(space: Space) -> list[Action]:
    """Choices are counted from 0, wherever their space starts."""
    actions = []
    for path, leaf, _ in leaves(space):
        names = _names(f"act{path}", leaf)
        if isinstance(leaf, spaces.Box):
            ranges = zip(leaf.low.ravel().tolist(), leaf.high.ravel().tolist(), strict=True)
            limit = float(np.finfo(np.float32).max)
            actions += [
                Action(name, bounds=(max(low, -limit), min(high, limit)))
                for name, (low, high) in zip(names, ranges, strict=True)
            ]
        else:
            sizes = np.broadcast_to(
                2 if isinstance(leaf, spaces.MultiBinary) else getattr(leaf, "nvec", getattr(leaf, "n", 0)),
                leaf.shape or (),
            )
            actions += [
                Action(name, choices=int(size)) for name, size in zip(names, sizes.ravel(), strict=True)
            ]
    return actions


def as_numbers(space: Space, action: Any) -> list[Array]:
    """Return a column of one row for each of `action_fields`."""
    return [
        column
        for _, leaf, value in leaves(space, action)
        for column in (np.asarray(value, dtype=leaf.dtype) - getattr(leaf, "start", 0)).reshape(-1, 1)
    ]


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


def _is_screen(space: Space) -> bool:
    shape = space.shape or ()
    is_picture = len(shape) == 2 or (len(shape) == 3 and shape[2] in (1, 3, 4))
    return is_picture and space.dtype == np.uint8 and min(shape[:2]) >= LEAST_SCREEN_SIDE


def _names(stem: str, space: Space) -> list[str]:
    size = int(np.prod(space.shape or ()))
    return [stem] if size == 1 and "_" in stem else [f"{stem}_{index}" for index in range(size)]
