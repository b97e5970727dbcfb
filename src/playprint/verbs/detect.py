from typing import Unpack

from playprint.formats.options import ReadOptions
from playprint.formats.reading import Play, read
from playprint.identification.model import Model
from playprint.insights.detect import detect_suspects, require_enough
from playprint.insights.results import Detection
from playprint.support.errors import require_at_least
from playprint.support.files import PathLike
from playprint.verbs.encoders import embedder_for
from playprint.verbs.outputs import protect_inputs
from playprint.verbs.reporting import check_report, write_report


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
    """Say how unusual each suspect is among people, why, and how human-like.

    It needs no examples of bots. The result is evidence, and not proof.

    Args:
        humans: Play that is known to be people's.
        suspects: The play to judge.
        model: A fitted model whose states to use. It must not have been fitted on a suspect.

    The other arguments are described in `playprint.verbs`.
    """
    require_at_least("seed", seed, 0)
    protect_inputs([report], [humans, suspects, model], options)
    check_report(report, force)
    people = read(humans, options)
    suspected = read(suspects, options, player_optional=True)
    require_enough(people)
    embedder = embedder_for(people, model, seed)
    result = detect_suspects(embedder, embedder.encoder.checked(suspected), seed)
    write_report(report, result)
    return result
