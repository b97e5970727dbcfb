"""What the people's play says about a game on a grid, whatever the level: who is where, and what counts as progress.

Observations are *raw* here, as in `ObservationEncoder`: an array of the shape (steps, fields).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from playprint.clones.encoding.pipeline import FeaturePipeline
from playprint.features.positions import position_pairs
from playprint.recordings.outcomes import EpisodeOutcomes
from playprint.recordings.recording import Recording
from playprint.recordings.splits import choose_sample, gather
from playprint.support.arrays import Array, Flags, Floats, Ints, group_numbers

TILES = 2**17
NO_ACTION = -1
MOST_ACTIONS = 32
MOST_SQUARES = 2000  # that the people visited on a level, on average
FEW_VALUES = 8
MOST_OWN_FIELDS, MOST_OTHER_FIELDS = 3, 16
LEAST_CONTROL = 0.15  # the share of the variance in whether a field changes that the player's action explains
RARELY = 0.05
_FINENESS = 101  # a field with few values may still have fractions
LEAST_MILESTONES, LEAST_CORRELATION = 10, 0.2
EVENTS_IN_VIEW, HORIZON_RANGE = 2, (16, 200)


@dataclass(frozen=True)
class Grid:
    """A *tile* is one combination of a few fields' values, and a step lies in one tile of each *tiling*.

    Attributes:
        position: The two fields that say where the player is.
        bin_edges: For each field that has too many values to tell apart.
        strides: Random numbers that hash each tiling's values, and 0 where it lacks the field: (fields, tilings).
        idle: The action with which the people wait, or NO_ACTION. Any other is a *decision*.
        milestones: Changes that are never undone and go with a high return, as rows of field, before and after.
        horizon: How many decisions to look ahead: as many as the people make for a few rewards or milestones.
        reward_size: That of the people's usual reward.
    """

    position: tuple[int, int]
    bin_edges: dict[int, Floats]
    strides: Ints
    idle: int
    milestones: Ints
    horizon: float
    reward_size: float

    @classmethod
    def of(cls, recording: Recording, pipeline: FeaturePipeline, seed: int) -> "Grid | None":
        """Return None unless the game has whole-numbered positions, no frames, and one action with few values."""
        head, *other_heads = pipeline.action_encoder.heads
        if other_heads or head.axis or len(head.values) > MOST_ACTIONS or pipeline.frame_encoder:
            return None
        steps = _Steps.of(recording, pipeline, seed)
        names = [field.name for field in pipeline.observation_encoder.numeric_fields]
        pairs = [pair for pair in position_pairs(names) if steps.is_on_grid(pair)]
        if not pairs:
            return None
        position = max(pairs, key=lambda pair: sum(map(steps.control_of_moves, pair)))
        placed = {field for pair in pairs for field in pair}
        changing = [
            field for field in np.flatnonzero(steps.changed.any(axis=0)).tolist() if field not in placed
        ]
        changing.sort(key=steps.control_of_changes, reverse=True)
        own = [
            field
            for field in changing
            if steps.values[field] <= FEW_VALUES and steps.control_of_changes(field) >= LEAST_CONTROL
        ]
        state = steps.without_redundant(position, own)

        outcomes = EpisodeOutcomes.of(recording)
        if outcomes.is_success_stated and not outcomes.rewarded_steps.any():
            outcomes = outcomes.scored_by_success()
        idle = steps.idle_action([*position, *state])
        milestones = np.array(list(steps.milestones(changing, outcomes.returns)), np.int64).reshape(-1, 3)
        events = _reaches(milestones, steps.before, steps.after).mean()
        events += outcomes.rewarded_steps.sum() / recording.steps
        horizon = EVENTS_IN_VIEW * np.mean(steps.action != idle) / max(events, 1 / recording.steps)

        others = [field for field in changing if field not in state][:MOST_OTHER_FIELDS]
        tilings = _tilings(position, state, own[:MOST_OWN_FIELDS], others, pairs)
        has_field = [[field in tiling for tiling in tilings] for field in range(len(steps.values))]
        return cls(
            position=position,
            bin_edges={
                field: _bin_edges(steps.before[:, field])
                for field in others
                if steps.values[field] > FEW_VALUES / 2 + 1 and field < len(names)
            },
            strides=np.random.default_rng(seed).integers(2**40, size=np.shape(has_field)) * has_field,
            idle=idle,
            milestones=milestones,
            horizon=float(np.clip(horizon, *HORIZON_RANGE)),
            reward_size=outcomes.reward_size or 1,
        )

    def tiles(self, raw: Floats) -> Ints:
        """Return shape (steps, tilings). The first tiling is the position and the player's own state."""
        values = np.nan_to_num(raw)
        for field, edges in self.bin_edges.items():
            # From both sides, so that a value on an edge has a bin to itself.
            values[:, field] = edges.searchsorted(values[:, field]) + edges.searchsorted(
                values[:, field], "right"
            )
        hashes = (values * _FINENESS).astype(np.int64) @ self.strides + self.strides.sum(axis=0)
        return np.asarray((hashes >> 12) % TILES, np.int32)

    def reaches_milestone(self, before: Floats, after: Floats) -> Flags:
        return _reaches(self.milestones, before, after)


