from pathlib import Path
from typing import Unpack

from playprint.analysis.encoder import StateSettings
from playprint.analysis.model import Model
from playprint.formats.options import ReadOptions
from playprint.formats.reading import Play, read
from playprint.support.files import PathLike, require_writable


def fit(
    *play: Play,
    out: PathLike | None = None,
    states: str = "auto",
    history: int = 0,
    seed: int = 0,
    force: bool = False,
    **options: Unpack[ReadOptions],
) -> Model:
    """Learn states and the players' habits once, for `compare` and `identify` to reuse.

    Args:
        out: Where to save the model, if anywhere.
        states: "auto", "none", "exact" or "trees".
        history: How many earlier steps belong to a state.
        force: Replace `out` if it exists.
    """
    settings = StateSettings(states, history, seed)
    if out is not None:
        require_writable(Path(out), force)
    model = Model.fit(read(play, options), settings)
    if out is not None:
        model.save(out, force=force)
    return model
