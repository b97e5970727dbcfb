"""What is behind `Recording.from_arrays`."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any

from playprint.formats.options import ReadOptions
from playprint.formats.readers.arrays import from_arrays
from playprint.formats.reading import read
from playprint.recordings.recording import Recording
from playprint.support.errors import PlayprintError


def recording_of(
    features: Mapping[str, Any], others: Mapping[str, Any], step_seconds: float | None, options: ReadOptions
) -> Recording:
    if step_seconds is not None and not step_seconds > 0:
        raise PlayprintError(f"step_seconds cannot be {step_seconds}. Give more than 0.")
    arrays = dict(others)
    for prefix, given in features.items():
        if isinstance(given, list | tuple) and given and isinstance(given[0], Mapping):
            given = {name: [step.get(name) for step in given] for name in given[0]}
        parts = given.items() if isinstance(given, Mapping) else [(None, given)]
        arrays |= {
            prefix if name is None else f"{prefix}_{str(name).removeprefix(f'{prefix}_')}": part
            for name, part in parts
        }
    # A copy, since a training loop goes on writing into its buffers.
    source = from_arrays("arrays", deepcopy(arrays), "")
    return read([replace(source, step_seconds=step_seconds)], options)
