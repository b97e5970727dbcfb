"""Where `compare` and `identify` get their states: from a model, or from the play itself."""

from typing import TYPE_CHECKING

from playprint.analysis.encoder import Encoder, StateSettings
from playprint.recordings.recording import Recording
from playprint.recordings.splits import sample
from playprint.support.errors import PlayprintError
from playprint.support.files import PathLike

if TYPE_CHECKING:
    from playprint.analysis.model import Model


def opened(model: "Model | PathLike", settings: StateSettings) -> "Model":
    """Return the model, unless the options ask for other states than it has."""
    from playprint.analysis.model import Model

    model = model if isinstance(model, Model) else Model.load(model)
    kind, history = model.encoder.kind, model.encoder.states.history
    if settings.kind not in ("auto", kind) or settings.history not in (0, history):
        raise PlayprintError(
            f"The model was fitted with --states {kind} --history {history}, and its states cannot change. "
            "Leave those options out, or fit another model."
        )
    return model


def encoder_for(recording: Recording, model: "Model | PathLike | None", settings: StateSettings) -> Encoder:
    if model is None:
        return Encoder.fit(
            sample(recording, recording.schema.fields, settings.seed), recording.schema, settings
        )
    encoder = opened(model, settings).encoder
    encoder.require_compatible(recording)
    return encoder
