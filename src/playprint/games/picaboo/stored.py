"""Stored matches, played again."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from playprint.games.picaboo.match import REPLAY_COLUMNS, replay, seen_from, stored_room
from playprint.games.picaboo.observations import KINDS
from playprint.games.picaboo.rooms import Room
from playprint.recordings.recording import Recording
from playprint.recordings.tables import as_table
from playprint.support.arrays import Ints, changes
from playprint.support.errors import PlayprintError, listing, require_choice


def episodes(recording: Recording) -> Iterator[tuple[pa.Table, Room, Ints]]:
    """Yield each player's rows of each match, with its room and the states that they replay to."""
    if missing := [name for name in REPLAY_COLUMNS if name not in recording.columns.names]:
        raise PlayprintError(
            f"{recording.name} is not a Pic-a-boo match saved by Playprint: it lacks {listing(missing)}."
        )
    table = recording.to_table().sort_by([(name, "ascending") for name in ("player", "episode", "step")])
    starts = np.flatnonzero(changes(table["player"].to_numpy(), table["episode"].to_numpy()))
    for start, end in zip(starts, [*starts[1:], len(table)], strict=True):
        rows = table.slice(start, end - start)
        numbers = {name: rows[name].to_numpy() for name in (*REPLAY_COLUMNS, "step")}
        name = f"{recording.name}, match {rows['episode'][0]}"
        if any(values.dtype.kind not in "iu" for values in numbers.values()):
            raise PlayprintError(
                f"{name}: {listing(REPLAY_COLUMNS)} must all hold whole numbers. Use the file as it was saved."
            )
        level = rows["level"][0].as_py() if "level" in rows.column_names else None
        room = stored_room(int(numbers["rules"][0]), level, name)
        yield rows, room, replay(numbers, room, name)


def seen_again(recording: Recording, kinds: Sequence[str]) -> Iterator[pa.Table]:
    """Yield the recording with other kinds of observation in place of its own."""
    for kind in kinds:
        require_choice("observe", kind, KINDS)
    for rows, room, states in episodes(recording):
        seen = as_table([seen_from(rows["seat"][0].as_py(), states[:-1], kinds, room)])
        kept = {name: rows[name] for name in rows.column_names if not name.startswith("obs_")}
        yield pa.table(kept | dict(zip(seen.column_names, seen.columns, strict=True)))
