from contextlib import ExitStack
from pathlib import Path
from typing import Unpack

import pyarrow as pa
import pyarrow.parquet as pq

from playprint.clones.collection import Clones
from playprint.evaluation.held_out import require_readable
from playprint.evaluation.results import Scores
from playprint.evaluation.scoring import Scorer
from playprint.formats.options import ReadOptions
from playprint.formats.reading import Play, read
from playprint.recordings.recording import Recording
from playprint.support.errors import PlayprintError, listing
from playprint.support.files import PathLike, require_writable, written_atomically
from playprint.verbs.outputs import protect_inputs
from playprint.verbs.reporting import check_report, write_report


def score(
    clones: Clones | PathLike,
    *play: Play,
    predictions: PathLike | None = None,
    all_play: bool = False,
    report: PathLike | None = None,
    force: bool = False,
    **options: Unpack[ReadOptions],
) -> Scores:
    """Measure how well clones predict recorded actions, beside three baselines.

    Args:
        predictions: A Parquet file for the likeliest actions on every step, by each player's own clone.
        all_play: Also score the steps that the clones learned from.

    The other arguments are described in `playprint.verbs`.
    """
    protect_inputs([predictions, report], play, options)
    if predictions is not None:
        if Path(predictions).suffix.lower() != ".parquet":
            raise PlayprintError(
                f"{predictions}: predictions are written as Parquet. End the name with .parquet."
            )
        require_writable(Path(predictions), force)
    check_report(report, force)
    clones = clones if isinstance(clones, Clones) else Clones.load(clones)
    recording = read(play, options)
    require_readable(clones, recording)
    scorer = Scorer(clones, clones.domain.noted(recording), all_play)
    if predictions is None:
        result = scorer.run(None)
    else:
        _require_some_cloned(recording, clones)
        result = _score_and_save(scorer, Path(predictions))
    write_report(report, result)
    return result


def _require_some_cloned(recording: Recording, clones: Clones) -> None:
    if set(recording.players).isdisjoint(clones.players):
        raise PlayprintError(
            f"There is no clone of {listing(recording.players)} to make predictions. "
            f"The clones are {listing(clones.players)}."
        )


def _score_and_save(scorer: Scorer, predictions: Path) -> Scores:
    with written_atomically(predictions) as file, ExitStack() as closing:
        writer = None

        def write(table: pa.Table) -> None:
            nonlocal writer
            if writer is None:  # the first table gives the schema
                writer = closing.enter_context(pq.ParquetWriter(file, table.schema, compression="zstd"))
            writer.write_table(table)

        return scorer.run(write)
