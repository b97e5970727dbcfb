"""Rehearsals of identification on the known play: hold some out, and cut it into runs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from playprint.recordings.batch import Batch
from playprint.recordings.episodes import Episodes
from playprint.recordings.splits import SAMPLE_PLAYERS
from playprint.support.arrays import Flags, Floats, Ints, even_shares, group_numbers, offsets, spans

FOLDS = 4
GAP = 32
RUN_LENGTHS = (64, 256, 1024)
USUAL_RUN = 256
MOST_RUNS_PER_FOLD = 600
# How often a run comes from a level that others played but its own player did not. A guess, kept low.
NEW_TO_PLAYER_WEIGHT = 0.25


@dataclass(frozen=True)
class Fold:
    """Rows of the sample to learn from, and runs of other rows to identify."""

    learned: Ints
    rows: Ints  # of all the runs, end to end
    lengths: Ints
    truth: Ints
    weight: Floats

    @property
    def run_of_row(self) -> Ints:
        return np.repeat(np.arange(len(self.lengths)), self.lengths)


@dataclass(frozen=True)
class Labels:
    """Who played each row of the sample, and where. Players past `SAMPLE_PLAYERS` are -1."""

    player: Ints
    level: Ints
    session: Ints
    episode: Ints

    @classmethod
    def of(cls, sample: Batch, episodes: Episodes) -> "Labels":
        player = episodes.player[sample.episode]
        steps = np.bincount(player)
        chosen = np.sort(np.argsort(-steps, kind="stable")[: min(SAMPLE_PLAYERS, np.count_nonzero(steps))])
        number = np.full(len(steps), -1)
        number[chosen] = np.arange(len(chosen))
        return cls(
            number[player], episodes.level[sample.episode], episodes.session[sample.episode], sample.episode
        )

    @property
    def players(self) -> int:
        return int(self.player.max()) + 1


def make_folds(labels: Labels) -> list[Fold]:
    """Hold out more play of the same levels; whole levels; and each player's levels in turn."""
    splits = [(learned, held, 1.0) for learned, held in _same_level_splits(labels)]
    level = group_numbers(labels.level)
    count = min(FOLDS, int(level.max()) + 1)
    if count > 1:
        for shift, weight in (0, 1.0), (labels.player, NEW_TO_PLAYER_WEIGHT):
            turn = (level + shift) % count
            splits += [(turn != fold, turn == fold, weight) for fold in range(count)]
    present = labels.player >= 0
    folds = (_cut_runs(labels, learned & present, held, weight) for learned, held, weight in splits)
    return [fold for fold in folds if fold]


def _same_level_splits(labels: Labels) -> Iterator[tuple[Flags, Flags]]:
    """Divide each player's play of each level by session, or else by episode, or else into quarters."""
    turn = np.full(len(labels.player), -1)
    near = np.zeros((FOLDS, len(turn)), dtype=bool)
    group = group_numbers(labels.player, labels.level)
    order = np.argsort(group, kind="stable")
    for number, rows in enumerate(np.split(order, offsets(np.bincount(group))[1:-1])):
        for key in labels.session[rows], labels.episode[rows]:
            _, part, sizes = np.unique(key, return_inverse=True, return_counts=True)
            share = even_shares(sizes, FOLDS)
            if share.max() > 0:
                turn[rows] = (share[part] + number) % FOLDS
                break
        else:
            place = np.arange(len(rows))
            turn[rows] = place * FOLDS // len(rows)
            # Steps beside the held-out ones would give them away through the game's state.
            gap = min(GAP, len(rows) // 16)
            for neighbour in np.maximum(place - gap, 0), np.minimum(place + gap, len(rows) - 1):
                near[turn[rows[neighbour]], rows] = True
    for fold in range(FOLDS):
        yield (turn != fold) & ~near[fold], turn == fold


def _cut_runs(labels: Labels, learned: Flags, held: Flags, weight: float) -> Fold | None:
    """Every player counts alike, and for as many independent runs as the players have on average."""
    known = np.unique(labels.player[learned])
    most = max(1, MOST_RUNS_PER_FOLD // (len(RUN_LENGTHS) * max(len(known), 1)))
    rows, lengths, truth, shares, independent = [], [], [], [], []
    for player in known:
        own = np.flatnonzero(held & (labels.player == player))
        if not len(own):
            continue
        independent.append(min(len(own) / USUAL_RUN, most))
        sizes = sorted({min(length, len(own)) for length in RUN_LENGTHS})
        for length in sizes:
            count = min(most, -(-len(own) // length))
            starts = np.linspace(0, len(own) - length, count).astype(np.int64)
            rows.append(own[spans(starts, np.full(count, length))])
            lengths += [length] * count
            truth += [player] * count
            shares += [1 / (count * len(sizes))] * count
    if not rows:
        return None
    weights = weight * np.array(shares) * np.mean(independent)
    return Fold(np.flatnonzero(learned), np.concatenate(rows), np.array(lengths), np.array(truth), weights)
