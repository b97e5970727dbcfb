"""The steps of a replay are moves or inputs. They come when the player chooses, and have no set duration."""

from dataclasses import replace

import msgspec

from playprint.formats import replays
from playprint.formats.ingest import diagnostics
from playprint.formats.ingest.assembly import InputTable
from playprint.formats.options import ReadOptions
from playprint.recordings.recording import Recording


def with_usual_tick(table: InputTable) -> InputTable:
    """Take a replay's rows as they are, unless the user gave a tick."""
    if not replays.is_replay(table.source):
        return table
    return replace(table, options=ReadOptions(tick=0) | table.options)


def without_step_duration(recording: Recording) -> Recording:
    """A player's pace is part of their style here, and no fault of the log."""
    misleading = diagnostics.on_durations(recording.ticks)
    return replace(
        recording,
        schema=msgspec.structs.replace(recording.schema, step_seconds=None),
        ticks={},
        notes=tuple(note for note in recording.notes if note not in misleading),
    )
