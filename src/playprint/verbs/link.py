from dataclasses import replace
from typing import Unpack

from playprint.formats.options import ReadOptions
from playprint.formats.reading import Play, read
from playprint.insights.link.linking import link_names
from playprint.insights.link.pieces import LEAST_STEPS
from playprint.insights.link.results import Linking
from playprint.recordings.stretches import only
from playprint.support.errors import PlayprintError, counted, require_at_least
from playprint.support.files import PathLike
from playprint.verbs.encoders import embedder_for
from playprint.verbs.outputs import protect_inputs
from playprint.verbs.reporting import check_report, write_report

FEWEST_NAMES = 3


def link(
    *play: Play,
    report: PathLike | None = None,
    seed: int = 0,
    force: bool = False,
    **options: Unpack[ReadOptions],
) -> Linking:
    """Find names that are one person, and names that several people share. This is evidence, and not proof.

    The other arguments are described in `playprint.verbs`.
    """
    require_at_least("seed", seed, 0)
    protect_inputs([report], [play], options)
    check_report(report, force)
    recording = read(play, options)
    has_enough = recording.episodes.player_steps >= LEAST_STEPS
    if has_enough.sum() < FEWEST_NAMES:
        raise PlayprintError(
            f"{recording.name}: linking takes {FEWEST_NAMES} names with {LEAST_STEPS} steps each, and it has "
            f"{has_enough.sum()}. Add play, or check --player-column."
        )
    if not has_enough.all():
        note = f"Left out, with under {LEAST_STEPS} steps: {counted((~has_enough).sum(), 'name')}."
        recording = replace(only(recording, has_enough), notes=(*recording.notes, note))
    result = link_names(embedder_for(recording, None, seed, with_ngrams=True), seed)
    write_report(report, result)
    return result
