"""The ways in which libraries keep several episodes in arrays. Each becomes arrays with a row for each step."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from playprint.formats.readers.arrays import as_array, from_arrays, is_seen, standard_name
from playprint.formats.source import Source
from playprint.support.arrays import Array, Ints
from playprint.support.errors import PlayprintError, counted

FEW_ACTIONS = 8
SMOOTHER = 0.7  # how much less observations must change along an axis, for it to be taken for time
_CUTS, _LENGTHS = ("indices", "episode_ends"), ("lengths", "episode_lengths", "ep_lens", "traj_lengths")


def from_stored_arrays(
    name: str, arrays: Mapping[str, Array], stem: str, reload: Callable[[str], Array] | None = None
) -> Source:
    """Take a file's arrays, whether their first axis is steps, episodes, or episodes end to end."""
    actions = next((one for key, one in arrays.items() if standard_name(key).startswith("act")), np.empty(0))
    if _has_two_leading_axes(arrays, actions):
        episodes, note = _unstacked(arrays, actions)
        source = from_episodes(name, _numbered(stem, episodes))
        return replace(source, notes=(f"{name}: {note}", *source.notes))
    if actions.ndim and (lengths := _episode_lengths(arrays, len(actions))) is not None:
        return from_episodes(name, _numbered(stem, _cut(arrays, lengths)))
    return from_arrays(name, arrays, stem, reload)


def from_episodes(name: str, episodes: Mapping[str, Mapping[str, Any]]) -> Source:
    """Take each episode's arrays, by its name. One value holds for every step, or if it is a flag, for the last."""
    parts: dict[str, list[Array]] = {}
    unread: set[str] = set()
    for episode, given in episodes.items():
        arrays = {key: as_array(name, key, values) for key, values in given.items() if values is not None}
        acted = [one for key, one in arrays.items() if standard_name(key).startswith("act") and one.ndim]
        steps = min(map(len, acted or [one for one in arrays.values() if one.ndim]), default=0)
        if not any(standard_name(key) == "episode" for key in arrays):
            arrays["episode"] = np.asarray(episode)
        for key, values in arrays.items() if steps else ():
            if not values.ndim and standard_name(key) in ("terminated", "truncated"):
                values = (np.arange(steps) == steps - 1) & bool(values)
            elif not values.ndim:
                values = np.full(steps, values)
            elif len(values) != steps and not (is_seen(key) and len(values) == steps + 1):
                if is_seen(key):
                    raise PlayprintError(
                        f"{name}, episode {episode}: {key} has {len(values):,} rows for {steps:,} actions. "
                        "Give a row for each step. Observations may have one more at the end."
                    )
                unread.add(key)
            parts.setdefault(key, []).append(values[:steps])
    unread |= {key for key, own in parts.items() if len(own) < max(map(len, parts.values()))}
    try:
        joined = {key: np.concatenate(own) for key, own in parts.items() if key not in unread}
    except (ValueError, TypeError) as error:
        raise PlayprintError(
            f"{name}: its episodes' arrays differ in shape ({error}). Read them apart."
        ) from error
    source = from_arrays(name, joined, "")
    notes = [f"{name}: {key} was not read, as it has no row for each step." for key in sorted(unread)]
    return replace(source, notes=(*source.notes, *notes))


def _numbered(stem: str, episodes: list[dict[str, Array]]) -> dict[str, dict[str, Array]]:
    return {f"{stem}/{number}": episode for number, episode in enumerate(episodes, 1)}


def _has_two_leading_axes(arrays: Mapping[str, Array], actions: Array) -> bool:
    """The observations and any rewards must have them too. With no rewards, a few columns are a step's actions."""
    if actions.ndim < 2 or actions.shape[1] == 1:
        return False
    seen = [values for key, values in arrays.items() if standard_name(key).startswith("obs")]
    rewards = [values for key, values in arrays.items() if standard_name(key) == "reward" and values.ndim]
    if not rewards and actions.ndim == 2 and (actions.shape[1] <= FEW_ACTIONS or not seen):
        return False
    return all(one.shape[:2] == actions.shape[:2] for one in rewards) and all(
        one.ndim > 2 and sorted(np.subtract(one.shape[:2], actions.shape[:2])) in ([0, 0], [0, 1])
        for one in seen
    )


