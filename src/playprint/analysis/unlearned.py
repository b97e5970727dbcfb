"""The part of a recording on which clones can fairly be judged."""

import numpy as np

from playprint.analysis.encoder import require_fields
from playprint.clones.collection import Clones
from playprint.recordings.recording import Recording
from playprint.recordings.stretches import Stretches
from playprint.support.errors import listing


def require_readable(clones: Clones, recording: Recording) -> None:
    body = clones.body
    fields = (*body.observations, *(control.action for control in body.controls.each))
    axes = (
        control.action for control in body.controls.each if control.travel or control.action.index is not None
    )
    numeric = (*body.senses.fields[: body.senses.numbers], *axes)
    screens = {field.name: field.shape for field in fields if field.shape}
    require_fields(
        recording, tuple(field.name for field in fields), tuple(field.name for field in numeric), screens
    )


def fair_stretches(clones: Clones, recording: Recording, all_play: bool) -> tuple[Stretches, list[str]]:
    """Return the play that the clones did not learn from, and notes. No player is left out wholly."""
    episodes, unlearned = recording.episodes, clones.studied.unlearned(recording)
    has_none = np.bincount(episodes.player, unlearned.steps) == 0
    is_whole = has_none[episodes.player] | all_play
    fair = Stretches(unlearned.begin * ~is_whole, np.where(is_whole, episodes.steps, unlearned.end))
    notes = []
    if skipped := recording.steps - fair.steps.sum():
        notes.append(
            f"The clones learned from {skipped:,} of the {recording.steps:,} steps, so those were left out. "
            "--all-play includes them."
        )
    if (is_flattered := fair.steps > unlearned.steps).any():
        names = listing(episodes.players[player] for player in np.unique(episodes.player[is_flattered]))
        notes.append(f"The clones of {names} are judged on play that they learned from, which flatters them.")
    return fair, notes
