from collections.abc import Iterator
from itertools import islice

import numpy as np

from playprint.evaluation.results import Marks, Scores
from playprint.report.confusion import ConfusionMatrix, pooled_confusion
from playprint.report.presenters.base import Presenter, plain_fields
from playprint.report.sections import Drawing, PageContext, Row
from playprint.report.text import (
    MOST_TERMINAL_ROWS,
    TerminalText,
    TextLine,
    TextTable,
    decimal,
    note_lines,
)
from playprint.support.errors import counted

MOST_PRINTED_ACTIONS = 6
MOST_PRINTED_VALUES = 8  # of an action, for its confusion matrix to be printed
MOST_DRAWN_ACTIONS = 4
MOST_DRAWN_VALUES = 20
MOST_DRAWN_PLAYERS = 34
_METRIC_HEADINGS = ["NLL", "Macro-F1", "Hamming", "Perfect", "Changes"]
_BASELINE_NAMES = {
    "commonest": "Commonest action",
    "repeat_last": "Repeat the last",
    "population": "Population's clone",
}


class ScoresPresenter(Presenter[Scores]):
    template = "scores.html"

    def findings(self) -> Iterator[str]:
        players = self.result.players
        own_best = sum(score.best_clone == name for name, score in players.items())
        yield f"{own_best:,} of {counted(len(players), 'player')} are best foretold by their own clone."

    def rows(self) -> list[Row]:
        return [{"player": name} | plain_fields(score) for name, score in self.result.players.items()]

    def text(self) -> TerminalText:
        result = self.result
        yield from self.finding_lines()
        means = [["Clones", *_metric_cells(result.mean)]]
        means += [
            [_BASELINE_NAMES[kind], *_metric_cells(metrics)] for kind, metrics in result.baselines.items()
        ]
        yield TextTable(["Mean", *_METRIC_HEADINGS], means, numeric=range(1, 6))
        players = [
            [name, *_metric_cells(score), score.best_clone or "-"]
            for name, score in islice(result.players.items(), MOST_TERMINAL_ROWS)
        ]
        yield TextTable(["Player", *_METRIC_HEADINGS, "Best clone"], players, numeric=range(1, 6))
        for matrix in pooled_confusion(result)[:MOST_PRINTED_ACTIONS]:
            if len(matrix.values) <= MOST_PRINTED_VALUES:
                yield _confusion_table(matrix)
        yield from self._axis_errors()
        yield TextLine("Changes: the share foretold of the actions that a player changed.")
        yield TextLine("--json has every player and action, and every clone on every match.")
        for warning in result.warnings:
            yield TextLine(warning, "yellow")
        yield from note_lines(result.notes)

    def drawings(self, context: PageContext) -> Iterator[Drawing]:
        from playprint.report.figures.clones import confusion_heat_maps, cross_scoring_boxes

        result = self.result
        names = [name for name, score in result.players.items() if score.matches and name in result.clones]
        if names:
            yield Drawing(
                "Each clone on each player's matches",
                "Boxes span the middle half of the held-out matches.",
                cross_scoring_boxes(result, names[:MOST_DRAWN_PLAYERS]),
            )
        matrices = [matrix for matrix in pooled_confusion(result) if len(matrix.values) <= MOST_DRAWN_VALUES]
        if matrices:
            yield Drawing(
                "Confusion matrices",
                "Rows are what the players did, and columns what their clones foretold.",
                confusion_heat_maps(matrices[:MOST_DRAWN_ACTIONS]),
            )

    def has_table(self, is_main: bool) -> bool:
        return True

    def _axis_errors(self) -> Iterator[TextLine]:
        players_errors = [score.axis_errors for score in self.result.players.values() if score.axis_errors]
        axes = dict.fromkeys(axis for errors in players_errors for axis in errors)
        for axis in islice(axes, MOST_PRINTED_ACTIONS):
            mean = float(np.mean([errors[axis] for errors in players_errors]))
            yield TextLine(f"{axis} is off by {decimal(mean)} on average.")


def _metric_cells(metrics: Marks) -> list[str]:
    numbers = [
        metrics.nll,
        metrics.macro_f1,
        metrics.hamming_loss,
        metrics.perfect_match,
        metrics.change_accuracy,
    ]
    return ["-" if number is None else f"{number:.3f}" for number in numbers]


def _confusion_table(matrix: ConfusionMatrix) -> TextTable:
    rows = []
    for place, value in enumerate(matrix.values):
        correct = matrix.counts[place, place]
        actual = matrix.counts[place].sum()
        predicted = matrix.counts[:, place].sum()
        precision = correct / max(predicted, 1)
        recall = correct / max(actual, 1)
        f1 = 2 * correct / (predicted + actual)
        counts = [f"{count:,}" for count in matrix.counts[place]]
        rows.append([value, *counts, f"{precision:.2f}", f"{recall:.2f}", f"{f1:.2f}"])
    headings = [matrix.action, *(f"as {value}" for value in matrix.values), "Precision", "Recall", "F1"]
    return TextTable(headings, rows, numeric=range(1, len(headings)))
