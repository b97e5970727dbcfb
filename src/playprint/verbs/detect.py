from typing import Unpack

from playprint.formats.options import ReadOptions
from playprint.formats.reading import Play, read
from playprint.identification.model import Model
from playprint.insights.detect import detect_suspects, require_enough
from playprint.insights.results import Detection
from playprint.support.errors import require_at_least
from playprint.support.files import PathLike
from playprint.verbs.encoders import embedder_for
from playprint.verbs.reporting import reporter


def detect(
    humans: Play,
    suspects: Play,
    *,
    model: Model | PathLike | None = None,
    report: PathLike | None = None,
    seed: int = 0,
    force: bool = False,
    **options: Unpack[ReadOptions],
) -> Detection:
    """Say how unusual each suspect is among people, why, and how human-like. It needs no examples of bots.

    The result is evidence, and not proof.

    Args:
        model: A fitted model whose states to use. It must not have been fitted on a suspect.
        report: An `.html` page to write, or a `.pdf` or `.svg` figure.
    """
    require_at_least("seed", seed, 0)
    reported = reporter(report, force)
    people, suspected = read(humans, options), read(suspects, options, player_optional=True)
    require_enough(people)
    embedder = embedder_for(people, model, seed)
    embedder.encoder.require_compatible(suspected)
    return reported(detect_suspects(embedder, suspected, seed))
