"""A sample of play, laid out for a search: conditions that a step meets, and outcomes that it has."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from playprint.features.frame_features import thumbnails
from playprint.insights.explain import terms
from playprint.insights.explain.terms import Feature, Outcome, Sample
from playprint.recordings.batch import Batch
from playprint.recordings.recording import Recording
from playprint.recordings.splits import SAMPLE_CELLS, SAMPLE_FRAMES, Cut, chosen_rows, even_sample
from playprint.recordings.units import split_play
from playprint.support.arrays import Array, Flags, Floats, Ints, group_numbers, rows_by_group

ROOM = 300_000
LEAST_UNITS, MOST_UNITS, SHORTEST_UNIT = 10, 40, 16
_ROWS_FOR_STRATA, _MOST_STRATA = 40_000, 100


@dataclass(frozen=True)
class StepTable:
    """The recordings' players are numbered one after the other.

    A *unit* is a part of one player's play that counts as independent of the rest. Every other one is for choosing.
    """

    recordings: Sequence[Recording]
    source: Ints
    index: Ints
    player: Ints
    level: Ints
    unit: Ints
    is_for_choosing: Flags
    features: list[Feature]
    codes: Array  # (steps, features)
    outcomes: list[Outcome]
    values: Floats  # (steps, outcomes), in the recorded units
    residuals: Floats  # the same in standard deviations, less what anyone does in a like state

    @classmethod
    def of(cls, recordings: Sequence[Recording], seed: int) -> "StepTable":
        """Only the fields that all of them have are used."""
        fields = [
            field
            for name, field in recordings[0].schema.fields.items()
            if all(name in one.schema.fields for one in recordings)
        ]
        screen = next((field.name for field in fields if field.shape), None)
        names = [field.name for field in fields if not field.shape]
        room = min(SAMPLE_FRAMES if screen else ROOM, SAMPLE_CELLS // len(fields)) // len(recordings)
        batches, pictures = zip(
            *(_sampled(one, names, screen, room, seed) for one in recordings), strict=True
        )
        sample = Sample(batches)
        actions = [action for action in recordings[0].schema.actions if action.name in names]
        found = [
            *terms.sights(sample, [name for name in names if name.startswith("obs_")]),
            *(terms.scenes(np.concatenate(pictures), seed) if screen else []),
        ]
        # A player's own last action may tell when a habit shows, but it is no excuse for one.
        seen = len(found)
        found += terms.last_actions(sample, actions)
        codes = np.column_stack(
            [np.empty((len(sample), 0), np.uint8), *(codes for _, codes in found)]
        ).astype(np.uint8)
        outcomes, values, scores = terms.outcomes(sample, actions)

        pairs = list(zip((one.episodes for one in recordings), batches, strict=True))
        firsts = np.cumsum([0, *(len(one.players) for one in recordings)])
        player = np.concatenate(
            [first + own.player[batch.episode] for first, (own, batch) in zip(firsts, pairs, strict=False)]
        )
        session = np.concatenate([own.session[batch.episode] for own, batch in pairs])
        level_names = sorted({name for own, _ in pairs for name in own.levels})
        has_levels = all(own.levels for own, _ in pairs)
        level = np.concatenate(
            [
                np.searchsorted(level_names, own.levels)[own.level[batch.episode]]
                if has_levels
                else np.zeros(len(batch), int)
                for own, batch in pairs
            ]
        )
        unit = np.empty(len(player), np.int64)
        episode = np.concatenate([batch.episode for batch in batches])
        for _, rows in rows_by_group(player):
            groups = int(np.clip(len(rows) // SHORTEST_UNIT, 1, MOST_UNITS))
            unit[rows] = split_play(
                session[rows],
                episode[rows],
                groups=groups,
                least_groups=LEAST_UNITS,
                largest_share=0.25,
                level=level[rows],
            ).group
        # Whether an action changes does depend, for anyone, on what it was.
        residuals, is_change = (
            np.empty_like(scores),
            np.array([one.measure == "change" for one in outcomes], bool),
        )
        for columns, known in (~is_change, codes[:, :seen]), (is_change, codes):
            residuals[:, columns] = _residuals(np.column_stack([level, known]), scores[:, columns], seed)
        return cls(
            recordings,
            np.repeat(np.arange(len(batches)), list(map(len, batches))),
            np.concatenate([batch.index for batch in batches]),
            player,
            level,
            group_numbers(player, unit),
            unit % 2 == 0,
            [feature for feature, _ in found],
            codes,
            outcomes,
            values,
            residuals,
        )


def _sampled(
    recording: Recording, names: list[str], screen: str | None, room: int, seed: int
) -> tuple[Batch, Array]:
    everything = Cut(np.zeros(1, np.int64), np.ones(1, np.int64))
    chosen = even_sample(recording.episodes, room, everything, seed)

    def pieces() -> Iterator[tuple[Batch, Array]]:
        for batch in chosen_rows(
            recording.batches([*names, *filter(None, [screen])], title="Sampling"), chosen
        ):
            if len(batch):
                small = thumbnails(batch.frames(screen)) if screen else np.empty((len(batch), 0), np.uint8)
                yield (
                    Batch(batch.table.drop_columns(screen or []), batch.fields, batch.episode, batch.index),
                    small,
                )

    batches, pictures = zip(*pieces(), strict=True)
    order = np.argsort((joined := Batch.join(batches)).index)
    return joined.take(order), np.concatenate(pictures)[order]


def _residuals(codes: Array, scores: Floats, seed: int) -> Floats:
    """Otherwise a player would seem to have a habit just for being more often where anyone would do it."""
    from sklearn.tree import DecisionTreeRegressor

    if not scores.shape[1]:
        return scores
    rows = np.random.default_rng(seed).permutation(len(codes))[
        : min(_ROWS_FOR_STRATA, 2_000_000 // codes.shape[1])
    ]
    leaves = int(np.clip(np.sqrt(len(rows)) / 2, 2, _MOST_STRATA))
    tree = DecisionTreeRegressor(max_leaf_nodes=leaves, min_samples_leaf=40, random_state=seed % 2**32)
    residuals = scores.copy()
    for _, own in rows_by_group(tree.fit(codes[rows], scores[rows]).apply(codes)):
        residuals[own] -= scores[own].mean(axis=0)
    return np.asarray(residuals / scores.std(axis=0))
