"""From paths to tables: each file with its reader, its options, its labels and its video."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from playprint.formats import kept_options, path_pattern, registry
from playprint.formats.discovery import FoundFile, find_files
from playprint.formats.ingest.assembly import InputTable
from playprint.formats.ingest.preparation import prepare
from playprint.formats.options import ReadOptions
from playprint.formats.plugins import UnusablePluginError
from playprint.support import progress
from playprint.support.errors import PlayprintError, counted, listing


@dataclass
class _FileNotes:
    """What the user is told once, after all the files have been read."""

    unpaired_videos: list[Path]
    option_files: set[Path] = field(default_factory=set)
    unmatched: list[Path] = field(default_factory=list)
    ambiguous: list[str] = field(default_factory=list)
    plugin_errors: list[UnusablePluginError] = field(default_factory=list)

    def sentences(self) -> list[str]:
        notes = []
        if self.unpaired_videos:
            notes.append(f"Skipped, for lack of a log of the same name: {listing(self.unpaired_videos, 3)}.")
        if self.option_files:
            notes.append(f"Reading options were taken from {listing(sorted(self.option_files), 3)}.")
        if self.unmatched:
            files = counted(len(self.unmatched), "file")
            notes.append(
                f"Skipped {files} that the path pattern does not match: {listing(self.unmatched, 3)}."
            )
        if self.ambiguous:
            files = counted(len(self.ambiguous), "file")
            notes.append(f"The path pattern fits {files} in two ways. {self.ambiguous[0]}.")
        if self.plugin_errors:
            files = counted(len(self.plugin_errors), "file")
            notes.append(f"Skipped {files} for lack of a working plug-in. {self.plugin_errors[0]}")
        return notes


def read_paths(
    paths: Sequence[Path], given: ReadOptions, player_optional: bool
) -> tuple[list[InputTable], list[str]]:
    """Return the tables, and notes. The options `given` override those of a `playprint.toml`."""
    files = find_files(paths)
    video_of, unpaired_videos = _pair_videos(files)
    nearest_option_file, load_options = cache(kept_options.nearest), cache(kept_options.load)
    notes = _FileNotes(unpaired_videos)
    tables = []
    for found in progress.tracked("Reading", [one for one in files if not one.format.is_video], len(files)):
        option_file = nearest_option_file(found.path.parent)
        options = (load_options(option_file) if option_file else ReadOptions()) | given
        pattern = options.get("path_pattern")
        labels = path_pattern.labels(pattern, found.path) if pattern else {}
        if labels is None and not found.is_named:
            notes.unmatched.append(found.path)
            continue

        assert found.format.reader
        read = found.format.reader()
        try:
            source = read(found.path, options)
        except UnusablePluginError as error:
            if found.is_named:
                raise
            notes.plugin_errors.append(error)
            continue

        if found.format is registry.NATIVE and source.declared:
            options = given  # Playprint's own files have been through the kept options already.
        elif option_file:
            notes.option_files.add(option_file)
        if labels is None and given.get("path_pattern") and not source.declared:
            raise PlayprintError(
                f"{found.path} does not match --path-pattern {pattern!r}. Correct one of them."
            )
        if pattern and labels:
            greedy_labels = path_pattern.labels(pattern, found.path, is_greedy=True) or {}
            if greedy_labels != labels:
                notes.ambiguous.append(
                    f"{found.path} was read as {listing(labels.values())}, not {listing(greedy_labels.values())}"
                )
        if source.rows:
            video = video_of.get(found.path)
            source = prepare(source, options, labels or {}, video, found.path.stem, player_optional)
        tables.append(InputTable(source, found.player, found.path.stem, found.label, options))

    if notes.plugin_errors and not tables:
        raise notes.plugin_errors[0]
    if notes.unmatched and not tables:
        raise PlayprintError(
            f"No file matches the path pattern {pattern!r}. The files are {listing(notes.unmatched, 3)}."
        )
    return tables, notes.sentences()


def _pair_videos(files: Sequence[FoundFile]) -> tuple[dict[Path, Path], list[Path]]:
    """Return each log's video, and the videos that have no log.

    A video goes with the log of the same name, or with the only log beside it.
    """

    def folder_of(file: FoundFile) -> Path | None:
        # Two files belong together, wherever they are.
        return None if len(files) == 2 else file.path.absolute().parent

    videos = [one for one in files if one.format.is_video]
    logs = [one for one in files if one.format.takes_video]
    by_folder: dict[Path | None, list[FoundFile]] = defaultdict(list)
    for one in (*logs, *videos):
        by_folder[folder_of(one)].append(one)

    video_of: dict[Path, Path] = {}
    unpaired = []
    for video in videos:
        beside = [one for one in by_folder[folder_of(video)] if one is not video]
        candidates = [one for one in beside if one.path.stem.casefold() == video.path.stem.casefold()]
        if not candidates and len(beside) == 1:
            candidates = beside
        candidates = [one for one in candidates if not one.format.is_video]
        if len(candidates) == 1 and candidates[0].path not in video_of:
            video_of[candidates[0].path] = video.path
        elif video.is_named or len(videos) == len(files):
            raise PlayprintError(
                f"{video.path} needs one log of the inputs. "
                f"Give both, or their folder, with the same name, as in {video.path.stem}.csv."
            )
        else:
            unpaired.append(video.path)
    return video_of, unpaired
