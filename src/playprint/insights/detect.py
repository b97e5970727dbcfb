"""Anomaly detection: how unusual a suspect's play is among people's. Nothing is learned from any suspect."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from playprint.identification.evidence.counts import StateCounts
from playprint.identification.views.counting import CountingView
from playprint.insights.embeddings import StyleEmbedder
from playprint.insights.explain.habits import find_habits
from playprint.insights.human_likeness import human_likeness
from playprint.insights.results import Detection, Suspect
from playprint.insights.separation.separator import Separator
from playprint.insights.separation.verdicts import Verdicts
from playprint.recordings.recording import Recording
from playprint.recordings.splits import Windows
from playprint.support.arrays import Floats, Ints, rows_by_group
from playprint.support.errors import PlayprintError
from playprint.support.statistics import SIGNIFICANCE_LEVEL

LEAST_PEOPLE, MOST_PEOPLE = 3, 200
LEAST_STEPS = 16  # of a person who counts
LONGEST_WINDOW = 4096
DEVIATION_FLOOR = 0.002  # nats a step, so that a statistic on which all people agree cannot decide alone
TIED_SCORES = 0.01  # leaving a person out moves a score a little, even where all play the same
NOTABLE_Z = 3.0
MOST_REASONS = 3
DISCLAIMER = "This is evidence and not proof: an unusual person ranks high too, and a good clone may not."

_ASPECTS = {
    "place": "choices in each place",
    "sequence": "sequences of inputs",
    "rhythm": "rhythms",
    "pace": "pauses between inputs",
    "latency": "pauses after a change",
    "response": "responses to changes",
    "reaction": "reaction times",
    "situation": "choices in each situation",
    "timing": "timings in each situation",
}
# For each of the two anomaly statistics, the words for a low value and for a high one.
_COMPARATIVES = (
    ("more predictable", "more surprising"),
    ("closer to the average", "further from the average"),
)


def require_enough(people: Recording) -> None:
    if (count := np.count_nonzero(people.episodes.player_steps >= LEAST_STEPS)) < LEAST_PEOPLE:
        raise PlayprintError(
            f"{people.name}: it has enough play of only {count} of the {LEAST_PEOPLE} people needed; "
            f"a p under {SIGNIFICANCE_LEVEL} takes {round(1 / SIGNIFICANCE_LEVEL)}. "
            "Add more, or name the column of players with --player-column."
        )


def detect_suspects(embedder: StyleEmbedder, suspects: Recording, seed: int) -> Detection:
    """Rank each suspect's anomaly score among those of the people, whose play is the embedder's recording.

    p = (1 + people who score as high) / (1 + people), as in conformal prediction (Vovk et al., 2005). A person
    whom the suspect is alike with counts as scoring as high.
    """
    people = embedder.recording
    lengths = _window_lengths(people, suspects)
    suspects_embedder = replace(embedder, recording=suspects, cached=None)
    everyone = range(len(people.players))
    contrasts = [(len(everyone) + suspect, everyone, "people") for suspect in range(len(lengths))]
    habits = find_habits([people, suspects], contrasts, seed)
    separator = Separator.fit([embedder, suspects_embedder], seed)
    separations = separator.between(len(everyone) + np.arange(len(lengths)), np.array(everyone))
    verdicts = Verdicts.of(separations, np.ones((len(lengths), len(everyone)), bool))
    found = {}
    for length, chosen in rows_by_group(lengths):
        peoples_windows = Windows.of(people.episodes, length, seed, MOST_PEOPLE)
        windows = Windows.of(suspects.episodes, length, seed, among=chosen)
        null = _NullDistribution.of(embedder, peoples_windows)
        count = len(np.unique(null.player))
        z_scores = null.z_scores(suspects_embedder, windows)
        likeness = human_likeness(embedder.encoder, people, peoples_windows, suspects, windows, seed)
        for suspect, rows in rows_by_group(windows.player):
            score = float(_anomaly_scores(z_scores[rows]).mean())
            above = max(null.people_above(score), count * float(verdicts.is_alike[suspect].mean()))
            nearest = int(np.argsort(verdicts.ranking[suspect])[0])
            to_nearest = verdicts.of_pair(suspect, nearest)
            found[suspects.players[suspect]] = Suspect(
                score=score,
                rank=1 + max(round(above), int(verdicts.is_alike[suspect].any())),
                people=count,
                p_value=(1 + above) / (1 + count),
                smallest_p=1 / (1 + count),
                steps=length,
                nearest=None if to_nearest.separation is None else people.players[nearest],
                to_nearest=to_nearest,
                peoples_scores=null.peoples_scores(),
                reasons=[
                    *_reasons(null.views, z_scores[rows].mean(axis=0)),
                    *(one.text for one in habits[suspect][:MOST_REASONS]),
                ],
                habits=habits[suspect],
                human_likeness=likeness[suspect],
            )
    ranked = dict(sorted(found.items(), key=lambda item: -item[1].score))
    notes = [*people.notes, *suspects.notes, *_warnings(people, suspects), DISCLAIMER]
    return Detection(suspects=ranked, notes=list(dict.fromkeys(notes)))


def _window_lengths(people: Recording, suspects: Recording) -> Ints:
    """Return how many steps at a time to judge each suspect on, shape (suspects,).

    Nine people in ten have that many. It is a power of two, so that many suspects share one null distribution.
    """
    steps = people.episodes.player_steps
    longest = min(np.quantile(steps[steps >= LEAST_STEPS], 0.1, method="lower"), LONGEST_WINDOW)
    return np.asarray(2 ** np.log2(np.minimum(suspects.episodes.player_steps, longest)).astype(int))


@dataclass(frozen=True)
class _NullDistribution:
    """The anomaly statistics and scores of people's windows, leaving out one person at a time."""

    views: list[CountingView]
    population: list[StateCounts]  # of each view
    player: Ints  # (windows,)
    statistics: Floats  # (windows, views, 2): see `CountingView.anomaly_statistics`
    scores: Floats  # (windows,)

    @classmethod
    def of(cls, embedder: StyleEmbedder, windows: Windows) -> "_NullDistribution":
        views, counts = _counting_views(embedder, windows)
        population = [of_view.pooled() for of_view in counts]
        statistics = np.empty((len(windows.player), len(views), 2))
        for player, own in rows_by_group(windows.player):
            # The player's windows, and the owner of the rest of their play.
            all_own = np.append(own, len(windows.player) + player)
            for number, (view, of_view, total) in enumerate(zip(views, counts, population, strict=True)):
                without_player = total.matrix - of_view.of_owners(all_own).pooled().matrix
                others = StateCounts.of_matrix(without_player, total.codes)
                statistics[own, number] = view.anomaly_statistics(others, of_view.of_owners(own))
        scores = np.empty(len(statistics))
        for player, own in rows_by_group(windows.player):
            scores[own] = _anomaly_scores(_z_scores(statistics[own], statistics[windows.player != player]))
        return cls(views, population, windows.player, statistics, scores)

    def z_scores(self, embedder: StyleEmbedder, windows: Windows) -> Floats:
        """Return the statistics of other windows in people's standard deviations, shape (windows, views, 2)."""
        _, counts = _counting_views(embedder, windows)
        owners = np.arange(len(windows.player))
        statistics = [
            view.anomaly_statistics(population, of_view.of_owners(owners))
            for view, population, of_view in zip(self.views, self.population, counts, strict=True)
        ]
        return _z_scores(np.stack(statistics, axis=1), self.statistics)

    def people_above(self, score: float) -> float:
        """Return how many people score as high. Each counts by the share of their windows that do."""
        return float(((self.scores >= score - TIED_SCORES) / np.bincount(self.player)[self.player]).sum())

    def peoples_scores(self) -> list[float]:
        return [float(self.scores[rows].mean()) for _, rows in rows_by_group(self.player)]


