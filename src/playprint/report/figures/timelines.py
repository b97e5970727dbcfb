"""Each recording as a bar, coloured by the style at each step."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from matplotlib.figure import Figure
from matplotlib.patches import Patch

from playprint.report.figures.canvas import (
    BLACK,
    BLUE,
    COLOURS,
    GREY,
    LEGEND_INCHES,
    MOST_NAMED,
    SMALL_FONT,
    label,
    rows_canvas,
)


class StyleSpan(NamedTuple):
    steps: int
    style: str


def timelines(spans: Mapping[str, Sequence[StyleSpan]]) -> Figure:
    """Draw each name's spans end to end. The commonest styles have colours, and the rest are grey."""
    names = list(spans)[:MOST_NAMED]
    figure, (axes,) = rows_canvas(names)
    style_steps: Counter[str] = Counter()
    for name in names:
        for span in spans[name]:
            style_steps[span.style] += span.steps
    commonest = sorted(style for style, _ in style_steps.most_common(len(COLOURS)))
    colours = dict(zip(commonest, COLOURS, strict=False))
    has_grey = len(style_steps) > len(colours)
    longest = max(sum(span.steps for span in spans[name]) for name in names)

    for row, name in enumerate(names):
        merged = _merged(spans[name])
        bars = []
        start = 0
        for span in merged:
            bars.append((start, span.steps))
            if has_grey and span.steps > longest / 10:
                text_colour = "white" if colours.get(span.style) in (BLUE, BLACK) else "black"
                middle = start + span.steps / 2
                text = label(span.style, 12)
                axes.text(middle, row, text, ha="center", va="center", size=SMALL_FONT, color=text_colour)
            start += span.steps
        fills = [colours.get(span.style, GREY) for span in merged]
        axes.broken_barh(bars, (row - 0.38, 0.76), facecolors=fills, edgecolor="white", linewidth=0.4)

    legend = colours | {"others": GREY} if has_grey else colours
    figure.legend(
        [Patch(color=colour) for colour in legend.values()],
        [f" {label(style, 14)}" for style in legend],  # Matplotlib hides a label that starts with "_"
        loc="outside upper center",
        ncols=5,
        frameon=False,
        fontsize=SMALL_FONT + 1,
    )
    figure.set_figheight(figure.get_figheight() + LEGEND_INCHES)
    axes.set_xlim(0, longest)
    axes.set_xlabel("Steps", size=SMALL_FONT + 1)
    return figure


def _merged(spans: Sequence[StyleSpan]) -> list[StyleSpan]:
    """Join neighbours of one style."""
    return [
        StyleSpan(sum(span.steps for span in run), style)
        for style, run in groupby(spans, key=lambda span: span.style)
    ]
