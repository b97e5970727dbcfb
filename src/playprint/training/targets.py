"""What each clone aims at, and the Lagrange multipliers that hold it there.

A *goal* is one player on one level. Its target is that player's mean recorded return there.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from playprint.games.schedule import Schedule
from playprint.recordings.outcomes import EpisodeOutcomes
from playprint.recordings.recording import Recording
from playprint.support.arrays import Floats, Ints

MULTIPLIER_RANGE = (-1.0, 4.0)
MOST_REACH = 3
OFFSET_RANGE = (-6.0, 2.0)
PROPORTIONAL_GAIN = 4.0
PLAYER_GAIN, MOST_PLAYER_GAP = 8.0, 0.4
INTEGRAL_GAIN = 0.2
MOST_INTEGRATED_GAP = 0.15
LOST_GAP, LOST_GAIN = 0.5, 12.0  # for an open goal
FORGETTING = 0.9  # of an episode's weight, on each update
HORIZON_RANGE = (100, 300)  # steps
EPISODES_IN_VIEW, LONGEST_HORIZON = 3, 1000  # where the game's rules end the episodes
LEAST_PRIORITY, PRIORITY_PER_GAP = 0.25, 1.5


@dataclass(frozen=True)
class Goals:
    """Each array has an entry for each goal.

    Attributes:
        index: By the player's name and the level.
        episodes: How many the player played there.
        reach: The factor by which its multiplier may exceed MULTIPLIER_RANGE. It is the square root of how many
            episodes or rewards the target rests on, since one win or loss is mostly luck.
        target: All 0 if the recording has no reward.
        scale: The size of a return on that level, in which gaps are measured: the root mean square of the people's.
    """

    index: dict[tuple[str, str | None], int]
    player: Ints
    level: Ints
    episodes: Ints
    reach: Floats
    target: Floats
    scale: Floats

    @classmethod
    def of(cls, recording: Recording, outcomes: EpisodeOutcomes, schedule: Schedule) -> "Goals":
        played = np.flatnonzero(schedule.episodes)
        keys = [(recording.players[recording.episodes.player[one]], schedule.levels[one]) for one in played]
        index = {key: number for number, key in enumerate(dict.fromkeys(keys))}
        levels = {level: number for number, level in enumerate(dict.fromkeys(level for _, level in index))}
        players = {name: number for number, name in enumerate(recording.players)}
        goal = np.array([index[key] for key in keys])
        level = np.array([levels[level] for _, level in index])

        returns = np.zeros(len(played)) if outcomes.returns is None else outcomes.returns[played]
        episodes, rewards = np.bincount(goal), np.bincount(goal, outcomes.rewarded_steps[played])
        by_level = np.sqrt(np.bincount(level[goal], returns**2) / np.bincount(level[goal]))
        # A level on which nobody scored would otherwise make any gap infinite.
        floor = np.sqrt(np.mean(returns**2)) / 2 or 1
        return cls(
            index=index,
            player=np.array([players[name] for name, _ in index]),
            level=level,
            episodes=episodes,
            reach=np.sqrt(np.maximum(episodes, rewards)).clip(max=MOST_REACH),
            target=np.bincount(goal, returns) / episodes,
            scale=np.maximum(by_level, floor)[level],
        )

    def with_open(self, players: Sequence[str], levels: Sequence[str | None]) -> "Goals":
        """Add an *open* goal for each player on each of these new levels. It rests on no episodes.

        Its target is the player's mean over the known levels, which serves only to tell when the clone is lost.
        """
        keys = [(name, level) for level in levels for name in players]
        player = np.tile(np.arange(len(players)), len(levels))
        level = self.level.max() + 1 + np.repeat(np.arange(len(levels)), len(players))
        return Goals(
            index=self.index | {key: len(self) + number for number, key in enumerate(keys)},
            player=np.append(self.player, player),
            level=np.append(self.level, level),
            episodes=np.append(self.episodes, np.zeros_like(player)),
            reach=np.append(self.reach, np.ones(len(player))),
            target=np.append(self.target, self.by_player(self.target)[player]),
            scale=np.append(self.scale, self.by_player(self.scale)[player]),
        )

    def __len__(self) -> int:
        return len(self.player)

    def by_player(self, values: Floats) -> Floats:
        """Average over each player's levels, as often as they played each. NaN is left out."""
        weights = self.episodes * ~np.isnan(values)
        totals = np.bincount(self.player, weights)
        return np.bincount(self.player, weights * np.nan_to_num(values)) / np.where(totals, totals, np.nan)

    def mean_gap(self, returns: Floats) -> Floats:
        """Return how far each player's mean return is under their mean target, in their levels' mean scale."""
        return self.by_player(self.target - returns) / self.by_player(self.scale)


