"""Figures of how good clones are."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from playprint.evaluation.results import Scores, Verification
from playprint.report.confusion import ConfusionMatrix
from playprint.report.figures.canvas import (
    BLUE,
    GREY,
    LEGEND_INCHES,
    MOST_NAMED,
    ORANGE,
    SMALL_FONT,
    canvas,
    label,
    rows_canvas,
)
from playprint.support.arrays import Floats

MOST_VALUES_WITH_SHARES = 9
_MANNER_STYLES = {
    "passes": ("o", BLUE),
    "a stranger": ("D", ORANGE),
    "mistaken": ("s", ORANGE),
    "undecided": ("o", GREY),
}
_METRIC_LABELS = {
    "nll": "NLL (lower is better)",
    "hamming_loss": "Hamming loss (lower)",
    "perfect_match": "Perfect match (higher)",
}


def cross_scoring_boxes(result: Scores, names: list[str]) -> Figure:
    """For each of these players, set their own clone's metrics on their matches beside the other clones'."""
    first_match = result.players[names[0]].matches[0]
    metrics = [metric for metric in _METRIC_LABELS if getattr(first_match, metric) is not None]
    figure, panels = rows_canvas(names, len(metrics), row_inches=0.42)
    for axes, metric in zip(panels, metrics, strict=True):
        for row, name in enumerate(names):
            values = np.array([getattr(match, metric) for match in result.players[name].matches])
            own_clone = result.clones.index(name)  # values has shape (matches, clones)
            _box(axes, values[:, own_clone], row - 0.18, BLUE)
            _box(axes, np.delete(values, own_clone, axis=1).ravel(), row + 0.18, GREY)
        axes.set_xlabel(_METRIC_LABELS[metric], size=SMALL_FONT + 1)
    figure.legend(
        [Patch(color=BLUE), Patch(color=GREY)],
        ["Their own clone", "The other clones"],
        loc="outside upper center",
        ncols=2,
        frameon=False,
    )
    return figure


def _box(axes: Axes, values: Floats, position: float, colour: str) -> None:
    axes.boxplot(
        [values],
        positions=[position],
        widths=0.26,
        orientation="horizontal",
        manage_ticks=False,
        showfliers=False,
        patch_artist=True,
        boxprops={"facecolor": colour, "edgecolor": colour},
        whiskerprops={"color": colour},
        capprops={"color": colour},
        medianprops={"color": "black"},
    )


def confusion_heat_maps(matrices: Sequence[ConfusionMatrix]) -> Figure:
    """Each row is scaled to sum to 1."""
    count = len(matrices)
    figure, panels = canvas(min(9, 4.5 * count), 4 if count < 3 else 2.7, count)
    for axes, matrix in zip(panels, matrices, strict=True):
        shares = matrix.counts / np.maximum(matrix.counts.sum(axis=1, keepdims=True), 1)
        axes.imshow(shares, "Blues", vmin=0, vmax=1)
        if len(matrix.values) <= MOST_VALUES_WITH_SHARES:
            for row, column in np.argwhere(shares >= 0.005):
                share = shares[row, column]
                colour = "white" if share > 0.55 else "black"
                axes.text(
                    column, row, f"{share:.0%}", ha="center", va="center", size=SMALL_FONT, color=colour
                )
        labels = [label(value, 10) for value in matrix.values]
        axes.set_xticks(range(len(labels)), labels, rotation=45 if max(map(len, labels)) > 3 else 0)
        axes.set_yticks(range(len(labels)), labels)
        axes.set_title(label(matrix.action), size=SMALL_FONT + 2)
    return figure


def separations_from_players(result: Verification) -> Figure:
    """The scale is that of the separations' roots, on which a small one can still be told from none."""
    names = list(result.players)[:MOST_NAMED]
    verdicts = [result.players[name] for name in names]
    figure, (axes,) = rows_canvas(names)

    def places(separations: Sequence[float | None]) -> Floats:
        return np.array(separations, float).clip(0)

    for manner, (marker, colour) in _MANNER_STYLES.items():
        if rows := [row for row, verdict in enumerate(verdicts) if verdict.manner == manner]:
            pairs = [verdicts[row].to_player for row in rows]
            low, high = np.transpose([places(one.interval or (None, None)) for one in pairs])
            axes.hlines(rows, low, high, colour)
            separations = places([one.separation for one in pairs])
            axes.plot(separations, rows, marker, color=colour, label=f"Clone: {manner}", clip_on=False)
    others = places([verdict.others_separation for verdict in verdicts])
    axes.plot(others, range(len(names)), "x", color="black", label="Other players")
    axes.set_xlim(left=0)
    axes.set_xscale("function", functions=(lambda x: np.sqrt(np.maximum(x, 0)), np.square))
    axes.set_xlabel("Separation from the player", size=SMALL_FONT + 1)
    figure.legend(loc="outside upper center", ncols=5, frameon=False, fontsize=SMALL_FONT + 1)
    figure.set_figheight(figure.get_figheight() + LEGEND_INCHES)
    return figure
