"""From paths to tables: each file with its reader, its options, its labels and its video."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from playprint.formats import kept_options, partitions, path_pattern, registry, replays, unpacking
from playprint.formats.discovery import FoundFile, find_files
from playprint.formats.ingest.assembly import InputTable
from playprint.formats.options import ReadOptions
from playprint.formats.plugins import UnusablePluginError
from playprint.formats.read_ahead import parsed_replays
from playprint.formats.tables import FileTables
from playprint.recordings.display_names import DisplayNames
from playprint.support import progress
from playprint.support.errors import PlayprintError, counted, listing


@dataclass
class _FileNotes:
    """What the user is told once, after all the files have been read."""

    unread: list[Path]
    unpaired_videos: list[Path]
    option_files: set[Path] = field(default_factory=set)
    unmatched: list[Path] = field(default_factory=list)
    ambiguous: list[str] = field(default_factory=list)
    plugin_errors: list[UnusablePluginError] = field(default_factory=list)
    failures: dict[Path, PlayprintError] = field(default_factory=dict)
    of_archives: list[str] = field(default_factory=list)

    def sentences(self) -> list[str]:
        notes = []
        if self.unread:
            notes.append(f"Not read: {listing(self.unread, 8)}. If that is play, give its --format.")
        if self.failures:
            files, first = listing(self.failures, 8), next(iter(self.failures.values()))
            notes.append(f"Skipped, since it could not be read as play: {files}. {first}")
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
        return notes + self.of_archives


def read_paths(
    paths: Sequence[Path], given: ReadOptions, player_optional: bool, is_unpacked: bool = False
) -> tuple[list[InputTable], list[str]]:
    """Return the tables, and notes. The options `given` override those of a `playprint.toml`."""
    nearest_option_file, load_options = cache(kept_options.nearest), cache(kept_options.load)
    load_names = cache(kept_options.load_names)

    def options_in(folder: Path) -> ReadOptions:
        option_file = nearest_option_file(folder)
        return (load_options(option_file) if option_file else ReadOptions()) | given

    files, unread = find_files(paths, lambda folder: options_in(folder).get("format"))
    if is_unpacked:  # an archive within an archive could unpack without end
        unread += [one.path for one in files if one.is_packed]
        files = [one for one in files if not one.is_packed]
    video_of, unpaired_videos = _pair_videos(files)
    notes = _FileNotes(unread, unpaired_videos)
    tables, parsed = [], parsed_replays(files, options_in)
    for found in progress.tracked("Reading", [one for one in files if not one.format.is_video], len(files)):
        options = options_in(found.path.parent)
        try:
            own = _read_file(found, options, given, video_of.get(found.path), player_optional, notes, parsed)
        except UnusablePluginError as error:
            if found.is_named:
                raise
            notes.plugin_errors.append(error)
        except PlayprintError as error:
            if found.is_named or not found.may_be_no_play:
                raise
            notes.failures[found.path] = error
        else:
            if option_file := nearest_option_file(found.path.parent):
                own = [_with_names(table, load_names(option_file)) for table in own]
                if any(table.options != given for table in own):
                    notes.option_files.add(option_file)
            tables += own

    if any(table.source.rows and not replays.is_replay(table.source) for table in tables):
        # Logs are often kept beside the replays that they were made from, and the two share no columns.
        strays = {one.label: one.path for one in files if one.format.is_replay and not one.is_named}
        notes.unread += [strays[table.label] for table in tables if table.label in strays]
        tables = [table for table in tables if table.label not in strays]
    if not tables and (errors := [*notes.plugin_errors, *notes.failures.values()]):
        raise errors[0]
    if notes.unmatched and not tables:
        raise PlayprintError(
            f"No file matches the path pattern {options.get('path_pattern')!r}. "
            f"The files are {listing(notes.unmatched, 3)}."
        )
    return tables, notes.sentences()


def _with_names(table: InputTable, names: DisplayNames) -> InputTable:
    return replace(table, source=replace(table.source, display_names=(*table.source.display_names, names)))


def _read_file(
    found: FoundFile,
    options: ReadOptions,
    given: ReadOptions,
    video: Path | None,
    player_optional: bool,
    notes: _FileNotes,
    parsed: dict[Path, FileTables],
) -> list[InputTable]:
    if found.format is registry.ARCHIVE:
        return _read_archive(found, options, player_optional, notes)
    plain_path, pattern = unpacking.uncompressed_name(found.path), options.get("path_pattern")
    labels = path_pattern.labels(pattern, found.path) if pattern else {}
    if pattern and found.is_packed:
        labels = path_pattern.labels(pattern, plain_path) or labels
    if labels is None and not found.is_named:
        notes.unmatched.append(found.path)
        return []

    file = parsed.pop(found.path, None) or FileTables.read(found, options)
    if given.get("table") and found.is_named and "" in file.sources and not file.is_declared:
        raise PlayprintError(f"{found.path} has no sheets or tables to choose from. Leave out --table.")
    if found.format is registry.NATIVE and file.is_declared:
        options = given  # Playprint's own files have been through the kept options already.
    if labels is None and given.get("path_pattern") and not file.is_declared:
        raise PlayprintError(f"{found.path} does not match --path-pattern {pattern!r}. Correct one of them.")
    if pattern and labels:
        greedy_labels = path_pattern.labels(pattern, plain_path, is_greedy=True) or labels
        if greedy_labels != labels:
            notes.ambiguous.append(
                f"{found.path} was read as {listing(labels.values())}, not {listing(greedy_labels.values())}"
            )
    columns = partitions.values_of(found.path.absolute().parent)
    return file.prepared(options, columns, labels or {}, video, player_optional)


def _read_archive(
    found: FoundFile, options: ReadOptions, player_optional: bool, notes: _FileNotes
) -> list[InputTable]:
    """It is read as a folder, and into memory."""
    pattern = options.get("path_pattern") or ""
    labels = (
        pattern.lower().endswith(found.path.suffix.lower()) and path_pattern.labels(pattern, found.path)
    ) or {}
    if labels:
        options = options | {"path_pattern": None}
    with unpacking.unpacked(found.path) as (folder, renamed):
        if (folder / "_stable_baselines3_version").exists():
            raise PlayprintError(
                f"{found.path} is an agent of Stable-Baselines3, and holds no play. "
                "Give it to `playprint record GAME` as --player, and read that recording."
            )
        tables, own_notes = read_paths([folder], options, player_optional, is_unpacked=True)
        sources = [table.source.in_memory(renamed) for table in tables]
    notes.of_archives += map(renamed, own_notes)
    are_players = found.is_alone or any("/" in table.label for table in tables)
    if not all("player" in source.columns.names for source in sources) and "player" not in labels:
        named_after = "what is inside" if are_players else "them"
        notes.of_archives.append(
            f"The players in archives are named after {named_after}. --path-pattern changes that."
        )
    return [
        replace(
            table,
            source=source.with_constants(labels),
            player=table.player if are_players else found.player,
            label=f"{found.label}/{table.label}",
        )
        for table, source in zip(tables, sources, strict=True)
    ]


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