def _reaches(milestones: Ints, before: Floats, after: Floats) -> Flags:
    field, old, new = milestones.T
    return np.asarray(((before[:, field] == old) & (after[:, field] == new)).any(axis=1))


def _bin_edges(values: Floats) -> Floats:
    return np.unique(np.quantile(values, [0.25, 0.5, 0.75, 1], method="lower"))


def _tilings(
    position: tuple[int, int],
    state: list[int],
    own: list[int],
    others: list[int],
    pairs: list[tuple[int, int]],
) -> list[set[int]]:
    """Those without the position let what is learned in one place hold in another."""
    here = {*position, *state}
    return [
        here,
        *({*position, field} for field in state if len(state) > 1),
        *(here | {field} for field in others),
        *(here | {*pair} for pair in pairs if pair != position),
        *({*own, field} for field in others),
    ]


@dataclass(frozen=True)
class _Steps:
    """Recorded steps that have a sequel. `values` is how many distinct ones each field has."""

    before: Floats
    after: Floats
    changed: Flags
    values: Ints
    action: Ints
    episode: Ints
    level: Ints

    @classmethod
    def of(cls, recording: Recording, pipeline: FeaturePipeline, seed: int) -> "_Steps":
        sample = gather(recording.batches(pipeline.field_names), choose_sample(recording, seed))
        raw = np.nan_to_num(pipeline.observation_encoder.read(sample))
        action = pipeline.action_encoder.read(sample)[:, 0].astype(np.int64)
        rows = np.flatnonzero((sample.depth[1:] > 0) & (action[:-1] >= 0))
        before, after, episode = raw[rows], raw[rows + 1], sample.episode[rows]
        values = np.array([len(np.unique(column)) for column in raw.T], np.int64)
        level = recording.episodes.level[episode]
        return cls(before, after, before != after, values, action[rows], episode, level)

    def is_on_grid(self, pair: tuple[int, int]) -> bool:
        places = self.before[:, pair]
        if not (self.changed[:, pair].any() and (places == places.round()).all()):
            return False
        return bool(group_numbers(self.level, *places.T).max() < MOST_SQUARES * len(np.unique(self.level)))

    def control_of_moves(self, field: int) -> float:
        return _explained(np.sign(self.after[:, field] - self.before[:, field]), self.action)

    def control_of_changes(self, field: int) -> float:
        return _explained(self.changed[:, field], self.action)

    def without_redundant(self, position: tuple[int, int], fields: Sequence[int]) -> list[int]:
        """Leave out those that follow from the place and the rest, as the wall ahead does from where one faces."""

        def combinations(chosen: Sequence[int]) -> int:
            return int(group_numbers(self.level, *self.before[:, [*position, *chosen]].T).max()) + 1

        kept = list(fields)
        for field in sorted(fields, key=lambda one: self.values[one], reverse=True):
            rest = [one for one in kept if one != field]
            if combinations(kept) <= (1 + RARELY) * combinations(rest):
                kept = rest
        return kept[:MOST_OWN_FIELDS]

    def idle_action(self, fields: Sequence[int]) -> int:
        """The commonest of those that hardly ever change these fields."""
        counts = np.bincount(self.action)
        effects = np.bincount(self.action, self.changed[:, fields].any(axis=1))
        counts[(effects > RARELY * counts) | (counts < RARELY * len(self.action))] = 0
        return int(counts.argmax()) if counts.any() else NO_ACTION

    def milestones(self, fields: Sequence[int], returns: Floats | None) -> Iterator[Array]:
        """A key that is picked up is one. A life that is lost is never undone either, but goes with a low return."""
        played, episode = np.unique(self.episode, return_inverse=True)
        if returns is None or not np.ptp(returns[played]):
            return
        for field in (one for one in fields if self.values[one] <= FEW_VALUES):
            changes = np.column_stack([self.before[:, field], self.after[:, field]])
            for old, new in np.unique(changes[self.changed[:, field]], axis=0):
                counts = np.bincount(episode, (changes == (old, new)).all(axis=1))
                undone = (changes == (new, old)).all(axis=1).sum()
                if (
                    counts.sum() >= max(LEAST_MILESTONES, undone / RARELY**2)
                    and np.ptp(counts)
                    and np.corrcoef(counts, returns[played])[0, 1] >= LEAST_CORRELATION
                ):
                    yield np.array([field, old, new])


def _explained(values: Array, group: Ints) -> float:
    """The share of the values' variance that lies between the groups."""
    means = np.bincount(group, values) / np.maximum(np.bincount(group), 1)
    return float(means[group].var() / (values.var() or 1))
