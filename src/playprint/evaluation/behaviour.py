"""Plain facts about how each player behaves: rates, holds, getting stuck, and reward."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from playprint.clones.encoding.actions import ActionHead
from playprint.clones.encoding.geometry import planar_pairs
from playprint.clones.encoding.pipeline import FeaturePipeline
from playprint.evaluation.results import ActionHabit, Conduct
from playprint.recordings.batch import Batch
from playprint.recordings.recording import Recording
from playprint.recordings.values import as_numbers, is_at_rest, spelt
from playprint.support.arrays import Flags, Floats, rows_by_group

STUCK_STEPS = 10
STUCK_SHARE = 0.05  # of the headway that people make in those steps when it goes well
_WELL = 0.75  # the quantile of their headway


@dataclass
class Log:
    """One player's totals. `moments` has the rows: changes, sum, and sum of squares."""

    moments: Floats
    steps: int = 0
    changes: int = 0
    reward: float = 0
    values: Counter[tuple[int, int]] = field(default_factory=Counter)
    stretches: Counter[tuple[int, int]] = field(default_factory=Counter)
    headway: list[Floats] = field(default_factory=list)  # while something was pressed throughout


def conducts(
    pipeline: FeaturePipeline, people: Recording, played: Recording
) -> tuple[dict[str, Conduct], dict[str, Conduct]]:
    """Return the people's and the clones'. The people set the measure of being stuck."""
    known, new = _logs(pipeline, people), _logs(pipeline, played)
    headway = np.concatenate([part for log in known.values() for part in log.headway])
    least = STUCK_SHARE * float(np.quantile(headway, _WELL)) if len(headway) else 0
    first, second = (
        {
            name: _conduct(pipeline, log, least, "reward" in recording.columns.names)
            for name, log in logs.items()
        }
        for recording, logs in ((people, known), (played, new))
    )
    return first, second


def _logs(pipeline: FeaturePipeline, recording: Recording) -> dict[str, Log]:
    action_encoder, episodes = pipeline.action_encoder, recording.episodes
    names = [
        field.name for field in (*pipeline.observations, *(control.action for control in action_encoder.each))
    ]
    names += ["reward"] * ("reward" in recording.columns.names)
    logs: dict[str, Log] = defaultdict(lambda: Log(np.zeros((3, len(action_encoder.each)))))
    for batch in recording.batches(names, STUCK_STEPS, "Measuring conduct"):
        reading, headway = action_encoder.read(batch), _headway(pipeline, batch)
        is_new = reading != batch.earlier(reading, 1, np.nan)
        is_change = is_new & (batch.depth > 0)[:, None]
        is_pressing = np.any(
            [_is_pressed(*pair) for pair in zip(action_encoder.each, reading.T, strict=True)], axis=0
        )
        is_trying = np.all(
            [batch.earlier(is_pressing, back + 1, False) for back in range(STUCK_STEPS)], axis=0
        )
        for player, rows in rows_by_group(episodes.player[batch.episode[batch.fresh]]):
            log, rows = logs[episodes.players[player]], rows + batch.carried
            log.steps += len(rows)
            log.changes += int(is_change[rows].any(axis=1).sum())
            log.reward += float(_rewards(batch.table)[rows].sum())
            log.moments += [
                is_change[rows].sum(axis=0),
                reading[rows].sum(axis=0),
                (reading[rows] ** 2).sum(axis=0),
            ]
            log.headway.append(headway[rows[is_trying[rows]]])
            for action in np.flatnonzero(~action_encoder.is_axis).tolist():
                for counter, chosen in (log.values, rows), (log.stretches, rows[is_new[rows, action]]):
                    values, counts = np.unique(reading[chosen, action], return_counts=True)
                    counter.update(
                        {(action, int(value)): int(n) for value, n in zip(values, counts, strict=True)}
                    )
    return logs


def _rewards(table: pa.Table) -> Floats:
    if "reward" not in table.column_names:
        return np.zeros(len(table))
    return np.nan_to_num(as_numbers(table["reward"].combine_chunks()))


def _is_pressed(control: ActionHead, reading: Floats) -> Flags:
    if control.travel:
        return np.asarray(reading != 0)
    return ~np.isin(reading, [n for n, value in enumerate(control.values) if is_at_rest(value)])


def _headway(pipeline: FeaturePipeline, batch: Batch) -> Floats:
    """How far the first position has moved, or else all the observations, or else the screen."""
    observation_encoder = pipeline.observation_encoder
    reading = observation_encoder.read(batch)
    if pairs := planar_pairs(
        [field.name for field in observation_encoder.fields[: observation_encoder.numbers]]
    ):
        places = np.nan_to_num(reading[:, list(pairs[0])])
    elif pipeline.frame_encoder and not observation_encoder.fields:
        places = (
            pipeline.frame_encoder.shrink(batch.frames(pipeline.frame_encoder.column))[:, ::4, ::4]
            .reshape(len(batch), -1)
            .astype(float)
        )
    else:
        places = observation_encoder.plain(reading)
    return np.asarray(
        np.linalg.norm(places - batch.earlier(places, STUCK_STEPS, 0), axis=1), dtype=np.float32
    )


def _conduct(pipeline: FeaturePipeline, log: Log, least_headway: float, has_reward: bool) -> Conduct:
    actions = {}
    for action, control in enumerate(pipeline.action_encoder.each):
        changes, mean, square = (log.moments[:, action] / log.steps).tolist()
        names = [*map(spelt, control.values), "(other)"]
        used = sorted(key for key in log.values if key[0] == action)
        actions[control.action.name] = ActionHabit(
            change_rate=changes,
            rates={names[key[1]]: log.values[key] / log.steps for key in used},
            holds={names[key[1]]: log.values[key] / log.stretches[key] for key in used},
            mean=mean if control.travel else None,
            spread=max(square - mean**2, 0) ** 0.5 if control.travel else None,
        )
    stuck = sum(int((part < least_headway).sum()) for part in log.headway)
    return Conduct(
        steps=log.steps,
        change_rate=log.changes / log.steps,
        stuck=stuck / log.steps if least_headway else None,
        reward=log.reward / log.steps if has_reward else None,
        actions=actions,
    )
