"""Labels for a sequence of blocks of play: by the Viterbi algorithm, or by splitting them in two again and again."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import eigh

from playprint.insights.block_similarity import Similarity
from playprint.insights.split_evidence import SplitTest
from playprint.support.arrays import Flags, Floats, Ints, changes, first_rows

FEWEST_BLOCKS = 3  # in a style
LONG_PLAY_BLOCKS = 50
REFINEMENTS = 6
SWITCH_COST_BETWEEN_VISITS = 0.5  # in nats
SMOOTHING_BLOCKS = 3


def best_path(scores: Floats, costs: Floats) -> Ints:
    """Return each block's label on the best path, shape (blocks,), by the Viterbi algorithm (Viterbi, 1967).

    The path y maximises sum_i scores[i, y[i]] - sum_i costs[i] * (y[i] != y[i - 1]).

    Args:
        scores: Shape (blocks, labels).
        costs: Of changing the label on entering each block, shape (blocks,). None is negative.
    """
    total = scores[0].copy()
    came_from = np.zeros(scores.shape, np.int32)
    for block in range(1, len(scores)):
        switched = total.max() - costs[block]
        came_from[block] = np.where(total >= switched, np.arange(len(total)), total.argmax())
        total = np.maximum(total, switched) + scores[block]
    path = [int(total.argmax())]
    for block in range(len(scores) - 1, 0, -1):
        path.append(came_from[block, path[-1]])
    return np.array(path[::-1])


def label_styles(blocks: Ints, compare: Callable[[Ints], Similarity]) -> Ints:
    """Return each block's style, shape (blocks,). Styles are numbered from 0 in the order in which they appear.

    Each part is compared afresh. Measured from the whole's mean, two of its styles might lie in one direction.
    """
    style = np.zeros(len(blocks), np.int64)
    pending = [np.arange(len(blocks))]
    # Long play has more rare events, which the tests take too seriously, and more evidence for a real change.
    allowance = min(LONG_PLAY_BLOCKS / len(blocks), 1) ** 2
    while pending:
        part = pending.pop()
        if len(part) < 2 * FEWEST_BLOCKS:
            continue
        side = _best_split(compare(blocks[part]), allowance * len(part) / len(blocks))
        if side is not None:
            style[part[side == 1]] = style.max() + 1
            pending += [part[side == 0], part[side == 1]]
    return np.argsort(np.argsort(first_rows(style)))[style]


def _best_split(similarity: Similarity, allowance: float) -> Ints | None:
    """Return each block's side, 0 or 1, in the likeliest of the splits that hold. None if none does."""
    best, most = None, -np.inf
    for kernel in similarity.kernels():
        test = SplitTest(similarity, kernel, allowance)
        for side in _candidates(test, changes(similarity.visit)):
            evidence = test.evidence(side)
            if evidence > most and test.holds(side):
                best, most = side, evidence
    return best


def _candidates(test: SplitTest, opens_visit: Flags) -> list[Ints]:
    within_levels, within_visits = test.within_levels.centred, test.within_visits.centred
    guesses = [
        *_intervals(within_levels, opens_visit),
        *_intervals(within_visits, opens_visit),
        *_leading_directions(within_levels, opens_visit),
    ]
    sides = guesses + [
        _refined(side, within_levels, test.within_levels.are_apart, opens_visit) for side in guesses
    ]
    sides = [_without_slivers(side, opens_visit) for side in sides]
    distinct = np.unique([side ^ side[0] for side in sides], axis=0)
    return [side for side in distinct if FEWEST_BLOCKS <= side.sum() <= len(side) - FEWEST_BLOCKS]


def _without_slivers(side: Ints, opens_visit: Flags) -> Ints:
    """Give each short run to the other side, unless it is of whole visits. An episode's first block is often odd."""
    edges = np.append(np.flatnonzero(changes(side)), len(side))
    lengths, is_at_visit_edge = np.diff(edges), np.append(opens_visit, True)[edges]
    is_sliver = (lengths < FEWEST_BLOCKS) & ~(is_at_visit_edge[:-1] & is_at_visit_edge[1:])
    return np.asarray(side ^ np.repeat(is_sliver, lengths))


def _intervals(centred: Floats, opens_visit: Flags) -> Iterator[Ints]:
    """Yield the interval that stands out most, as in circular binary segmentation (Olshen et al., 2004).

    Then do so among those that have one end, and both ends, at the edge of a visit. They need less evidence.
    """
    count, edges = len(centred), np.arange(len(centred) + 1)
    sums = np.pad(centred.cumsum(axis=0).cumsum(axis=1), (1, 0))
    size, is_edge = edges - edges[:, None], np.append(opens_visit, True)
    fits = np.minimum(size, count - size) >= FEWEST_BLOCKS
    inside = sums.diagonal() + sums.diagonal()[:, None] - 2 * sums
    statistic = inside / ((size - 1.5) * (count - size - 1.5))
    for is_allowed in fits, fits & (is_edge | is_edge[:, None]), fits & is_edge & is_edge[:, None]:
        if is_allowed.any():
            begin, end = np.unravel_index(np.where(is_allowed, statistic, -np.inf).argmax(), size.shape)
            yield ((edges[:-1] >= begin) & (edges[:-1] < end)).astype(np.int64)


def _leading_directions(centred: Floats, opens_visit: Flags) -> Iterator[Ints]:
    """Split by the first principal component of whole visits, and then of a moving average within them."""
    visit, place = opens_visit.cumsum(), np.arange(len(centred))
    is_together = visit == visit[:, None]
    for weights in is_together * 1.0, is_together * np.exp(-abs(place - place[:, None]) / SMOOTHING_BLOCKS):
        smoothing = weights / np.linalg.norm(weights, axis=1, keepdims=True)
        _, vectors = eigh(smoothing @ centred @ smoothing.T)
        yield (smoothing @ vectors[:, -1] > 0).astype(np.int64)


def _refined(side: Ints, centred: Floats, are_apart: Flags, opens_visit: Flags) -> Ints:
    """Viterbi training: score each block by how much more it resembles one side, and take the best path."""
    costs = np.where(opens_visit, SWITCH_COST_BETWEEN_VISITS, np.log(len(side)) + 1)
    for _ in range(REFINEMENTS):
        members = np.eye(2)[side]
        if members.sum(axis=0).min() < 2:
            break
        lean = (centred @ members / np.maximum(are_apart @ members, 1)) @ [-1, 1]
        means = lean @ members / members.sum(axis=0)
        variance = np.mean((lean - means[side]) ** 2) + 1e-12
        before, side = side, best_path(-((lean[:, None] - means) ** 2) / (2 * variance), costs)
        if (side == before).all():
            break
    return side
