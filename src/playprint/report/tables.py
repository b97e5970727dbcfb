"""Each result's main table, as rows of plain values."""

from dataclasses import fields
from typing import Any

import numpy as np

from playprint.comparison.results import Comparison
from playprint.evaluation.results import Scores, Verification
from playprint.identification.results import Identification
from playprint.insights.results import Clustering, Detection, Explanation, Segmentation
from playprint.recordings.summary import Summary
from playprint.support.arrays import Ints
from playprint.support.results import Result

Row = dict[str, Any]
_MATRICES = ("distance", "similarity", "directed", "overlap", "noise", "p_value", "p_adjusted", "permuted")


def rows(result: Result) -> list[Row]:
    match result:
        case Comparison(nearest=dict(nearest)):
            return [
                {"player": name, "other": one.player, result.measure: one.value}
                for name, own in nearest.items()
                for one in own
            ]
        case Comparison(players=names):
            matrices = {name: matrix for name in _MATRICES if (matrix := getattr(result, name)) is not None}
            return [
                {"player": names[row], "other": names[column]}
                | {name: one[row, column] for name, one in matrices.items()}
                for row, column in np.argwhere(~np.eye(len(names), dtype=bool))
            ]
        case Identification():
            return list(map(_plain, result.matches))
        case Explanation():
            return list(map(_plain, result.habits))
        case Segmentation():
            return list(map(_plain, result.segments))
        case Clustering():
            typical = {one.typical for one in result.types}
            return [
                {"player": name, "type": kind, "typical": name in typical}
                for name, kind in result.groups.items()
            ]
        case Detection():
            return [
                {"suspect": name}
                | _plain(one)
                | {f"likeness_{key}": value for key, value in _plain(one.human_likeness).items()}
                for name, one in result.suspects.items()
            ]
        case Scores() | Verification():
            return [{"player": name} | _plain(one) for name, one in result.players.items()]
        case Summary():
            columns = zip(result.players, result.player_episodes, result.player_steps, strict=True)
            return [dict(zip(("player", "episodes", "steps"), own, strict=True)) for own in columns]
    return [_plain(result)]


def confusions(result: Scores) -> dict[str, tuple[list[str], Ints]]:
    """Return each discrete action's values and confusion matrix, for all the players together."""
    found: dict[str, tuple[list[str], Ints]] = {}
    for action in dict.fromkeys(name for score in result.players.values() for name in score.choices):
        own = [score.choices[action] for score in result.players.values() if score.choices]
        values = sorted({value for choice in own for value in choice.values})
        counts = np.zeros((len(values), len(values)), np.int64)
        for choice in own:
            places = np.searchsorted(values, choice.values)
            counts[np.ix_(places, places)] += choice.confusion
        found[action] = values, counts
    return found


def _plain(record: Any) -> Row:
    values = {field.name: getattr(record, field.name) for field in fields(record)}
    return {
        name: value for name, value in values.items() if isinstance(value, str | int | float | tuple | None)
    }
