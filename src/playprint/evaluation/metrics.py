"""Adding up how good guesses at recorded actions were."""

from dataclasses import fields

import numpy as np
from scipy.sparse import csr_array

from playprint.clones.action_bins import ActionBins
from playprint.clones.baselines import Guess
from playprint.clones.encoding.pipeline import EncodedSteps
from playprint.evaluation.results import ChoiceScore, Marks
from playprint.support.arrays import Floats, Ints

_TOTALS = _STEPS, _SURPRISE, _WRONG, _PERFECT, _CHANGES, _CHANGE_SURPRISE, _CHANGES_RIGHT = range(7)


class MetricTotals:
    """One guesser's record on one player."""

    def __init__(self, cells: ActionBins) -> None:
        self.cells = cells
        self.totals = np.zeros(len(_TOTALS))
        self.errors = np.zeros(len(cells.is_axis))
        self.confusions = csr_array((len(cells.is_axis) * cells.count, cells.count), dtype=np.int64)

    @property
    def steps(self) -> int:
        return int(self.totals[_STEPS])

    def add(self, steps: EncodedSteps, guess: Guess) -> None:
        cells = self.cells
        truth, guessed = cells.of(steps.reading), cells.of(guess.likeliest)
        is_change = (truth != cells.of(steps.before)) & ~np.isnan(steps.before)
        self.totals += [
            len(steps),
            *step_marks(cells, steps, guess).sum(axis=0),
            is_change.sum(),
            guess.surprise[is_change].sum(),
            (truth == guessed)[is_change].sum(),
        ]
        self.errors += np.abs(guess.likeliest - steps.reading).sum(axis=0)
        rows = truth + cells.count * np.arange(truth.shape[1])
        self.confusions += csr_array(
            (np.ones(rows.size, np.int64), (rows.ravel(), guessed.ravel())), self.confusions.shape
        )

    def marks(self) -> Marks:
        totals, choices = self.totals.tolist(), np.flatnonzero(~self.cells.is_axis).tolist()
        steps, changes = totals[_STEPS], totals[_CHANGES]
        confusions = [self._confusion(action)[1] for action in choices]
        return Marks(
            nll=totals[_SURPRISE] / steps,
            macro_f1=_mean([_precision_recall_f1(confusion)[2].mean() for confusion in confusions]),
            micro_f1=_mean([confusion.trace() / steps for confusion in confusions]),
            hamming_loss=totals[_WRONG] / steps if confusions else None,
            perfect_match=totals[_PERFECT] / steps if confusions else None,
            change_nll=totals[_CHANGE_SURPRISE] / changes if changes else None,
            change_accuracy=totals[_CHANGES_RIGHT] / changes if changes else None,
        )

    def choice(self, action: int, names: list[str]) -> ChoiceScore:
        """`names` has one for each cell."""
        present, confusion = self._confusion(action)
        precision, recall, f1 = _precision_recall_f1(confusion)
        return ChoiceScore(
            values=[names[cell] for cell in present],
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
        """As in scikit-learn, the classes are those that occurred or were guessed."""
        count = self.cells.count
        whole = self.confusions[action * count : (action + 1) * count].toarray()
        present = np.flatnonzero(whole.sum(axis=0) + whole.sum(axis=1))
        return present, whole[np.ix_(present, present)]


def step_marks(cells: ActionBins, steps: EncodedSteps, guess: Guess) -> Floats:
    """Return for each step its surprise, the share of its choices that were wrong, and whether none was."""
    is_wrong = (guess.likeliest != steps.reading)[:, ~cells.is_axis]
    wrong = is_wrong.sum(axis=1) / max(is_wrong.shape[1], 1)
    return np.column_stack([guess.surprise.sum(axis=1), wrong, wrong == 0])


def mean_marks(each: list[Marks]) -> Marks:
    return Marks(**{field.name: _mean([getattr(one, field.name) for one in each]) for field in fields(Marks)})


def _precision_recall_f1(confusion: Ints) -> tuple[Floats, Floats, Floats]:
    right, true, guessed = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    return right / np.maximum(guessed, 1), right / np.maximum(true, 1), 2 * right / (true + guessed)


def _mean(numbers: list[float | None]) -> float | None:
    defined = [number for number in numbers if number is not None]
    return float(np.mean(defined)) if defined else None
