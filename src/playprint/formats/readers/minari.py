"""Minari's data sets, in its HDF5, Arrow and Parquet storage. Minari itself is not needed."""

import io
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from gymnasium import spaces as gym
from PIL import Image

from playprint.formats.layouts import MinariLayout
from playprint.formats.options import ReadOptions
from playprint.formats.source import Source
from playprint.formats.text import read_text
from playprint.protocols import spaces
from playprint.protocols.columns import mask_column
from playprint.protocols.screens import LEAST_SIDE
from playprint.recordings.schema import Schema
from playprint.recordings.tables import as_table
from playprint.support import progress
from playprint.support.arrays import Array
from playprint.support.errors import PlayprintError, counted
from playprint.support.extras import extra

_OUTCOMES = {"rewards": "reward", "terminations": "terminated", "truncations": "truncated"}
_BOOKKEEPING = (
    "id",
    "total_steps",
    "seed",
    "rewards_sum",
    "rewards_mean",
    "rewards_std",
    "rewards_max",
    "rewards_min",
)


@dataclass(frozen=True)
class _MinariEpisode:
    number: int
    parts: Any  # by name, whether an HDF5 group or a dict of Arrow's arrays
    metadata: Mapping[str, Any]


def read(path: Path, options: ReadOptions) -> Source:
    """`path` is the data set's `metadata.json`."""
    with _understood(path):
        metadata = json.loads(read_text(path))
        seen, done = (_space(json.loads(metadata[f"{name}_space"])) for name in ("observation", "action"))
        game = json.loads(metadata.get("env_spec") or "{}").get("id")
        total, fields, actions = (
            int(metadata["total_episodes"]),
            spaces.observation_fields(seen),
            spaces.action_fields(done),
        )
        tables = [
            _table(episode, seen, done)
            for episode in progress.tracked("Reading episodes", _episodes(path), total)
        ]
        table = pa.concat_tables(tables, promote_options="permissive") if tables else pa.table({})
    notes = []
    if len(tables) != total:
        notes.append(f"{path}: it promises {counted(total, 'episode')}, and {len(tables):,} were found.")
    notes += [f"{path}: {note}" for note in spaces.notes_on_stacks(seen)]
    # Minari compresses no picture whose first axis is short, as that of a stack is.
    if metadata.get("jpeg_encoding", True) and any(
        spaces.is_screen(leaf) and (leaf.shape or (0,))[0] >= LEAST_SIDE for _, leaf in spaces.leaves(seen)
    ):
        notes.append(
            f"{path}: Minari stores large frames as JPEG, so they differ a little from what the player saw."
        )
    source = Source.holding(
        str(path.parent), table, declared=Schema((), tuple(actions), game), notes=tuple(notes)
    )
    screens = (place for place, (_, leaf) in enumerate(spaces.leaves(seen)) if spaces.is_screen(leaf))
    for field, place in zip((field for field in fields if field.shape), screens, strict=True):
        assert field.shape
        source = source.with_frames(field.name, field.shape, partial(_frames, path, seen, place))
    return source


@contextmanager
def _understood(path: Path) -> Iterator[None]:
    try:
        yield
    except PlayprintError:
        raise
    except (
        LookupError,
        ValueError,
        TypeError,
        AttributeError,
        AssertionError,
        OSError,
        RuntimeError,
        pa.ArrowException,
    ) as error:
        raise PlayprintError(
            f"{path.parent} is not a whole Minari data set ({type(error).__name__}: {error}). "
            "Copy or download it again."
        ) from error


def _space(given: Mapping[str, Any]) -> spaces.Space:
    match given["type"]:
        case "Dict":
            return gym.Dict({key: _space(part) for key, part in given["subspaces"].items()})
        case "Tuple":
            return gym.Tuple(map(_space, given["subspaces"]))
        case "Box":
            low, high = (np.array(given[end], given["dtype"]) for end in ("low", "high"))
            return gym.Box(low, high, given["shape"], given["dtype"])
        case "Discrete":
            return gym.Discrete(given["n"], start=given["start"])
        case "MultiDiscrete":
            return gym.MultiDiscrete(given["nvec"], start=given.get("start"))
        case "MultiBinary":
            return gym.MultiBinary(given["n"])
        case "Text":
            return gym.Text(given["max_length"])
    raise ValueError(f"it has a space of the kind {given['type']}")


