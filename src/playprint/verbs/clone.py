from pathlib import Path
from typing import Unpack

import msgspec
import numpy as np

from playprint.clones.collection import FILE_NAME, METHODS, Clones
from playprint.evaluation.held_out import require_readable
from playprint.formats.options import ReadOptions
from playprint.formats.reading import Play, read
from playprint.recordings.recording import Recording
from playprint.recordings.stretches import only
from playprint.support.errors import PlayprintError, listing, require_at_least, require_choice
from playprint.support.files import PathLike, require_writable


def clone(
    *play: Play,
    out: PathLike | None = None,
    method: str | None = None,
    add: bool = False,
    train_steps: int | None = None,
    seed: int = 0,
    force: bool = False,
    **options: Unpack[ReadOptions],
) -> Clones:
    """Make a bot that plays like each player. A fifth of the play is held out, to know when to stop.

    Args:
        out: The folder in which to save the clones.
        method: "styled" (the default), or "paper" for Freitas's.
        add: Add the new players to the clones in `out`, which stay as they are.
        train_steps: How many batches to train on. By default that follows from the amount of play.
        force: Replace the clones in `out` or, with `add`, those of the same names.

    The other arguments are described in `playprint.verbs`.
    """
    require_choice("method", method or "styled", METHODS)
    require_at_least("train-steps", train_steps, 1)
    require_at_least("seed", seed, 0)
    if add and out is None:
        raise PlayprintError("--add needs the folder of clones to add to. Give it as --out.")
    earlier = Clones.load(out) if add and out is not None else None
    if earlier and method not in (None, earlier.method):
        raise PlayprintError(f"{out} holds clones of the {earlier.method} method. Leave out --method.")
    if out is not None:
        require_writable(Path(out, FILE_NAME), force or add)
    recording = read(play, options)
    if recording.is_uneven:
        raise PlayprintError(
            f"{recording.name}: its rows are unevenly timed, so a clone would learn the wrong holds and rates. "
            "Make steps of them with --tick SECONDS or, if each row is one decision, give --tick 0."
        )

    from playprint.clones import training  # torch takes seconds to load, and bad input should not wait for it

    if earlier:
        require_readable(earlier, recording)
        newcomers = recording if force else _newcomers(recording, earlier)
        clones = training.add(earlier, newcomers, train_steps, seed)
        if kept := [name for name in recording.players if name not in newcomers.players]:
            note = f"The clones of {listing(kept)} were kept as they are. --force learns them again."
            clones = msgspec.structs.replace(clones, notes=(*clones.notes, note))
    else:
        clones = training.learn(recording, method or "styled", train_steps, seed)
    if out is not None:
        clones.save(out, force=force or add)
    return clones


def _newcomers(recording: Recording, clones: Clones) -> Recording:
    is_cloned = np.isin(recording.players, clones.players)
    if is_cloned.all():
        raise PlayprintError(
            f"There are clones of {listing(recording.players)} already. --force learns them again."
        )
    return only(recording, ~is_cloned)
