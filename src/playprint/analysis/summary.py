"""What a recording, or a set of clones, holds."""

from collections import Counter
from typing import TYPE_CHECKING

import numpy as np

from playprint.analysis.clone_results import ClonesSummary
from playprint.analysis.results import ActionSummary, Summary
from playprint.recordings.recording import Recording
from playprint.recordings.schema import Field

if TYPE_CHECKING:
    from playprint.clones.collection import Clones


def summarise(recording: Recording) -> Summary:
    episodes, schema = recording.episodes, recording.schema
    widths = Counter(field.column for field in schema.observations if field.index is not None)
    used = {field.column for field in schema.fields.values()} | {"step"}
    return Summary(
        steps=recording.steps,
        episodes=len(episodes),
        sessions=int(episodes.session[-1]) + 1,
        players=list(episodes.players),
        player_steps=episodes.player_steps.tolist(),
        player_episodes=np.bincount(episodes.player).tolist(),
        levels=list(episodes.levels),
        observations={field.column: _kind(field, widths[field.column]) for field in schema.observations},
        actions=[
            ActionSummary(
                name=action.name, discrete=action.is_discrete, choices=action.choices, bounds=action.bounds
            )
            for action in schema.actions
        ],
        other_columns=[name for name in recording.columns.names if name not in used],
        game=schema.game,
        step_seconds=schema.step_seconds,
        notes=list(recording.notes),
    )


def summarise_clones(clones: "Clones") -> ClonesSummary:
    return ClonesSummary(
        players=list(clones.players),
        method=clones.method,
        observations=[field.name for field in clones.body.observations],
        actions=[action.name for action in clones.schema.actions],
        notes=list(clones.notes),
    )


def _kind(field: Field, width: int) -> str:
    if field.shape:
        return "frames of {} x {} x {}".format(*field.shape)
    return f"vector of {width}" if width else "label" if field.is_label else "number"
