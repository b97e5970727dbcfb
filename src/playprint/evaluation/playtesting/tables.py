"""Episodes' outcomes by level and player, for people and for clones alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from playprint.evaluation.outcomes import EpisodeSample
from playprint.evaluation.playtesting.episodes import Episode
from playprint.evaluation.playtesting.results import MEASURES, LevelOutcome, Measure
from playprint.evaluation.results import MeanOutcome
from playprint.recordings.outcomes import EpisodeOutcomes
from playprint.recordings.recording import Recording
from playprint.recordings.schema import natural_key
from playprint.support.arrays import Floats, rows_by_group


@dataclass(frozen=True)
class OutcomeTable:
    sample: EpisodeSample
    players: tuple[str, ...]
    unnamed_level: str

    @classmethod
    def of_people(cls, people: Recording, unnamed_level: str) -> "OutcomeTable":
        sample = EpisodeSample.of(people, EpisodeOutcomes.of(people), set(people.episodes.levels))
        named = replace(sample, level=np.where(sample.level == "", unnamed_level, sample.level))
        return cls(named, people.players, unnamed_level)

    def of_clones(self, episodes: Sequence[Episode]) -> "OutcomeTable":
        """Return the clones' table, with the measures that the people's has, and any success that the game states."""
        returns = np.array([one.reward for one in episodes])
        success = None
        if any(one.success is not None for one in episodes):
            success = np.array([bool(one.success) for one in episodes])
        elif self.returns_are_successes:
            success = returns > 0
        elif self.sample.success is not None:
            success = np.array([one.terminated and one.last_reward > 0 for one in episodes], bool)
        if success is not None and (self.sample.returns is None or not self.sample.returns.any()):
            returns = success.astype(float)  # as in practice
        sample = EpisodeSample(
            np.array([one.player for one in episodes]),
            np.array([one.level or self.unnamed_level for one in episodes]),
            np.array([one.steps for one in episodes]),
            returns,
            success,
        )
        return replace(self, sample=sample)

    @property
    def returns_are_successes(self) -> bool:
        returns, success = self.sample.returns, self.sample.success
        return returns is not None and success is not None and np.array_equal(returns, success)

    @property
    def levels(self) -> list[str]:
        return sorted(set(self.sample.level.tolist()), key=natural_key)

    def values(self, measure: Measure) -> Floats | None:
        own = {"return": self.sample.returns, "length": self.sample.steps, "success": self.sample.success}[
            measure
        ]
        return None if own is None else np.asarray(own, float)

    def means(self, measure: Measure, levels: Sequence[str]) -> Floats:
        """Return shape (levels, players), with NaN where there is no episode."""
        means, values = np.full((len(levels), len(self.players)), np.nan), self.values(measure)
        assert values is not None
        column = {name: place for place, name in enumerate(self.players)}
        player = np.array([column[name] for name in self.sample.player.tolist()], np.int64)
        for row, level in enumerate(levels):
            there = np.flatnonzero(self.sample.level == level)
            for place, rows in rows_by_group(player[there]):
                means[row, place] = values[there[rows]].mean()
        return means

    def standard_error(self, measure: Measure, level: str) -> float:
        """Of the mean over the players, from how each one's episodes vary."""
        values, there = self.values(measure), self.sample.level == level
        assert values is not None
        _, player = np.unique(self.sample.player[there], return_inverse=True)
        counts = np.bincount(player)
        scatter = values[there] - (np.bincount(player, values[there]) / counts)[player]
        variance = np.sum(scatter**2) / max(len(player) - len(counts), 1)
        if len(player) == len(counts):  # with one episode each, the players' differences must stand for luck
            variance = np.sum((values[there] - values[there].mean()) ** 2) / max(len(player) - 1, 1)
        if measure == "success":  # even if all ended alike, the next might not
            variance = max(variance, 1 / (len(player) + 4))
        return float(np.sqrt(variance * np.sum(1 / counts)) / len(counts))

    def outcome(self, level: str) -> LevelOutcome:
        """A level's interval is as wide as that of all its episodes' mean."""
        own = self.sample.among(self.sample.level == level)
        players = {name: own.means(name) for name in self.players if name in own.player}
        whole: MeanOutcome = replace(own, player=np.full(len(own.player), "")).means("")
        if len(players) > 1:
            for measure in MEASURES:
                if whole[measure] is not None:
                    set_mean(
                        whole,
                        measure,
                        float(np.nanmean(self.means(measure, [level]))),
                        margin_of(whole, measure),
                    )
        return {**whole, "players": players}


def bounds_of(measure: Measure, people: OutcomeTable) -> tuple[float, float]:
    """A return is taken never to be negative if none of the people's was, nor over 1 if it is their success."""
    values = people.values(measure)
    lowest = {"return": 0 if values is not None and values.min() >= 0 else -np.inf, "length": 1, "success": 0}
    return lowest[measure], 1 if measure == "success" or (
        measure == "return" and people.returns_are_successes
    ) else np.inf


def set_mean(
    outcome: MeanOutcome,
    measure: Measure,
    mean: float,
    margin: float,
    bounds: tuple[float, float] | None = None,
) -> None:
    """With a margin of NaN there is no interval."""
    bounds = bounds or ((0, 1) if measure == "success" else (-np.inf, np.inf))
    low, mean, high = np.clip([mean - margin, mean, mean + margin], *bounds).tolist()
    outcome[measure] = mean
    outcome[f"{measure}_interval"] = None if np.isnan(margin) else (low, high)  # type: ignore[literal-required]


def margin_of(outcome: MeanOutcome, measure: Measure) -> float:
    interval = outcome[f"{measure}_interval"]  # type: ignore[literal-required]
    return float(np.ptp(interval) / 2) if interval else np.nan
