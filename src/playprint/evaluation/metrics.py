"""Adding up how well recorded actions were predicted."""

from dataclasses import fields

import numpy as np
from scipy.sparse import csr_array

from playprint.clones.action_bins import ActionBins
from playprint.clones.encoding.pipeline import EncodedSteps
from playprint.clones.predictions import ActionPrediction
from playprint.evaluation.results import ChoiceScore, Marks
from playprint.support.arrays import Floats, Ints

_TOTALS = _STEPS, _NLL, _WRONG, _PERFECT, _CHANGES, _CHANGE_NLL, _CHANGES_RIGHT = range(7)


class MetricTotals:
    """One predictor's totals on one player's steps."""

    def __init__(self, bins: ActionBins) -> None:
        self.bins = bins
        self.totals = np.zeros(len(_TOTALS))
        self.errors = np.zeros(len(bins.is_axis))
        self.confusions = csr_array((len(bins.is_axis) * bins.count, bins.count), dtype=np.int64)

    @property
    def steps(self) -> int:
        return int(self.totals[_STEPS])

    def add(self, steps: EncodedSteps, prediction: ActionPrediction) -> None:
        bins = self.bins
        truth, predicted = bins.of(steps.actions), bins.of(prediction.actions)
        is_change = (truth != bins.of(steps.previous_actions)) & ~np.isnan(steps.previous_actions)
        self.totals += [
            len(steps),
            *step_metrics(bins, steps, prediction).sum(axis=0),
            is_change.sum(),
            prediction.nll[is_change].sum(),
            (truth == predicted)[is_change].sum(),
        ]
        self.errors += np.abs(prediction.actions - steps.actions).sum(axis=0)
        rows = truth + bins.count * np.arange(truth.shape[1])
        self.confusions += csr_array(
            (np.ones(rows.size, np.int64), (rows.ravel(), predicted.ravel())), self.confusions.shape
        )

    def metrics(self) -> Marks:
        totals, choices = self.totals.tolist(), np.flatnonzero(~self.bins.is_axis).tolist()
        steps, changes = totals[_STEPS], totals[_CHANGES]
        confusions = [self._confusion(action)[1] for action in choices]
        return Marks(
            nll=totals[_NLL] / steps,
            macro_f1=_mean([_precision_recall_f1(confusion)[2].mean() for confusion in confusions]),
            micro_f1=_mean([confusion.trace() / steps for confusion in confusions]),
            hamming_loss=totals[_WRONG] / steps if confusions else None,
            perfect_match=totals[_PERFECT] / steps if confusions else None,
            change_nll=totals[_CHANGE_NLL] / changes if changes else None,
            change_accuracy=totals[_CHANGES_RIGHT] / changes if changes else None,
        )

    def choice(self, action: int, names: list[str]) -> ChoiceScore:
        """`names` has one for each bin."""
        present, confusion = self._confusion(action)
        precision, recall, f1 = _precision_recall_f1(confusion)
        return ChoiceScore(
            values=[names[index] for index in present],
            confusion=confusion.tolist(),
            precision=precision.tolist(),
            recall=recall.tolist(),
            f1=f1.tolist(),
            macro_precision=float(precision.mean()),
            macro_recall=float(recall.mean()),
            macro_f1=float(f1.mean()),
            micro_f1=float(confusion.trace() / confusion.sum()),
        )

    def _confusion(self, action: int) -> tuple[Ints, Ints]:
        """As in scikit-learn, the classes are those that occurred or were predicted."""
        count = self.bins.count
        whole = self.confusions[action * count : (action + 1) * count].toarray()
        present = np.flatnonzero(whole.sum(axis=0) + whole.sum(axis=1))
        return present, whole[np.ix_(present, present)]


def step_metrics(bins: ActionBins, steps: EncodedSteps, prediction: ActionPrediction) -> Floats:
    """Return each step's negative log-likelihood, its share of wrong choices, and whether none was wrong."""
    is_wrong = (prediction.actions != steps.actions)[:, ~bins.is_axis]
    wrong = is_wrong.sum(axis=1) / max(is_wrong.shape[1], 1)
    return np.column_stack([prediction.nll.sum(axis=1), wrong, wrong == 0])


def mean_metrics(each: list[Marks]) -> Marks:
    return Marks(**{field.name: _mean([getattr(one, field.name) for one in each]) for field in fields(Marks)})


def _precision_recall_f1(confusion: Ints) -> tuple[Floats, Floats, Floats]:
    right, true, predicted = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    return right / np.maximum(predicted, 1), right / np.maximum(true, 1), 2 * right / (true + predicted)


def _mean(numbers: list[float | None]) -> float | None:
    defined = [number for number in numbers if number is not None]
    return float(np.mean(defined)) if defined else None
