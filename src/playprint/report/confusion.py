"""Confusion matrices for all the players together."""

from dataclasses import dataclass

import numpy as np

from playprint.evaluation.results import Scores
from playprint.support.arrays import Ints


@dataclass(frozen=True)
class ConfusionMatrix:
    """`counts` has shape (values, values): a row for each true value, and a column for each prediction."""

    action: str
    values: list[str]
    counts: Ints


def pooled_confusion(result: Scores) -> list[ConfusionMatrix]:
    """Add up the players' matrices for each discrete action, over every value that any of them has."""
    scores = [score for score in result.players.values() if score.choices]
    matrices = []
    for action in dict.fromkeys(name for score in scores for name in score.choices):
        choices = [score.choices[action] for score in scores]
        values = sorted({value for choice in choices for value in choice.values})
        counts = np.zeros((len(values), len(values)), np.int64)
        for choice in choices:
            places = np.searchsorted(values, choice.values)
            counts[np.ix_(places, places)] += choice.confusion
        matrices.append(ConfusionMatrix(action, values, counts))
    return matrices
