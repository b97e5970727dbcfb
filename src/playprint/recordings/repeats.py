"""Skipping play that was given twice, which would pass for twice the evidence.

Equal episodes are copies only where neither chance nor a deterministic player explains them. A glance at the actions
finds the suspects, and only those are read in full.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from playprint.recordings.batch import Batch
from playprint.recordings.fingerprints import SHORT, step_hashes
from playprint.recordings.recording import Recording
from playprint.recordings.schema import sorted_names
from playprint.recordings.stretches import Stretches
from playprint.recordings.values import joined
from playprint.support.arrays import Flags, Hashes, Ints, changes, first_rows, group_numbers, rows_by_group
from playprint.support.errors import counted, listing

GLANCED_STEPS = 64  # of each episode, about
LEAST_CHANGES = 8  # of action, in an episode that nobody would play twice by chance
SPARE_BITS = 24  # a passage of episodes recurs by chance once in about 2 ** this many recordings
MOST_COPIES_IN_A_FILE = 3  # of a passage; more make a cycle
MOST_STEPS_ACROSS_PLAYERS = 500_000  # more are not read just to see whether two players are one
_BASE = 0x9E3779B97F4A7C15


@dataclass(frozen=True)
class Origins:
    """Where each episode came from."""

    files: Sequence[str]
    file: Ints
    name: Sequence[str]  # as its file has it


def without_repeats(recording: Recording, origins: Origins) -> Recording:
    episodes = recording.episodes
    is_small = recording.steps <= MOST_STEPS_ACROSS_PLAYERS
    is_suspect = _recurs(episodes.steps, episodes.level, *([] if is_small else [episodes.player]))
    if not is_suspect.any():
        return recording
    content, is_long = _glance(recording, is_suspect), episodes.steps >= SHORT
    is_suspect = _recurs(content)
    if not is_suspect.any():
        return recording
    name = pa.array(origins.name).dictionary_encode().indices.to_numpy().astype(np.uint64)
    has_copies = np.bincount(episodes.player, _copies(recording, origins.file, name, content, is_long)) > 0
    is_suspect &= is_long | has_copies[episodes.player]
    if not is_suspect.any():
        return recording

    is_telling = np.zeros(len(episodes), bool)
    content[is_suspect], is_telling[is_suspect] = _read_in_full(
        Stretches.whole(episodes, is_suspect).of(recording), content[is_suspect]
    )
    is_copy = _copies(recording, origins.file, name, content, is_telling)
    is_bot = _deterministic(recording, origins.file, name, content, is_telling)
    is_copy &= ~is_bot[episodes.player] | _in_earlier_file(episodes.player, origins.file, name, content)
    notes = _notes(recording, origins, content, is_telling, is_copy, is_bot)
    if is_copy.any():
        recording = Stretches.whole(episodes, ~is_copy).of(recording)
    return replace(recording, notes=(*recording.notes, *notes))


def _glance(recording: Recording, is_suspect: Flags) -> Hashes:
    """Hash each suspect's level, length and some of its actions. The others get a hash of their own."""
    episodes, names = recording.episodes, sorted_names(recording.schema.actions)
    totals = np.where(is_suspect, 0, 1 + np.arange(len(episodes))).astype(np.uint64)
    skipped_bits = (1 << np.frexp(episodes.steps // GLANCED_STEPS)[1].astype(np.int64)) - 1
    for batch in recording.batches(names, title="Looking for repeats"):
        step = batch.index - episodes.starts[batch.episode]
        rows = np.flatnonzero(step & skipped_bits[batch.episode] == 0)
        np.add.at(totals, batch.episode[rows], step_hashes(batch.take(rows), names, step[rows]))
    return joined([totals, episodes.steps.astype(np.uint64), episodes.level.astype(np.uint64)], len(totals))


def _read_in_full(suspects: Recording, glanced: Hashes) -> tuple[Hashes, Flags]:
    """Return the hash of all that was seen and done in each episode, and whether much was done."""
    schema, episodes = suspects.schema, suspects.episodes
    actions, screens = sorted_names(schema.actions), sorted_names(schema.screens)
    tabular = sorted_names(field for field in schema.fields.values() if not field.shape)
    totals, turns = glanced.copy(), np.zeros(len(episodes), np.int64)
    for batch in suspects.batches([*tabular, *screens], lookback=1, title="Looking for repeats"):
        step, fresh = batch.index - episodes.starts[batch.episode], batch.fresh
        parts = [step_hashes(batch, tabular, step), *(_frame_hashes(batch, screen) for screen in screens)]
        np.add.at(totals, batch.episode[fresh], joined(parts, len(batch))[fresh])
        is_turn = changes(*map(batch.hashes, actions)) & (step > 0)
        np.add.at(turns, batch.episode[fresh], is_turn[fresh])
    return totals, (turns >= LEAST_CHANGES) & (episodes.steps >= SHORT)


def _frame_hashes(batch: Batch, screen: str) -> Hashes:
    return np.array([zlib.crc32(frame.tobytes()) for frame in batch.frames(screen)], np.uint64)


def _copies(recording: Recording, file: Ints, name: Hashes, content: Hashes, is_telling: Flags) -> Flags:
    """Mark each episode that repeats an earlier one of its player, by itself or with its neighbours."""
    episodes = recording.episodes
    # Playprint numbers what it records, so two episodes of its own with different names were both played.
    named = [name] if recording.schema.game else []
    own = joined([content, episodes.player.astype(np.uint64), *named], len(content))
    order = np.lexsort((file, episodes.player))
    is_copy = np.empty(len(order), bool)
    is_copy[order] = _in_repeated_passage(own[order], episodes.player[order], file[order], is_telling[order])
    is_copy[order] |= _is_later(own[order]) & is_telling[order]
    is_namesake = _in_earlier_file(episodes.player, file, name, content)
    is_whole_file = (np.bincount(file, ~is_namesake) == 0) & (np.bincount(file, episodes.steps) >= SHORT)
    is_copy |= is_namesake & ((episodes.steps >= SHORT) | is_whole_file[file])
    return is_copy


def _in_earlier_file(player: Ints, file: Ints, name: Hashes, content: Hashes) -> Flags:
    """Mark each episode that an earlier file has too, under the same name."""
    group = group_numbers(player, name, content)
    earliest = np.full(group.max() + 1, file.max())
    np.minimum.at(earliest, group, file)
    return np.asarray(file > earliest[group])


def _in_repeated_passage(content: Hashes, player: Ints, file: Ints, is_telling: Flags) -> Flags:
    """Mark the passages of consecutive episodes that came before, and hold too much information to recur by chance.

    An episode holds -log2 of its share of the player's. Each starts one passage and ends another, the shortest that
    hold enough. Their polynomial hashes come from one running sum.
    """
    count, group = len(content), group_numbers(content)
    needed = 2 * count.bit_length() + SPARE_BITS
    bits = np.log2(np.bincount(player)[player] / np.bincount(group)[group]).round().astype(np.int64)
    held = np.append(0, np.cumsum(np.where(is_telling, needed, bits * changes(content))))
    powers, inverses = (
        np.cumprod(np.full(count, base, np.uint64)) for base in (_BASE, pow(_BASE, -1, 2**64))
    )
    sums = np.append(np.uint64(0), np.cumsum(content * powers))
    every, depth = np.arange(count), np.zeros(count + 1, np.int64)
    for start, end in (
        (every, np.searchsorted(held, held[:-1] + needed)),
        (np.searchsorted(held, held[1:] - needed, side="right") - 1, every + 1),
    ):
        is_whole = (start >= 0) & (end <= count)
        start, end = start[is_whole], end[is_whole]
        passage = group_numbers((sums[end] - sums[start]) * inverses[start])
        in_file = group_numbers(passage, file[start])
        is_copy = (start >= end[first_rows(passage)][passage]) & (
            np.bincount(in_file)[in_file] <= MOST_COPIES_IN_A_FILE
        )
        np.add.at(depth, start[is_copy], 1)
        np.add.at(depth, end[is_copy], -1)
    return np.cumsum(depth)[:-1] > 0


def _deterministic(
    recording: Recording, file: Ints, name: Hashes, content: Hashes, is_telling: Flags
) -> Flags:
    """Mark the players who keep playing the same few episodes. Copying would make as many of each of many."""
    episodes = recording.episodes
    is_bot = np.zeros(len(episodes.players), bool)
    is_long = (episodes.steps >= SHORT) & ~_in_earlier_file(episodes.player, file, name, content)
    rows = np.flatnonzero(is_long & np.isin(episodes.player, episodes.player[is_telling]))
    for player, own in rows_by_group(episodes.player[rows]):
        counts = np.unique(content[rows[own]], return_counts=True)[1]
        if np.mean(counts > 1) > 0.5:
            is_few = len(counts) <= 2 * len(np.unique(episodes.level[rows[own]]))
            is_alone = len(counts) == 1 and np.ptp(file[rows[own]]) == 0
            is_bot[player] = is_alone or (counts.max() >= 3 and (is_few or np.ptp(counts) > 0))
    return is_bot


def _notes(
    recording: Recording, origins: Origins, content: Hashes, is_telling: Flags, is_copy: Flags, is_bot: Flags
) -> list[str]:
    episodes, notes = recording.episodes, []
    if is_copy.any():
        files = listing((origins.files[file] for file in np.unique(origins.file[is_copy])), 3)
        notes.append(
            f"Skipped {counted(is_copy.sum(), 'episode')} of {files}, for repeating others step for step."
        )
    if is_bot.any() and not recording.schema.game:
        notes.append(
            f"Episodes of {listing(np.array(episodes.players)[is_bot], 3)} keep recurring step for step, as a "
            "deterministic bot's do. All are kept, but they are less evidence than so many would usually be."
        )
    if twins := _twin_players(recording, content, is_telling):
        notes.append(f"The same play, step for step, is there under several players: {listing(twins, 3)}.")
    return notes


def _twin_players(recording: Recording, content: Hashes, is_telling: Flags) -> list[str]:
    """Name each player all of whose play others have too, together with those."""
    episodes, group = recording.episodes, group_numbers(content)
    is_shared = np.bincount(group[first_rows(group_numbers(group, episodes.player))])[group] > 1
    has_no_own = np.bincount(episodes.player, ~is_shared) == 0
    rows = np.flatnonzero(is_shared & is_telling)
    sharers = (np.unique(episodes.player[rows[same]]) for _, same in rows_by_group(group[rows]))
    return sorted(
        {
            " and ".join(episodes.players[one] for one in some[:3])
            for some in sharers
            if has_no_own[some].any()
        }
    )


def _recurs(*keys: Ints | Hashes) -> Flags:
    group = group_numbers(*keys)
    return np.asarray(np.bincount(group)[group] > 1)


def _is_later(keys: Hashes) -> Flags:
    is_later = np.ones(len(keys), bool)
    is_later[first_rows(keys)] = False
    return is_later
