"""Behaviour statistics of each player: rates, holds, getting stuck, and reward."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from playprint.clones.encoding.actions import ActionHead
from playprint.clones.encoding.pipeline import FeaturePipeline
from playprint.evaluation.results import ActionHabit, Conduct
from playprint.features.positions import planar_pairs
from playprint.recordings.batch import Batch
from playprint.recordings.recording import Recording
from playprint.recordings.values import as_numbers, is_at_rest, spelt
from playprint.support.arrays import Flags, Floats, rows_by_group

# Being stuck is pressing something for STUCK_STEPS, and moving less than STUCK_SHARE of what people do when it
# goes well, which is this quantile of their displacements.
STUCK_STEPS = 10
STUCK_SHARE = 0.05
GOING_WELL_QUANTILE = 0.75


@dataclass
class _BehaviourTotals:
    """One player's. The counters' keys are an action's index and that of one of its values."""

    moments: Floats  # (3, actions): the number of changes, the sum, and the sum of squares
    steps: int = 0
    changes: int = 0
    reward: float = 0
    steps_by_value: Counter[tuple[int, int]] = field(default_factory=Counter)
    holds_by_value: Counter[tuple[int, int]] = field(default_factory=Counter)
    displacements: list[Floats] = field(default_factory=list)  # while something was pressed throughout


def behaviour_statistics(
    pipeline: FeaturePipeline, people: Recording, played: Recording
) -> tuple[dict[str, Conduct], dict[str, Conduct]]:
    """Return the people's and the clones'. The people set the measure of being stuck."""
    of_people, of_clones = _totals(pipeline, people), _totals(pipeline, played)
    displacements = np.concatenate([part for totals in of_people.values() for part in totals.displacements])
    stuck_below = 0.0
    if len(displacements):
        stuck_below = STUCK_SHARE * float(np.quantile(displacements, GOING_WELL_QUANTILE))

    def summarised(recording: Recording, by_player: dict[str, _BehaviourTotals]) -> dict[str, Conduct]:
        has_reward = "reward" in recording.columns.names
        return {
            name: _summary(pipeline, totals, stuck_below, has_reward) for name, totals in by_player.items()
        }

    return summarised(people, of_people), summarised(played, of_clones)


def _totals(pipeline: FeaturePipeline, recording: Recording) -> dict[str, _BehaviourTotals]:
    encoder, episodes = pipeline.action_encoder, recording.episodes
    names = pipeline.field_names
    if "reward" in recording.columns.names:
        names.append("reward")
    by_player: dict[str, _BehaviourTotals] = defaultdict(
        lambda: _BehaviourTotals(np.zeros((3, len(encoder.heads))))
    )
    for batch in recording.batches(names, STUCK_STEPS, "Measuring behaviour"):
        actions, displacement = encoder.read(batch), _displacement(pipeline, batch)
        begins_hold = actions != batch.earlier(actions, 1, np.nan)
        is_change = begins_hold & (batch.depth > 0)[:, None]
        is_pressing = np.any(
            [_is_pressed(*pair) for pair in zip(encoder.heads, actions.T, strict=True)], axis=0
        )
        is_trying = np.all(
            [batch.earlier(is_pressing, back + 1, False) for back in range(STUCK_STEPS)], axis=0
        )
        for player, rows in rows_by_group(episodes.player[batch.episode[batch.fresh]]):
            totals, rows = by_player[episodes.players[player]], rows + batch.carried
            totals.steps += len(rows)
            totals.changes += int(is_change[rows].any(axis=1).sum())
            totals.reward += float(_rewards(batch.table)[rows].sum())
            totals.moments += [
                is_change[rows].sum(axis=0),
                actions[rows].sum(axis=0),
                (actions[rows] ** 2).sum(axis=0),
            ]
            totals.displacements.append(displacement[rows[is_trying[rows]]])
            for action in np.flatnonzero(~encoder.is_axis).tolist():
                totals.steps_by_value.update(_value_counts(action, actions[rows, action]))
                totals.holds_by_value.update(
                    _value_counts(action, actions[rows[begins_hold[rows, action]], action])
                )
    return by_player


def _value_counts(action: int, chosen: Floats) -> dict[tuple[int, int], int]:
    values, counts = np.unique(chosen, return_counts=True)
    return {(action, int(value)): int(count) for value, count in zip(values, counts, strict=True)}


def _rewards(table: pa.Table) -> Floats:
    if "reward" not in table.column_names:
        return np.zeros(len(table))
    return np.nan_to_num(as_numbers(table["reward"].combine_chunks()))


def _is_pressed(head: ActionHead, chosen: Floats) -> Flags:
    if head.axis:
        return np.asarray(chosen != 0)
    return ~np.isin(chosen, [n for n, value in enumerate(head.values) if is_at_rest(value)])


def _displacement(pipeline: FeaturePipeline, batch: Batch) -> Floats:
    """How far the first position has moved in STUCK_STEPS, or else all the observations, or else the screen."""
    encoder, frame_encoder = pipeline.observation_encoder, pipeline.frame_encoder
    raw = encoder.read(batch)
    if pairs := planar_pairs([field.name for field in encoder.numeric_fields]):
        positions = np.nan_to_num(raw[:, list(pairs[0])])
    elif frame_encoder and not encoder.fields:
        frames = frame_encoder.downsample(batch.frames(frame_encoder.column))
        positions = frames[:, ::4, ::4].reshape(len(batch), -1).astype(float)
    else:
        positions = encoder.plain(raw)
    moved = positions - batch.earlier(positions, STUCK_STEPS, 0)
    return np.asarray(np.linalg.norm(moved, axis=1), dtype=np.float32)


def _summary(
    pipeline: FeaturePipeline, totals: _BehaviourTotals, stuck_below: float, has_reward: bool
) -> Conduct:
    actions = {}
    for action, head in enumerate(pipeline.action_encoder.heads):
        change_rate, mean, mean_square = (totals.moments[:, action] / totals.steps).tolist()
        names = [*map(spelt, head.values), "(other)"]
        used = sorted(key for key in totals.steps_by_value if key[0] == action)
        actions[head.action.name] = ActionHabit(
            change_rate=change_rate,
            rates={names[key[1]]: totals.steps_by_value[key] / totals.steps for key in used},
            holds={names[key[1]]: totals.steps_by_value[key] / totals.holds_by_value[key] for key in used},
            mean=mean if head.axis else None,
            spread=max(mean_square - mean**2, 0) ** 0.5 if head.axis else None,
        )
    stuck = sum(int((part < stuck_below).sum()) for part in totals.displacements)
    return Conduct(
        steps=totals.steps,
        change_rate=totals.changes / totals.steps,
        stuck=stuck / totals.steps if stuck_below else None,
        reward=totals.reward / totals.steps if has_reward else None,
        actions=actions,
    )
