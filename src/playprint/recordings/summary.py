"""What a recording holds."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from playprint.recordings.recording import Recording
from playprint.recordings.schema import Field
from playprint.support.results import Result


@dataclass(frozen=True, kw_only=True)
class ActionSummary:
    name: str
    discrete: bool
    choices: int | None
    bounds: tuple[float, float] | None


@dataclass(frozen=True, kw_only=True)
class Summary(Result):
    """What a recording holds, and how it was understood."""

    steps: int
    episodes: int
    sessions: int
    players: list[str]
    player_steps: list[int]
    player_episodes: list[int]
    levels: list[str]
    observations: dict[str, str]
    actions: list[ActionSummary]
    other_columns: list[str]
    game: str | None
    step_seconds: float | None
    notes: list[str]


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


def _kind(field: Field, width: int) -> str:
    if field.shape:
        return "frames of {} x {} x {}".format(*field.shape)
    if width:
        return f"vector of {width}"
    return "label" if field.is_label else "number"
