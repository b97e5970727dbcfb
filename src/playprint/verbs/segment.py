from typing import Unpack

from playprint.comparison.coverage import noted_on_states
from playprint.comparison.settings import usual_settings
from playprint.formats.options import ReadOptions
from playprint.formats.reading import Play, read
from playprint.identification.model import Model
from playprint.insights.embeddings import StyleEmbedder
from playprint.insights.results import Segmentation
from playprint.insights.segment import find_changes, find_known_players
from playprint.support.files import PathLike
from playprint.verbs.encoders import embedder_for
from playprint.verbs.known import open_known
from playprint.verbs.outputs import protect_inputs
from playprint.verbs.reporting import check_report, write_report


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

    The other arguments are described in `playprint.verbs`.
    """
    settings = usual_settings(seed)
    protect_inputs([report], [play, known, model], options)
    check_report(report, force)
    recording = read(play, options, player_optional=known is not None)
    if known is None:
        result = find_changes(embedder_for(recording, model, seed), seed)
    else:
        known_players = open_known(known, model, settings, options)
        identifier = known_players.identifier
        encoder = known_players.encoder
        embedder = StyleEmbedder(
            noted_on_states(encoder, encoder.checked(recording)), encoder, identifier.ensemble
        )
        result = find_known_players(embedder, identifier, known_players.source.players)
    write_report(report, result)
    return result