@dataclass(frozen=True)
class RewardScale:
    """A discounted return is about `baseline`, give or take `unit`. The critic learns only the rest, in that unit.

    In an endless game, the discount looks about as far ahead as the people's next reward. In one that ends, it
    looks well past the end, since it would otherwise pay a clone to hurry.
    """

    discount: float
    baseline: float
    unit: float

    @classmethod
    def of(cls, recording: Recording, outcomes: EpisodeOutcomes) -> "RewardScale":
        steps_per_reward = recording.steps / max(outcomes.rewarded_steps.sum(), 1)
        mean_reward = 0.0 if outcomes.returns is None else float(outcomes.returns.sum()) / recording.steps

        def spread(steps: float) -> float:
            return float(outcomes.reward_size * max(steps / steps_per_reward, 1) ** 0.5) or 1

        horizon = float(np.clip(steps_per_reward, *HORIZON_RANGE))
        if outcomes.terminated.mean() <= 0.5 and outcomes.success is None:
            return cls(1 - 1 / horizon, horizon * mean_reward, spread(horizon))
        # Here a value runs from the whole return down to 0, as the end nears.
        length = min(float(recording.episodes.steps.mean()), LONGEST_HORIZON)
        horizon = float(np.clip(EPISODES_IN_VIEW * length, horizon, LONGEST_HORIZON))
        return cls(1 - 1 / horizon, 0.0, max(length * abs(mean_reward), spread(length)))


class Multipliers:
    """The weight of the game's reward for each goal, set by a PI controller (Stooke, Achiam and Abbeel, 2020).

    With gap = (target - the clone's recent mean return) / scale, and mean_gap that of all the player's levels,

        multiplier = integral + PROPORTIONAL_GAIN * (gap - mean_gap)    within MULTIPLIER_RANGE times the reach
                   + offset + PLAYER_GAIN * mean_gap.

    So a clone that does better than its player is paid to do worse. `integral` sums the gaps, and `offset` the mean
    gaps. Both take in only a small gap at a time, or they would wind up while a clone is still learning.

    The player's part is apart because they may have won one level and lost another just like it. No clone can meet
    both targets, and the first parts of those two multipliers then stay at their bounds.

    An open goal has the mean multiplier of the player's other goals, and more where its gap is over LOST_GAP.
    """

    def __init__(self, goals: Goals, first_returns: Floats) -> None:
        """`first_returns` are each goal's before practice, or NaN where none was measured."""
        self.goals = goals
        self.returns = np.where(np.isnan(first_returns), goals.target, first_returns)
        self.weight = np.where(np.isnan(first_returns), 0.0, 1.0)  # of the episodes in `returns`
        self.integral: Floats = np.zeros(len(goals))
        self.offset: Floats = np.zeros(goals.player.max() + 1)

    @property
    def values(self) -> Floats:
        player, mean_gap = self.goals.player, self.goals.mean_gap(self.returns)
        of_level = self._bounded(self.integral + PROPORTIONAL_GAIN * (self._gap - mean_gap[player]))
        of_player = self.offset + PLAYER_GAIN * mean_gap.clip(-MOST_PLAYER_GAP, MOST_PLAYER_GAP)
        values = of_level + of_player[player]
        is_open = self.goals.episodes == 0
        when_lost = LOST_GAIN * np.maximum(self._gap - LOST_GAP, 0)
        return np.asarray(np.where(is_open, self.goals.by_player(values)[player] + when_lost, values))

    @property
    def priorities(self) -> Floats:
        """The chance that a goal is played when its turn comes. Those that are furthest behind are always played."""
        need = LEAST_PRIORITY + PRIORITY_PER_GAP * np.maximum(self._gap, 0)
        return np.asarray(need / need.max())

    def update(self, goal: Ints, returns: Floats, haste: float = 1) -> None:
        """Take the episodes that have ended since the last update. `haste` multiplies the integral gain."""
        count = len(self.goals)
        earlier = FORGETTING * self.weight
        episodes = np.bincount(goal, minlength=count)
        self.weight = earlier + episodes
        totals = earlier * self.returns + np.bincount(goal, returns, count)
        self.returns = np.where(episodes > 0, totals / np.maximum(self.weight, 1), self.returns)
        # A goal that is seldom played must not wind up on stale news.
        freshness = np.minimum(self.weight, 1)
        self.integral = self._bounded(self.integral + haste * freshness * _integrated(self._gap))
        self.offset = np.clip(
            self.offset + haste * _integrated(self.goals.mean_gap(self.returns)), *OFFSET_RANGE
        )

    def _bounded(self, values: Floats) -> Floats:
        lowest, highest = np.outer(MULTIPLIER_RANGE, self.goals.reach)
        return np.asarray(values.clip(lowest, highest))

    @property
    def _gap(self) -> Floats:
        return np.clip((self.goals.target - self.returns) / self.goals.scale, -1, 1)


def _integrated(gap: Floats) -> Floats:
    return np.asarray(INTEGRAL_GAIN * gap.clip(-MOST_INTEGRATED_GAP, MOST_INTEGRATED_GAP))
