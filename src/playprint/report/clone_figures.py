"""Figures of how good clones are."""

from collections.abc import Iterator

import numpy as np
from matplotlib.patches import Patch

from playprint.evaluation.results import Scores, Verification
from playprint.report.canvas import BLUE, GREY, MOST_NAMED, ORANGE, SMALL, Drawing, canvas, label, rows_canvas
from playprint.report.tables import confusions

MOST_MATRICES, MOST_VALUES, MOST_BOXES = 4, 20, 34
_MARKS = {
    "nll": "NLL (lower is better)",
    "hamming_loss": "Hamming loss (lower)",
    "perfect_match": "Perfect match (higher)",
}


def scores(result: Scores) -> Iterator[Drawing]:
    players = {
        name: own.matches for name, own in result.players.items() if own.matches and name in result.clones
    }
    if names := list(players)[:MOST_BOXES]:
        marks = [mark for mark in _MARKS if getattr(players[names[0]][0], mark) is not None]
        figure, panels = rows_canvas(names, len(marks), pitch=0.42)
        for axes, mark in zip(panels, marks, strict=True):
            for row, name in enumerate(names):
                marked, own = (
                    np.array([getattr(match, mark) for match in players[name]]),
                    result.clones.index(name),
                )
                for part, shift, colour in (
                    (marked[:, own], -0.18, BLUE),
                    (np.delete(marked, own, axis=1).ravel(), 0.18, GREY),
                ):
                    lines = {"color": colour}
                    axes.boxplot(
                        [part],
                        positions=[row + shift],
                        widths=0.26,
                        orientation="horizontal",
                        manage_ticks=False,
                        showfliers=False,
                        patch_artist=True,
                        boxprops={"facecolor": colour, "edgecolor": colour},
                        whiskerprops=lines,
                        capprops=lines,
                        medianprops={"color": "black"},
                    )
            axes.set_xlabel(_MARKS[mark], size=SMALL + 1)
        figure.legend(
            [Patch(color=BLUE), Patch(color=GREY)],
            ["Their own clone", "The other clones"],
            loc="outside upper center",
            ncols=2,
            frameon=False,
        )
        yield Drawing(
            "Each clone on each player's matches",
            "Boxes span the middle half of the held-out matches.",
            figure,
        )
    matrices = [(action, *one) for action, one in confusions(result).items() if len(one[0]) <= MOST_VALUES][
        :MOST_MATRICES
    ]
    if matrices:
        figure, panels = canvas(min(9, 4.5 * len(matrices)), 4 if len(matrices) < 3 else 2.7, len(matrices))
        for axes, (action, values, counts) in zip(panels, matrices, strict=True):
            shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
            axes.imshow(shares, "Blues", vmin=0, vmax=1)
            for (row, column), share in np.ndenumerate(shares * (len(values) <= 9)):
                axes.text(
                    column,
                    row,
                    f"{share:.0%}" * bool(share >= 0.005),
                    ha="center",
                    va="center",
                    size=SMALL,
                    color="white" if share > 0.55 else "black",
                )
            shown = [label(value, 10) for value in values]
            axes.set_xticks(range(len(values)), shown, rotation=45 * (max(map(len, shown)) > 3))
            axes.set_yticks(range(len(values)), shown)
            axes.set_title(label(action), size=SMALL + 2)
        yield Drawing(
            "Confusion matrices",
            "Rows are what the players did, and columns what their clones foretold.",
            figure,
        )


def verification(result: Verification) -> Iterator[Drawing]:
    verdicts = dict(list(result.players.items())[:MOST_NAMED])
    figure, (axes,) = rows_canvas(list(verdicts))
    for key, marker, colour, name in (
        ("own_distance", "s", GREY, "The player's other play"),
        ("others_distance", "x", ORANGE, "Other players"),
        ("distance", "o", BLUE, "The clone"),
    ):
        axes.plot(
            np.array([getattr(one, key) for one in verdicts.values()], float),
            range(len(verdicts)),
            marker,
            color=colour,
            label=name,
        )
    axes.set_xlim(left=0)
    axes.set_xlabel("Distance to the player", size=SMALL + 1)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    figure.set_figheight(figure.get_figheight() + 0.4)
    yield Drawing("Clones left to play", "A perfect clone would lie on its player's square.", figure)
