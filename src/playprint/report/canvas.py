"""What all the figures share. Nothing here touches Matplotlib's global state."""

import re
from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay distinct in the common kinds of colour blindness.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#222222")
BLUE, ORANGE, GREY = COLOURS[0], COLOURS[1], "#9aa3ab"
MARKERS = "os^Dv<>p"
MOST_NAMED = 60  # rows or points that get a label
SMALL = 8  # points


@dataclass(frozen=True)
class Drawing:
    title: str
    caption: str
    figure: Figure


def canvas(width: float, height: float, panels: int = 1) -> tuple[Figure, list[Axes]]:
    figure = Figure((width, height), layout="constrained")
    each = [figure.add_subplot(1, panels, number + 1) for number in range(panels)]
    for axes in each:
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set_color(GREY)
        axes.tick_params(labelsize=SMALL + 1, color=GREY)
    return figure, each


def rows_canvas(
    names: list[str], panels: int = 1, longest: int = 24, pitch: float = 0.27
) -> tuple[Figure, list[Axes]]:
    """A row for each name, from the top down."""
    figure, each = canvas(9, 1 + pitch * len(names), panels)
    for axes in each:
        axes.set_yticks(
            range(len(names)), [label(name, longest) if axes is each[0] else "" for name in names]
        )
        axes.set_ylim(max(len(names), 1) - 0.4, -0.6)
        axes.tick_params(axis="y", length=0)
    return figure, each


def label(text: str, longest: int = 24) -> str:
    """Matplotlib would take what stands between two dollar signs for a formula."""
    text = re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ufffe\uffff]", " ", text)
    return (text if len(text) <= longest else text[: longest - 1] + "…").replace("$", r"\$")
