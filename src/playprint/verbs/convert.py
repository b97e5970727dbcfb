import os
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Unpack

from playprint.formats import writing
from playprint.formats.ingest.roles import patterns
from playprint.formats.options import Names, ReadOptions
from playprint.formats.reading import Play, flattened, read
from playprint.protocols.picaboo import PAPER_COLUMNS
from playprint.recordings import native
from playprint.recordings.pseudonyms import pseudonymised
from playprint.recordings.recording import Recording
from playprint.recordings.summary import Summary, summarise
from playprint.support import progress
from playprint.support.files import PathLike, require_writable, written_atomically
from playprint.verbs.outputs import protect_inputs


def convert(
    *play: Play,
    out: PathLike,
    observe: Names = None,
    pseudonymise: bool = False,
    key: str | None = None,
    force: bool = False,
    **options: Unpack[ReadOptions],
) -> Summary:
    """Write recordings as one file with the standard columns. The result says what it holds.

    Args:
        out: A `.parquet` file, which is Playprint's own format; a `.csv`, `.tsv`, `.json` or `.jsonl` file;
            or a `.picaboo.json` file, which is the paper's match file.
        observe: Replay Pic-a-boo matches, and keep these kinds of observation: "fair", "paper" or "pixels".
        pseudonymise: Replace the names of players, episodes and sessions, and leave out times and extra columns.
        key: A secret that gives the same pseudonyms each time.

    The other arguments are described in `playprint.verbs`.
    """
    path = Path(out)
    kinds = patterns(observe)
    writing.require_format(path, has_frames="pixels" in kinds)
    # Earlier output in a folder of play is read with the rest, and may be replaced if all of it is written again.
    is_changed = (
        kinds or pseudonymise or key or any(map(options.get, ("query", "tick", "groups", "path_pattern")))
    )
    is_kept = not is_changed and native.is_native(path)
    inputs = [one for one in flattened(play) if not (is_kept and _is_folder(one))]
    protect_inputs([path], inputs, options)
    require_writable(path, force)
    recording = read(play, options)
    if writing.is_match_file(path) and not set(PAPER_COLUMNS) <= recording.schema.fields.keys():
        kinds = ["paper"]
    with ExitStack() as cleanup:
        if kinds:
            folder = cleanup.enter_context(TemporaryDirectory(prefix="playprint-"))
            recording = _replayed(recording, kinds, Path(folder))
        if pseudonymise or key:
            recording = pseudonymised(recording, key)
        writing.write(recording, path)
    return summarise(recording)


def _is_folder(play: object) -> bool:
    return isinstance(play, str | os.PathLike) and Path(play).is_dir()


def _replayed(recording: Recording, kinds: list[str], folder: Path) -> Recording:
    from playprint.games.picaboo.match import SCHEMA
    from playprint.games.picaboo.stored import seen_again

    with written_atomically(folder / "replayed.parquet") as file:
        batches = progress.tracked("Replaying", seen_again(recording, kinds), recording.steps, len)
        native.write(file, SCHEMA, batches)
    return read(folder, {})
