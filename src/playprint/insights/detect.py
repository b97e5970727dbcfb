"""How unusual a suspect's play is among people's. Nothing is learned from any suspect."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from playprint.identification.evidence.counts import StateCounts
from playprint.identification.views.counting import CountingView
from playprint.insights.embeddings import StyleEmbedder
from playprint.insights.explain.habits import find_habits
from playprint.insights.human_likeness import human_likeness
from playprint.insights.results import Detection, Suspect
from playprint.recordings.recording import Recording
from playprint.recordings.splits import Windows
from playprint.support.arrays import Floats, Ints, rows_by_group
from playprint.support.errors import PlayprintError

LEAST_PEOPLE, MOST_PEOPLE = 3, 200
LEAST_STEPS, MOST_STEPS = 16, 4096
NOTABLE = 3.0  # standard deviations
MOST_REASONS = 3
CAUTION = "This is evidence and not proof: an unusual person ranks high too, and a good clone may not."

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


def require_enough(people: Recording) -> None:
    if (count := np.count_nonzero(people.episodes.player_steps >= LEAST_STEPS)) < LEAST_PEOPLE:
        raise PlayprintError(
            f"{people.name}: it has enough play of only {count} of the {LEAST_PEOPLE} people needed; "
            "a p under 0.05 takes 20. Add more, or name the column of players with --player-column."
        )


def detect_suspects(embedder: StyleEmbedder, suspects: Recording, seed: int) -> Detection:
    people, lengths = embedder.recording, _lengths(embedder.recording, suspects)
    shown = replace(embedder, recording=suspects, kept=None)
    crowd = range(len(people.players))
    habits = find_habits(
        [people, suspects], [(len(crowd) + one, crowd, "people") for one in range(len(lengths))], seed
    )
    found = {}
    for length, chosen in rows_by_group(lengths):
        theirs, own = (
            Windows.of(people.episodes, length, seed, MOST_PEOPLE),
            Windows.of(suspects.episodes, length, seed, among=chosen),
        )
        yardstick = _Yardstick.of(embedder, theirs)
        deviations = yardstick.deviations(shown, own)
        likeness = human_likeness(embedder.encoder, people, theirs, suspects, own, seed)
        for suspect, windows in rows_by_group(own.player):
            score = float(_score(deviations[windows]).mean())
            above, count = yardstick.people_above(score), len(np.unique(theirs.player))
            found[suspects.players[suspect]] = Suspect(
                score=score,
                rank=1 + round(above),
                people=count,
                p_value=(1 + above) / (1 + count),
                smallest_p=1 / (1 + count),
                steps=length,
                peoples_scores=[
                    float(yardstick.scores[rows].mean()) for _, rows in rows_by_group(theirs.player)
                ],
                reasons=[
                    *_reasons(yardstick.views, deviations[windows].mean(axis=0)),
                    *(one.text for one in habits[suspect][:MOST_REASONS]),
                ],
                habits=habits[suspect],
                human_likeness=likeness[suspect],
            )
    ranked = dict(sorted(found.items(), key=lambda item: -item[1].score))
    return Detection(
        suspects=ranked,
        notes=list(dict.fromkeys([*people.notes, *suspects.notes, *_cautions(people, suspects), CAUTION])),
    )


def _lengths(people: Recording, suspects: Recording) -> Ints:
    """Return how much play to judge each suspect on. It is a power of two, so that many suspects share a yardstick."""
    steps = people.episodes.player_steps
    most = min(np.quantile(steps[steps >= LEAST_STEPS], 0.1, method="lower"), MOST_STEPS)
    return np.asarray(2 ** np.log2(np.minimum(suspects.episodes.player_steps, most)).astype(int))


@dataclass(frozen=True)
class _Yardstick:
    """People's windows, each judged by the other people alone."""

    views: list[CountingView]
    population: list[StateCounts]
    player: Ints
    oddities: Floats  # (windows, views, 2)
    scores: Floats

    @classmethod
    def of(cls, embedder: StyleEmbedder, windows: Windows) -> "_Yardstick":
        views, tallies = _tallied(embedder, windows)
        population, odd = (
            [tally.pooled() for tally in tallies],
            np.empty((len(windows.player), len(views), 2)),
        )
        for player, own in rows_by_group(windows.player):
            everything = np.append(own, len(windows.player) + player)
            for place, (view, tally, total) in enumerate(zip(views, tallies, population, strict=True)):
                others = StateCounts.of_matrix(
                    total.matrix - tally.of_owners(everything).pooled().matrix, total.codes
                )
                odd[own, place] = view.anomaly_statistics(others, tally.of_owners(own))
        scores = np.empty(len(odd))
        for player, own in rows_by_group(windows.player):
            scores[own] = _score(_standardised(odd[own], odd[windows.player != player]))
        return cls(views, population, windows.player, odd, scores)

    def deviations(self, embedder: StyleEmbedder, windows: Windows) -> Floats:
        tallies, own = _tallied(embedder, windows)[1], np.arange(len(windows.player))
        odd = [
            view.anomaly_statistics(population, tally.of_owners(own))
            for view, population, tally in zip(self.views, self.population, tallies, strict=True)
        ]
        return _standardised(np.stack(odd, axis=1), self.oddities)

    def people_above(self, score: float) -> float:
        """A person counts by the share of their windows that score as high."""
        return float(((self.scores >= score) / np.bincount(self.player)[self.player]).sum())


def _tallied(embedder: StyleEmbedder, windows: Windows) -> tuple[list[CountingView], list[StateCounts]]:
    tallies = embedder.tallies(windows.cut)
    pairs = zip(embedder.ensemble.views, tallies, strict=True)
    kept = [(view, tally) for view, tally in pairs if isinstance(view, CountingView)]
    return [view for view, _ in kept], [tally for _, tally in kept]


def _standardised(values: Floats, people: Floats) -> Floats:
    return np.asarray((values - people.mean(axis=0)) / (people.std(axis=0, ddof=1) + 0.002))


def _score(deviations: Floats) -> Floats:
    return np.asarray(np.sqrt(np.mean(deviations**2, axis=(1, 2))))


def _reasons(views: list[CountingView], deviations: Floats) -> Iterator[str]:
    for place in np.argsort(-np.abs(deviations).max(axis=1))[:MOST_REASONS]:
        kind = int(np.abs(deviations[place]).argmax())
        if abs(away := deviations[place, kind]) >= NOTABLE:
            aspect = _ASPECTS.get(views[place].name, f"values of {views[place].name}")
            how = [
                ["more predictable", "more surprising"],
                ["closer to the average", "further from the average"],
            ][kind][int(away > 0)]
            yield f"Its {aspect} are {how} than people's are, by {abs(away):.0f} standard deviations."


def _cautions(people: Recording, suspects: Recording) -> Iterator[str]:
    if people.episodes.levels and set(suspects.episodes.levels) - set(people.episodes.levels):
        yield "Some suspects played levels that the people did not, where anyone would seem unusual."
    if set(people.players) & set(suspects.players):
        yield "Some suspects are also among the people, which makes them seem less unusual."
