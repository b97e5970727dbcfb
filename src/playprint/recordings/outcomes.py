"""How each episode of a recording went, and who played it with whom."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from playprint.recordings.recording import Recording
from playprint.recordings.values import as_numbers, spelt
from playprint.support.arrays import Flags, Floats, Ints, first_rows

_SUMMED = ("reward", "terminated", "truncated", "success")
_NAMES = ("match", "seat")
_USUAL_SHARE_CUT_OFF = 0.2


@dataclass(frozen=True)
class EpisodeOutcomes:
    """Each array and list follows the recording's `Episodes`. It is None if the recording does not say.

    Attributes:
        returns: The sum of the rewards.
        success: From the `success` column or, if all the returns are 0 or 1, from those.
        is_success_stated: Whether it is from that column.
        terminated: Whether the game ended the episode by its rules, and not by a time limit.
        is_finished: False where the log stops before the episode does. A log that marks no ends has none such.
        rewarded_steps: How many have a reward.
        reward_size: The root mean square of all those rewards.
    """

    returns: Floats | None
    success: Flags | None
    is_success_stated: bool
    terminated: Flags
    is_finished: Flags
    rewarded_steps: Ints
    reward_size: float
    match: list[str] | None
    seat: list[str] | None
    notes: list[str]

    @classmethod
    def of(cls, recording: Recording) -> "EpisodeOutcomes":
        count = len(recording.episodes)
        by_role = {name.strip().casefold(): name for name in reversed(recording.columns.names)}
        columns = {role: by_role[role] for role in (*_SUMMED, *_NAMES) if role in by_role}
        unreadable = [
            role for role in _SUMMED if role in columns and not _is_numeric(recording, columns[role])
        ]
        notes = [
            f"The column {columns.pop(role)} was ignored. It must hold numbers, or true and false."
            for role in unreadable
        ]
        sums: dict[str, Floats] = {}
        names = {role: [""] * count for role in _NAMES if role in columns}
        rewarded_steps, squares = np.zeros(count, np.int64), 0.0
        for batch in recording.batches(columns.values(), title="Reading outcomes") if columns else ():
            for role in columns.keys() & _SUMMED:
                values = as_numbers(batch.table[columns[role]].combine_chunks())
                if role == "reward":
                    rewarded_steps += np.bincount(batch.episode[np.nan_to_num(values) != 0], minlength=count)
                    squares += float(np.nansum(values**2))
                if not np.isnan(values).all():
                    totals = sums.setdefault(role, np.zeros(count))
                    totals += np.bincount(batch.episode, np.nan_to_num(values), count)
            firsts = first_rows(batch.episode)
            for role, by_episode in names.items():
                values_there = batch.table[columns[role]].take(firsts).to_pylist()
                for episode, value in zip(batch.episode[firsts], values_there, strict=True):
                    by_episode[episode] = spelt(value) if isinstance(value, float | None) else str(value)

        returns = sums.get("reward")
        terminated, truncated = (sums.get(role, np.zeros(count)) > 0 for role in ("terminated", "truncated"))
        success = sums["success"] > 0 if "success" in sums else None
        if success is None and returns is not None and np.isin(returns, (0, 1)).all():
            success = returns == 1
        has_ended = terminated | truncated
        # Only an episode that was cut off lacks a mark, if the log has both kinds of them.
        marks_ends = "terminated" in sums and "truncated" in sums and has_ended.any()
        is_finished = has_ended if marks_ends else np.ones(count, bool)
        if success is not None:
            is_finished = is_finished | success  # many logs mark only a death as terminated
        if is_finished.mean() < 1 - _USUAL_SHARE_CUT_OFF:
            notes.append(
                f"{(~is_finished).sum():,} of {count:,} episodes are neither terminated nor truncated, "
                "so they are taken as cut off, and left out of the mean outcomes."
            )
        reward_size = float(squares / max(rewarded_steps.sum(), 1)) ** 0.5
        return cls(
            returns,
            success,
            "success" in sums,
            terminated,
            is_finished,
            rewarded_steps,
            reward_size,
            names.get("match"),
            names.get("seat"),
            notes,
        )

    def scored_by_success(self) -> "EpisodeOutcomes":
        """Give a reward of 1 for each success, in place of any others."""
        assert self.success is not None
        return replace(
            self,
            returns=self.success.astype(float),
            rewarded_steps=self.success.astype(np.int64),
            reward_size=1,
        )

    def fair_sample(self, player: Ints) -> Flags:
        """Mark the finished episodes, and all those of a player who finished none. `player` is each episode's."""
        finished_any = np.bincount(player, self.is_finished) > 0
        return np.asarray(self.is_finished | ~finished_any[player])


def without_empty_success(recording: Recording) -> Recording:
    """Only once a game has been played is it known whether it ever states success."""
    place = recording.columns.get_field_index("success")
    if place < 0 or EpisodeOutcomes.of(recording).is_success_stated:
        return recording
    return replace(recording, columns=recording.columns.remove(place))


def _is_numeric(recording: Recording, column: str) -> bool:
    kind = recording.columns.field(column).type
    tests = (
        pa.types.is_integer,
        pa.types.is_floating,
        pa.types.is_decimal,
        pa.types.is_boolean,
        pa.types.is_null,
    )
    return any(test(kind) for test in tests)
