from typing import Unpack

from playprint.comparison.settings import usual_settings
from playprint.formats.options import ReadOptions
from playprint.formats.reading import Play, read
from playprint.identification.model import Model
from playprint.insights.diversity import UNITS, measure_diversity, unit_starts
from playprint.insights.results import Diversity
from playprint.support.errors import PlayprintError, require_choice
from playprint.support.files import PathLike
from playprint.verbs.encoders import embedder_for, open_model
from playprint.verbs.outputs import protect_inputs
from playprint.verbs.reporting import check_report, write_report


def diversity(
    *play: Play,
    by: str = "episode",
    threshold: float = 0.2,
    model: Model | PathLike | None = None,
    report: PathLike | None = None,
    seed: int = 0,
    force: bool = False,
    **options: Unpack[ReadOptions],
) -> Diversity:
    """Count the distinct episodes, and the styles among them.

    Args:
        by: What to count: "episode", "session" or "player".
        threshold: One is distinct if its similarity to every earlier one is under this.
        model: A fitted model. It fixes the states and the similarity's scale, so that figures compare across calls.

    The other arguments are described in `playprint.verbs`.
    """
    require_choice("by", by, UNITS)
    if not 0 < threshold <= 1:
        raise PlayprintError(f"--threshold cannot be {threshold}. Give a similarity over 0, and up to 1.")
    protect_inputs([report], [play, model], options)
    check_report(report, force)
    fitted = None if model is None else open_model(model, usual_settings(seed))
    recording = read(play, options)
    unit_starts(recording, by)  # refuses play without such units, before anything is fitted
    scale = fitted.similarity_scale if fitted else None
    result = measure_diversity(embedder_for(recording, fitted, seed), by, threshold, scale, seed)
    write_report(report, result)
    return result
