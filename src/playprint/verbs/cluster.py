from pathlib import Path
from typing import Unpack

import msgspec

from playprint.formats.options import ReadOptions
from playprint.formats.reading import Play, read
from playprint.identification.model import Model
from playprint.insights.cluster import find_types, require_few_enough
from playprint.insights.overview import type_overview
from playprint.insights.results import Clustering
from playprint.insights.separation.separator import Separator
from playprint.support.errors import require_at_least
from playprint.support.files import PathLike, require_writable, written_atomically
from playprint.verbs.encoders import embedder_for
from playprint.verbs.outputs import protect_inputs
from playprint.verbs.reporting import check_report, write_report


def cluster(
    *play: Play,
    out: PathLike | None = None,
    model: Model | PathLike | None = None,
    report: PathLike | None = None,
    seed: int = 0,
    force: bool = False,
    **options: Unpack[ReadOptions],
) -> Clustering:
    """Find types of player, or that none are stable.

    Args:
        out: Write the types as JSON. Give that file as the groups of `clone`, to make one bot for each type.

    The other arguments are described in `playprint.verbs`.
    """
    require_at_least("seed", seed, 0)
    protect_inputs([out, report], [play, model], options)
    check_report(report, force)
    if out is not None:
        require_writable(Path(out), force)
    recording = read(play, options)
    require_few_enough(len(recording.players))
    embedder = embedder_for(recording, model, seed)
    result = find_types(embedder.recording, Separator.fit([embedder], seed), seed)
    if out is not None:
        with written_atomically(Path(out)) as file:
            file.write(msgspec.json.format(result.to_json().encode()))
    write_report(report, result, lambda: type_overview(recording, result, seed))
    return result
