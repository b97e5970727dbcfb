"""The view of frames that has no states: a linear policy for each player, on the steps where the action changes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from playprint.features import history
from playprint.features.coding import one_hot
from playprint.features.context import Context
from playprint.features.frame_features import UNIT, WHITENED_COMPONENTS, Projection
from playprint.identification.evidence.counts import StateCounts
from playprint.identification.evidence.cues import cue_ratios, cue_residuals, mean_feature_ratios, sum_cues
from playprint.identification.views.derived_columns import WHITENED
from playprint.identification.views.view import View, ViewEvidence
from playprint.support.arrays import Array, Floats, Ints


@dataclass(frozen=True, eq=False)
class CueView(View):
    """Its `inputs` are the frame's features, and then the action's residuals: shape (steps, features + codes).

    Attributes:
        projection: Whitens the features over the steps on which the action changes.
        expectation: Everyone's ridge regression from the last few changes of action to the next.
    """

    projection: Projection
    expectation: Floats

    @classmethod
    def fit(cls, context: Context, codes: int) -> "CueView":
        turns = context.targets["turn"]
        is_turn = turns >= 0
        earlier = history.earlier_turns(context.batch, turns, codes)[is_turn].astype(float)
        gram = earlier.T @ earlier + np.eye(earlier.shape[1])
        projection = Projection.whitening(_frame_features(context)[is_turn], 2 * WHITENED_COMPONENTS)
        expectation = np.linalg.solve(gram, earlier.T @ np.eye(codes)[turns[is_turn]])
        return cls("cues", "turn", codes, projection, expectation)

    @property
    def is_tied_to_levels(self) -> bool:
        return True

    @property
    def kinds_of_evidence(self) -> int:
        return 2

    def inputs(self, context: Context) -> Array:
        turns = context.targets["turn"]
        expected = history.earlier_turns(context.batch, turns, self.codes) @ self.expectation
        residuals = np.rint(UNIT * (one_hot(turns, self.codes) - expected)).astype(np.int8)
        return np.hstack([self.projection.encode(_frame_features(context)), residuals])

    def count(self, inputs: Array, code: Ints, rows: Ints, owner: Ints, owners: int) -> StateCounts:
        is_turn = code[rows] >= 0
        features, residuals = np.split(inputs[rows[is_turn]], [-self.codes], axis=1)
        return sum_cues(features, residuals, owner[is_turn], owners)

    def weigh(self, known: StateCounts, runs: StateCounts) -> ViewEvidence:
        ratios = cue_ratios(known, runs, UNIT)
        return ViewEvidence(
            np.dstack([ratios, mean_feature_ratios(known, runs, UNIT)]), np.zeros_like(ratios)
        )

    def residuals(self, population: StateCounts, runs: StateCounts) -> Iterator[Floats]:
        yield cue_residuals(population, runs, UNIT)


def _frame_features(context: Context) -> Array:
    return np.asarray(context.batch.table[WHITENED].combine_chunks().flatten()).reshape(
        len(context.batch), -1
    )
