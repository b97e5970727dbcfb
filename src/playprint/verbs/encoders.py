"""Where the verbs get their states: from a model, or from the play itself."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from playprint.comparison.encoder import Encoder
from playprint.comparison.settings import StateSettings, usual_settings
from playprint.recordings.recording import Recording
from playprint.support.errors import PlayprintError
from playprint.support.files import PathLike

# These two are imported where they are used, so that `compare` without a model does not load them.
if TYPE_CHECKING:
    from playprint.identification.model import Model
    from playprint.insights.embeddings import StyleEmbedder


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


def embedder_for(recording: Recording, model: "Model | PathLike | None", seed: int) -> "StyleEmbedder":
    from playprint.insights.embeddings import StyleEmbedder

    if model is None:
        return StyleEmbedder.fit(recording, Encoder.fit(recording, usual_settings(seed)), seed)
    model = open_model(model, usual_settings(seed))
    model.encoder.require_compatible(recording)
    return StyleEmbedder(recording, model.encoder, model.identifier.ensemble, model.identifier.known)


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