def _unstacked(arrays: Mapping[str, Array], actions: Array) -> tuple[list[dict[str, Array]], str]:
    """Time is the second axis, unless observations run more smoothly along the first, as in a rollout buffer."""
    seen = next((one for key, one in arrays.items() if is_seen(key) and one.dtype.kind in "iuf"), actions)
    sample = seen[:64, :64].astype(float) if seen.ndim > 1 and seen.dtype.kind in "biuf" else np.zeros((2, 2))
    first, second = (np.abs(np.diff(sample, axis=axis)).mean() if len(sample) > 1 else 0 for axis in (0, 1))
    is_time_first = len(seen) == len(actions) + 1 or (
        seen.shape[:2] == actions.shape[:2] and first < SMOOTHER * second
    )
    count, steps = actions.shape[1::-1] if is_time_first else actions.shape[:2]

    def part(values: Array, number: int) -> Array:
        if is_time_first and values.ndim > 1 and values.shape[1] == count:
            return values[:, number]
        return np.asarray(values[number]) if values.ndim and len(values) == count else values

    episodes = [{key: part(values, number) for key, values in arrays.items()} for number in range(count)]
    episodes = [piece for episode in episodes for piece in _without_padding(episode, steps)]
    axes = "(step, game, ...)" if is_time_first else "(episode, step, ...)"
    note = f"its arrays were read as {axes}, making {counted(len(episodes), 'episode')}."
    return episodes, f"{note} If that is wrong, save them with a row for each step."


def _without_padding(arrays: dict[str, Array], steps: int) -> list[dict[str, Array]]:
    """Keep only the stated length. Without one, begin a new episode after each end."""
    if stated := [int(arrays.pop(key)) for key in _LENGTHS if key in arrays and not arrays[key].ndim]:
        return [{key: values[: stated[0]] if values.ndim else values for key, values in arrays.items()}]
    ends = np.union1d(_ends(arrays, steps), [steps])
    starts = [0, *ends[:-1]]
    return [
        {key: values[start:end] if values.ndim else values for key, values in arrays.items()}
        for start, end in zip(starts, ends, strict=True)
    ]


def _ends(arrays: Mapping[str, Array], steps: int) -> Ints:
    has_ended = np.zeros(steps + 1, bool)
    for key, values in arrays.items():
        if values.size == steps and values.ndim and values.dtype.kind in "biuf":
            if standard_name(key) in ("terminated", "truncated"):
                has_ended[1:] |= values.ravel() != 0
            elif standard_name(key) == "episode_starts":
                has_ended[1:-1] |= values.ravel()[1:] != 0
    return np.flatnonzero(has_ended)


def _episode_lengths(arrays: Mapping[str, Array], steps: int) -> Ints | None:
    """Where a file says how it is cut, or has one more observation for each episode that its flags end."""
    for key, values in arrays.items():
        if values.ndim == 1 and len(values) < steps and (values.dtype.kind in "iu" or not len(values)):
            ends = np.cumsum(values) if key in _LENGTHS else values.astype(np.int64)
            if key in (*_CUTS, *_LENGTHS) and (np.diff(ends, prepend=0) > 0).all() and (ends <= steps).all():
                return np.diff(np.union1d(ends, [steps]), prepend=0).astype(np.int64)
    lengths = np.diff(np.union1d(_ends(arrays, steps), [steps]), prepend=0)
    has_last_observations = any(
        is_seen(key) and one.shape[:1] == (steps + len(lengths),) for key, one in arrays.items()
    )
    return lengths if has_last_observations and len(lengths) > 1 else None


def _cut(arrays: Mapping[str, Array], lengths: Ints) -> list[dict[str, Array]]:
    episodes: list[dict[str, Array]] = [{} for _ in lengths]
    for key, values in arrays.items():
        if key in (*_CUTS, *_LENGTHS):
            continue
        parts = [values] * len(lengths)
        if values.shape[:1] == (lengths.sum() + len(lengths),):
            parts = np.split(values, np.cumsum(lengths + 1)[:-1])
        elif values.shape[:1] in ((lengths.sum(),), (lengths.sum() + 1,)):
            parts = np.split(values, np.cumsum(lengths)[:-1])
        elif values.shape == lengths.shape:
            parts = list(map(np.asarray, values))
        for episode, part in zip(episodes, parts, strict=True):
            episode[key] = part
    return episodes
