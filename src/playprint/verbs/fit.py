import os
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Unpack

from playprint.comparison.settings import StateSettings
from playprint.formats.options import ReadOptions
from playprint.formats.reading import Play, read
from playprint.identification.model import Model
from playprint.states.hsd.design import Training
from playprint.states.hsd.states import LearnedStates
from playprint.support.errors import PlayprintError
from playprint.support.files import PathLike
from playprint.support.locks import sole_writer
from playprint.support.workers import spread_over
from playprint.verbs.encoders import open_model
from playprint.verbs.outputs import protect_inputs


def fit(
    *play: Play,
    out: PathLike | None = None,
    add: bool = False,
    states: str = "auto",
    history: int = 0,
    code_space: str | None = None,
    train_steps: int | None = None,
    train_minutes: float | None = None,
    device: str = "auto",
    scheduler: Any = None,
    seed: int = 0,
    force: bool = False,
    **options: Unpack[ReadOptions],
) -> Model:
    """Learn states and players' habits once, for `compare` and `identify` to reuse.

    Args:
        out: Where to save the model. Training leaves a checkpoint beside it, and the same call resumes from that.
        add: Add this play to the model in `out`, without reading its earlier play again.

    The other arguments are described in `playprint.verbs`.
    """
    checkpoint = None if out is None else Path(f"{os.fspath(out)}.checkpoint")
    settings = StateSettings(
        states, history, seed, code_space, Training(train_steps, train_minutes, device, checkpoint)
    )
    if add and out is None:
        raise PlayprintError("--add needs the model to add to. Give it as --out.")
    protect_inputs([out, checkpoint], play, options)
    with nullcontext() if out is None else sole_writer(Path(out), force or add):
        earlier = open_model(out, settings) if add and out is not None else None
        with spread_over(scheduler):
            recording = read(play, options)
            model = earlier.with_more(recording) if earlier else Model.fit(recording, settings)
        if out is not None and checkpoint is not None:
            model.save(out, force=force or add)
            if isinstance(model.encoder.states, LearnedStates):
                checkpoint.unlink(missing_ok=True)
    return model
