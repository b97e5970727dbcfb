"""What a result says, in a few plain sentences. The first is the headline."""

from collections import Counter
from collections.abc import Iterator
from functools import singledispatch

import numpy as np

from playprint.comparison.results import Comparison
from playprint.evaluation.results import Scores, Verification
from playprint.identification.results import Identification
from playprint.insights.results import Clustering, Detection, Diversity, Explanation, Segmentation
from playprint.support.errors import counted, listing
from playprint.support.results import Result
from playprint.support.statistics import SIGNIFICANCE_LEVEL

STRANGER, SURE = 0.5, 0.9


@singledispatch
def findings(result: Result) -> Iterator[str]:
    return iter(())


@findings.register
def _comparison(result: Comparison) -> Iterator[str]:
    from playprint.report.distance_map import DistanceMap

    if result.nearest is not None:
        yield f"Here are the nearest to each of {counted(len(result.players), 'player')}."
        return
    names, geometry = result.players, DistanceMap(result)
    differ, alike = int(geometry.differ.sum()) // 2, int(geometry.alike.sum()) // 2
    if len(names) == 2 and differ + alike:
        yield f"{names[0]} and {names[1]} " + (
            "play differently, by more than chance." if differ else "cannot be told apart."
        )
    elif differ + alike:
        yield (
            f"Among {counted(len(names), 'player')}, {differ:,} of the {counted(differ + alike, 'pair')} "
            "tested play differently by more than chance."
        )
    else:
        yield f"No difference was tested among the {counted(len(names), 'player')}."
    if len(names) > 2:
        others = geometry.apart + np.diag(np.full(len(names), np.inf))
        near, far = (
            np.unravel_index(place, others.shape) for place in (others.argmin(), geometry.apart.argmax())
        )
        yield (
            f"{names[near[0]]} and {names[near[1]]} are the most alike, "
            f"and {names[far[0]]} and {names[far[1]]} the least."
        )
        yield f"{names[others.min(axis=1).argmax()]} is the furthest from anyone else."


@findings.register
def _identification(result: Identification) -> Iterator[str]:
    matches, named = result.matches, Counter(match.player for match in result.matches)
    if len(matches) == 1:
        yield f"{matches[0].unknown} plays most like {matches[0].player}."
    else:
        yield (
            f"The {len(matches):,} runs were matched to {counted(len(named), 'known player')}: "
            f"{listing((name for name, _ in named.most_common()), 6)}."
        )
    if result.stranger_prior is not None:
        sure = sum((match.probability or 0) >= SURE for match in matches)
        strange = sum((match.stranger_probability or 0) >= STRANGER for match in matches)
        yield (
            f"Matches with a probability of {SURE:.0%} or more: {sure:,}. Runs more likely by a stranger: "
            f"{strange:,}."
        )


@findings.register
def _explanation(result: Explanation) -> Iterator[str]:
    others = result.against or "the others"
    if result.habits:
        yield (
            f"{counted(len(result.habits), 'habit')} set{'s' * (len(result.habits) == 1)} {result.player} "
            f"apart from {others}."
        )
    else:
        yield f"No habit sets {result.player} apart from {others} by more than chance."


@findings.register
def _segmentation(result: Segmentation) -> Iterator[str]:
    mixed = [name for name, mix in result.mix.items() if len(mix) > 1]
    if mixed:
        yield f"{len(mixed):,} of {counted(len(result.mix), 'player')} show more than one style: {listing(mixed, 6)}."
        yield f"The style changes {counted(result.changes, 'time')} within an episode."
    else:
        yield "Nobody changes style."


@findings.register
def _clustering(result: Clustering) -> Iterator[str]:
    if result.types:
        sizes = [f"{len(one.players):,} like {one.typical}" for one in result.types]
        yield f"There are {len(result.types)} types of player: {listing(sizes, 8)}."
    else:
        yield f"The {counted(len(result.groups), 'player')} fall into no stable types."


@findings.register
def _diversity(result: Diversity) -> Iterator[str]:
    low, high = result.interval
    yield (
        f"The {counted(result.count, result.by)} hold, in effect, "
        f"{result.effective:.1f} styles (95% interval: {low:.1f} to {high:.1f})."
    )
    yield f"Taken in order, {result.distinct:,} have a similarity under {result.threshold:g} to every earlier one."


@findings.register
def _detection(result: Detection) -> Iterator[str]:
    name, first = next(iter(result.suspects.items()))
    unusual = [name for name, one in result.suspects.items() if one.rank == 1]
    if unusual:
        yield (
            f"More unusual than all {first.people:,} people: "
            f"{listing(unusual, 6)} ({len(unusual):,} of {counted(len(result.suspects), 'suspect')})."
        )
    else:
        yield (
            f"No suspect is more unusual than every person. {name} comes nearest, "
            f"at rank {first.rank} of {first.people + 1}."
        )
    if first.smallest_p > SIGNIFICANCE_LEVEL:
        yield f"With so few people, p cannot fall under {first.smallest_p:.2f}."


@findings.register
def _scores(result: Scores) -> Iterator[str]:
    own_best = sum(score.best_clone == name for name, score in result.players.items())
    yield f"{own_best:,} of {counted(len(result.players), 'player')} are best foretold by their own clone."


@findings.register
def _verification(result: Verification) -> Iterator[str]:
    right = [one for name, one in result.players.items() if one.identified_as == name]
    passed = sum((one.stranger_probability or 0) < STRANGER for one in right)
    yield (
        f"{len(right):,} of {counted(len(result.players), 'clone')} are taken for their player, "
        f"and {passed:,} of those pass as no stranger."
    )
