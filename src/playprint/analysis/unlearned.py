"""The part of a recording on which clones can fairly be judged."""

import numpy as np

from playprint.analysis.encoder import require_fields
from playprint.clones.collection import Clones
from playprint.recordings.recording import Recording
from playprint.support.arrays import Ints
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


def steps_to_skip(clones: Clones, recording: Recording, all_play: bool) -> tuple[Ints, list[str]]:
    """Return how many of each episode's first steps to leave out, and notes. No player is left out wholly."""
    episodes, learned = recording.episodes, clones.studied.steps_in(recording)
    if not learned.any():
        return learned, []
    if all_play:
        return 0 * learned, [
            f"The clones learned from {learned.sum():,} of these steps, which flatters them."
        ]
    has_no_more = np.bincount(episodes.player, learned) == episodes.player_steps
    skipped, notes = learned * ~has_no_more[episodes.player], []
    if skipped.any():
        notes.append(
            f"The clones learned from {skipped.sum():,} of the {recording.steps:,} steps, so those were left out. "
            "--all-play includes them."
        )
    if has_no_more.any():
        names = listing(episodes.players[player] for player in np.flatnonzero(has_no_more))
        notes.append(
            f"The clones learned from all this play of {names}, which flatters them. Give other play."
        )
    return skipped, notes
