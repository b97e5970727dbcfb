"""How clones' episodes end, beside their players': return, length and success."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from playprint.evaluation.results import Interval, MeanOutcome, Outcome
from playprint.recordings.outcomes import EpisodeOutcomes
from playprint.recordings.recording import Recording
from playprint.support.arrays import Array, Flags, Floats, Ints
from playprint.support.statistics import SIGNIFICANCE_LEVEL

SKILL_MARGIN = 0.15  # a share of the player's mean return, or of the people's spread if that is more
EPISODES_FOR_OWN_VARIANCE = 5


@dataclass(frozen=True)
class EpisodeSample:
    """The episodes of a recording that can fairly be averaged. Each array has an entry for each."""

    player: Array
    level: Array
    steps: Ints
    returns: Floats | None
    success: Flags | None

    @classmethod
    def of(cls, recording: Recording, outcomes: EpisodeOutcomes, levels: set[str]) -> "EpisodeSample":
        """Keep to these levels, for each player who played any of them."""
        episodes = recording.episodes
        level = np.array(episodes.levels or [""])[episodes.level]
        is_on_level = np.isin(level, list(levels))
        played_any = np.bincount(episodes.player, is_on_level) > 0
        kept = outcomes.fair_sample(episodes.player) & (is_on_level | ~played_any[episodes.player])
        return cls(
            np.array(episodes.players)[episodes.player][kept],
            level[kept],
            episodes.steps[kept],
            None if outcomes.returns is None else outcomes.returns[kept],
            None if outcomes.success is None else outcomes.success[kept],
        )

    def among(self, is_kept: Flags) -> "EpisodeSample":
        return replace(self, **{name: own[is_kept] for name, own in vars(self).items() if own is not None})

    def means(self, name: str) -> MeanOutcome:
        own = self.player == name
        returns = None if self.returns is None else self.returns[own]
        success = None if self.success is None else self.success[own]
        return {
            "episodes": int(own.sum()),
            "return": _mean(returns),
            "length": _mean(self.steps[own]),
            "success": _mean(success),
            "return_interval": _t_interval(returns),
            "length_interval": _t_interval(self.steps[own]),
            "success_interval": _wilson_interval(success),
        }

    def mean_and_variance(self, name: str, level: str | None) -> tuple[float, float]:
        """Return a player's mean return on a level, or on all, and that mean's variance.

        With few episodes of their own, the variance is taken from everyone's there or, with few of those, from all
        the episodes. That errs on the side of caution.
        """
        assert self.returns is not None
        there = np.ones(len(self.level), bool) if level is None else self.level == level
        own = self.returns[there & (self.player == name)]
        enough = (one for one in (own, self.returns[there]) if len(one) >= EPISODES_FOR_OWN_VARIANCE)
        sample = next(enough, self.returns)
        return float(own.mean()), float(sample.var(ddof=1) / len(own)) if len(sample) > 1 else np.nan


def compare_outcomes(
    people: Recording, played: Recording, names: list[str]
) -> tuple[dict[str, tuple[Outcome, str | None]], list[str]]:
    """Return each clone's outcome beside its player's, with its skill in words; and notes."""
    of_people, of_clones = EpisodeOutcomes.of(people), EpisodeOutcomes.of(played)
    if of_people.success is None and of_people.returns is not None and not of_clones.is_success_stated:
        # Returns of 0 and 1 mean success only if the people's are no others.
        of_clones = replace(of_clones, success=None)
    levels = set(played.episodes.levels)
    players, clones = EpisodeSample.of(people, of_people, levels), EpisodeSample.of(played, of_clones, levels)
    return {
        name: ({"clone": clones.means(name), "player": players.means(name)}, _skill(name, players, clones))
        for name in names
    }, of_people.notes


def _skill(name: str, players: EpisodeSample, clones: EpisodeSample) -> str | None:
    """Compare the returns level by level, weighted as the player played them, by a two-sample z-test.

    A clone is "worse" or "better" if the difference is significant and more than the margin, and "as good" if it is
    within the margin and its interval is within three times that. Otherwise it is "undecided". With no reward in
    the people's play, a success counts as a return of 1.
    """
    if players.returns is None and players.success is not None and clones.success is not None:
        players, clones = (
            replace(players, returns=1.0 * players.success),
            replace(clones, returns=1.0 * clones.success),
        )
    if players.returns is None or clones.returns is None:
        return None
    own_levels = players.level[players.player == name]
    shared, counts = np.unique(
        own_levels[np.isin(own_levels, clones.level[clones.player == name])], return_counts=True
    )
    if not len(shared) and all(own_levels) and all(clones.level):
        return "undecided"
    levels, weights = (shared.tolist(), counts / counts.sum()) if len(shared) else ([None], np.ones(1))
    player_mean, player_variance = np.array([players.mean_and_variance(name, level) for level in levels]).T
    clone_mean, clone_variance = np.array([clones.mean_and_variance(name, level) for level in levels]).T

    difference = weights @ (clone_mean - player_mean)
    half_width = stats.norm.isf(SIGNIFICANCE_LEVEL / 2) * np.sqrt(
        weights**2 @ (clone_variance + player_variance)
    )
    margin = SKILL_MARGIN * max(abs(weights @ player_mean), players.returns.std())
    if abs(difference) > margin and abs(difference) > half_width:
        return "better" if difference > 0 else "worse"
    if abs(difference) <= margin and abs(difference) + half_width <= 3 * margin:
        return "as good"
    return "undecided"


def _mean(values: Floats | Ints | Flags | None) -> float | None:
    return float(values.mean()) if values is not None and len(values) else None


def _t_interval(values: Floats | Ints | None) -> Interval | None:
    if values is None or len(values) < 2:
        return None
    half_width = (
        stats.t.isf(SIGNIFICANCE_LEVEL / 2, len(values) - 1) * values.std(ddof=1) / len(values) ** 0.5
    )
    return float(values.mean() - half_width), float(values.mean() + half_width)


def _wilson_interval(success: Flags | None) -> Interval | None:
    if success is None or not len(success):
        return None
    interval = stats.binomtest(int(success.sum()), len(success)).proportion_ci(
        1 - SIGNIFICANCE_LEVEL, "wilson"
    )
    return float(interval.low), float(interval.high)
