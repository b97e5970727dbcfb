from typing import TYPE_CHECKING, Any, Unpack

from playprint.comparison.results import Comparison
from playprint.comparison.settings import COMPARISONS, MeasureSettings, StateSettings
from playprint.formats.options import ReadOptions
from playprint.formats.reading import Play, read
from playprint.insights.compare import compare_nearest, compare_players
from playprint.insights.separation.separator import Separator
from playprint.states.hsd.design import Training
from playprint.support.errors import PlayprintError, require_at_least, require_choice
from playprint.support.files import PathLike
from playprint.support.results import Result
from playprint.support.workers import spread_over
from playprint.verbs.encoders import embedder_for
from playprint.verbs.outputs import protect_inputs
from playprint.verbs.reporting import check_report, write_report

if TYPE_CHECKING:
    from playprint.identification.model import Model

MOST_IN_A_MATRIX = 2000
USUAL_NEAREST = 5


def compare(
    *play: Play,
    model: "Model | PathLike | None" = None,
    states: str = "auto",
    history: int = 0,
    code_space: str | None = None,
    train_steps: int | None = None,
    train_minutes: float | None = None,
    device: str = "auto",
    measure: str = "distance",
    divergence: str = "w2",
    weighting: str = "expected",
    threshold: int | None = None,
    resamples: int | None = None,
    nearest: int | None = None,
    scheduler: Any = None,
    report: PathLike | None = None,
    seed: int = 0,
    force: bool = False,
    **options: Unpack[ReadOptions],
) -> Comparison:
    """Measure how differently players play, and whether each difference is real.

    Args:
        measure: The papers' measure to give beside separation: "distance", "similarity", "bhattacharyya" or "fid".
        resamples: Permutations for that measure's p-values; 0 skips them. By default, as many as stay quick.
        nearest: Give so many of each player's nearest, and no matrix. By default 5 for over 2,000 players, else 0.

    The other arguments are described in `playprint.verbs`.
    """
    state_settings = StateSettings(
        states, history, seed, code_space, Training(train_steps, train_minutes, device)
    )
    require_choice("measure", measure, COMPARISONS)
    measure_settings = MeasureSettings(measure, divergence, weighting, threshold)
    require_at_least("resamples", resamples, 0)
    require_at_least("nearest", nearest, 0)
    if nearest and (measure == "fid" or resamples):
        raise PlayprintError("--nearest goes with neither --measure fid nor --resamples. Leave one out.")
    protect_inputs([report], [play, model], options)
    check_report(report, force)
    with spread_over(scheduler):
        recording = read(play, options)
        embedder = embedder_for(recording, model, seed, state_settings, measure)
        separator = Separator.fit([embedder], seed)
        if (
            nearest is None
            and not resamples
            and len(recording.players) > MOST_IN_A_MATRIX
            and measure != "fid"
        ):
            nearest = USUAL_NEAREST
        if nearest:
            result = compare_nearest(embedder, separator, measure_settings, nearest)
        else:
            result = compare_players(embedder, separator, measure_settings, resamples, seed)

    def overview() -> list[Result]:
        from playprint.insights.overview import player_overview

        return player_overview(embedder, separator, result, seed)

    write_report(report, result, overview)
    return result
