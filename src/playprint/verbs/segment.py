from typing import Unpack, cast

from playprint.comparison.settings import usual_settings
from playprint.formats.options import ReadOptions
from playprint.formats.reading import Play, read
from playprint.identification.identifier import Identifier
from playprint.identification.model import Model
from playprint.insights.embeddings import StyleEmbedder
from playprint.insights.results import Segmentation
from playprint.insights.segment import find_changes, find_known_players
from playprint.support.errors import PlayprintError
from playprint.support.files import PathLike
from playprint.verbs.encoders import embedder_for, encoder_for, is_model, opened
from playprint.verbs.reporting import reporter


def segment(
    *play: Play,
    known: "Play | Model | None" = None,
    model: Model | PathLike | None = None,
    report: PathLike | None = None,
    seed: int = 0,
    force: bool = False,
    **options: Unpack[ReadOptions],
) -> Segmentation:
    """Find where the style changes within each player's play, and the mix of styles in it.

    Args:
        known: Labelled play, or a model fitted on it. Each style is then one of its players.
        model: A fitted model whose states to use.
        report: An `.html` page to write, or a `.pdf` or `.svg` figure.
    """
    settings, reported = usual_settings(seed), reporter(report, force)
    recording = read(play, options, player_optional=known is not None)
    if known is None:
        return reported(find_changes(embedder_for(recording, model, seed), seed))
    if is_model(known):
        if model is not None:
            raise PlayprintError("The known play is a model already. Leave out --model.")
        fitted = opened(known, settings)
        players, encoder, identifier = fitted.players, fitted.encoder, fitted.identifier
    else:
        labelled = read(cast(Play, known), options)
        players, encoder = labelled.players, encoder_for(labelled, model, settings, "likelihood")
        identifier = Identifier.fit(labelled, encoder, seed)
    encoder.require_compatible(recording)
    return reported(
        find_known_players(StyleEmbedder(recording, encoder, identifier.ensemble), identifier, players)
    )
