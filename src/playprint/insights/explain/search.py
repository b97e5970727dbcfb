"""A greedy search for the situations in which two sides' outcomes differ most."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import block_diag

from playprint.insights.explain.step_table import StepTable
from playprint.insights.explain.terms import BINS
from playprint.support.arrays import Array, Flags, Floats, Ints
from playprint.support.compiled import kernel

MOST_CONDITIONS, MOST_LEADS, SEEDS = 3, 8, 16
LEAST_STEPS = 10  # of each side
DOUBT = 2.0  # standard errors, taken off every difference
LEAST_STRENGTH = 1.0
# A further condition must add this much strength, and this share of it.
LEAST_GAIN, LEAST_SHARE_GAINED = 4.0, 0.2
MOST_OVERLAP, SHARPER = 0.5, 3


@dataclass(frozen=True)
class Lead:
    """`strength` is steps times the squared difference. It ranks, and proves nothing."""

    conditions: tuple[int, ...]
    outcome: int
    direction: float  # 1 if the player's outcome is the higher, and else -1
    strength: float


class Search:
    def __init__(self, steps: StepTable) -> None:
        self.steps, features = steps, steps.features
        self.texts = [text for feature in features for text in feature.texts]
        self.feature = np.repeat(np.arange(len(features)), [len(one.texts) for one in features])
        self.bins = np.vstack([one.bins for one in features])
        self.members = block_diag([one.bins for one in features], "csr", float)

    def meeting(self, conditions: tuple[int, ...], rows: Ints) -> Ints:
        for condition in conditions:
            rows = rows[self.bins[condition][self.steps.codes[rows, self.feature[condition]]]]
        return rows

    def leads(self, rows: Ints, is_own: Flags) -> list[Lead]:
        """Return the strongest first, with none that mostly repeats another."""
        strengths, directions = self._strengths(rows, is_own, self.steps.residuals)
        by_feature = np.maximum.reduceat(strengths[:-1], np.flatnonzero(np.diff(self.feature, prepend=-1)))
        # Each outcome's best feature comes before any outcome's second best.
        rank = np.argsort(np.argsort(-by_feature, axis=0), axis=0)
        seeds = np.argsort(-(by_feature / (1 + rank)), axis=None)[:SEEDS]
        found = set()
        for place, outcome in zip(*np.unravel_index(seeds, by_feature.shape), strict=True):
            own = np.flatnonzero(self.feature == np.unique(self.feature)[place])
            first = int(own[strengths[own, outcome].argmax()])
            if strengths[first, outcome] > LEAST_STRENGTH / 2:
                found.add(self._refined(first, int(outcome), directions[first, outcome], rows, is_own))
        kept: list[tuple[Lead, Ints]] = []
        for lead in sorted(found, key=lambda one: (-one.strength, one.outcome, one.conditions)):
            where, action = self.meeting(lead.conditions, rows), self.steps.outcomes[lead.outcome].action
            repeats = (
                np.isin(where, earlier, kind="table").sum() > MOST_OVERLAP * min(len(where), len(earlier))
                for other, earlier in kept
                if self.steps.outcomes[other.outcome].action == action
                # A narrow habit within a broad one is news if it is much the sharper.
                and lead.strength * len(earlier) <= SHARPER * other.strength * len(where)
            )
            if lead.strength >= LEAST_STRENGTH and len(kept) < MOST_LEADS and not any(repeats):
                kept.append((lead, where))
        return [lead for lead, _ in kept]

    def _refined(self, first: int, outcome: int, direction: float, rows: Ints, is_own: Flags) -> Lead:
        """Add the best condition while that pays. Then choose each again given the rest, or drop it."""
        values = self.steps.residuals[:, [outcome]]

        def extended(conditions: tuple[int, ...]) -> Lead:
            strengths, directions = self._strengths(self.meeting(conditions, rows), is_own, values)
            each = (strengths * (directions == direction))[:, 0]
            best = int(each[:-1].argmax())
            if each[best] > each[-1] + max(LEAST_GAIN, LEAST_SHARE_GAINED * each[-1]):
                return Lead((*conditions, best), outcome, direction, float(each[best]))
            return Lead(conditions, outcome, direction, float(each[-1]))

        lead = extended((first,))
        while (
            1 < len(lead.conditions) < MOST_CONDITIONS
            and (longer := extended(lead.conditions)).conditions != lead.conditions
        ):
            lead = longer
        for _ in lead.conditions:
            lead = extended(lead.conditions[1:])
        # A change is the harder thing to picture, so it must be the clearly better way to put it.
        weight = 0.5 if self.steps.outcomes[outcome].measure == "change" else 1
        return Lead(self._pruned(lead, rows, is_own), outcome, direction, round(weight * lead.strength, 3))

    def _pruned(self, lead: Lead, rows: Ints, is_own: Flags) -> tuple[int, ...]:
        """Drop the conditions that make no difference to the plain figures, which are what a reader sees."""

        def plain_strength(conditions: tuple[int, ...]) -> float:
            where = self.meeting(conditions, rows)
            own, other = (
                self.steps.values[where[is_own[where] == side], lead.outcome] for side in (True, False)
            )
            return float((own.mean() - other.mean()) ** 2 / (1 / len(own) + 1 / len(other)))

        kept = tuple(sorted(lead.conditions))
        for condition in reversed(kept) if lead.strength else ():
            fewer = tuple(one for one in kept if one != condition)
            if (1 + LEAST_SHARE_GAINED) * plain_strength(fewer) > plain_strength(kept):
                kept = fewer
        return kept

    def _strengths(self, rows: Ints, is_own: Flags, values: Floats) -> tuple[Floats, Floats]:
        """Return the strength and sign of the difference under each condition, and last under none."""
        outcomes = values.shape[1]
        bins = np.zeros((self.steps.codes.shape[1], BINS, 2, 1 + 2 * outcomes))
        _add_up(self.steps.codes, rows, is_own, values, bins)
        sums = np.vstack([self.members @ bins.reshape(-1, bins[0, 0].size), bins[0].sum(axis=0).ravel()])
        count, total, squares = np.split(sums.reshape(len(sums), 2, -1), [1, 1 + outcomes], axis=2)
        is_ample, count = (count >= LEAST_STEPS).all(axis=1), np.maximum(count, 1)
        gap = np.diff(total / count, axis=1)[:, 0]
        variance = np.maximum(squares / count - (total / count) ** 2, 0)
        # With few steps, a side that never varied is no surer than the other.
        error = np.sqrt((np.maximum(variance, variance.mean(axis=1, keepdims=True)) / count).sum(axis=1))
        return is_ample * np.maximum(np.abs(gap) - DOUBT * error, 0) ** 2 / (1 / count).sum(axis=1), np.sign(
            gap
        )


@kernel
def _add_up(codes: Array, rows: Ints, is_own: Flags, values: Floats, bins: Floats) -> None:
    """For each feature, bin and side: the steps, then each outcome's sum, then its sum of squares."""
    outcomes = values.shape[1]
    for row in rows:
        side = 1 if is_own[row] else 0
        for feature in range(codes.shape[1]):
            code = codes[row, feature]
            bins[feature, code, side, 0] += 1
            for outcome in range(outcomes):
                value = values[row, outcome]
                bins[feature, code, side, 1 + outcome] += value
                bins[feature, code, side, 1 + outcomes + outcome] += value * value
