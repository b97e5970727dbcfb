"""The match file of Freitas's paper: JSON, with one object for each frame.

The paper names only the outer keys. Playprint writes a body as {"position": {"x", "y"}, "velocity": {"x", "y"}}, and
reads any form whose keys say which of its four numbers are the velocity, or else takes the position first.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from playprint.protocols.picaboo import BODIES, CHOICES, MOTION, PAPER_COLUMNS

SUFFIX = ".picaboo.json"

Frame = dict[str, Any]

_ACTION_KEYS = ("horizontalMovement", "verticalMovement", "flash", "taunt")
_PLAIN_KEYS = dict(
    zip(
        ("lastObstacleX", "lastObstacleY", "isVisible", *_ACTION_KEYS),
        (*PAPER_COLUMNS[-3:], *CHOICES),
        strict=True,
    )
)
# Not in the paper. They let one file hold several players and matches.
_OUR_KEYS = {"playerName": "player", "match": "episode"}


def is_match_file(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIX)


def is_frame(record: object) -> bool:
    return isinstance(record, dict) and {"targets", *_ACTION_KEYS} <= record.keys()


def as_step(frame: Frame) -> Frame:
    """Return the frame under the standard column names. Raises ValueError with the cause."""
    if missing := [key for key in ("player", "targets", *_PLAIN_KEYS) if key not in frame]:
        raise ValueError(f"it lacks {missing[0]}")
    if not isinstance(frame["targets"], list) or len(frame["targets"]) != len(BODIES) - 1:
        raise ValueError("targets is not a list of three")
    step = {
        _OUR_KEYS.get(key, key): value
        for key, value in frame.items()
        if key not in ("player", "targets", *_PLAIN_KEYS)
    }
    for name, body in zip(BODIES, [frame["player"], *frame["targets"]], strict=True):
        numbers = sorted(
            _numbers(body, ""),
            key=lambda found: (found[0].startswith("v") or "vel" in found[0], found[0].endswith("y")),
        )
        if len(numbers) != len(MOTION):
            raise ValueError(
                f"{'player' if name == 'self' else name} is not a position and a velocity of two numbers each"
            )
        step |= {f"obs_{name}_{part}": value for part, (_, value) in zip(MOTION, numbers, strict=True)}
    return step | {column: frame[key] for key, column in _PLAIN_KEYS.items()}


def as_frames(table: pa.Table) -> pa.Table:
    def body(step: Frame, name: str) -> Frame:
        x, y, across, up = (step[f"obs_{name}_{part}"] for part in MOTION)
        return {"position": {"x": x, "y": y}, "velocity": {"x": across, "y": up}}

    return pa.Table.from_pylist(
        [
            {"player": body(step, "self"), "targets": [body(step, name) for name in BODIES[1:]]}
            | {key: step[column] for key, column in (_PLAIN_KEYS | _OUR_KEYS).items()}
            | {"isVisible": bool(step["obs_is_visible"])}
            | ({"level": step["level"]} if "level" in step else {})
            for step in table.to_pylist()
        ]
    )


def _numbers(value: object, path: str) -> Iterator[tuple[str, float]]:
    """Unity's vectors may come with a z, which a flat game does not use."""
    if isinstance(value, dict):
        for key, inner in value.items():
            if key.casefold() != "z":
                yield from _numbers(inner, path + key.casefold())
    elif isinstance(value, list):
        for inner in value:
            yield from _numbers(inner, path + "#")
    elif isinstance(value, int | float):
        yield path, value
