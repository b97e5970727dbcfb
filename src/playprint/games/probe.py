"""Whether a game looks like a recording of it, found by playing some of the people's own actions in it."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from playprint.clones.compatibility import require_playable
from playprint.clones.encoding.actions import ActionEncoder
from playprint.games.rounds import Round, RunningRound, SeatPlan
from playprint.games.simulator import Simulator
from playprint.protocols.labels import label_number
from playprint.recordings.batch import Batch
from playprint.recordings.recording import Recording
from playprint.recordings.schema import Field
from playprint.recordings.splits import Cut, even_sample, gather
from playprint.recordings.values import content_hashes
from playprint.support.arrays import Array, Floats, rows_by_group
from playprint.support.errors import listing

SAMPLED_STEPS = 20_000
PROBES = 12
MAX_PROBE_STEPS = 1000
STRAY_SHARE = 0.5  # of the game's values
RANGE_MARGIN = 0.25  # of the recorded range, on each side
SPREAD_RATIO = 10
FEW_REWARDS = 4


@dataclass(frozen=True)
class Probe:
    """`mismatches` describes each column that is unlike the recording's, and `notes` any lesser doubt."""

    mismatches: list[str]
    notes: list[str]
    game_terminates: bool
    seconds_per_step: float


def probe(simulator: Simulator, recording: Recording, level: str | None = None) -> Probe:
    """Only gross faults are sought, such as other units or labels. Play in a random game soon goes its own way."""
    episodes = recording.episodes
    fields = [field for field in recording.schema.observations if not field.shape]
    names = [field.name for field in (*fields, *recording.schema.actions)]
    names += ["reward"] * ("reward" in recording.columns.names)
    everything = Cut(np.zeros(1, np.int64), np.ones(1, np.int64))
    sample = gather(
        recording.batches(names, title="Sampling"), even_sample(episodes, SAMPLED_STEPS, everything, 0)
    )
    encoder = ActionEncoder.fit(sample, recording.schema.actions)
    require_playable(encoder, simulator.name, simulator.columns.actions, simulator.columns.labels)
    stretches = [rows[:MAX_PROBE_STEPS] for _, rows in rows_by_group(sample.episode)]
    stretches.sort(key=lambda rows: episodes.level[sample.episode[rows[0]]])
    chosen = [stretches[index] for index in np.unique(np.linspace(0, len(stretches) - 1, PROBES).astype(int))]
    numbers = _action_numbers(simulator, sample)

    observed: dict[str, list[Array]] = defaultdict(list)
    rewards: set[float] = set()
    game_terminates, steps, started = False, 0, time.perf_counter()
    for seed, rows in enumerate(chosen):
        own_level = level or simulator.level
        if level is None and simulator.has_levels and episodes.levels:
            own_level = episodes.levels[episodes.level[sample.episode[rows[0]]]]
        terminated, played = _replay(simulator, own_level, numbers[rows], seed, observed, rewards)
        game_terminates |= terminated
        steps += played
    seconds_per_step = (time.perf_counter() - started) / max(steps, 1)
    mismatches = [
        f"{field.name} {fault}"
        for field in fields
        if observed[field.name]
        for fault in _faults(field, sample, np.concatenate(observed[field.name]))
    ]
    return Probe(mismatches, list(_doubts_on_rewards(sample, rewards)), game_terminates, seconds_per_step)


def _action_numbers(simulator: Simulator, sample: Batch) -> Floats:
    """Return shape (steps, actions). What the game cannot take becomes 0."""
    columns = []
    for action in simulator.columns.actions:
        if action.is_label:
            labels = simulator.columns.labels[action.name]
            values = np.array(
                [label_number(labels, one) or 0 for one in sample.table[action.name].to_pylist()]
            )
        else:
            values = np.nan_to_num(sample.numbers(action.name))
        columns.append(values.clip(0, action.choices - 1) if action.choices else values)
    return np.column_stack(columns).astype(float)


def _replay(
    simulator: Simulator,
    level: str | None,
    numbers: Floats,
    seed: int,
    observed: dict[str, list[Array]],
    rewards: set[float],
) -> tuple[bool, int]:
    """Give each seat these actions, from a place of its own, and add to `observed` and `rewards`.

    Return whether the game terminated, and how many steps were played.
    """
    actions = simulator.columns.environment_actions(numbers)
    seats = simulator.seats if simulator.has_partners else 1
    terminates = False
    with closing(simulator.copy(level)) as copy:
        running = RunningRound(
            copy, Round(level, dict.fromkeys(range(seats), SeatPlan("", len(actions)))), seed
        )
        while requests := running.requests:
            if simulator.keeps_state:
                for name, values in simulator.columns.observations(
                    [one.observation for one in requests]
                ).items():
                    if values.ndim == 1:
                        observed[name].append(values)
            chosen = {}
            for request in requests:
                action = actions[
                    (running.steps[request.seat] + request.seat * len(actions) // seats) % len(actions)
                ]
                chosen[request.seat] = simulator.columns.allowed_action(
                    action, request.observation, request.info
                )
            for feedback in running.step(chosen):
                terminates |= feedback.terminated
                rewards.add(feedback.reward)
    return terminates, sum(running.steps)


def _faults(field: Field, sample: Batch, in_game: Array) -> Iterator[str]:
    if field.is_label or in_game.dtype.kind in "OU":
        is_unknown = ~np.isin(content_hashes(pa.array(in_game.tolist())), sample.hashes(field.name))
        recorded = pc.unique(sample.table[field.column].combine_chunks()).to_pylist()
        # A column of names that seldom recur, such as a card or a position as text, proves nothing.
        if is_unknown.mean() > STRAY_SHARE and len(recorded) < len(sample) / 20:
            yield f"has {listing(np.unique(in_game), 4)} in the game, and {listing(recorded, 4)} in the recording"
        return
    in_recording, in_game = sample.numbers(field.name), in_game.astype(float)
    in_recording, in_game = in_recording[np.isfinite(in_recording)], in_game[np.isfinite(in_game)]
    if not (len(in_recording) and len(in_game) and np.ptp(in_recording)):
        return
    margin = RANGE_MARGIN * np.ptp(in_recording)
    is_outside = (in_game < in_recording.min() - margin) | (in_game > in_recording.max() + margin)
    # A whole number that hardly varies may be a counter that the probes did not get far enough to raise.
    is_shrunk = (in_game != in_game.round()).any() and SPREAD_RATIO * np.abs(in_game).max() < np.median(
        np.abs(in_recording)
    )
    if is_outside.mean() > STRAY_SHARE or is_shrunk:
        yield f"is {_range(in_game)} in the game, and {_range(in_recording)} in the recording"


def _doubts_on_rewards(sample: Batch, rewards: set[float]) -> Iterator[str]:
    """Only rewards of a few fixed sizes can be told apart from another kind of play."""
    if "reward" not in sample.table.column_names:
        return
    recorded = [
        one for one in pc.unique(sample.table["reward"]).to_pylist() if one and isinstance(one, int | float)
    ]
    in_game = sorted(rewards - {0})
    is_comparable = in_game and 0 < len(recorded) <= FEW_REWARDS
    if is_comparable and not np.isclose(np.array(in_game)[:, None], recorded, rtol=0.01).any():
        yield (
            f"The game gave rewards of {listing((f'{one:g}' for one in in_game), 4)}, and the recording has "
            f"{listing(f'{one:g}' for one in recorded)}. Make sure that they are in the same units."
        )


def _range(values: Floats) -> str:
    return f"{values.min():.3g} to {values.max():.3g}"
