"""Where the verbs get their states: from a model, or from the play itself."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from playprint.comparison.coverage import noted_on_states
from playprint.comparison.encoder import Encoder
from playprint.comparison.settings import StateSettings, usual_settings
from playprint.insights.embeddings import StyleEmbedder
from playprint.recordings.recording import Recording
from playprint.support.errors import PlayprintError
from playprint.support.files import PathLike

# This is imported where it is used, so that `compare` without a model does not load it.
if TYPE_CHECKING:
    from playprint.identification.model import Model


def open_model(model: "Model | PathLike", settings: StateSettings) -> "Model":
    """Return the model, unless the options ask for other states than it has."""
    from playprint.identification.model import Model

    model = model if isinstance(model, Model) else Model.load(model)
    kind = model.encoder.kind
    history = model.encoder.states.history
    asks_for_training = settings.code_space or settings.training.steps or settings.training.minutes
    if settings.kind not in ("auto", kind) or settings.history not in (0, history) or asks_for_training:
        raise PlayprintError(
            f"The model was fitted with --states {kind} --history {history}, and its states cannot change. "
            "Leave out the options for states and training, or fit another model."
        )
    return replace(model, encoder=replace(model.encoder, device=settings.training.device))


def embedder_for(
    recording: Recording,
    model: "Model | PathLike | None",
    seed: int,
    settings: StateSettings | None = None,
    measure: str = "likelihood",
    with_ngrams: bool = False,
) -> StyleEmbedder:
    settings = settings or usual_settings(seed)
    fitted = None if model is None else open_model(model, settings)
    encoder = encoder_for(recording, fitted, settings, measure)
    recording = noted_on_states(encoder, recording if fitted is None else encoder.checked(recording))
    if fitted is None:
        return StyleEmbedder.fit(recording, encoder, seed, with_ngrams)
    return StyleEmbedder.by_model(recording, encoder, fitted.identifier)


def encoder_for(
    recording: Recording,
    model: "Model | PathLike | None",
    settings: StateSettings,
    measure: str = "likelihood",
) -> Encoder:
    encoder = None if model is None else open_model(model, settings).encoder
    if measure == "fid":
        if (encoder or settings).kind not in ("auto", "hsd"):
            raise PlayprintError(
                "--measure fid compares HSD's latents. Use --states hsd, or a model fitted with it."
            )
        settings = replace(settings, kind="hsd")
    if encoder is None:
        return Encoder.fit(recording, settings)
    encoder.require_compatible(recording)
    return encoder
