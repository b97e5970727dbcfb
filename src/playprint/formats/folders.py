"""From paths to tables: each file with its reader, its options, its labels and its video."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path

from playprint.formats import kept_options, path_pattern
from playprint.formats.discovery import TABLES, Found, find_files
from playprint.formats.ingest.assembly import Table
from playprint.formats.ingest.logs import prepared
from playprint.formats.options import ReadOptions
from playprint.formats.source import Source
from playprint.support import progress
from playprint.support.errors import PlayprintError, counted, listing

# Imported when needed, as some bring large libraries.
_READERS = {
    "delimited": "delimited.read",
    "json": "json_steps.read",
    "parquet": "arrow_tables.read_parquet",
    "npz": "arrays.read_npz",
    "unity": "unity.reader.read",
    "minari": "minari.read",
    "torcs": "torcs_labels.read",
}


def read_paths(
    paths: Sequence[Path], given: ReadOptions, player_optional: bool
) -> tuple[list[Table], list[str]]:
    """Return the tables, and notes."""
    files, nearest, load = find_files(paths), cache(kept_options.nearest), cache(kept_options.load)
    videos, notes = _videos(files)
    tables, kept, unmatched, doubtful = [], set(), [], []
    for found in progress.tracked("Reading", [one for one in files if one.format != "video"], len(files)):
        toml = nearest(found.path.parent)
        options = (load(toml) if toml else ReadOptions()) | given
        pattern = options.get("path_pattern")
        labels = path_pattern.labels(pattern, found.path) if pattern else {}
        if labels is None and not found.is_named:
            unmatched.append(found.path)
            continue
        source = _reader(found.format)(found.path, options)
        # Playprint's own files have been through the options already.
        if found.format == "parquet" and source.declared:
            options = given
        elif toml:
            kept.add(toml)
        if labels is None and given.get("path_pattern") and not source.declared:
            raise PlayprintError(
                f"{found.path} does not match --path-pattern {pattern!r}. Correct one of them."
            )
        if (
            pattern
            and labels
            and (other := path_pattern.labels(pattern, found.path, is_greedy=True)) != labels
        ):
            doubtful.append(
                f"{found.path} was read as {listing(labels.values())}, not {listing((other or {}).values())}"
            )
        if source.rows:
            source = prepared(
                source, options, labels or {}, videos.get(found.path), found.path.stem, player_optional
            )
        tables.append(Table(source, found.player, found.path.stem, found.label, options))

    if unmatched and not tables:
        raise PlayprintError(
            f"No file matches the path pattern {pattern!r}. The files are {listing(unmatched, 3)}."
        )
    notes += [f"Reading options were taken from {listing(sorted(kept), 3)}."] * bool(kept)
    notes += [
        f"Skipped {counted(len(unmatched), 'file')} that the path pattern does not match: {listing(unmatched, 3)}."
    ] * bool(unmatched)
    notes += [
        f"The path pattern fits {counted(len(doubtful), 'file')} in two ways. {one}." for one in doubtful[:1]
    ]
    return tables, notes


def _reader(kind: str) -> Callable[[Path, ReadOptions], Source]:
    module, _, function = _READERS[kind].rpartition(".")
    reader: Callable[[Path, ReadOptions], Source] = getattr(
        import_module(f"playprint.formats.readers.{module}"), function
    )
    return reader


def _videos(files: Sequence[Found]) -> tuple[dict[Path, Path], list[str]]:
    """Return each log's video: the one of the same name, or the only one beside the only log."""
    videos = [one for one in files if one.format == "video"]
    logs = [one for one in files if one.format in TABLES.values()]
    by_folder: dict[Path | None, list[Found]] = defaultdict(list)
    for one in (*logs, *videos):
        by_folder[None if len(files) == 2 else one.path.absolute().parent].append(one)
    paired, alone = {}, []
    for video in videos:
        beside = [
            one
            for one in by_folder[None if len(files) == 2 else video.path.absolute().parent]
            if one is not video
        ]
        namesakes = [one for one in beside if one.path.stem.casefold() == video.path.stem.casefold()]
        candidates = [one for one in namesakes or beside * (len(beside) == 1) if one.format != "video"]
        if len(candidates) == 1 and candidates[0].path not in paired:
            paired[candidates[0].path] = video.path
        elif video.is_named or len(videos) == len(files):
            raise PlayprintError(
                f"{video.path} needs one log of the inputs. "
                f"Give both, or their folder, with the same name, as in {video.path.stem}.csv."
            )
        else:
            alone.append(video.path)
    return paired, [f"Skipped, for lack of a log of the same name: {listing(alone, 3)}."] * bool(alone)
