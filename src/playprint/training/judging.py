"""Whether practice made each clone better, judged on whole episodes."""

from dataclasses import dataclass

import numpy as np

from playprint.clones.methods.training_set import TrainingSet
from playprint.support.arrays import Flags, Floats
from playprint.training.arena import Trial
from playprint.training.targets import MOST_REACH, Goals

GAP_TOLERANCE = 0.1  # a share of a return's size, within which a clone is as good as its player


@dataclass(frozen=True)
class Standing:
    """Where the clones stand after one trial.

    Attributes:
        returns: Each goal's mean, or NaN if it was not played.
        gap: For each player, the root mean square of (target - return) / scale over their levels, less chance's part.
            How a level differs from the player's mean counts for less where its target rests on little play.
        gap_error: The standard error of each player's mean of (return - target) / scale.
        unlikeness: For each player, the root mean square of the standardised features' difference in means.
    """

    returns: Floats
    gap: Floats
    gap_error: Floats
    unlikeness: Floats

    @classmethod
    def of(cls, trial: Trial, goals: Goals, training_set: TrainingSet, feature_scale: Floats) -> "Standing":
        goal, count = trial.episode_goal, len(goals)
        episodes = np.bincount(goal, minlength=count)
        played = np.where(episodes, episodes, np.nan)
        returns = np.bincount(goal, trial.episode_return, count) / played
        scatter = np.bincount(goal, (trial.episode_return - returns[goal]) ** 2, count)
        variance_of_mean = scatter / np.maximum(played - 1, 1) / played
        mean_gap = goals.mean_gap(returns)
        level_gap = (goals.target - returns) / goals.scale - mean_gap[goals.player]
        trust = (goals.reach / MOST_REACH) ** 2
        unevenness = goals.by_player(trust * (level_gap**2 - variance_of_mean / goals.scale**2))
        gap = np.sqrt(mean_gap**2 + np.maximum(unevenness, 0))
        levels_played = np.maximum(np.bincount(goals.player, episodes > 0), 1)
        gap_error = np.sqrt(goals.by_player(variance_of_mean / goals.scale**2) / levels_played)

        features = training_set.steps.features
        recorded = [
            features[rows].mean(axis=0, dtype=np.float32) for rows in training_set.training_rows_by_player
        ]
        difference = trial.feature_sums / np.maximum(trial.steps, 1)[:, None] - recorded
        unlikeness = np.sqrt(np.mean((difference * feature_scale) ** 2, axis=1))
        return cls(returns, gap, gap_error, unlikeness)


def has_improved(before: Standing, after: Standing, has_reward: bool) -> Flags:
    """Say it of each player: their clone is nearer its targets or, if it is on them or has none, more like them.

    A gap that grew by less than its standard error does not count against practice, which has seen far more episodes.
    """
    is_more_alike = after.unlikeness <= before.unlikeness
    if not has_reward:
        return is_more_alike
    stayed_on_target = np.maximum(before.gap, after.gap) <= GAP_TOLERANCE
    error = np.hypot(before.gap_error, after.gap_error)
    return np.where(stayed_on_target, is_more_alike, after.gap <= before.gap + error)