def _counting_views(
    embedder: StyleEmbedder, windows: Windows
) -> tuple[list[CountingView], list[StateCounts]]:
    """Return the views that have anomaly statistics, and their counts for each owner in the windows' cut."""
    pairs = zip(embedder.ensemble.views, embedder.counts(windows.cut), strict=True)
    kept = [(view, counts) for view, counts in pairs if isinstance(view, CountingView)]
    return [view for view, _ in kept], [counts for _, counts in kept]


def _z_scores(statistics: Floats, peoples: Floats) -> Floats:
    """Return (x - mean) / (deviation + floor), by people's windows. All have a shape (some windows, views, 2)."""
    deviation = peoples.std(axis=0, ddof=1) + DEVIATION_FLOOR
    return np.asarray((statistics - peoples.mean(axis=0)) / deviation)


def _anomaly_scores(z_scores: Floats) -> Floats:
    """Return each window's root mean square: from shape (windows, views, 2) to (windows,)."""
    return np.asarray(np.sqrt(np.mean(z_scores**2, axis=(1, 2))))


def _reasons(views: list[CountingView], z_scores: Floats) -> Iterator[str]:
    """Put the most extreme of a suspect's z-scores, shape (views, 2), into words: one at most for each view."""
    for number in np.argsort(-np.abs(z_scores).max(axis=1))[:MOST_REASONS]:
        statistic = int(np.abs(z_scores[number]).argmax())
        z = z_scores[number, statistic]
        if abs(z) >= NOTABLE_Z:
            aspect = _ASPECTS.get(views[number].name, f"values of {views[number].name}")
            if_low, if_high = _COMPARATIVES[statistic]
            how = if_high if z > 0 else if_low
            yield f"Its {aspect} are {how} than people's are, by {abs(z):.0f} standard deviations."


def _warnings(people: Recording, suspects: Recording) -> Iterator[str]:
    if people.episodes.levels and set(suspects.episodes.levels) - set(people.episodes.levels):
        yield "Some suspects played levels that the people did not, where anyone would seem unusual."
    if set(people.players) & set(suspects.players):
        yield "Some suspects are also among the people, which makes them seem less unusual."
