"""How long actions persist, which blocks of steps must outlast to count as independent."""

from collections.abc import Iterator

import numpy as np

from playprint.features.actions import ActionCoder
from playprint.recordings.batch import Batch
from playprint.recordings.recording import Recording
from playprint.recordings.splits import choose_sample, gather
from playprint.support.arrays import numbered

PERSISTENCES_PER_BLOCK = 4


def shortest_independent_block(recording: Recording, actions: ActionCoder, seed: int) -> int:
    sample = gather(recording.batches(actions.fields, title="Sampling"), choose_sample(recording, seed))
    return shortest_block_in(sample, actions)


def shortest_block_in(sample: Batch, actions: ActionCoder) -> int:
    """Return a few times 1 / (1 - r) steps, where r is the largest lag-one autocorrelation of any action."""
    # An action that never changes within an episode has no holds to outlast.
    slowest = min((rate for rate in _relative_change_rates(sample, actions) if rate > 0), default=1)
    return round(PERSISTENCES_PER_BLOCK / slowest)


def _relative_change_rates(sample: Batch, actions: ActionCoder) -> Iterator[float]:
    """Yield how much each action changes from step to step, over how much it would if the steps were shuffled."""
    follows = sample.depth[1:] > 0
    if not follows.any():
        return
    for button in actions.buttons:
        codes = numbered(sample.hashes(button))[1]
        shuffled = 1 - np.sum((np.bincount(codes) / len(codes)) ** 2)
        yield np.mean(np.diff(codes)[follows] != 0) / max(shuffled, 1e-12)
    for scores in actions.axis_scores(sample).T:
        yield np.mean(np.diff(scores)[follows] ** 2) / max(2 * scores.var(), 1e-12)