def _episodes(path: Path) -> Iterator[_MinariEpisode]:
    if path.with_name(MinariLayout.HDF5).exists():
        if not path.with_name(MinariLayout.HDF5).stat().st_size:
            return
        with extra("h5py", "minari").File(path.with_name(MinariLayout.HDF5), "r", locking=False) as file:
            for number in sorted(int(name.removeprefix("episode_")) for name in file):
                yield _MinariEpisode(number, file[f"episode_{number}"], file[f"episode_{number}"].attrs)
        return
    for number in sorted(int(folder.name) for folder in path.parent.iterdir() if folder.name.isdecimal()):
        folder, tables = path.with_name(str(number)), []
        for part in sorted(folder.glob("part-*")):
            with part.open("rb") as raw:
                tables.append(
                    pq.read_table(raw) if part.suffix == ".parquet" else pa.ipc.open_file(raw).read_all()
                )
        table = pa.concat_tables(tables)
        table.validate(full=True)
        # Every column has a row for the last observation, which for the others is padding.
        parts = {
            name: table[name].combine_chunks()[: None if name in ("observations", "infos") else -1]
            for name in table.column_names
        }
        yield _MinariEpisode(number, parts, json.loads(read_text(folder / "metadata.json")))


def _part(whole: Any, keys: spaces.Keys) -> Any:
    for key in keys:
        whole = (
            whole.field(str(key))
            if isinstance(whole, pa.Array)
            else whole[f"_index_{key}" if isinstance(key, int) else key]
        )
    return whole


def _values(stored: Any) -> Array:
    """Return a row for each step."""
    if not isinstance(stored, pa.Array):
        return np.asarray(
            stored.asstr()[()]
            if stored.dtype.metadata and stored.dtype.metadata.get("vlen") is str
            else stored[()]
        )
    if pa.types.is_fixed_size_list(stored.type):
        return np.asarray(stored.flatten().to_numpy(zero_copy_only=False)).reshape(
            len(stored), stored.type.list_size
        )
    return np.asarray(stored.to_numpy(zero_copy_only=False))


def _table(episode: _MinariEpisode, seen: spaces.Space, done: spaces.Space) -> pa.Table:
    parts, steps = episode.parts, len(episode.parts["rewards"])

    def columns(space: spaces.Space, whole: str, prefix: str) -> Iterator[tuple[str, Array]]:
        for keys, leaf in spaces.leaves(space):
            if not spaces.is_screen(leaf):
                values = _values(_part(parts[whole], keys))
                if len(values) != steps + (prefix == "obs"):
                    raise ValueError(f"episode {episode.number} has {len(values)} {whole} for {steps} steps")
                values = values[:steps] - getattr(leaf, "start", 0) if prefix == "act" else values[:steps]
                yield from zip(spaces.names(prefix, keys, leaf), values.reshape(steps, -1).T, strict=True)

    table = dict([*columns(seen, "observations", "obs"), *columns(done, "actions", "act")])
    table |= {column: _values(parts[name]) for name, column in _OUTCOMES.items()}
    table |= _masks(parts, done, steps)
    labels = {
        name: value.item() if isinstance(value, np.generic) else value
        for name, value in episode.metadata.items()
        if isinstance(value, str | int | float | np.generic) and name not in (*_BOOKKEEPING, *table)
    }
    return as_table([table], **labels | {"episode": str(episode.number)})


def _masks(parts: Any, done: spaces.Space, steps: int) -> dict[str, Array]:
    """A mask is one vector for all the actions or, among the observations, a tuple with one for each."""
    actions = spaces.action_fields(done)
    choices = [action.choices for action in actions if action.choices]
    layouts: list[list[spaces.Keys]] = [[(spaces.MASK,)], [(spaces.MASK, n) for n in range(len(choices))]]
    for whole, layout in product(("observations", "infos"), layouts):
        with suppress(LookupError, AttributeError, TypeError, ValueError):
            flags = np.hstack(
                [_values(_part(parts[whole], keys))[:steps].reshape(steps, -1) for keys in layout]
            )
            if flags.shape[1] == sum(choices):
                by_action = spaces.masks_by_action(actions, flags != 0)
                return {mask_column(actions[place].name): part for place, part in by_action.items()}
    return {}


def _frames(path: Path, seen: spaces.Space, place: int) -> Iterator[Array]:
    keys, leaf = list(spaces.leaves(seen))[place]
    with _understood(path):
        for episode in _episodes(path):
            stored = _values(_part(episode.parts["observations"], keys))
            is_jpeg = stored.shape[1:] != leaf.shape and not (
                stored.ndim == 2 and stored.shape[1] == np.prod(leaf.shape or ())
            )
            for cell in stored[:-1]:
                picture = (
                    np.asarray(Image.open(io.BytesIO(bytes(cell)), formats=["JPEG"])) if is_jpeg else cell
                )
                yield spaces.as_columns(leaf, [picture.reshape(leaf.shape or ())])[0][0]
